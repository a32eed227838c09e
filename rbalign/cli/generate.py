"""`rbalign generate`: a pair of random graphs, with its truth."""

import csv
import shlex
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from ..errors import InputError
from .summary import JsonOption, print_summary

if TYPE_CHECKING:
    from ..graphs.graph import Graph

_FAMILIES = (
    "The kind of pair: a shape such as clustered or mesh, a hard case such as mirror, one with marks such as "
    "directed or typed-8, or two independent graphs such as unrelated-mesh. An unknown name lists them all."
)


def generate(
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for a.txt, b.txt, truth.csv.")],
    n: Annotated[int, typer.Option("-n", "--n", help="The number of vertices.")] = 1000,
    mean_degree: Annotated[float, typer.Option(help="lambda, the mean degree of each graph.")] = 3,
    correlation: Annotated[float, typer.Option(help="s, the share of edges that the other graph has.")] = 0.9,
    family: Annotated[str, typer.Option(metavar="<name>", help=_FAMILIES)] = "erdos-renyi",
    rng: Annotated[int, typer.Option(min=0, metavar="<int>", help="The random seed.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Write a pair of random graphs, with its truth.

    By default the pair is CER(n, lambda, s). The second graph is relabelled at random. Vertex attributes go
    to a_vertices.csv and b_vertices.csv. The last line of the summary is the command that aligns the pair.
    """
    from ..experiments.catalogue import draw_pair
    from ..experiments.marked import MarkedPair
    from ..graphs.atomic import atomic_write, check_outputs
    from ..graphs.graph import Graph
    from ..graphs.write import write_edge_list, write_pairs
    from ..metrics import conserved_edges, giant_share
    from ..result import Alignment

    if output.exists() and not output.is_dir():
        raise InputError(f"cannot write into {output}: it is not a folder")
    pair = draw_pair(family, n, mean_degree, correlation, rng=rng)
    bare = [Graph(each, range(each.shape[0])) for each in (pair.A, pair.B)]
    graphs, keywords = (pair.graphs, pair.keywords) if isinstance(pair, MarkedPair) else (bare, {})
    known = (pair.truth >= 0).nonzero()[0]
    tables = [output / f"{side}_vertices.csv" for side in "ab" if "attributes" in keywords]
    paths = [output / "a.txt", output / "b.txt", output / "truth.csv", *tables]
    output.mkdir(parents=True, exist_ok=True)
    check_outputs(paths)
    # All are complete before any appears, so a failure never leaves graphs beside an older truth.
    with ExitStack() as stack:
        files = [stack.enter_context(atomic_write(path)) for path in paths]
        for graph, file in zip(graphs, files, strict=False):
            write_edge_list(graph, file)
        write_pairs(files[2], known.tolist(), pair.truth[known].tolist())
        for graph, file in zip(graphs, files[3:], strict=False):
            _write_attributes(graph, file)
        for file in files:
            file.flush()

    options = ["--edge-type", keywords["edge_type"]] if "edge_type" in keywords else []
    options += [word for table in tables for word in ("--attributes", table)]
    options += ["--truth", paths[2]] if len(known) else []
    command = ["rbalign", "align", *map(str, [*paths[:2], *options])]
    edges = pair.A.nnz // 2, pair.B.nnz // 2
    common = conserved_edges(pair.A, pair.B, Alignment(known, pair.truth[known]))
    share = giant_share(pair.A, pair.B, pair.truth)
    facts = {
        "family": family,
        "n": n,
        "mean_degree": mean_degree,
        "correlation": correlation,
        "rng": rng,
        "edges_A": edges[0],
        "edges_B": edges[1],
        "common_edges": common,
        "giant_share": share,
        "files": paths,
        "command": command,
    }
    lines = [
        f"{'CER' if family == 'erdos-renyi' else family}({n:,}, {mean_degree:g}, {correlation:g}) "
        f"with --rng {rng}: {edges[0]:,} and {edges[1]:,} edges, {common:,} in common",
        _partners(len(known), len(pair.truth), share),
        f"Wrote {', '.join(map(str, paths))}",
        f"To align them: {shlex.join(command)}",
    ]
    print_summary(facts, lines, as_json=as_json)


def _partners(known: int, n: int, share: float) -> str:
    if not known:
        return "The graphs are independent: no vertex has a partner"
    vertices = "vertices" if known == n else f"{known:,} vertices with a partner"
    return f"{share:.3f} of the {vertices} lie in the giant component of the common edges"


def _write_attributes(graph: "Graph", file: TextIO) -> None:
    rows = zip(graph.labels, *graph.attributes.values(), strict=True)
    csv.writer(file, lineterminator="\n").writerows([("id", *graph.attributes), *rows])
