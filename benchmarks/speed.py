"""Time rbalign beside its peers. Run `python -m benchmarks.speed [--baseline FILE] [NAME ...]`.

Each method runs in a process of its own, warm, on the same pairs. rbalign gets no hints.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import rbalign

from . import cases, peers
from .cases import cer

SEED = 2000
FAQ, PROFILES, BASELINE, ONE_THREAD = "scipy FAQ", "profiles + FAQ", "baseline", "rbalign, 1 thread"
ANNEALED = {"s": 0.85, "anneal": True}


def told(s):
    return {"s": s, "anneal": False}


# name: pair, draws, what the baseline is told, the peers to run
ROWS = {
    "CER(1,000, 3, 0.8)": (cer(1000, 3, 0.8), 3, told(0.8), [BASELINE, FAQ]),
    "CER(10,000, 3, 0.8)": (cer(10_000, 3, 0.8), 3, told(0.8), [BASELINE]),
    "CER(10,000, 10, 0.9)": (cer(10_000, 10, 0.9), 3, told(0.9), [BASELINE]),
    "CER(100,000, 3, 0.9)": (cer(100_000, 3, 0.9), 3, told(0.9), [BASELINE]),
    "CER(1,000,000, 3, 0.9)": (cer(1_000_000, 3, 0.9), 1, told(0.9), [BASELINE, ONE_THREAD]),
    "CER(1,000, 8, 0.9)": (cer(1000, 8, 0.9), 3, {}, [PROFILES]),
    "CER(1,000, 20, 0.9)": (cer(1000, 20, 0.9), 3, {}, [PROFILES]),
    "CER(1,000, 4, 0.95)": (cer(1000, 4, 0.95), 3, {}, [PROFILES]),
    "MultiMagna 5%": (cases.multimagna(5), 3, {}, [PROFILES]),
    "arenas, s = 0.95": (cases.noisy("in-arenas.txt"), 3, {}, [PROFILES]),
    "MultiMagna 25%": (cases.multimagna(25), 3, ANNEALED, [BASELINE]),
    "Voles 80": (cases.voles(80), 3, ANNEALED, [BASELINE, FAQ]),
    "ACM-DBLP": (cases.acm_dblp, 1, ANNEALED, [BASELINE]),
    "facebook, s = 0.95": (cases.noisy("facebook_combined.txt"), 1, {"s": 0.95, "anneal": True}, [BASELINE]),
    "as-caida, s = 0.95": (cases.noisy("as-caida20071105.txt"), 1, {"s": 0.95, "anneal": True}, [BASELINE]),
}
ON_REQUEST = {"CER(10,000,000, 3, 0.9)": (cer(10_000_000, 3, 0.9), 1, {}, [])}


def aligner(method, path):
    if method.startswith("rbalign"):
        threads = 1 if method == ONE_THREAD else None
        return lambda A, B, **_: rbalign.align(A, B, threads=threads).partners(A.shape[0])
    return (
        peers.baseline(path)
        if method == BASELINE
        else {FAQ: peers.faq, PROFILES: peers.profiles_then_faq}[method]
    )


def measure(name, method, path):
    """Mean seconds, mean accuracy, and the peak memory of the process in GB."""
    case, draws, hints, _ = (ROWS | ON_REQUEST)[name]
    align, runs = aligner(method, path), []
    for n in (60, 200):  # compiles, or loads, both of rbalign's searches
        small = rbalign.correlated_pair(n, 5, 0.9, rng=0)
        align(small.A, small.B, **hints)
    for seed in range(SEED, SEED + draws):
        pair, start = case(rng=seed), time.perf_counter()
        partners = align(pair.A, pair.B, **hints)
        runs.append((time.perf_counter() - start, np.mean((partners == pair.truth)[pair.truth >= 0])))
    return *np.mean(runs, axis=0), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the rows whose name holds one of these")
    parser.add_argument("--baseline", help="a Python file with align(A, B, s, anneal=)")
    options = parser.parse_args()
    print("| Pair | Method | Seconds | Over rbalign | Accuracy | Peak GB |\n" + "|---" * 6 + "|")
    for name, (case, _, _, others) in (ROWS | ON_REQUEST).items():
        wanted = any(part in name for part in options.names) if options.names else name in ROWS
        if not wanted or not cases.available(case):
            continue
        times = []
        for method in ["rbalign", *(other for other in others if other != BASELINE or options.baseline)]:
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                seconds, accuracy, peak = process.submit(measure, name, method, options.baseline).result()
            times.append(seconds)
            figures = f"{seconds:.2f} | {seconds / times[0]:.1f} | {accuracy:.3f} | {peak:.2f}"
            print(f"| {name if method == 'rbalign' else ''} | {method} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
