"""What the edges say of the pairs that the user gave."""

import numpy as np

from ..arrays import Flags, Integers
from ..graph import SortedGraph
from ..matching import Matching, conserved_degrees
from ..problem import Problem

_UNLIKELY = 0.002  # for a right pair to conserve so few edges
CLEARLY_MORE = 2  # edges, and twice as many


def contradicted(problem: Problem, matching: Matching) -> Flags:
    """For each seed, whether one of its vertices would conserve more edges with another partner."""
    kept, offered = _kept_and_offered(problem, matching)
    return offered > kept


def doubtful(problem: Problem, matching: Matching) -> Integers:
    """The seeded vertices that have a far better partner, or keep far fewer edges than others do."""
    us, vs = problem.known.pairs()
    if not len(us):
        return us
    from scipy.special import bdtr  # slow to import

    kept, offered = _kept_and_offered(problem, matching)
    is_doubtful = offered >= np.maximum(kept + CLEARLY_MORE, 2 * kept)
    whole = conserved_degrees(problem.a, problem.b, matching.of_a).sum()
    for graph, seeds, partner in (problem.a, us, matching.of_a), (problem.b, vs, matching.of_b):
        matched = graph.adjacency @ (partner >= 0)
        share = (whole + 1) / (matched[partner >= 0].sum() + 2)
        edges = matched[seeds].astype(int)
        is_doubtful |= (bdtr(kept, edges, share) < _UNLIKELY) & (kept < share * edges / 3)
    return us[is_doubtful]


def _kept_and_offered(problem: Problem, matching: Matching) -> tuple[Integers, Integers]:
    """The edges that each seed conserves, and the most that either of its vertices could."""
    a, b, (us, vs), (ws, xs) = problem.a, problem.b, problem.known.pairs(), matching.pairs()
    if not len(us):
        return us, us
    kept = conserved_degrees(a, b, matching.of_a)[us].astype(np.int64)

    def most(
        own: SortedGraph, other: SortedGraph, seeds: Integers, tails: Integers, heads: Integers
    ) -> Integers:
        offers = own.adjacency[seeds][:, tails] @ other.adjacency[heads]
        return np.asarray(offers.max(axis=1).toarray().ravel(), np.int64)

    return kept, np.maximum(most(a, b, us, ws, xs), most(b, a, vs, xs, ws))
