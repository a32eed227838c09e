"""The attributes that the user chooses by name, or gives as two tables with a row for each vertex."""

import os
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from ...errors import InputError
from ..assemble import objects
from ..convert import is_instance
from ..graph import Graph
from ..lookup import Place, find_vertices, name_at, require_vertices
from ..tables import read_table
from .cells import Column
from .columns import lacking

_IDS = {"id", "node", "vertex", "key", "node_id", "nodeid", "vertex_id"}
_NAMES = {"name", "label"}
_SAVED_INDEX = {"", "Unnamed: 0"}  # as pandas writes an index, and reads it back
_SAMPLE = 2000  # rows by which to judge whether a column names the vertices


class _Table(NamedTuple):
    """Columns by name, and the label of each row; None if the rows are in the order of the vertices."""

    keys: Column | None
    columns: dict[str, Column]
    place: Place


def with_attributes(
    graphs: Sequence[Graph], attributes: Any, encoding: str | None = None
) -> tuple[list[Graph], list[str]]:
    """The graphs with the columns of any tables as their attributes, and the names of those to use."""
    given = [] if attributes is None else [attributes] if isinstance(attributes, str) else attributes
    if is_instance(given, "pandas", "Index"):
        given = list(given)
    if not isinstance(given, list | tuple):
        raise _no_attributes(type(given).__name__)
    if len(given) == 2 and not _are_names(given, graphs):
        return _with_tables(graphs, given, encoding)
    for name in given:
        if not isinstance(name, str):
            raise _no_attributes(f"{len(given)} items, one of the type {type(name).__name__}")
        if not any(name in graph.attributes for graph in graphs):
            raise lacking(f"vertex attribute {name!r}", [graph.attributes for graph in graphs])
    return list(graphs), list(dict.fromkeys(given))


def _no_attributes(found: str) -> InputError:
    return InputError(f"attributes must be a list of names or a tuple of two tables, got {found}")


def _are_names(two: Sequence[Any], graphs: Sequence[Graph]) -> bool:
    """Two strings may also be two paths."""
    return all(isinstance(name, str) for name in two) and (
        any(name in graph.attributes for name in two for graph in graphs)
        or not any(Path(name).suffix or Path(name).exists() for name in two)
    )


def _with_tables(
    graphs: Sequence[Graph], given: Sequence[Any], encoding: str | None
) -> tuple[list[Graph], list[str]]:
    tables = [_table(*each, encoding) for each in zip(given, graphs, "AB", strict=True)]
    of_a, of_b = (list(table.columns) for table in tables)
    if of_a and of_b and any(table.keys is None for table in tables):  # columns go by position
        if len(of_a) != len(of_b):
            raise InputError(
                f"the attributes of A have {len(of_a):,} columns and those of B {len(of_b):,}; "
                "give both as many, or name them in two DataFrames"
            )
        of_a = of_b = of_b if tables[0].keys is None else of_a
        tables = [t._replace(columns=dict(zip(of_a, t.columns.values(), strict=True))) for t in tables]
    if of_a and of_b and set(of_a).isdisjoint(of_b):
        raise InputError(
            f"the two tables of attributes share no column: A's has {of_a[:9]}, and B's {of_b[:9]}; "
            "give the columns that correspond one name"
        )
    joined = [_joined(*each) for each in zip(graphs, tables, "AB", strict=True)]
    return joined, list(dict.fromkeys(of_a + of_b))


def _table(given: Any, graph: Graph, which: str, encoding: str | None) -> _Table:
    def place(row: int) -> str:
        return f"the attributes of {which}, row {row}"

    if given is None:
        return _Table(objects([]), {}, place)
    if isinstance(given, str | os.PathLike):
        return _from_file(given, graph, which, encoding)
    if is_instance(given, "pandas", "Series"):
        return _Table(given.index.to_numpy(), {"value": _values(given)}, place)
    if isinstance(given, Mapping):
        return _Table(objects(list(given)), {"value": objects(list(given.values()))}, place)
    if is_instance(given, "pandas", "DataFrame"):
        columns, index = {str(name): _values(each) for name, each in given.items()}, given.index.to_numpy()
        is_plain = given.index.name is None and index.dtype.kind == "i"
        key = _key_column(columns, graph, place, which, index) if is_plain else None
        return _Table(index if key is None else columns[key], _without(columns, key), place)
    return _Table(None, _array_columns(given, graph, which), place)


def _values(series: Any) -> Column:
    return np.asarray(series.to_numpy("datetime64[ms]" if series.dtype.kind == "M" else None))


def _from_file(path: str | os.PathLike[str], graph: Graph, which: str, encoding: str | None) -> _Table:
    text = read_table(path, encoding)

    def place(row: int) -> str:
        return f"{path}, line {text.lines[row]}"

    first = text.names[0]
    if first not in text.columns[0] and (first in graph.labels or first in (graph.ids or ())):
        raise InputError(f"{path}: the first row must name the columns, but {first!r} is a vertex")
    columns = dict(zip(text.names[::-1], map(objects, text.columns[::-1]), strict=True))
    columns = {name: columns[name] for name in text.names}  # of two with one name, the first
    key = _key_column(columns, graph, place, which) or first
    return _Table(columns[key], _without(columns, key), place)


def _without(columns: dict[str, Column], key: str | None) -> dict[str, Column]:
    return {name: cells for name, cells in columns.items() if name != key and name not in _SAVED_INDEX}


def _key_column(
    columns: dict[str, Column], graph: Graph, place: Place, which: str, index: Column | None = None
) -> str | None:
    """The column that names the vertices: one called id, or else the first, or one called name."""
    first = [name for name in columns if name not in _SAVED_INDEX][:1] * (len(columns) > 1)
    ids, names = ([name for name in columns if name.lower() in kind] for kind in (_IDS, _NAMES))

    def reach(cells: Column) -> int:
        """The number of vertices that the cells name."""
        if not all(isinstance(cell, Hashable) for cell in cells[:_SAMPLE]):
            return 0
        vertices = find_vertices(graph, cells, place, f"graph {which}")
        return int(np.count_nonzero(np.bincount(vertices[vertices >= 0])))

    if index is None and first and ids == first:
        return ids[0]
    for name in dict.fromkeys(ids + first + names):
        cells = columns[name]
        # A table may list many isolated vertices, so few of its labels need be known.
        sample = cells[:: len(cells) // _SAMPLE + 1]
        if 2 * reach(sample) * len(cells) <= min(len(cells), len(graph.labels)) * len(sample):
            continue
        if name in ids or index is None or cells.dtype == object or np.array_equal(cells, index):
            return name
        if (lead := reach(cells) - reach(index)) > 0:
            return name
        if not lead:
            raise InputError(
                f"the attributes of {which}: the column {name!r} and the index can both name the vertices; "
                f"choose with set_index({name!r}) or rename_axis('id')"
            )
    return None


def _array_columns(given: Any, graph: Graph, which: str) -> dict[str, Column]:
    try:
        array = np.asarray(given.toarray() if issparse(given) else given)
    except ValueError:
        array = objects(given)
    n = len(graph.labels)
    may_grow = graph.only_edges and isinstance(graph.labels, range)  # an edge index lacks the last vertices
    if array.ndim not in (1, 2) or len(array) < n or (len(array) > n and not may_grow):
        raise InputError(
            f"the attributes of {which} must have a row for each of its {n:,} vertices, got shape "
            f"{array.shape}; to name the vertices, give a DataFrame"
        )
    return {str(k + 1): cells for k, cells in enumerate(array.reshape(len(array), -1).T)}


def _joined(graph: Graph, table: _Table, which: str) -> Graph:
    """The graph with the table's columns as its attributes, and with the vertices that only it names."""
    keys, columns, place = table
    if keys is None:
        size = max(map(len, columns.values()), default=len(graph.labels))
        return replace(_with_isolated(graph, range(size)), attributes=columns)
    us, n = find_vertices(graph, keys, place, f"graph {which}"), len(graph.labels)
    if len(unknown := np.flatnonzero(us < 0)):
        added = keys[unknown].tolist()
        lists_all = np.bincount(us + 1, minlength=n + 1)[1:].all()
        if graph.only_edges and lists_all and all(str(key) not in ("", "nan", "None") for key in added):
            added = list(map(str, added)) if isinstance(graph.labels[0], str) else added
            number = {key: u for u, key in enumerate(dict.fromkeys(added), n)}
            graph, us[unknown] = _with_isolated(graph, [*graph.labels, *number]), [number[k] for k in added]
        else:
            advice = "; a table adds vertices without edges only if it lists all the others"
            require_vertices(graph, keys, place, f"graph {which}", advice * graph.only_edges)
    if len(us) and np.bincount(us).max() > 1:
        row = int(np.setdiff1d(np.arange(len(us)), np.unique(us, return_index=True)[1])[0])
        raise InputError(f"{place(row)}: the vertex {name_at(keys, row)} has a row already")
    size = len(graph.labels)
    return replace(graph, attributes={name: _by_vertex(cells, us, size) for name, cells in columns.items()})


def _with_isolated(graph: Graph, labels: Sequence[Any]) -> Graph:
    """The graph on these `labels`, which begin with its own."""
    if not (added := len(labels) - len(graph.labels)):
        return graph
    adjacency = graph.adjacency.copy()
    adjacency.resize((len(labels), len(labels)))
    note = f"the table of attributes adds vertices without edges: {added:,}"
    return replace(graph, adjacency=adjacency, labels=labels, side=None, notes=(*graph.notes, note))


def _by_vertex(cells: Column, us: Column, n: int) -> Column:
    kind = cells.dtype.kind
    column = np.full(n, None, float if kind in "biuf" else cells.dtype if kind in "mM" else object)
    column[us] = cells
    return column
