"""Make a `Graph` from numbered edges and the values that go with them."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import chain, compress
from operator import methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..errors import InputError
from .graph import Dropped, Graph, adjacency_from_edges
from .labels import kept_apart

Columns = Mapping[str, NDArray[Any]]


def assemble(
    labels: Sequence[Hashable],
    rows: NDArray[np.integer],
    columns: Columns,
    notes: Sequence[str],
    *,
    declared: bool | None = None,
    directed: bool | None = None,
) -> Graph:
    """The graph with these `rows` as edges, bar those of weight 0.

    `declared` is whether the input says that it is directed, and `directed` what the caller orders. If the
    input says that it is not, the order of a row's ends means nothing, so an edge can only lead both ways.
    """
    if len(labels) == 0:
        raise InputError("the graph has no vertices")
    if "weight" in columns and (zero := _is_zero(columns["weight"])).any():
        rows, columns = rows[~zero], {name: values[~zero] for name, values in columns.items()}
        notes = [*notes, f"{zero.sum():,} rows of weight 0 are no edges"]
    adjacency = adjacency_from_edges(len(labels), rows)
    loop = rows[:, 0] == rows[:, 1]
    loops = int(loop.sum())
    dropped = Dropped(
        directions=len(rows) if declared or (directed and declared is None) else 0,
        weights=len(rows) if "weight" in columns else 0,
        repeated_edges=len(rows) - loops - adjacency.nnz // 2,
        loops=loops,
    )
    if directed and declared is False:
        rows = np.concatenate([rows, rows[~loop, ::-1]])
        columns = {name: np.concatenate([values, values[~loop]]) for name, values in columns.items()}
    directed = bool(declared if directed is None else directed)
    return Graph(
        adjacency, labels, dropped, tuple(notes), directed, rows.astype(np.int32, copy=False), columns
    )


def symmetric_adjacency(starts: NDArray[np.integer], neighbours: NDArray[np.int32]) -> csr_array:
    """The adjacency matrix of `neighbours` that hold each edge from both ends. It takes them over."""
    n = len(starts) - 1
    adjacency = csr_array((np.ones(len(neighbours), np.int32), neighbours, starts.astype(np.int32)), (n, n))
    adjacency.sort_indices()
    if adjacency.diagonal().any():
        adjacency.data[np.repeat(np.arange(n, dtype=np.int32), np.diff(starts)) == adjacency.indices] = 0
        adjacency.eliminate_zeros()
    return adjacency


def split_modes(
    labels: Sequence[Hashable], rows: NDArray[np.integer], notes: list[str]
) -> tuple[list[Any], NDArray[Any], NDArray[np.bool_]]:
    """The labels, rows and sides once the two columns of `rows` are two kinds of vertex. Adds a note."""
    second = np.bincount(rows[:, 1], minlength=len(labels)) > 0
    first = (np.bincount(rows[:, 0], minlength=len(labels)) > 0) | ~second
    rows = np.column_stack([first.cumsum()[rows[:, 0]], first.sum() + second.cumsum()[rows[:, 1]]]) - 1
    notes.append(f"two modes, of {first.sum():,} and {second.sum():,} vertices")
    apart = kept_apart(*(list(compress(labels, mode.tobytes())) for mode in (first, second)))
    return apart, rows, np.arange(len(apart)) >= first.sum()


def with_weight(columns: Columns, headed: bool, edges: int, vertices: int) -> dict[str, NDArray[Any]]:
    """A table's edge columns, with the one that holds weights, if any, under the name "weight"."""
    if "weight" in columns:
        return dict(columns)
    numeric = [name for name, values in columns.items() if values.dtype != object]
    named = [name for name in columns if re.fullmatch(r"(?i)(edge.?)?weights?(:\w+)?|wt?", name)]
    if not headed and "3" in numeric and columns["3"].any():
        named = ["3"]
    if not named and len(numeric) == 1 and 2 * edges >= vertices * (vertices - 1) > 20:
        return {**columns, "weight": columns[numeric[0]]}  # all pairs are listed: only this tells the edges
    return {"weight" if name in named[:1] else name: values for name, values in columns.items()}


def by_name(records: list[Mapping[Any, Any]]) -> Iterator[tuple[str, list[Any]]]:
    """Each key that occurs in the `records`, and its value in every one of them, or None."""
    for key in dict.fromkeys(chain.from_iterable(filter(None, records))):
        yield str(key), list(map(methodcaller("get", key), records))


def edge_column(values: Sequence[Any] | NDArray[Any]) -> NDArray[Any]:
    """Floats if all the values are numbers, with NaN for None; otherwise text, with "" for None.

    >>> edge_column([1, None, "2.5"]), edge_column([1, None, "x"])
    (array([1. , nan, 2.5]), array(['1', '', 'x'], dtype=object))
    """
    try:
        numbers = np.array(values, np.float64)
        if numbers.ndim == 1:
            return numbers
    except (TypeError, ValueError, OverflowError):
        pass
    if isinstance(values, np.ndarray) and values.dtype == object and set(map(type, values)) == {str}:
        return values
    return objects(["" if value is None else str(value) for value in values])


def objects(values: Sequence[Any]) -> NDArray[Any]:
    """An array with one object for each value, even if the values are vectors."""
    return np.fromiter(values, object, len(values))


def sides(modes: NDArray[Any] | None, adjacency: csr_array) -> NDArray[np.bool_] | None:
    """The vertex attribute `modes` as flags, if it is 0 or 1 throughout and every edge joins a 0 to a 1."""
    if modes is None or not all(np.isscalar(mode) and mode in (0, 1) for mode in modes):
        return None
    side = modes.astype(bool)
    return side if (np.repeat(side, np.diff(adjacency.indptr)) != side[adjacency.indices]).all() else None


def _is_zero(weights: NDArray[Any]) -> NDArray[np.bool_]:
    if weights.dtype != object:
        return np.asarray(weights == 0)
    # One bad weight makes the column text, and must not bring back the pairs that are no edges.
    zeros = {text for text in set(weights) if edge_column([text])[0] == 0}
    return np.fromiter(map(zeros.__contains__, weights), bool, len(weights))
