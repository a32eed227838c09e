"""Directions, weights and types, as one mark for each directed edge."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...errors import InputError
from ..assemble import edge_column
from ..graph import Graph
from .kinds import REVERSED, Classes, Facet, commonest, levels, numbered

_WEIGHT_LEVELS = 8  # more would leave too few edges to learn each pair of levels from
_MOST_MARKS = 1200  # their table is square
_DIRECTIONS = ["", "out", "mostly out", "both ways", "mostly in", "in"]
_LOPSIDED = 2  # one way is this much heavier than the other
# Where nearly all pairs are joined, only the weights tell anything, and the strongest tell most.
_FULL, _STRONGEST = 0.95, 16


class MarkedEdges(NamedTuple):
    """The edges to align by, and a mark for each entry of that matrix; none if the edges are bare."""

    adjacency: csr_array
    marks: NDArray[np.uint16] = np.zeros(0, np.uint16)


def edge_marks(
    graphs: Sequence[Graph], directed: bool, weight: str | None, edge_type: str | None
) -> tuple[list[MarkedEdges], list[Facet]]:
    """The marks of both graphs' edges, and what they are made of. Both must have what is asked for."""
    if not (directed or weight or edge_type):
        return [MarkedEdges(graph.adjacency) for graph in graphs], []
    entries = [_Entries(graph, which, directed, weight) for graph, which in zip(graphs, "AB", strict=True)]
    kept = [np.ones(each.count, bool) for each in entries]
    if weight and min(each.density for each in entries) > _FULL:
        kept = [each.strongest() for each in entries]
    facets = []
    if directed:
        facets.append(
            Facet(
                "directions",
                _pair([each.directions()[k] for each, k in zip(entries, kept, strict=True)]),
                (_DIRECTIONS, _DIRECTIONS),
            )
        )
    if weight:
        facets.append(
            Facet(
                "weights",
                _pair(
                    [
                        levels(each.both_ways()[k], _WEIGHT_LEVELS)
                        for each, k in zip(entries, kept, strict=True)
                    ]
                ),
            )
        )
    if edge_type:
        room = _MOST_MARKS // int(
            np.prod([max(len(np.unique(each)) for each in facet.classes) for facet in facets])
        )
        types = [
            commonest(codes[k], names, room * (1 + directed))
            for (codes, names), k in zip((each.types(edge_type) for each in entries), kept, strict=True)
        ]
        facets.append(
            Facet("edge types", (types[0][0], types[1][0]), (types[0][1], types[1][1]), is_shown=True)
        )
    edges, classes = [], []
    for side, (each, k) in enumerate(zip(entries, kept, strict=True)):
        shape = [facet.shape[side] for facet in facets]
        keys = np.ravel_multi_index([facet.classes[side] for facet in facets], shape)
        occurs = np.bincount(keys) > 0
        edges.append(MarkedEdges(each.keeping(k), (np.cumsum(occurs) - 1).astype(np.uint16)[keys]))
        classes.append(np.array(np.unravel_index(np.flatnonzero(occurs), shape), np.int32))
    return edges, [
        facet._replace(classes=(of_a, of_b)) for facet, of_a, of_b in zip(facets, *classes, strict=True)
    ]


def weights_of(graph: Graph, column: str, which: str) -> NDArray[np.float64]:
    """The column as numbers, or an error that names the first edge which has none."""
    values = graph.columns[column]
    is_bad = ~np.isfinite(values) if values.dtype != object else np.fromiter(map(_is_no_number, values), bool)
    if is_bad.any():
        assert graph.rows is not None
        tail, head = (graph.labels[u] for u in graph.rows[is_bad.argmax()])
        value = values[is_bad.argmax()]
        found = repr(value) if values.dtype == object and value else "missing or not finite"
        raise InputError(
            f"graph {which}: the {column} of the edge from {tail!r} to {head!r} is {found}, and must be a number "
            f"({is_bad.sum():,} of {len(values):,} are not); mend it, or ignore weights with `weight=None`"
        )
    return np.asarray(values, np.float64)


def _is_no_number(text: str) -> bool:
    number = edge_column([text])
    return number.dtype == object or not np.isfinite(number[0])


def _pair(classes: list[Classes]) -> tuple[Classes, Classes]:
    return classes[0], classes[1]


class _Entries:
    """The rows of a graph, gathered by the entries of its adjacency matrix. Repeated rows add up."""

    def __init__(self, graph: Graph, which: str, directed: bool, weight: str | None) -> None:
        assert graph.rows is not None
        self._graph, self._directed, adjacency = graph, directed, graph.adjacency
        self.count, n = adjacency.nnz, adjacency.shape[0]
        self.density = self.count / max(n * (n - 1), 1)
        places = csr_array((np.arange(self.count), adjacency.indices, adjacency.indptr), shape=(n, n))
        self._reverse = places.T.tocsr().data
        self._is_edge = graph.rows[:, 0] != graph.rows[:, 1]
        self._entry = places[graph.rows[self._is_edge, 0], graph.rows[self._is_edge, 1]]
        self._weights = weights_of(graph, weight, which)[self._is_edge] if weight else None

    def both_ways(self) -> NDArray[np.float64]:
        forward = np.bincount(self._entry, self._weights, self.count)
        total = forward + forward[self._reverse]
        if not self._directed:  # an edge that is listed from both its ends is still one edge
            is_listed = np.bincount(self._entry, minlength=self.count) > 0
            total /= 1 + (is_listed & is_listed[self._reverse])
        return np.asarray(total)

    def directions(self) -> Classes:
        forward = np.minimum(np.bincount(self._entry, minlength=self.count), 1.0)
        if self._weights is not None:
            forward = np.bincount(self._entry, np.abs(self._weights), self.count)
        back = forward[self._reverse]
        cases = [back == 0, forward == 0, forward >= _LOPSIDED * back, back >= _LOPSIDED * forward]
        classes = [_DIRECTIONS.index(name) for name in ("out", "in", "mostly out", "mostly in", "both ways")]
        return np.select(cases, classes[:-1], classes[-1]).astype(np.int32)

    def types(self, column: str) -> tuple[NDArray[Any], list[str]]:
        """Each entry's rarest type. In a directed graph, a type that is met against its direction is another."""
        (codes,), names = numbered(self._graph.columns[column][self._is_edge])
        rarity = np.argsort(np.argsort(-np.bincount(codes, minlength=len(names))[1:], kind="stable"))
        order = np.r_[0, 1 + np.argsort(rarity)]
        forward = np.zeros(self.count, np.int64)
        np.maximum.at(forward, self._entry, np.r_[0, 1 + rarity][codes])
        back = forward[self._reverse]
        rarest = order[np.maximum(forward, back)]
        if self._directed:
            return rarest + len(names) * (back > forward), [*names, *(name + REVERSED for name in names)]
        return rarest, names

    def strongest(self) -> NDArray[np.bool_]:
        """The entries that are among the strongest of either end."""
        starts = self._graph.adjacency.indptr
        weights = self.both_ways()
        strength, kept = np.abs(weights), np.zeros(self.count, bool)
        for first, last in pairwise(starts):
            if last > first:
                own = strength[first:last]
                kept[first:last] = own >= np.sort(own)[-min(_STRONGEST, (last - first + 1) // 2)]
        return np.asarray(kept | kept[self._reverse])

    def keeping(self, kept: NDArray[np.bool_]) -> csr_array:
        adjacency = self._graph.adjacency
        if not kept.all():
            adjacency = adjacency.copy()
            adjacency.data[~kept] = 0
            adjacency.eliminate_zeros()
        return adjacency
