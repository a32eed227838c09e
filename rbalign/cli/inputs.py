"""The options for reading two graphs and their truth, and the account of what was read."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError

if TYPE_CHECKING:
    from ..graphs.graph import Graph
    from ..graphs.pairs import Pairs

GraphA = Annotated[Path, typer.Argument(metavar="A", help="The first graph's file.")]
GraphB = Annotated[Path, typer.Argument(metavar="B", help="The second graph's file.")]
TruthOption = Annotated[
    Path | None, typer.Option(help="Known true pairs, to score against: two columns of labels, text or .npy.")
]
FormatOption = Annotated[
    list[str] | None,
    typer.Option(
        "--format",
        metavar="<name>",
        help="edgelist, csv, tsv, semicolon, whitespace, adjlist, matrix, mtx, graphml, gexf, gml, pajek, "
        "leda, metis, sif, npy or npz; guessed by default. This option and the next two hold for both "
        "graphs, or given twice, for A and then B; 'auto' keeps the guess.",
    ),
]
ColumnsOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="<x,y>", help="The two columns that hold vertices, by name or from 1: source,target or 4,5."
    ),
]
EncodingOption = Annotated[
    list[str] | None,
    typer.Option(metavar="<name>", help="For text not in UTF-8, UTF-16 or Windows-1252, such as cp1251."),
]


@dataclass(frozen=True)
class Inputs:
    """Two graphs, with the paths that they came from."""

    paths: tuple[Path, Path]
    A: "Graph"
    B: "Graph"
    encoding: str | None

    def pairs(self, path: Path, *, skip_unknown: bool = False) -> "Pairs":
        """Read a user's file of pairs, which is taken to have the encoding of A."""
        from ..graphs.pairs import read_pairs

        pairs = read_pairs(path, self.A, self.B, encoding=self.encoding, skip_unknown=skip_unknown)
        if not len(pairs.indices_A):
            raise InputError(f"{path}: holds no pairs")
        return pairs

    def facts(self) -> dict[str, Any]:
        return {
            side: {
                "path": str(path),
                "vertices": len(graph.labels),
                "edges": graph.adjacency.nnz // 2,
                "isolated_vertices": int((graph.adjacency.indptr[1:] == graph.adjacency.indptr[:-1]).sum()),
                "dropped": asdict(graph.dropped),
                "notes": graph.notes,
            }
            for side, path, graph in zip("AB", self.paths, (self.A, self.B), strict=True)
        }


def read_inputs(
    a: Path, b: Path, format: list[str] | None, columns: list[str] | None, encoding: list[str] | None
) -> Inputs:
    """Read both graphs, each with its own share of the options."""
    from ..graphs.read import read_graph

    encodings = _for_each("encoding", encoding)
    options = zip((a, b), _for_each("format", format), _for_each("columns", columns), encodings, strict=True)
    A, B = (read_graph(path, format=f, columns=c, encoding=e) for path, f, c, e in options)
    return Inputs((a, b), A, B, encodings[0])


def _for_each(name: str, values: list[str] | None) -> list[str | None]:
    values = values or ["auto"]
    if len(values) > 2:
        raise InputError(f"--{name} can be given once, or twice for A and B, got {len(values)} values")
    return [None if value == "auto" else value for value in (values[0], values[-1])]


_DROPPED = {
    "directions": "direction",
    "weights": "weight",
    "repeated_edges": "repeated or reversed edge",
    "loops": "loop",
}


def input_lines(facts: dict[str, Any]) -> Iterator[str]:
    """What was read, in words."""
    for side in "AB":
        graph = facts[side]
        isolated = f" ({graph['isolated_vertices']:,} isolated)" if graph["isolated_vertices"] else ""
        yield f"{side}: {graph['path']}: {graph['vertices']:,} vertices{isolated}, {graph['edges']:,} edges"
        yield f"   {'; '.join(graph['notes'])}"
        counts = graph["dropped"].items()
        if dropped := [f"{count:,} {_DROPPED[what]}{'s' * (count > 1)}" for what, count in counts if count]:
            yield f"   dropped {', '.join(dropped)}"
