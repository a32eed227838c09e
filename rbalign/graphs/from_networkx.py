"""A networkx graph or multigraph as a `Graph`. This needs no import of networkx."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, compress
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .assemble import assemble, edge_column, objects, sides
from .graph import Graph


def from_networkx(graph: Any, directed: bool | None = None) -> Graph:
    """`graph` with its directions, edge data and node data. The nodes keep their order and are the labels.

    Examples
    --------
    >>> import networkx as nx
    >>> graph = from_networkx(nx.MultiDiGraph([("a", "b", {"weight": 2}), ("a", "b"), ("b", "c")]))
    >>> graph.directed, graph.rows.tolist(), graph.columns
    (True, [[0, 1], [0, 1], [1, 2]], {'weight': array([ 2., nan, nan])})
    """
    labels = list(graph)
    # Separate passes keep no tuples alive: a million would have the garbage collector walk the graph.
    neighbours = list(map(itemgetter(1), graph.adjacency()))
    rows = _arcs(graph, neighbours)
    records: Iterable[Any] = _values(neighbours)
    if not graph.is_directed():
        once = rows[:, 0] <= rows[:, 1]
        rows, records = rows[once], compress(records, once.tobytes())
    records = list(records)
    if graph.is_multigraph():
        rows, records = np.repeat(rows, list(map(len, records)), axis=0), list(_values(records))
    columns = {name: edge_column(values) for name, values in _by_name(records)}
    del records, neighbours
    found = assemble(
        labels, rows, columns, ["networkx graph"], declared=graph.is_directed(), directed=directed
    )
    nodes = list(map(itemgetter(1), graph.nodes(data=True)))
    attributes = {name: objects(values) for name, values in _by_name(nodes)}
    bare = not (columns or found.directed) and found.dropped == Graph.dropped
    side = sides(attributes.get("bipartite"), rows)
    return replace(found, rows=None if bare else found.rows, attributes=attributes, side=side)


def _arcs(graph: Any, neighbours: list[Mapping[Any, Any]]) -> NDArray[np.int32]:
    """A row for each vertex and neighbour, so two for an undirected edge."""
    number = {label: u for u, label in enumerate(graph)}.__getitem__
    owners = np.fromiter(map(number, map(itemgetter(0), graph.adjacency())), np.int32)
    tails = np.repeat(owners, np.fromiter(map(len, neighbours), np.intp, len(neighbours)))
    heads = np.fromiter(map(number, chain.from_iterable(neighbours)), np.int32, len(tails))
    return np.column_stack([tails, heads])


def _values(mappings: Iterable[Mapping[Any, Any]]) -> Iterator[Any]:
    return chain.from_iterable(map(methodcaller("values"), mappings))


def _by_name(records: list[Mapping[Any, Any]]) -> Iterator[tuple[str, list[Any]]]:
    """Each key that occurs in the `records`, and its value in every one of them, or None."""
    for key in dict.fromkeys(chain.from_iterable(filter(None, records))):
        yield str(key), list(map(methodcaller("get", key), records))
