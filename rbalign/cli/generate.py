"""`rbalign generate`: a correlated pair of random graphs, with its truth."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .summary import JsonOption, print_summary


def generate(
    output: Annotated[Path, typer.Option("-o", "--output", help="The folder for a.txt, b.txt, truth.csv.")],
    n: Annotated[int, typer.Option("-n", "--n", help="The number of vertices.")] = 1000,
    mean_degree: Annotated[float, typer.Option(help="lambda, the mean degree of each graph.")] = 3,
    correlation: Annotated[float, typer.Option(help="s, the share of edges that the other graph has.")] = 0.9,
    rng: Annotated[int, typer.Option(min=0, metavar="<int>", help="The random seed.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Write a correlated pair of random graphs, with its truth.

    The pair is CER(n, lambda, s), with the second graph relabelled at random.
    """
    from ..graphs.atomic import atomic_write, check_outputs
    from ..graphs.graph import Graph
    from ..graphs.sampler import correlated_pair
    from ..graphs.write import write_edge_list, write_pairs
    from ..metrics import conserved_edges, giant_share
    from ..result import Alignment

    if output.exists() and not output.is_dir():
        raise InputError(f"cannot write into {output}: it is not a folder")
    pair = correlated_pair(n, mean_degree, correlation, rng=rng)
    output.mkdir(parents=True, exist_ok=True)
    paths = [output / name for name in ("a.txt", "b.txt", "truth.csv")]
    check_outputs(paths)
    # All three are complete before any appears, so a failure never leaves graphs beside an older truth.
    with atomic_write(paths[0]) as a, atomic_write(paths[1]) as b, atomic_write(paths[2]) as truth:
        write_edge_list(Graph(pair.A, range(n)), a)
        write_edge_list(Graph(pair.B, range(n)), b)
        write_pairs(truth, range(n), pair.truth.tolist())
        for file in a, b, truth:
            file.flush()

    edges = pair.A.nnz // 2, pair.B.nnz // 2
    common = conserved_edges(pair.A, pair.B, Alignment(range(n), pair.truth))
    share = giant_share(pair.A, pair.B, pair.truth)
    facts = {
        "n": n,
        "mean_degree": mean_degree,
        "correlation": correlation,
        "rng": rng,
        "edges_A": edges[0],
        "edges_B": edges[1],
        "common_edges": common,
        "giant_share": share,
        "files": paths,
    }
    lines = [
        f"CER({n:,}, {mean_degree:g}, {correlation:g}) with --rng {rng}: "
        f"{edges[0]:,} and {edges[1]:,} edges, {common:,} in common",
        f"{share:.3f} of the vertices lie in the giant component of the common edges",
        f"Wrote {', '.join(map(str, paths))}",
    ]
    print_summary(facts, lines, as_json=as_json)
