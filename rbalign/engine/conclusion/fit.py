"""How well a map fits at each vertex, and around it. Maps are compared by this, region by region."""

import numpy as np

from ..arrays import Doubles, Flags, Singles
from ..matching import Matching, conserved_degrees
from ..problem import Problem

_AN_EDGE = 3  # nats, about what a bare edge tells
_REACH = 8  # steps of a walk: enough to average out the luck of single vertices


def fit(problem: Problem, matching: Matching) -> Doubles:
    """For each vertex of A, the share of its own and its partner's edges that is conserved, beyond chance."""
    a, b = problem.a, problem.b
    kept = conserved_degrees(a, b, matching.of_a).astype(float)
    if usual := problem.tables.an_edge:  # an edge counts for less if its marks agree less than is usual
        kept += (problem.scorer.of_edge_marks(matching) - usual * kept) / (_AN_EDGE + usual)
    share = kept * (1 / a.degree + 1 / b.degree[matching.of_a]) / 2
    return np.asarray(np.maximum(share - problem.density, 0) / (1 - problem.density))


def around(problem: Problem, *values: Doubles | Flags) -> Singles:
    """The mean of each of the `values` at the end of a short lazy walk from each vertex of A."""
    adjacency, stay = problem.a.adjacency, (1 / (problem.a.degree + 1)).astype(np.float32)
    means = np.stack(values, axis=1, dtype=np.float32)
    for _ in range(_REACH):
        means += adjacency @ means
        means *= stay[:, None]
    return means.T


def standard_score(terms: Doubles) -> float:
    """A sum over its own spread. Were each sign a coin toss, it would pass z with chance below e^(-z^2/2)."""
    return float(terms.sum() / max(np.sqrt(terms @ terms), 1e-9))
