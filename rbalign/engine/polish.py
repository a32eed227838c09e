"""Swap partners at random, favouring maps that explain the edges better: a Markov chain on one-to-one maps.

Its samples show which of several equally good partners a vertex has, where short cycles mislead the sweep.
"""

from typing import NamedTuple

import numpy as np

from ..compiled import inner_kernel, tight_kernel
from .arrays import Doubles, Flags, Integers, Partners, wide
from .closeness import GRADES, UNMATCHED, Closeness, Shape, log_odds
from .side import Side
from .state import Matching
from .tally import Tally, conserved_degrees, new_tally, tally_offers
from .workers import Workers

_WEIGHT = 0.55  # of each graph's log odds; the two views count the same edges, so their sum would overstate
_SHORTLIST = 3  # swaps that are scored in full for each vertex
_CHEAP = 150  # paths of two edges from one vertex
_WORK_AT_ONCE = 4_000_000  # paths of two edges


class _View(NamedTuple):
    """The chain's state, seen from one graph."""

    near: Closeness
    cell: Partners
    odds: Doubles
    partner: Partners
    tally: Tally
    adjacent: Flags  # scratch: the neighbours of one vertex


def step_cost(a: Side, b: Side) -> int:
    """The paths of two edges that one step of the chain follows."""
    return int(sum(np.minimum(side.degree, 4096) @ side.degree for side in (a, b)))


class Chain:
    """A chain from the map `start`. The `known` pairs stay."""

    def __init__(
        self, a: Shape, b: Shape, start: Matching, known: Matching, rng: np.random.Generator
    ) -> None:
        self.matching = start.copy()
        self._sides, self._rng = (a.side, b.side), rng
        self._conserved = conserved_degrees(a.side, b.side, start.of_a)
        # A hub's leaves are costly to visit and seldom gain, so they take turns.
        self._turns = (a.side.adjacency @ a.side.degree / (_CHEAP + 10 * a.side.degree)).astype(np.int32)
        waits = rng.integers(1 + self._turns) * (self._conserved == a.side.degree)
        self._rest = np.where(known.of_a >= 0, -1, waits).astype(np.int32)
        self._parts = 1 + step_cost(a.side, b.side) // _WORK_AT_ONCE
        self._views = [
            _View(
                own.near,
                own.cell,
                _WEIGHT * log_odds(own.near, other.side, partner),
                partner,
                new_tally(own.side),
                np.zeros(own.side.n, bool),
            )
            for own, other, partner in zip((a, b), (b, a), self.matching, strict=True)
        ]

    def step(self, workers: Workers) -> None:
        """Offer each vertex a swap."""

        def visit(order: Integers) -> None:
            visited = order[self._rest[order] == 0]
            noise = self._rng.random((len(order), _SHORTLIST + 2))
            (a, b), (left, right) = self._sides, self._views
            shortlist, keys = np.empty(_SHORTLIST, np.int32), np.empty(_SHORTLIST)
            _visit(a, b, left, right, self._conserved, self._rest, order, noise, shortlist, keys)
            self._rest[visited] += self._turns[visited]

        for order in np.array_split(self._rng.permutation(len(self._rest)), self._parts):
            workers.map(visit, [order])


@tight_kernel
def _visit(
    a: Side,
    b: Side,
    left: _View,
    right: _View,
    conserved: Partners,
    rest: Partners,
    order: Integers,
    noise: Doubles,
    shortlist: Partners,
    keys: Doubles,
) -> None:
    for k, u in enumerate(order):
        if rest[u]:  # -1 is for good
            rest[u] -= rest[u] > 0
            continue
        v = choice = wide(left.partner[u])
        margin = _shortlist(a, b, left, right, conserved, rest, u, noise[k, -1], shortlist, keys)
        rest[u] = min(3 * max(-margin - 1, 0), 24)  # a vertex that any swap would harm is asked less often
        if shortlist[0] < 0:
            continue
        # A draw in proportion to the likelihoods, by Gumbel's trick.
        best = -np.log(-np.log(noise[k, -2]))
        for place in range(len(shortlist)):
            x = wide(shortlist[place])
            if x >= 0:
                w = wide(right.partner[x])
                score = _gain(left, u, w, b, right.partner, v, x) + _gain(right, v, x, a, left.partner, u, w)
                score -= np.log(-np.log(noise[k, place]))
                if score > best:
                    best, choice = score, x
        if choice != v:
            w = wide(right.partner[choice])
            _count(a, b, left, right, conserved, u, w, wide(-1))
            left.partner[u], right.partner[choice] = choice, u
            if w >= 0:
                left.partner[w] = v
            if v >= 0:
                right.partner[v] = w
            _count(a, b, left, right, conserved, u, w, wide(1))


@inner_kernel
def _shortlist(
    a: Side,
    b: Side,
    left: _View,
    right: _View,
    conserved: Partners,
    rest: Partners,
    u: int,
    jitter: float,
    shortlist: Partners,
    keys: Doubles,
) -> int:
    """List the swaps for `u` that gain the most edges, give or take two, and return the greatest gain."""
    v, margin = wide(left.partner[u]), -1000
    offers = tally_offers(a, b, left.partner, u, right.tally)
    rivals = tally_offers(b, a, right.partner, v, left.tally) if v >= 0 else 0
    _mark(a, left.adjacent, u)
    _mark(b, right.adjacent, v)
    for place in range(len(keys)):
        shortlist[place], keys[place] = -1, -1.5
    for x in right.tally.seen[:offers]:
        w, gain = right.partner[x], right.tally.edges[x] - conserved[u]
        right.tally.edges[x] = 0
        if w >= 0:
            gain += left.tally.edges[w] - conserved[w] + 2 * (left.adjacent[w] & right.adjacent[x])
        if gain + 2 <= keys[-1] and gain <= margin:
            continue
        # Swapping interchangeable vertices changes nothing that can be seen.
        alike = (w >= 0 and left.cell[w] == left.cell[u]) or (v >= 0 and right.cell[x] == right.cell[v])
        if (alike and gain <= 0) or (w >= 0 and rest[w] < 0):
            continue
        margin, jitter = max(margin, gain), jitter * 9821 + 0.211327
        jitter -= np.floor(jitter)
        key, offer = gain + 2 * jitter, np.int32(x)
        for place in range(len(keys)):
            if key > keys[place]:
                key, keys[place], offer, shortlist[place] = keys[place], key, shortlist[place], offer
    for w in left.tally.seen[:rivals]:
        left.tally.edges[w] = 0
    _mark(a, left.adjacent, u)
    _mark(b, right.adjacent, v)
    return margin


@inner_kernel
def _mark(side: Side, adjacent: Flags, u: int) -> None:
    """Mark the neighbours of `u`, or clear the marks again."""
    if u >= 0:
        for w in side.head[side.start[u] : side.start[u + 1]]:
            adjacent[w] = not adjacent[w]


@inner_kernel
def _count(
    a: Side, b: Side, left: _View, right: _View, conserved: Partners, u: int, w: int, sign: int
) -> None:
    """Add the conserved edges at `u` and `w` to the counts of both their ends, or take them away."""
    for one in (u, w):
        if one >= 0:
            _mark(b, right.adjacent, wide(left.partner[one]))
            for z in a.head[a.start[one] : a.start[one + 1]]:
                if left.partner[z] >= 0 and right.adjacent[left.partner[z]] and z != u:
                    conserved[one] += sign
                    conserved[z] += sign
            _mark(b, right.adjacent, wide(left.partner[one]))


@inner_kernel
def _gain(view: _View, u: int, w: int, other: Side, partner: Partners, v: int, x: int) -> float:
    """How the log odds of the edges at `v` and `x` change when their partners `u` and `w` trade places."""
    i, i_end = (other.start[v], other.start[v + 1]) if v >= 0 else (0, 0)
    j, j_end = (other.start[x], other.start[x + 1]) if x >= 0 else (0, 0)
    gain, past = 0.0, len(partner)
    while i < i_end or j < j_end:  # a common neighbour sees no change
        at_v, at_x = other.head[i] if i < i_end else past, other.head[j] if j < j_end else past
        y = min(at_v, at_x)
        i, j = i + (at_v == y), j + (at_x == y)
        if at_v != at_x and y != v and y != x and partner[y] >= 0:
            z = wide(partner[y])
            change = view.odds[_grade(view.near, u, z)] - view.odds[_grade(view.near, w, z)]
            gain += change if at_x == y else -change
    return gain


@inner_kernel
def _grade(near: Closeness, u: int, w: int) -> int:
    """The grade of a pair, or UNMATCHED."""
    if u < 0:
        return UNMATCHED
    at, size = near.start[u], near.start[u + 1] - near.start[u]
    while size > 1:
        half = size >> 1
        at += half * (near.graded[np.uint64(at + half)] < (w + 1) * GRADES)
        size -= half
    return wide(near.graded[at] % GRADES * (near.graded[at] // GRADES == w))
