"""One method on some pairs, in a process of its own, for `benchmarks.speed`. It needs Linux.

The arguments are the folder that holds the rbalign to time, and a pickled job, which the result replaces.
"""

import os
import pickle
import re
import signal
import sys
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np

from . import peers

_WORTH_REPEATING = 3  # seconds; a longer first run hardly feels the loading of compiled code


def engine(A, B, **keywords):
    import rbalign

    result = rbalign.align(A, B, **keywords)
    return result.partners(len(result.labels_A)), result.related


def first_command(A, B):
    """`rbalign align` with nothing imported or compiled."""
    folder = Path(sys.argv[2]).parent
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty")
    a, b, matches = (str(folder / name) for name in ("a.txt", "b.txt", "matches.csv"))
    for path, graph in (a, A), (b, B):
        np.savetxt(path, np.argwhere(np.triu(graph.toarray())), "%d")
    from rbalign.cli import main

    try:
        main(["align", a, b, "-o", matches])
    except SystemExit as stop:
        if stop.code:
            raise
    found, partners = (
        np.loadtxt(matches, int, delimiter=",", skiprows=1, usecols=(0, 1)),
        np.full(A.shape[0], -1),
    )
    partners[found[:, 0]] = found[:, 1]
    return partners, np.nan


def warm_up():
    """Compile, or load, each of the engine's searches."""
    import rbalign

    shapes = nx.gnm_random_graph(300, 900, 0), nx.powerlaw_cluster_graph(60, 3, 0.5, 0)
    for graph in shapes:
        rbalign.align(graph, graph)
        rbalign.align(*(nx.restricted_view(graph, [], list(graph.edges)[k::20]).copy() for k in (0, 1)))


def measure(method, pairs, limit):
    """Mean seconds, accuracy and share related, and the peak memory in GB. A run past `limit` kills us."""
    if method == "engine":
        warm_up()
    function = {"engine": engine, "first command": first_command}.get(method) or partial(peer, method)

    def run(graphs, keywords, truth):
        signal.alarm(limit)
        start = time.perf_counter()
        partners, related = function(*graphs, **keywords)
        seconds = time.perf_counter() - start
        return seconds, (partners == truth)[truth >= 0].sum() / ((truth >= 0).sum() or np.nan), related

    runs = [run(*pair) for pair in pairs]
    if method == "engine" and runs[0][0] < _WORTH_REPEATING:
        runs[0] = run(*pairs[0])
    # getrusage would count the peak of the parent process too.
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return *np.mean(runs, axis=0), int(peak[1]) / 2**20


def peer(name, A, B, **keywords):
    return getattr(peers, name)(A, B, **keywords), np.nan


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])  # before the job is read, which may import rbalign
    job = Path(sys.argv[2])
    job.write_bytes(pickle.dumps(measure(*pickle.loads(job.read_bytes()))))
