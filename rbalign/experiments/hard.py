"""Pairs on which an aligner is easily too sure of itself, or fails to see a plain relation."""

import math

import networkx as nx
import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from ..graphs.graph import adjacency_from_edges, edges_of
from ..graphs.sampler import Pair, correlated_pair
from .families import noisy_copies, relabelled
from .shapes import erdos_renyi, overlaid, side_by_side, triangulation


def halves(n: int, degree: float, s: float, rng: Generator) -> Pair:
    """Noisy copies of two equal halves, which only one further edge for 50 vertices tells apart."""
    half = erdos_renyi(n // 2, degree, rng)
    both = side_by_side(half, half)
    return noisy_copies(overlaid(both, erdos_renyi(both.shape[0], 0.04, rng)), s, rng=rng)


def mirror(n: int, degree: float, s: float, rng: Generator) -> Pair:
    """Noisy copies of a graph whose left and right are mirror images, with a sixth of the edges across."""
    size = n // 2
    within, across = (edges_of(erdos_renyi(size, share * degree, rng)) for share in (5 / 6, 1 / 6))
    left = np.concatenate([within, across + np.array([0, size])])
    return noisy_copies(adjacency_from_edges(2 * size, np.r_[left, (left + size) % (2 * size)]), s, rng=rng)


def two_copies(n: int, degree: float, s: float, rng: Generator) -> Pair:
    """A noisy copy of a clustered graph against two more, of which a coin calls one the truth."""
    parent = _clustered(n, degree, rng)
    A, *copies = (_thinned(parent, s, rng) for _ in range(3))
    return relabelled(A, side_by_side(*copies), np.arange(n), rng=rng)


def half_own(n: int, degree: float, s: float, rng: Generator) -> Pair:
    """Noisy copies of a clustered graph, each beside an unrelated one of the same kind and size."""
    size = n // 2
    common = _clustered(size, degree, rng)
    A, B = (_thinned(side_by_side(common, _clustered(size, degree, rng)), s, rng) for _ in "AB")
    return relabelled(A, B, np.r_[:size, np.full(size, -1)], rng=rng)


def jittered_mesh(n: int, degree: float, s: float, rng: Generator) -> Pair:
    """The triangulations of random points before and after each moves by about 1 - s of their spacing."""
    points = rng.random((n, 2))
    moved = rng.normal(points, (1 - s) / math.sqrt(n))
    return relabelled(triangulation(points), triangulation(moved), np.arange(n), rng=rng)


def moved_edges(n: int, degree: float, s: float, rng: Generator) -> Pair:
    """An Erdős-Rényi graph, and a copy with a share 1 - s of the edges moved, if there is room."""
    A = correlated_pair(n, degree, 1, rng=rng).A
    edges = rng.permutation(edges_of(A))
    count = round((1 - s) * len(edges))
    free = n * (n - 1) // 2 - len(edges)
    # A try hits a free place with chance 2 free / n^2. These give four hits for each that is needed.
    tries = rng.integers(n, size=(round(2 * n * n * min((count + 10) / max(free, 1), 4)), 2))
    fresh = rng.permutation(edges_of(csr_array(adjacency_from_edges(n, tries) > A)))[:count]
    return relabelled(A, adjacency_from_edges(n, np.r_[edges[len(fresh) :], fresh]), np.arange(n), rng=rng)


def _clustered(n: int, degree: float, rng: Generator) -> csr_array:
    return csr_array(nx.to_scipy_sparse_array(nx.powerlaw_cluster_graph(n, round(degree / 2), 0.5, seed=rng)))


def _thinned(graph: csr_array, share: float, rng: Generator) -> csr_array:
    edges = edges_of(graph)
    return adjacency_from_edges(graph.shape[0], edges[rng.random(len(edges)) < share])
