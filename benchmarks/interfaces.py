"""Time each way into and out of rbalign, on a small and a large correlated pair.

    python benchmarks/interfaces.py [-n 1000 1000000] [--only read] [--peers] [--cpu]

Each figure is the best of a few runs. With --peers, networkx or scipy is timed on the same input.
"""

import argparse
import gzip
import math
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import scipy.io
import scipy.sparse

import rbalign
from rbalign.graphs.convert import as_graph
from rbalign.graphs.graph import edges_of
from rbalign.report.alignment import alignment_page


def lines(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


def sample_files(adjacency):
    """For each file name: a function that gives its text, and a peer's reader if there is one."""
    n, rng = adjacency.shape[0], np.random.default_rng(0)
    edges = rng.permutation(edges_of(adjacency) + 1).tolist()
    m, vertices = len(edges), [[u] for u in range(1, n + 1)]
    names = [f"protein_{code:010x}" for code in rng.integers(16**10, size=n + 1)]

    def named(template):
        return lines(template, ((names[u], names[v], u / 7) for u, v in edges))

    def metis():
        rows = np.split(adjacency.indices + 1, adjacency.indptr[1:-1])
        return f"{n} {m}\n" + "".join(" ".join(map(str, row.tolist())) + "\n" for row in rows)

    def xml():
        return lines('<node id="{}"/>', vertices), lines('<edge source="{}" target="{}"/>', edges)

    graphml = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph>{}{}</graph></graphml>'
    gexf = (
        '<gexf xmlns="http://www.gexf.net/1.2draft"><graph><nodes>{}</nodes><edges>{}</edges></graph></gexf>'
    )
    return {
        "numbers.txt": (lambda: lines("{} {}", edges), nx.read_edgelist),
        "numbers.txt.gz": (lambda: lines("{} {}", edges), nx.read_edgelist),
        "weights.txt": (lambda: lines("{} {} {}", ((u, v, u / v) for u, v in edges)), None),
        "names.tsv": (lambda: named("{}\t{}"), nx.read_edgelist),
        "quoted.csv": (lambda: "source,target,weight\n" + named('"{}","{}",{:.3f}'), None),
        "graph.sif": (lambda: named("{}\tpp\t{}"), None),
        "graph.metis": (metis, None),
        "graph.mtx": (
            lambda: f"%%MatrixMarket matrix coordinate pattern symmetric\n{n} {n} {m}\n"
            + lines("{1} {0}", edges),
            lambda path: as_graph(scipy.io.mmread(path)),
        ),
        "graph.net": (
            lambda: f"*Vertices {n}\n" + lines('{0} "v{0}"', vertices) + "*Edges\n" + lines("{} {}", edges),
            nx.read_pajek,
        ),
        "graph.gw": (
            lambda: f"LEDA.GRAPH\nstring\nshort\n-2\n{n}\n"
            + lines("|{{v{}}}|", vertices) + f"{m}\n" + lines("{} {} 0 |{{}}|", edges),
            nx.read_leda,
        ),
        "graph.gml": (
            lambda: "graph [\n"
            + lines("node [ id {} ]", vertices) + lines("edge [ source {} target {} ]", edges) + "]",
            partial(nx.read_gml, label="id"),
        ),
        "graph.graphml": (lambda: graphml.format(*xml()), nx.read_graphml),
        "graph.gexf": (lambda: gexf.format(*xml()), nx.read_gexf),
    }  # fmt: skip


def command(*arguments):
    return partial(
        subprocess.run,
        [sys.executable, "-m", "rbalign", *map(str, arguments)],
        check=True,
        capture_output=True,
    )


def cases(n, folder, wanted):
    """Each wanted case as (name, our call, a peer's call or None), its input made just before."""
    pair = rbalign.correlated_pair(n, 3, 0.9, rng=1)
    for name, (text, peer) in sample_files(pair.A).items():
        if wanted(f"read {name}"):
            path, data = folder / name, text().encode()
            path.write_bytes(gzip.compress(data, 1) if name.endswith(".gz") else data)
            yield f"read {name}", partial(rbalign.read_graph, path), peer and partial(peer, path)
    scipy.sparse.save_npz(folder / "graph.npz", pair.A)
    np.save(folder / "edges.npy", edges_of(pair.A))
    for name in "graph.npz", "edges.npy":
        yield f"read {name}", partial(rbalign.read_graph, folder / name), None
    yield "scipy input", partial(as_graph, pair.A), None
    if wanted("networkx input"):
        graph = nx.from_scipy_sparse_array(pair.A)
        yield "networkx input", partial(as_graph, graph), partial(nx.to_scipy_sparse_array, graph)
        del graph
    result = rbalign.Alignment(range(n), pair.truth, confidence=np.random.default_rng(0).random(n) ** 0.1)
    yield "alignment page", partial(alignment_page, pair.A, pair.B, result, truth=pair.truth), None

    generate = command("generate", "-n", n, "-o", folder)
    a, b, truth = (folder / name for name in ("a.txt", "b.txt", "truth.csv"))
    yield "rbalign --help", command("--help"), None
    yield "rbalign generate", generate, None
    if wanted("rbalign score") or wanted("rbalign align"):
        generate()
    yield "rbalign score", command("score", a, b, truth, "--truth", truth), None
    yield "rbalign align", command("align", a, b, "-o", folder / "matches.csv"), None


def best_time(call, clock, budget=3):
    """The best of two to five runs, or of one if that alone takes ten times the budget."""
    best, spent, runs = math.inf, 0, 0
    while runs < 5 and spent < budget * (10 if runs < 2 else 1):
        start = clock()
        call()
        seconds = clock() - start
        best, spent, runs = min(best, seconds), spent + seconds, runs + 1
    return best


def processor_time():
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "-n", type=int, nargs="+", default=[1000, 1_000_000], help="vertices; edges are 1.5 n"
    )
    parser.add_argument(
        "--only", nargs="+", default=[""], help="time the cases whose names hold one of these"
    )
    parser.add_argument("--peers", action="store_true", help="also time networkx and scipy; minutes if large")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    clock = processor_time if options.cpu else time.perf_counter

    def wanted(name):
        return any(part in name for part in options.only)

    print("| case | n | seconds | peer's seconds |\n|---|---:|---:|---:|")
    for n in options.n:
        with tempfile.TemporaryDirectory() as folder:
            for name, ours, peer in cases(n, Path(folder), wanted):
                if wanted(name):
                    theirs = f"{best_time(peer, clock, 1):.3f}" if peer and options.peers else ""
                    print(f"| {name} | {n:,} | {best_time(ours, clock):.3f} | {theirs} |", flush=True)


if __name__ == "__main__":
    main()
