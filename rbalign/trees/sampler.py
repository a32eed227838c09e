"""Poisson Galton-Watson trees, and the tree-pair laws P and Q of Section IV-A."""

import numpy as np

from ..errors import LimitError, require_integer, require_positive
from ..randomness import Seed, generator
from .forest import Forest
from .levels import Indices
from .nested import require_height

MAX_VERTICES = 100_000_000


def _require_room(offspring: list[Indices], parents: int, mean_degree: float) -> None:
    """Refuse to draw the children of a generation that would not fit."""
    require_height(len(offspring))
    # The last generation is only counted, so it costs no more than its largest family.
    vertices = sum(map(len, offspring)) + parents + mean_degree
    if vertices > MAX_VERTICES:
        raise LimitError(
            f"the trees have {vertices:,.0f} vertices by depth {len(offspring)}, and the limit is "
            f"{MAX_VERTICES:,}: draw fewer at a time, or lower the depth or mean_degree"
        )


def galton_watson_trees(count: int, *, mean_degree: float, depth: int, rng: Seed = None) -> Forest:
    """Sample `count` independent Galton-Watson trees with Poi(`mean_degree`) offspring, cut at `depth`.

    Examples
    --------
    >>> len(galton_watson_trees(5, mean_degree=2, depth=3, rng=0))
    5
    """
    parents, depth = require_integer("count", count), require_integer("depth", depth)
    mean_degree = require_positive("mean_degree", mean_degree)
    rng = generator(rng)
    offspring: list[Indices] = []
    while parents and len(offspring) < depth:
        _require_room(offspring, parents, mean_degree)
        offspring.append(rng.poisson(mean_degree, parents))
        parents = int(offspring[-1].sum())
    return Forest.from_offspring(count, offspring, depth)


def independent_trees(
    count: int, *, mean_degree: float, depth: int, rng: Seed = None
) -> tuple[Forest, Forest]:
    """Sample `count` pairs from Q. Pair ``i`` is tree ``i`` of each forest."""
    both = galton_watson_trees(
        2 * require_integer("count", count), mean_degree=mean_degree, depth=depth, rng=rng
    )
    return both[:count], both[count:]


def correlated_trees(
    count: int, *, mean_degree: float, correlation: float, depth: int, rng: Seed = None
) -> tuple[Forest, Forest]:
    """Sample `count` pairs from P, cut at `depth`. Pair ``i`` is tree ``i`` of each forest.

    Examples
    --------
    >>> first, second = correlated_trees(3, mean_degree=2, correlation=1, depth=3, rng=0)
    >>> list(first) == list(second)
    True
    """
    count, depth = require_integer("count", count), require_integer("depth", depth)
    mean_degree = require_positive("mean_degree", mean_degree)
    correlation = require_positive("correlation", correlation, 1)
    rng = generator(rng)
    offspring: list[Indices] = []
    # A generation lists the first trees, then the second, so the intersection trees' vertices come twice.
    parents, runs = 2 * count, np.array([[2 * count, 0]])
    while parents and len(offspring) < depth:
        _require_room(offspring, parents, mean_degree)
        common = np.repeat(np.tile([True, False], len(runs)), runs.ravel())
        commons = int(runs[:, 0].sum())
        runs = np.zeros((parents, 2), np.int64)  # each parent's common children, then its own
        runs[common, 0] = np.tile(rng.poisson(mean_degree * correlation, commons // 2), 2)
        runs[common, 1] = rng.poisson(mean_degree * (1 - correlation), commons)
        runs[~common, 1] = rng.poisson(mean_degree, parents - commons)
        offspring.append(runs[:, 0] + runs[:, 1])
        parents = int(offspring[-1].sum())
    both = Forest.from_offspring(2 * count, offspring, depth)
    return both[:count], both[count:]
