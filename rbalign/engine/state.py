"""What the iteration holds: the active pairs, their messages, and the pairs that are settled."""

from typing import NamedTuple

import numpy as np

from .arrays import Flags, Indices, Integers, Partners, Singles
from .side import Side


class Active(NamedTuple):
    """The vertex pairs that hold messages, grouped by their vertex of A.

    The blocks of a vertex ``u`` stand side by side in one *strip*: a row for each edge that leaves ``u``, and
    a column for each edge that leaves one of its partners. The last three arrays are cumulative over ``u``.
    """

    partner: Indices
    column: Indices  # the edge of B in each column
    first_pair: Integers
    first_column: Integers
    first_entry: Integers

    @property
    def owner(self) -> Integers:
        """The vertex of A in each pair."""
        return np.repeat(np.arange(len(self.first_pair) - 1), np.diff(self.first_pair))


class Messages(NamedTuple):
    """The message from (w, x) along the edges e and f is

        by_row[e] * by_column[f] * (default[w] * cavity[kind of w, kind of x] + excess),

    where the excess is 0 unless the pair is active. So a sum over all pairs needs only the active ones.
    """

    active: Active
    excess: Singles
    default: Singles
    by_row: Singles
    by_column: Singles


class Matching(NamedTuple):
    """A one-to-one map, in both directions."""

    of_a: Partners
    of_b: Partners

    @classmethod
    def empty(cls, a: Side, b: Side) -> "Matching":
        return cls(np.full(a.n, -1, np.int32), np.full(b.n, -1, np.int32))

    def add(self, us: Integers, vs: Integers | Partners) -> None:
        self.of_a[us], self.of_b[vs] = vs, us

    def add_free(self, us: Integers, vs: Integers | Partners) -> Flags:
        """Add those of the pairs whose two vertices are unmatched, and say which they were."""
        free = (self.of_a[us] < 0) & (self.of_b[vs] < 0)
        self.of_b[vs[free]] = us[free]
        free &= self.of_b[vs] == us  # of several that claim one vertex, the last
        self.of_a[us[free]] = vs[free]
        return free

    def plus(self, us: Integers, vs: Integers | Partners) -> "Matching":
        """A copy with those of the pairs that fit."""
        larger = self.copy()
        larger.add_free(us, vs)
        return larger

    def pairs(self) -> tuple[Integers, Integers]:
        us = np.flatnonzero(self.of_a >= 0)
        return us, self.of_a[us].astype(np.int64)

    def within(self, in_a: Integers, in_b: Integers) -> "Matching":
        """The pairs among the listed vertices, which are numbered by their place in the lists."""
        places = [np.full(len(partners) + 1, -1, np.int32) for partners in self]
        places[0][in_a], places[1][in_b] = np.arange(len(in_a)), np.arange(len(in_b))
        return Matching(places[1][self.of_a[in_a]], places[0][self.of_b[in_b]])

    def copy(self) -> "Matching":
        return Matching(self.of_a.copy(), self.of_b.copy())

    def keeping(self, us: Integers) -> "Matching":
        """The part that these matched vertices of A belong to."""
        part = Matching(np.full_like(self.of_a, -1), np.full_like(self.of_b, -1))
        part.add(us, self.of_a[us])
        return part


def default_messages(a: Side, b: Side) -> Messages:
    """Messages at their depth-1 values."""
    nothing, zeros = np.zeros(0, np.uint32), np.zeros(a.n + 1, np.int64)
    ones = (np.ones(size, np.float32) for size in (a.n, len(a.head), len(b.head)))
    return Messages(Active(nothing, nothing, zeros, zeros, zeros), np.zeros(0, np.float32), *ones)
