"""Correlated pairs of graphs with a known, random correspondence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..errors import InputError, require_integer, require_positive
from .graph import adjacency_from_edges

Seed = int | np.random.SeedSequence | np.random.Generator | None


@dataclass(frozen=True, eq=False)
class Pair:
    """Two graphs in which vertex ``u`` of `A` is vertex ``truth[u]`` of `B`, or has no partner if that is -1."""

    A: csr_array
    B: csr_array
    truth: NDArray[np.int64]


def erdos_renyi_edges(n: int, probability: float, rng: np.random.Generator) -> NDArray[np.int64]:
    """The edges of ER(n, probability), in time linear in their number."""
    slots = n * (n - 1) // 2
    chosen = rng.choice(slots, rng.binomial(slots, probability), replace=False, shuffle=False)
    # Slot k joins u to the vertex k // n + 1 steps further round a circle, which lists each pair once.
    steps, tails = np.divmod(chosen, n)
    return np.column_stack([tails, (tails + steps + 1) % n])


def subsampled_pair(n: int, edges: NDArray[np.integer], correlation: float, rng: np.random.Generator) -> Pair:
    """Two copies that each keep an edge with probability `correlation`; the second is relabelled at random."""
    in_a, in_b = rng.random((2, len(edges))) < correlation
    truth = rng.permutation(n)
    return Pair(adjacency_from_edges(n, edges[in_a]), adjacency_from_edges(n, truth[edges[in_b]]), truth)


def correlated_pair(n: int, mean_degree: float = 3, correlation: float = 0.9, *, rng: Seed = None) -> Pair:
    """Sample the correlated Erdős-Rényi pair CER(n, lambda, s)."""
    n = require_integer("n", n, 1)
    mean_degree = require_positive("mean_degree", mean_degree)
    correlation = require_positive("correlation", correlation, 1)
    if mean_degree > n * correlation:
        raise InputError(
            f"mean_degree must be at most n * correlation = {n * correlation:g}, got {mean_degree:g}"
        )
    rng = np.random.default_rng(rng)
    return subsampled_pair(n, erdos_renyi_edges(n, mean_degree / (n * correlation), rng), correlation, rng)
