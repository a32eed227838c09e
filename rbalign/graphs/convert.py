"""Turn whatever a caller has into a `Graph`."""

import os
import sys
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csr_array, issparse

from ..errors import InputError
from .graph import Graph, adjacency_from_edges, adjacency_from_matrix

#: A scipy sparse or numpy adjacency matrix, a networkx graph, a `Graph`, or the path of a file.
GraphLike: TypeAlias = Any


def as_graph(graph: GraphLike) -> Graph:
    """Return `graph` as a simple undirected `Graph`, leaving the original untouched.

    Parameters
    ----------
    graph : sparse or numpy matrix, networkx graph, Graph or path
        Directions, weights, repeated edges and loops are dropped. The vertices of a matrix are labelled
        0, 1, ...; those of a networkx graph keep their order and names.

    Returns
    -------
    Graph

    Raises
    ------
    InputError
        If `graph` is none of these, has no vertices, or is a matrix that is not square or holds a NaN.

    Examples
    --------
    >>> as_graph(np.array([[0, 2.5], [0, 1]])).adjacency.toarray().tolist()
    [[0, 1], [1, 0]]
    """
    if isinstance(graph, str | os.PathLike):
        from .read import read_graph

        return read_graph(graph)
    if isinstance(graph, Graph):
        adjacency = adjacency_from_matrix(graph.adjacency)
        if len(graph.labels) != adjacency.shape[0]:
            raise InputError(f"the graph has {adjacency.shape[0]} vertices but {len(graph.labels)} labels")
        return replace(graph, adjacency=adjacency)
    if issparse(graph) or isinstance(graph, np.ndarray):
        adjacency = adjacency_from_matrix(graph)
        return Graph(adjacency, range(adjacency.shape[0]))
    # Whoever holds a networkx graph has imported networkx; nobody else should pay for that import.
    if "networkx" in sys.modules and isinstance(graph, sys.modules["networkx"].Graph):
        return Graph(_networkx_adjacency(graph), list(graph))
    raise InputError(
        "a graph must be a scipy sparse or numpy adjacency matrix, a networkx graph, an rbalign.Graph or "
        f"a path, got {type(graph).__name__}"
    )


def _networkx_adjacency(graph: Any) -> csr_array:
    if len(graph) == 0:
        raise InputError("the graph has no vertices")
    index = {label: u for u, label in enumerate(graph)}
    # Two passes keep no tuples alive, a million of which would have the garbage collector walk the graph.
    labels, neighbours = (list(map(itemgetter(part), graph.adjacency())) for part in (0, 1))
    tails = np.repeat(np.fromiter(map(index.__getitem__, labels), np.int32), list(map(len, neighbours)))
    heads = np.fromiter(map(index.__getitem__, chain.from_iterable(neighbours)), np.int32, len(tails))
    return adjacency_from_edges(len(index), np.column_stack([tails, heads]))
