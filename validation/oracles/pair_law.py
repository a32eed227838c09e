"""The laws of a Poisson tree and of a correlated pair, from Poisson streams of children.

These are doubles, and quick enough for thousands of pairs; `ratio` has the literal sums over orderings.
"""

import math
from collections import Counter
from functools import cache

from .rooted_trees import Shape


def _orderings(tree: Shape) -> int:
    return math.prod(map(math.factorial, Counter(tree).values()))


@cache
def tree_mass(tree: Shape, depth: int, mu: float) -> float:
    """p_t: children of each shape h arrive in independent Poi(mu p_h) numbers."""
    if depth == 0:
        return 1.0
    return (
        math.exp(-mu) * math.prod(mu * tree_mass(child, depth - 1, mu) for child in tree) / _orderings(tree)
    )


@cache
def pair_mass(first: Shape, second: Shape, depth: int, mu: float, s: float) -> float:
    """P(first, second): common children arrive in pairs at rate mu s, the others alone at rate mu (1 - s)."""
    if depth == 0:
        return 1.0

    def alone(child: Shape) -> float:
        return mu * (1 - s) * tree_mass(child, depth - 1, mu)

    @cache
    def arrivals(left: Shape, right: Shape) -> float:
        if not left:
            return math.prod(map(alone, right))
        return alone(left[0]) * arrivals(left[1:], right) + sum(
            mu
            * s
            * pair_mass(left[0], partner, depth - 1, mu, s)
            * arrivals(left[1:], right[:i] + right[i + 1 :])
            for i, partner in enumerate(right)
        )

    return math.exp(-mu * (2 - s)) * arrivals(first, second) / (_orderings(first) * _orderings(second))
