"""Correlated pairs of graphs with a known, random correspondence (Section III-B)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..errors import InputError, LimitError, require_integer, require_positive
from ..randomness import Seed, generator
from .graph import adjacency_from_edges

MAX_VERTICES = 100_000_000
MAX_EDGES = 100_000_000


@dataclass(frozen=True, eq=False)
class Pair:
    """Two graphs and the correspondence between their vertices.

    Attributes
    ----------
    A, B : scipy.sparse.csr_array
        The adjacency matrices.
    truth : ndarray of int
        Vertex ``u`` of `A` is vertex ``truth[u]`` of `B`, or has no partner if that is -1.
    """

    A: csr_array
    B: csr_array
    truth: NDArray[np.int64]


def correlated_pair(n: int, mean_degree: float = 3, correlation: float = 0.9, *, rng: Seed = None) -> Pair:
    """Sample the correlated Erdős-Rényi pair CER(n, lambda, s).

    Each graph keeps each edge of one parent ER(n, lambda / (n s)) with probability s, so each is
    ER(n, lambda / n). The second is then relabelled by a uniform permutation.

    Parameters
    ----------
    n : int
        The number of vertices.
    mean_degree : float
        lambda, in (0, n s].
    correlation : float
        s, in (0, 1]: the chance that an edge of one graph is in the other.
    rng : int, SeedSequence or Generator, optional
        The source of randomness; fresh by default.

    Returns
    -------
    Pair
        The graphs `A` and `B`, and the permutation `truth`.

    Raises
    ------
    InputError
        If a parameter is out of range.
    LimitError
        Above 100,000,000 vertices, or as many expected edges in the union of the graphs.

    Notes
    -----
    Time and memory are linear in the vertices and edges of the output, however small s is, because the
    parent's edges that neither graph keeps are never drawn.

    Examples
    --------
    >>> pair = correlated_pair(1000, mean_degree=3, correlation=1, rng=0)
    >>> (pair.B[pair.truth][:, pair.truth] != pair.A).nnz
    0
    """
    n = require_integer("n", n, 1)
    _require_at_most("the number of vertices", n, MAX_VERTICES)
    mean_degree = require_positive("mean_degree", mean_degree)
    s = require_positive("correlation", correlation, 1)
    if mean_degree > n * s:
        raise InputError(f"mean_degree must be at most n * correlation = {n * s:g}, got {mean_degree:g}")
    rng = generator(rng)
    union = erdos_renyi_edges(n, min(mean_degree * (2 - s) / n, 1), rng)  # rounding can pass 1
    # As in (134), an edge is in A alone, in both or in B alone with odds 1 - s : s : 1 - s.
    side = rng.uniform(0, 2 - s, len(union))
    return _relabelled_pair(n, union, side < 1, side >= 1 - s, rng)


def erdos_renyi_edges(n: int, probability: float, rng: np.random.Generator) -> NDArray[np.int64]:
    """Sample the edges of ER(n, probability), in time linear in their number.

    Parameters
    ----------
    n : int
        The number of vertices.
    probability : float
        The chance of each edge.
    rng : Generator
        The source of randomness.

    Returns
    -------
    ndarray of int
        One row for each edge, in no particular order.

    Raises
    ------
    LimitError
        Above 100,000,000 expected edges.

    Examples
    --------
    >>> sorted(map(sorted, erdos_renyi_edges(3, 1.0, np.random.default_rng(0)).tolist()))
    [[0, 1], [0, 2], [1, 2]]
    """
    slots = n * (n - 1) // 2
    _require_at_most("the expected number of edges", round(slots * probability), MAX_EDGES)
    chosen = rng.choice(slots, rng.binomial(slots, probability), replace=False, shuffle=False)
    # Slot k joins u to the vertex k // n + 1 steps further round a circle, which lists each pair once.
    steps, tails = np.divmod(chosen, n)
    return np.column_stack([tails, (tails + steps + 1) % n])


def subsampled_pair(n: int, edges: NDArray[np.integer], correlation: float, rng: np.random.Generator) -> Pair:
    """Make a correlated pair from any parent graph, as CER does from an Erdős-Rényi one.

    Parameters
    ----------
    n : int
        The number of vertices.
    edges : ndarray of int
        One row for each edge of the parent.
    correlation : float
        The chance that a copy keeps an edge, independently of the other copy.
    rng : Generator
        The source of randomness.

    Returns
    -------
    Pair
        The two copies, the second relabelled by a uniform permutation.

    Examples
    --------
    >>> subsampled_pair(3, np.array([[0, 1], [1, 2]]), 1.0, np.random.default_rng(0)).B.nnz
    4
    """
    in_a, in_b = rng.random((2, len(edges))) < correlation
    return _relabelled_pair(n, edges, in_a, in_b, rng)


def _relabelled_pair(
    n: int,
    edges: NDArray[np.integer],
    in_a: NDArray[np.bool_],
    in_b: NDArray[np.bool_],
    rng: np.random.Generator,
) -> Pair:
    truth = rng.permutation(n)
    return Pair(adjacency_from_edges(n, edges[in_a]), adjacency_from_edges(n, truth[edges[in_b]]), truth)


def _require_at_most(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise LimitError(f"{what} must be at most {limit:,}, got {count:,}")
