"""Time the exact path: the ratio L, the tree samplers and RBAlign. Run `python -m benchmarks.exact`."""

import math
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

import rbalign
from rbalign.metrics import precision
from rbalign.theory.likelihood import log_likelihood_ratios
from rbalign.trees.sampler import correlated_trees, independent_trees
from validation.oracles.ratio import literal_ratio

MODEL = {"mean_degree": 3, "correlation": 0.9}
PAIRS_AT_DEPTH = {2: 500_000, 3: 100_000, 4: 15_000, 5: 2000, 6: 300}
RANK_RUNS = [(2000, 3, 0.9, 3, 100), (10_000, 3, 0.9, 3, 500), (100_000, 7, 1, 2, None)]


def timed(function, *arguments, **options):
    start = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - start


def literal_terms(t1, t2, depth):
    """The pairs of injections that (7) sums over, at all vertices."""
    if depth == 0:
        return 0
    here = sum(math.perm(len(t1), k) * math.perm(len(t2), k) for k in range(len(t1) + 1))
    return here + sum(literal_terms(y, z, depth - 1) for y in t1 for z in t2)


def against_the_literal_twin():
    """The twin would take hours on a typical pair, so both run on the costliest that it ends in seconds."""
    sample = zip(*correlated_trees(100, **MODEL, depth=4, rng=0), strict=True)
    costs = sorted((literal_terms(*pair, 4), pair) for pair in sample)
    pairs = [pair for terms, pair in costs if terms < 1e6][-3:]
    _, fast = timed(lambda: [rbalign.log_likelihood_ratio(*pair, **MODEL, depth=4) for pair in pairs])
    _, slow = timed(lambda: [literal_ratio(*pair, **MODEL, depth=4) for pair in pairs])
    print(f"L at depth 4, one pair a call: {fast / 3 * 1e3:.2f} ms; the literal twin: {slow / 3:.1f} s")
    print(f"{slow / fast:,.0f} times faster, at under 1e6 terms; the median pair has {costs[50][0]:.0e}")


def pairs_a_second():
    print(f"{'pairs a second':14} {'sample P':>12} {'sample Q':>12} {'L under P':>12}")
    for depth, count in PAIRS_AT_DEPTH.items():
        pairs, under_p = timed(correlated_trees, count, **MODEL, depth=depth, rng=0)
        _, under_q = timed(independent_trees, count, mean_degree=MODEL["mean_degree"], depth=depth, rng=0)
        _, ratios = timed(log_likelihood_ratios, *pairs, **MODEL, depth=depth)
        print(f"depth {depth:<8}", *(f"{count / seconds:12,.0f}" for seconds in (under_p, under_q, ratios)))
    print()


def rank(n, mean_degree, correlation, depth, target):
    run = partial(rbalign.rank_align, mean_degree=mean_degree, correlation=correlation)
    small, pair = (rbalign.correlated_pair(size, mean_degree, correlation, rng=0) for size in (300, n))
    run(small.A, small.B, depth=1, target=5)  # loads the compiled code
    found, seconds = timed(run, pair.A, pair.B, depth=depth, target=target)
    matched, peak = found.alignment(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return (
        f"RBAlign on CER({n:,}, {mean_degree}, {correlation}) at depth {depth}: {seconds:.2f} s, "
        f"{peak:.2f} GB, {found.rows:,} of {found.target:,} rows, {len(matched):,} matches, "
        f"precision {precision(matched, pair.truth):.3f}"
    )


def main():
    # A fresh process for each run, started while this one is small, so that its peak memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        print(*(pool.submit(rank, *run).result() for run in RANK_RUNS), sep="\n", end="\n\n")
    log_likelihood_ratios(*correlated_trees(9, **MODEL, depth=3, rng=0), **MODEL, depth=3)
    pairs_a_second()
    against_the_literal_twin()


if __name__ == "__main__":
    main()
