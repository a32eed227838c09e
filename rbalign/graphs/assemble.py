"""Make a `Graph` from numbered edges and the values that go with them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from .graph import Dropped, Graph, adjacency_from_edges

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
    return objects(["" if value is None else str(value) for value in values])


def objects(values: Sequence[Any]) -> NDArray[Any]:
    """An array with one object for each value, even if the values are vectors."""
    return np.fromiter(values, object, len(values))


def sides(modes: NDArray[Any] | None, rows: NDArray[np.integer]) -> NDArray[np.bool_] | None:
    """The vertex attribute `modes` as flags, if it is 0 or 1 throughout and every edge joins a 0 to a 1."""
    if modes is None or not all(np.isscalar(mode) and mode in (0, 1) for mode in modes):
        return None
    side = modes.astype(bool)
    return side if (side[rows[:, 0]] != side[rows[:, 1]]).all() else None


def _is_zero(weights: NDArray[Any]) -> NDArray[np.bool_]:
    if weights.dtype != object:
        return np.asarray(weights == 0)
    # One bad weight makes the column text, and must not bring back the pairs that are no edges.
    zeros = {text for text in set(weights) if edge_column([text])[0] == 0}
    return np.fromiter(map(zeros.__contains__, weights), bool, len(weights))
