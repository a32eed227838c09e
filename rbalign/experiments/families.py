"""Generated pairs of every kind that the engine handles. The second graph is always relabelled at random."""

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..graphs.graph import adjacency_from_edges, edges_of
from ..graphs.sampler import Pair, correlated_pair, erdos_renyi_edges, subsampled_pair
from ..randomness import Seed, generator


def relabelled(A: csr_array, B: csr_array, truth: NDArray[np.integer], *, rng: Seed = None) -> Pair:
    """The same pair with the vertices of `B` shuffled."""
    names = generator(rng).permutation(B.shape[0])
    shuffled = adjacency_from_edges(len(names), names[edges_of(B)])
    return Pair(A, shuffled, np.where(truth >= 0, names[truth], -1))


def noisy_copies(graph: nx.Graph | csr_array, correlation: float, *, rng: Seed = None) -> Pair:
    """Two copies of a graph that each keep an edge with probability `correlation`."""
    adjacency = nx.to_scipy_sparse_array(graph) if isinstance(graph, nx.Graph) else graph
    return subsampled_pair(adjacency.shape[0], edges_of(adjacency), correlation, generator(rng))


def regular(n: int, degree: int, correlation: float, *, rng: Seed = None) -> Pair:
    """Noisy copies of a random regular graph, whose local trees all look alike."""
    rng = generator(rng)
    return noisy_copies(nx.random_regular_graph(degree, n, seed=rng), correlation, rng=rng)


def small_world(n: int, degree: int, rewiring: float, correlation: float, *, rng: Seed = None) -> Pair:
    """Noisy copies of a Watts-Strogatz graph."""
    rng = generator(rng)
    return noisy_copies(nx.watts_strogatz_graph(n, degree, rewiring, seed=rng), correlation, rng=rng)


def geometric(n: int, mean_degree: float, correlation: float, *, rng: Seed = None) -> Pair:
    """Noisy copies of a random geometric graph in the unit square."""
    rng = generator(rng)
    radius = (mean_degree / (np.pi * n)) ** 0.5
    return noisy_copies(nx.random_geometric_graph(n, radius, seed=rng), correlation, rng=rng)


def scale_free(n: int, links: int, triangles: float, correlation: float, *, rng: Seed = None) -> Pair:
    """Noisy copies of a Holme-Kim graph, which has hubs and, with `triangles` above 0, clustering."""
    rng = generator(rng)
    return noisy_copies(nx.powerlaw_cluster_graph(n, links, triangles, seed=rng), correlation, rng=rng)


def grid(side: int, correlation: float, *, rng: Seed = None) -> Pair:
    """Noisy copies of a square grid, whose correspondence cannot be identified."""
    return noisy_copies(nx.grid_2d_graph(side, side), correlation, rng=rng)


def edge_subset(n: int, mean_degree: float, share: float, *, rng: Seed = None) -> Pair:
    """An Erdős-Rényi graph against a random `share` of its own edges."""
    rng = generator(rng)
    edges = erdos_renyi_edges(n, mean_degree / n, rng)
    kept = edges[rng.random(len(edges)) < share]
    return relabelled(adjacency_from_edges(n, edges), adjacency_from_edges(n, kept), np.arange(n), rng=rng)


def missing_vertices(
    n: int, mean_degree: float, correlation: float, from_A: float, from_B: float, *, rng: Seed = None
) -> Pair:
    """CER(n, lambda, s) with the shares `from_A` and `from_B` of the vertices removed at random."""
    rng = generator(rng)
    pair = correlated_pair(n, mean_degree, correlation, rng=rng)
    in_a, in_b = (np.sort(rng.permutation(n)[round(share * n) :]) for share in (from_A, from_B))
    names = np.full(n, -1)
    names[in_b] = np.arange(len(in_b))
    return Pair(pair.A[in_a][:, in_a], pair.B[in_b][:, in_b], names[pair.truth[in_a]])


def independent(n: int, mean_degree: float, *, rng: Seed = None) -> Pair:
    """Two unrelated Erdős-Rényi graphs: no vertex has a partner."""
    rng = generator(rng)
    A, B = (adjacency_from_edges(n, erdos_renyi_edges(n, mean_degree / n, rng)) for _ in "AB")
    return Pair(A, B, np.full(n, -1))
