"""The tables that a user gives beside the graphs: attributes by vertex, and scores by pair."""

import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, issparse

from ...errors import InputError
from ..assemble import edge_column, objects
from ..convert import is_instance
from ..graph import Graph
from ..labels import positions
from ..tables import read_table
from .likeness import best_of_rows

Place = Callable[[int], str]  # names a row, for a message
_KEYS = {"id", "name", "label", "node", "vertex", "key", "index", "", "unnamed: 0"}


def lists_only_edges(graph: Any) -> bool:
    """Whether the input may be an edge list, and so lack the vertices that have no edge."""
    return isinstance(graph, str | os.PathLike | Graph | list) or is_instance(graph, "pandas", "DataFrame")


def with_table(graph: Graph, table: Any, which: str, is_open: bool) -> Graph:
    """`graph` with the columns of `table` as its attributes.

    An edge list cannot name an isolated vertex. If the graph `is_open` in that way, a table that lists all
    its vertices may add some.
    """
    what = f"the attributes of {which}"
    if isinstance(table, str | os.PathLike):
        text = read_table(table)
        keys, place = text.columns[0], lambda row: f"{table}, line {text.lines[row]}"
        if _vertices(graph, text.names[:1])[0] >= 0 and text.names[0] not in keys:
            raise InputError(
                f"{table}: the first row must name the columns, but {text.names[0]!r} is a vertex"
            )
        columns = dict(zip(text.names[1:], map(objects, text.columns[1:]), strict=True))
    elif is_instance(table, "pandas", "DataFrame") or is_instance(table, "pandas", "Series"):
        table = table.to_frame("1") if table.ndim == 1 else table
        if len(table.columns) > 1 and table.index.name is None and table.index.dtype.kind == "i":
            first = table.iloc[:, 0]
            if (
                str(first.name).lower() in _KEYS
                and first.is_unique
                and np.mean(_vertices(graph, first.tolist()) >= 0) > 1 / 2
            ):
                table = table.set_index(first.name)
        keys, place = table.index.tolist(), lambda row: f"{what}, row {row}"
        columns = {str(name): values.to_numpy() for name, values in table.items()}
    else:
        array = np.asarray(table.toarray() if issparse(table) else table)
        if array.ndim not in (1, 2) or len(array) != len(graph.labels):
            raise InputError(
                f"{what} must have a row for each of its {len(graph.labels):,} vertices, got shape {array.shape}"
            )
        return replace(
            graph, attributes={str(k + 1): each for k, each in enumerate(array.reshape(len(array), -1).T)}
        )
    if not columns or not keys:
        raise InputError(f"{what} must have a row for each vertex: its label, and at least one value")
    us = _vertices(graph, keys)
    if is_open and np.count_nonzero(us >= 0) >= len(graph.labels) and len(set(keys)) == len(keys):
        graph = _with_isolated(graph, [keys[row] for row in np.flatnonzero(us < 0)])
        us = _vertices(graph, keys)
    _require_known(us, keys, which, place)
    if len(repeats := np.setdiff1d(np.arange(len(us)), np.unique(us, return_index=True)[1])):
        raise InputError(f"{place(repeats[0])}: the vertex {keys[repeats[0]]!r} has a row already")
    return replace(
        graph,
        attributes={name: _by_vertex(values, us, len(graph.labels)) for name, values in columns.items()},
    )


def similarity_scores(similarity: Any, a: Graph, b: Graph) -> coo_array:
    """The scores of the pairs that have one. A pair that is listed twice keeps its higher score."""
    shape = len(a.labels), len(b.labels)
    place: Place = "similarity, row {}".format
    if isinstance(similarity, str | os.PathLike):
        text, path = read_table(similarity), similarity
        columns, lines = text.columns, text.lines
        if len(columns) != 3 and min(_vertices(b, text.names[1:])) >= 0:
            return _labelled(
                columns[0],
                text.names[1:],
                np.array(columns[1:], object).T,
                a,
                b,
                lambda row: f"{path}, line {lines[row]}",
            )
        if edge_column(text.names[-1:]).dtype != object:  # no header
            columns = [[name, *cells] for name, cells in zip(text.names, columns, strict=True)]
            lines = [lines[0] - 1 if lines else 1, *lines]
        place = lambda row: f"{path}, line {lines[row]}"  # noqa: E731
    elif is_instance(similarity, "pandas", "DataFrame"):
        if similarity.shape[1] != 3 or (
            similarity.shape == shape and min(_vertices(b, list(similarity))) >= 0
        ):
            return _labelled(similarity.index.tolist(), list(similarity), similarity.to_numpy(), a, b, place)
        columns = [values.tolist() for _, values in similarity.items()]
    elif issparse(similarity) or (
        isinstance(similarity, np.ndarray) and (similarity.shape == shape or similarity.shape[1:] != (3,))
    ):
        return _matrix(similarity, shape)
    else:
        try:
            rows = (
                [(*pair, score) for pair, score in similarity.items()]
                if hasattr(similarity, "items")
                else similarity
            )
            columns = list(map(list, zip(*rows, strict=True)))
        except (TypeError, ValueError):
            columns = []
    if len(columns) != 3:
        raise InputError(
            "similarity must be a matrix, rows (a, b, score), or the path of a table with those three columns"
        )
    us, vs = _vertices(a, columns[0]), _vertices(b, columns[1])
    _require_known(us, columns[0], "A", place)
    _require_known(vs, columns[1], "B", place)
    scores = _numbers(objects(columns[2]), place)
    order = np.argsort(-scores, kind="stable")
    order = order[np.unique((us * shape[1] + vs)[order], return_index=True)[1]]
    return coo_array((scores[order], (us[order], vs[order])), shape=shape)


def _labelled(
    rows: list[Any], columns: list[Any], cells: NDArray[Any], a: Graph, b: Graph, place: Place
) -> coo_array:
    us, vs = _vertices(a, rows), _vertices(b, columns)
    _require_known(us, rows, "A", place)
    _require_known(vs, columns, "B", "similarity, column {}".format)
    best = best_of_rows(_numbers(cells.ravel(), lambda cell: place(cell // len(vs))).reshape(cells.shape))
    return coo_array((best.data, (us[best.row], vs[best.col])), shape=(len(a.labels), len(b.labels)))


def _matrix(matrix: Any, shape: tuple[int, int]) -> coo_array:
    if matrix.shape != shape:
        raise InputError(f"a similarity matrix must have the shape {shape}, of A by B, got {matrix.shape}")
    if not issparse(matrix):
        return best_of_rows(
            _numbers(
                np.asarray(matrix).ravel(), lambda cell: f"similarity, entry {divmod(cell, shape[1])}"
            ).reshape(shape)
        )
    scores = csr_array(matrix, dtype=float, copy=True)
    scores.sum_duplicates()
    scores.eliminate_zeros()
    listed = scores.tocoo()
    _numbers(listed.data, lambda k: f"similarity, entry ({listed.row[k]}, {listed.col[k]})")
    return listed


def _numbers(cells: NDArray[Any], place: Place) -> NDArray[np.floating]:
    numbers = cells if cells.dtype.kind == "f" else edge_column(cells)
    if numbers.dtype == object:
        numbers = np.array(
            [number[0] if number.dtype != object else np.nan for number in map(edge_column, cells[:, None])]
        )
    if (is_bad := ~np.isfinite(numbers)).any():
        raise InputError(
            f"{place(int(is_bad.argmax()))}: a score must be a number, got {cells[[is_bad.argmax()]].tolist()[0]!r}"
        )
    return numbers


def _vertices(graph: Graph, names: Sequence[Hashable]) -> NDArray[np.int64]:
    found = positions(names, graph.labels)
    if graph.ids is not None and found.min() < 0 and (by_id := positions(names, graph.ids)).max() >= 0:
        return by_id if np.count_nonzero(by_id >= 0) > np.count_nonzero(found >= 0) else found
    return found


def _require_known(vertices: NDArray[np.int64], names: Sequence[Any], which: str, place: Place) -> None:
    if len(unknown := np.flatnonzero(vertices < 0)):
        raise InputError(
            f"{place(int(unknown[0]))}: graph {which} has no vertex {names[unknown[0]]!r} "
            f"({len(unknown):,} of the {len(names):,} labels are unknown)"
        )


def _with_isolated(graph: Graph, labels: list[Any]) -> Graph:
    if not labels:
        return graph
    adjacency = graph.adjacency.copy()
    adjacency.resize(2 * (len(graph.labels) + len(labels),))
    return replace(
        graph,
        adjacency=adjacency,
        labels=[*graph.labels, *labels],
        ids=graph.ids and [*graph.ids, *labels],
        side=None,
        notes=(*graph.notes, f"{len(labels):,} isolated vertices were added from the table of attributes"),
    )


def _by_vertex(values: NDArray[Any], us: NDArray[np.int64], n: int) -> NDArray[Any]:
    column = np.full(n, np.nan) if values.dtype.kind in "biuf" else np.full(n, None, object)
    column[us] = values
    return column
