"""Generated pairs with directions, edge types, weights or a vertex attribute."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..errors import LimitError
from ..graphs.assemble import assemble, objects
from ..graphs.graph import Graph, edges_of
from ..graphs.sampler import Pair

TYPE, ATTRIBUTE = "type", "class"  # the names of the edge column and of the vertex attribute
MAX_VARIABLES = 5000
_WEIGHT_ERROR = 0.3  # each graph's own error in the log of a weight, whose spread is 1
_CLASS_ERROR = 0.1  # the share of the vertices whose class B draws afresh


@dataclass(frozen=True, eq=False)
class MarkedPair(Pair):
    """`A` and `B` are the bare edges. ``align(*graphs, **keywords)`` uses the marks too."""

    graphs: tuple[Graph, Graph]
    keywords: dict[str, Any] = field(default_factory=dict)


def with_marks(
    pair: Pair,
    rng: Generator,
    *,
    directed: bool = False,
    types: int = 0,
    weighted: bool = False,
    classes: int = 0,
    noise: bool = False,
) -> MarkedPair:
    """Put uniform marks on a pair whose truth is a permutation.

    A common edge has one direction and one type in both graphs, and weights that differ by about 40%. Nine
    vertices in ten keep their class. With `noise`, each graph draws its marks alone, so they tell nothing.

    Examples
    --------
    >>> import rbalign
    >>> pair = with_marks(rbalign.correlated_pair(50, rng=0), np.random.default_rng(0), types=2)
    >>> sorted(set(pair.graphs[1].columns["type"])), pair.keywords
    (['t0', 't1'], {'edge_type': 'type'})
    """
    n = len(pair.truth)
    rows = edges_of(pair.A), edges_of(pair.B)
    origins = np.arange(n), np.argsort(pair.truth)  # each vertex's number in A
    ends = [origin[each] for origin, each in zip(origins, rows, strict=True)]
    keys = np.concatenate([each.min(axis=1) * n + each.max(axis=1) for each in ends])
    source = np.arange(len(keys)) if noise else np.unique(keys, return_inverse=True)[1]
    rising, kind, size = rng.random(len(keys)) < 0.5, rng.random(len(keys)), rng.normal(size=len(keys))
    class_in_a = rng.random(n)
    class_in_b = np.where(rng.random(n) < (1 if noise else _CLASS_ERROR), rng.random(n), class_in_a)

    graphs = []
    for side, edge in enumerate(np.split(source, [len(rows[0])])):
        columns = {}
        if weighted:
            columns["weight"] = np.exp(rng.normal(size[edge], _WEIGHT_ERROR))
        if types:
            columns[TYPE] = _named("t", kind[edge], types)
        turned = directed & ((ends[side][:, 0] < ends[side][:, 1]) != rising[edge])
        listed = np.where(turned[:, None], rows[side][:, ::-1], rows[side])
        graph = assemble(range(n), listed, columns, [], declared=directed or None)
        if classes:
            own = (class_in_a, class_in_b)[side][origins[side]]
            graph = replace(graph, attributes={ATTRIBUTE: _named("c", own, classes)})
        graphs.append(graph)
    keywords = {"edge_type": TYPE if types else None, "attributes": [ATTRIBUTE] if classes else None}
    return _of(graphs, pair.truth, {name: value for name, value in keywords.items() if value})


def correlations(n: int, factors: float, s: float, rng: Generator) -> MarkedPair:
    """Two correlation matrices of `n` variables, each from its own 50 / (1 - s) observations, or 5,000.

    Half of a variable's variance comes from the common `factors`, on average.
    """
    if n > MAX_VARIABLES:
        raise LimitError(f"a correlation matrix may have at most {MAX_VARIABLES:,} variables, got {n:,}")
    count, observations = max(round(factors), 1), round(50 / max(1 - s, 0.01))
    loadings, truth = rng.normal(size=(n, count)) / np.sqrt(count), rng.permutation(n)
    rows, graphs = np.column_stack(np.triu_indices(n, 1)), []
    for order in np.arange(n), np.argsort(truth):
        matrix = np.corrcoef(rng.normal(loadings[order] @ rng.normal(size=(count, observations))))
        graphs.append(assemble(range(n), rows, {"weight": matrix[rows[:, 0], rows[:, 1]]}, []))
    return _of(graphs, truth, {})


def crossed(first: Pair, second: Pair) -> Pair:
    """The A of one pair against the B of another, with their marks: no vertex has a partner."""
    truth = np.full(first.A.shape[0], -1)
    if isinstance(first, MarkedPair) and isinstance(second, MarkedPair):
        return _of([first.graphs[0], second.graphs[1]], truth, first.keywords)
    return Pair(first.A, second.B, truth)


def _named(prefix: str, uniform: NDArray[np.float64], count: int) -> NDArray[Any]:
    return objects([f"{prefix}{number}" for number in range(count)]).take((uniform * count).astype(int))


def _of(graphs: list[Graph], truth: NDArray[np.int64], keywords: dict[str, Any]) -> MarkedPair:
    a, b = graphs
    return MarkedPair(a.adjacency, b.adjacency, truth, (a, b), keywords)
