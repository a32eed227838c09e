"""From two graphs and what the user says of them, to their marks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ..assemble import objects
from ..graph import Graph
from ..labels import texts
from .edges import MarkedEdges, edge_marks, weights_of
from .given import similarity_scores, with_table
from .kinds import Marks
from .likeness import graded
from .vertices import equal_values, vertex_marks


class Wishes(NamedTuple):
    """The keywords of `align` that say what to use."""

    directed: bool | None = None
    weight: str | None = "weight"
    edge_type: str | None = None
    attributes: Any = None
    similarity: Any = None
    same_names: bool = False


class Marked(NamedTuple):
    """The graphs with any vertices that their tables add, their edges and marks, and what was left out, and why."""

    graphs: list[Graph]
    edges: list[MarkedEdges]
    marks: Marks
    left_out: dict[str, str]

    def flipped(self) -> "Marked":
        """With B first."""
        return Marked(self.graphs[::-1], self.edges[::-1], self.marks.flipped(), self.left_out)


def gather(graphs: list[Graph], wishes: Wishes, are_open: Sequence[bool]) -> Marked:
    """A kind of mark counts if both graphs have it. See `with_table` for graphs that `are_open`."""
    left_out: dict[str, str] = {}

    def in_both(name: str, has: list[bool]) -> bool:
        if any(has) and not all(has):
            left_out[name] = f"only {'AB'[has.index(True)]} has them"
        return all(has)

    for keyword, column in ("weight", wishes.weight), ("edge_type", wishes.edge_type):
        if column is not None and not isinstance(column, str):
            raise InputError(f"{keyword} must be the name of an edge column or None, got {column!r}")
        if column not in (None, Wishes().weight if keyword == "weight" else None):
            _require_column(
                f"edge column {column!r} for `{keyword}=...`", column, [graph.columns for graph in graphs]
            )
    graphs, names = _with_attributes(graphs, wishes.attributes, are_open)
    directed = wishes.directed is not False and in_both("directions", [graph.directed for graph in graphs])
    weighted = in_both(
        "weights",
        [_has_weights(graph, wishes.weight, which) for graph, which in zip(graphs, "AB", strict=True)],
    )
    typed = in_both("edge types", [wishes.edge_type in graph.columns for graph in graphs])
    has_edges = all(graph.adjacency.nnz and graph.rows is not None for graph in graphs)
    edges, facets = edge_marks(
        graphs,
        directed and has_edges,
        wishes.weight if weighted and has_edges else None,
        wishes.edge_type if typed and has_edges else None,
    )

    a, b = graphs
    columns = {
        name: (a.attributes[name], b.attributes[name])
        for name in names
        if in_both(f"attribute {name}", [name in graph.attributes for graph in graphs])
    }
    if a.side is not None and b.side is not None:
        columns["side"] = a.side, b.side
    _, attributes, likenesses = vertex_marks(columns)
    if wishes.same_names:
        attributes = [*attributes, equal_values("names", *(objects(texts(graph.labels)) for graph in graphs))]
    if wishes.similarity is not None:
        likenesses = [*likenesses, graded("similarity", similarity_scores(wishes.similarity, a, b))]
    return Marked(graphs, edges, Marks(facets, attributes, likenesses), left_out)


def _has_weights(graph: Graph, column: str | None, which: str) -> bool:
    if column is None or column not in graph.columns:
        return False
    weights = weights_of(graph, column, which)
    return bool(len(weights) and np.ptp(weights))


def _with_attributes(
    graphs: list[Graph], attributes: Any, are_open: Sequence[bool]
) -> tuple[list[Graph], list[str]]:
    if attributes is None:
        return graphs, []
    names = [attributes] if isinstance(attributes, str) else attributes
    if not isinstance(names, list | tuple):
        raise InputError(
            f"attributes must be a list of names or a tuple of two tables, got {type(names).__name__}"
        )
    are_names = all(isinstance(name, str) for name in names)
    if len(names) == 2 and not (
        are_names and (isinstance(names, list) or any(names[0] in graph.attributes for graph in graphs))
    ):
        graphs = [with_table(*each) for each in zip(graphs, names, "AB", are_open, strict=True)]
        if not graphs[0].attributes.keys() & graphs[1].attributes.keys():
            raise InputError(
                f"the two tables of attributes share no column: A's has {list(graphs[0].attributes)[:9]}, B's {list(graphs[1].attributes)[:9]}"
            )
        return graphs, list(dict.fromkeys([*graphs[0].attributes, *graphs[1].attributes]))
    if not are_names:
        raise InputError(
            f"attributes must be a list of names or a tuple of two tables, got {len(names)} items"
        )
    for name in names:
        _require_column(f"vertex attribute {name!r}", name, [graph.attributes for graph in graphs])
    return graphs, list(names)


def _require_column(what: str, name: str | None, tables: list[Any]) -> None:
    if not any(name in table for table in tables):
        has_a, has_b = (", ".join(map(repr, list(table)[:9])) or "none" for table in tables)
        raise InputError(f"neither graph has the {what}; A has {has_a}, and B has {has_b}")
