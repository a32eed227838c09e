"""Single random graphs of the shapes that real data have. Each has about `n` vertices."""

import itertools
import math
from collections.abc import Iterable

import networkx as nx
import numpy as np
from numpy.random import Generator
from scipy.sparse import block_diag, csr_array
from scipy.spatial import Delaunay, KDTree

from ..graphs.graph import adjacency_from_edges, edges_of
from ..graphs.sampler import erdos_renyi_edges


def erdos_renyi(n: int, degree: float, rng: Generator) -> csr_array:
    """ER(n, degree / n)."""
    return adjacency_from_edges(n, erdos_renyi_edges(n, min(degree / n, 1), rng))


def side_by_side(*graphs: csr_array) -> csr_array:
    """The disjoint union, with the vertices in the order of the graphs."""
    return csr_array(block_diag(graphs))


def overlaid(*graphs: csr_array) -> csr_array:
    """All the edges of graphs on the same vertices."""
    return adjacency_from_edges(graphs[0].shape[0], np.concatenate([edges_of(graph) for graph in graphs]))


def blocks(n: int, degree: float, rng: Generator) -> csr_array:
    """Blocks of one size that are 90% full, with a few edges between them."""
    return _planted(max(round(0.9 * n / degree), 1), n, degree, 0.3, rng)


def communities(n: int, degree: float, rng: Generator) -> csr_array:
    """Four groups, which hold 85% of the edges."""
    return _planted(4, n, 0.8 * degree, 0.2 * degree, rng)


def _planted(groups: int, n: int, inside: float, anywhere: float, rng: Generator) -> csr_array:
    parts = side_by_side(*(erdos_renyi(max(n // groups, 1), inside, rng) for _ in range(groups)))
    return overlaid(parts, erdos_renyi(parts.shape[0], anywhere, rng))


def caves(n: int, degree: float, rng: Generator) -> csr_array:
    """Cliques of one size, with a tenth of their edges rewired."""
    size = math.ceil(degree) + 1
    return _adjacency(nx.relaxed_caveman_graph(max(n // size, 1), size, 0.1, seed=rng))


def cliques(n: int, degree: float, rng: Generator) -> csr_array:
    """Separate cliques of many sizes."""
    cuts = np.cumsum(2 + rng.poisson(max(degree - 2, 1), n))
    return _union_of_cliques(n, (part.tolist() for part in np.split(np.arange(n), cuts[cuts < n])))


def co_authors(n: int, degree: float, rng: Generator) -> csr_array:
    """A clique for each paper of two to six authors, some of whom write far more than others."""
    sizes = rng.integers(2, 7, math.ceil(n * degree / 14))  # a paper adds 14 to the degrees, on average
    authors = _drawn(rng.pareto(3, n) + 1, int(sizes.sum()), rng)
    return _union_of_cliques(n, (paper.tolist() for paper in np.split(authors, sizes.cumsum())))


def purchases(n: int, degree: float, rng: Generator) -> csr_array:
    """Ten buyers to an item. Each makes `degree` purchases on average, and popularity follows Zipf's law."""
    items = math.ceil(n / 11)
    buyers = np.repeat(np.arange(items, n), rng.geometric(min(1 / degree, 1), n - items))
    return adjacency_from_edges(n, np.c_[buyers, _drawn(1 / np.arange(1, items + 1), len(buyers), rng)])


def hub(n: int, degree: float, rng: Generator) -> csr_array:
    """An Erdős-Rényi graph in which one vertex is joined to all the others."""
    return overlaid(erdos_renyi(n, degree, rng), adjacency_from_edges(n, np.c_[np.zeros(n, int), :n]))


def power_law(n: int, degree: float, rng: Generator) -> csr_array:
    """A Chung-Lu graph whose degrees have a tail of exponent 2.5."""
    ends = _drawn(rng.pareto(1.5, n) + 1, 2 * round(n * degree / 2), rng)
    return adjacency_from_edges(n, ends.reshape(-1, 2))


def duplication(n: int, degree: float, rng: Generator) -> csr_array:
    """Grown as protein networks are thought to: a new vertex copies 40% of an old one's edges."""
    return _adjacency(nx.duplication_divergence_graph(n, 0.4, seed=rng))


def tree(n: int, degree: float, rng: Generator) -> csr_array:
    """A uniform labelled tree."""
    return _adjacency(nx.from_prufer_sequence(rng.integers(n, size=n - 2).tolist()))


def roads(n: int, degree: float, rng: Generator) -> csr_array:
    """70% of the streets of a grid, each with up to five vertices along it."""
    side = max(round(math.sqrt(n / 4.5)), 2)  # a crossing and its share of the streets have 4.5 vertices
    crossings = nx.grid_2d_graph(side, side)
    graph = nx.empty_graph(crossings)
    for ends in crossings.edges:
        if rng.random() < 0.7:
            nx.add_path(graph, [ends[0], *((ends, step) for step in range(rng.integers(6))), ends[1]])
    return _adjacency(graph)


def nearest(n: int, degree: float, rng: Generator) -> csr_array:
    """Random points in a square, each joined to its `degree` nearest."""
    points, count = rng.random((n, 2)), min(math.ceil(degree) + 1, n)
    found = KDTree(points).query(points, count)[1]
    return adjacency_from_edges(n, np.c_[np.arange(n).repeat(count), found.ravel()])


def mesh(n: int, degree: float, rng: Generator) -> csr_array:
    """The Delaunay triangulation of random points in a square."""
    return triangulation(rng.random((n, 2)))


def triangulation(points: np.ndarray) -> csr_array:
    """The Delaunay graph of points in the plane."""
    return adjacency_from_edges(len(points), Delaunay(points).simplices[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2))


def _drawn(weights: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    return rng.choice(len(weights), count, p=weights / weights.sum())


def _union_of_cliques(n: int, groups: Iterable[list[int]]) -> csr_array:
    edges = [edge for group in groups for edge in itertools.combinations(group, 2)]
    return adjacency_from_edges(n, np.array(edges, int).reshape(-1, 2))


def _adjacency(graph: nx.Graph) -> csr_array:
    return adjacency_from_edges(len(graph), edges_of(nx.to_scipy_sparse_array(graph)))
