"""The graph pairs that the benchmarks run. Each case maps a seed to a pair with a random relabelling."""

import os
from functools import cache, partial
from pathlib import Path

import numpy as np

from rbalign import correlated_pair, read_graph
from rbalign.experiments import families

DATA = Path(os.environ["RBALIGN_DATA"]) if "RBALIGN_DATA" in os.environ else None


@cache
def graph(path):
    return read_graph(DATA / path)


def cer(n, mean_degree, correlation):
    return partial(correlated_pair, n, mean_degree, correlation)


def real_pair(first, second, pairs=None, *, rng):
    """Two files whose equal names correspond, or whose true `pairs` are listed in a third."""
    a, b = graph(first), graph(second)
    names_a, names_b = ({str(label).lower(): u for u, label in enumerate(g.labels)} for g in (a, b))
    known = np.load(DATA / pairs).astype(str) if pairs else [(x, x) for x in names_a if x in names_b]
    truth = np.full(len(a.labels), -1)
    for x, y in known:
        truth[names_a[x]] = names_b[y]
    return families.relabelled(a.adjacency, b.adjacency, truth, rng=rng)


def noisy(path, correlation=0.95):
    return partial(real_copies, f"single/{path}", correlation)


def real_copies(path, correlation, *, rng):
    return families.noisy_copies(graph(path).adjacency, correlation, rng=rng)


def unrelated(first, second, *, rng):
    A = graph(first).adjacency
    return families.relabelled(A, graph(second).adjacency, np.full(A.shape[0], -1), rng=rng)


def multimagna(noise):
    return partial(real_pair, "multimagna/yeast0_Y2H1.txt", f"multimagna/yeast{noise}_Y2H1.txt")


def highschool(kept):
    return partial(real_pair, *(f"highschool/contacts-prox-high-school-2013_{k}.txt" for k in (100, kept)))


def voles(kept):
    return partial(real_pair, *(f"voles/mammalia-voles-plj-trapping_{k}.txt" for k in (100, kept)))


acm_dblp = partial(real_pair, "acm-dblp/ACM.txt", "acm-dblp/DBLP.txt", "acm-dblp/pos_pairs.npy")


def available(case):
    """Whether the case can run: those on real graphs need RBALIGN_DATA."""
    return DATA is not None or case.func not in (real_pair, real_copies, unrelated)
