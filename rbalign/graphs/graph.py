"""A simple undirected graph with labels."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array


@dataclass(frozen=True, eq=False)
class Graph:
    """A simple undirected graph.

    Attributes
    ----------
    adjacency : scipy.sparse.csr_array
        Symmetric, with sorted indices, entries of 1 and an empty diagonal.
    labels : sequence
        ``labels[u]`` names vertex ``u``.
    """

    adjacency: csr_array
    labels: Sequence[Hashable]


def adjacency_from_edges(n: int, edges: NDArray[np.integer]) -> csr_array:
    """The adjacency matrix of the simple graph on `n` vertices with these rows as edges."""
    tails, heads = edges[edges[:, 0] != edges[:, 1]].astype(np.int32).T
    ends = np.r_[tails, heads], np.r_[heads, tails]
    return coo_array((np.ones(len(ends[0]), bool), ends), shape=(n, n)).tocsr().astype(np.int32)


def edges_of(adjacency: csr_array) -> NDArray[np.integer]:
    """Each edge once, as a row (u, v) with u < v."""
    tails = np.repeat(np.arange(adjacency.shape[0], dtype=np.int32), np.diff(adjacency.indptr))
    forward = tails < adjacency.indices
    return np.column_stack([tails[forward], adjacency.indices[forward]])
