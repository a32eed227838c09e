"""The connected parts of a map, and the one that is most worth growing from again."""

import numpy as np

from .arrays import Flags, Integers
from .side import Side
from .state import Matching
from .symmetry import components
from .tally import conserved

_SHARE = 0.6


def patch_sizes(side: Side, among: Flags) -> Integers:
    """For each vertex, how many the flagged edges connect it with, itself included."""
    patch = components(side.n, side.tail[among], side.head[among])
    return np.bincount(patch)[patch]


def best_patch(a: Side, b: Side, matching: Matching, known: Matching) -> Matching:
    """The `known` pairs, and the largest connected patch of those whose surroundings are best conserved."""
    flags = conserved(a, b, matching.of_a)
    own = np.add.reduceat(flags, a.start[:-1], dtype=float)
    possible = np.maximum(a.degree, b.degree[matching.of_a] * (matching.of_a >= 0))
    adjacency = a.adjacency
    around = [count + adjacency @ count / a.degree for count in (own, possible)]
    quality = (own > 0) * around[0] / (around[1] + 2)
    good = (quality >= np.quantile(quality, 1 - _SHARE * min(1, b.n / a.n))) & (own > 0)
    inside = flags & good[a.head] & good[a.tail]
    patch = components(a.n, a.tail[inside], a.head[inside])
    us = np.flatnonzero(good & (patch == np.bincount(patch, good).argmax()))
    return known.plus(us, matching.of_a[us])
