"""Chances of pairs, shared evenly among interchangeable vertices."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Doubles, Integers, Partners, Singles

_FEWEST_CELLS = 0.1  # as a share of the vertices; with fewer, any two maps agree


class PairChances:
    """Holds one weight for each pair of cells, so that k twins read 1/k whichever of them was drawn."""

    def __init__(
        self, cells: Sequence[Partners], us: Integers, vs: Integers, weights: Doubles | Singles
    ) -> None:
        self._cell_a, self._cell_b = cells
        keys, which = np.unique(self._key(us, vs), return_inverse=True)
        self._keys = np.r_[keys, np.iinfo(np.int64).max]
        self._weights = np.bincount(which, weights, len(self._keys))

    @classmethod
    def of_maps(cls, cells: Sequence[Partners], maps: Sequence[Partners]) -> "PairChances":
        """How often each pair occurs in some maps."""
        partners = np.array(maps)
        # A pair that stays from one map to the next is listed once, with the length of its run.
        us, starts = np.nonzero(np.diff(partners.T, prepend=-2))
        vs, runs = partners[starts, us], np.diff(us * len(maps) + starts, append=partners.size)
        return cls(cells, us[vs >= 0], vs[vs >= 0].astype(np.int64), runs[vs >= 0] / len(maps))

    def of(self, us: Integers, vs: Integers) -> Doubles:
        """The chance of each of these pairs."""
        keys = self._key(us, vs)
        at = np.searchsorted(self._keys, keys)
        ties = np.bincount(self._cell_a)[self._cell_a[us]] * np.bincount(self._cell_b)[self._cell_b[vs]]
        return np.asarray(self._weights[at] * (self._keys[at] == keys) / ties)

    def overlap(self, other: "PairChances") -> float:
        """The share of the pairs of cells that both hold. Too few cells count as disagreement."""
        common = len(np.intersect1d(self._keys, other._keys, assume_unique=True))
        vertices = min(len(self._cell_a), len(self._cell_b))
        return (common - 1) / max(len(self._keys) - 1, len(other._keys) - 1, _FEWEST_CELLS * vertices)

    def _key(self, us: Integers, vs: Integers) -> Integers:
        return self._cell_a[us].astype(np.int64) * len(self._cell_b) + self._cell_b[vs]
