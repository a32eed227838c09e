"""Pairs of trees and of graphs under any `Law`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array, csr_array

from ...errors import InputError, LimitError, require_integer
from ...graphs.sampler import MAX_VERTICES, Pair, erdos_renyi_edges
from ...randomness import Seed, generator
from ...trees.levels import Indices, Level
from ...trees.marked import MarkedForest, pack
from ...trees.nested import require_height
from ..likelihood_kernels import Floats
from .law import Law

MAX_TREE_VERTICES = 20_000_000


@dataclass(frozen=True, eq=False)
class MarkedPair(Pair):
    """A `Pair` with its marks. `A` and `B` are symmetric, whatever the directions.

    Attributes
    ----------
    types_A, types_B : ndarray of int
        One for each stored entry (u, v) of the matrix, in the order of its `indices`: that edge's type, as
        seen from u.
    labels_A, labels_B : ndarray of int
        One for each vertex.
    """

    types_A: Indices
    types_B: Indices
    labels_A: Indices
    labels_B: Indices


def _draw(weights: Floats, count: int, rng: np.random.Generator) -> Indices:
    """`count` cells of a table, in proportion to their weights: a row for each axis."""
    if weights.size == 1 or count == 0:
        return np.zeros((weights.ndim, count), np.int64)
    cells = rng.choice(weights.size, count, p=weights.ravel() / weights.sum())
    return np.array(np.unravel_index(cells, weights.shape), np.int64)


def tree_pairs(
    law: Law, count: int, *, depth: int, correlated: bool, rng: Seed = None
) -> tuple[MarkedForest, MarkedForest]:
    """Sample `count` pairs from P, or else from Q. The limit is 20,000,000 vertices in all."""
    count, depth = require_integer("count", count), require_integer("depth", depth)
    rng = generator(rng)
    alone, growth = (law.first_only, law.second_only), max(rates.sum() for rates in law.rates)
    # A generation lists the first trees' vertices, then the second's. Each side's common ones come first.
    shared, widths, total = count * correlated, [count, count], 0

    def labels() -> Indices:
        pairs = _draw(law.labels, shared, rng)
        own = [_draw(law.label_laws[side], widths[side] - shared, rng)[0] for side in (0, 1)]
        return np.concatenate([pairs[0], own[0], pairs[1], own[1]])

    def require_room(expected: float) -> None:
        if expected > MAX_TREE_VERTICES:
            raise LimitError(
                f"the trees would have {expected:,.0f} vertices, and the limit is {MAX_TREE_VERTICES:,}: "
                "draw fewer at a time, or lower the depth or mean_degree"
            )

    require_room(2 * count)
    roots, levels = pack(np.arange(2 * count), 0, labels()), list[Level]()
    while (width := sum(widths)) and len(levels) < depth:
        require_height(len(levels))
        total += width
        require_room(total + width * growth)
        common = np.repeat(np.arange(shared), rng.poisson(law.common.sum(), shared))
        common_types, parents, types = _draw(law.common, len(common), rng), [], []
        for side, start in enumerate((0, widths[0])):
            parents += [start + common]
            types += [common_types[side]]
            for rates, low, high in (alone[side], 0, shared), (law.rates[side], shared, widths[side]):
                parents += [start + np.repeat(np.arange(low, high), rng.poisson(rates.sum(), high - low))]
                types += [_draw(rates, len(parents[-1]), rng)[0]]
        shared, widths = len(common), [sum(map(len, parents[:3])), sum(map(len, parents[3:]))]
        children, above = (
            pack(np.arange(sum(widths)), np.concatenate(types), labels()),
            np.concatenate(parents),
        )
        levels.append(
            Level.of(np.bincount(above, minlength=width), children[np.argsort(above, kind="stable")])
        )
    both = MarkedForest.merged(depth, roots, levels)
    return both[:count], both[count:]


def graph_pair(law: Law, n: int, *, reverse: Sequence[int] | None = None, rng: Seed = None) -> MarkedPair:
    """Sample two graphs whose neighbourhoods tend to the trees of `law`; the second is relabelled at random.

    Each pair of vertices is, independently, an edge of each kind in `law` with that kind's mean over n as its
    chance. An edge of type e from one end has type ``reverse[e]`` from the other; by default, e.
    """
    if (n := require_integer("n", n, 1)) > MAX_VERTICES:
        raise LimitError(f"the number of vertices must be at most {MAX_VERTICES:,}, got {n:,}")
    # The last row and column stand for no edge.
    kinds = np.block([[law.common, law.first_only[:, None]], [law.second_only, 0]])
    if kinds.sum() > n * (1 + 1e-12):
        raise InputError(f"the union of the graphs has mean degree {kinds.sum():g}, which is above n = {n}")
    turns = [np.arange(size) if reverse is None else np.append(reverse, size - 1) for size in kinds.shape]
    if not all(
        sorted(turn) == list(range(size)) and (turn[turn] == np.arange(size)).all()
        for turn, size in zip(turns, kinds.shape, strict=True)
    ) or not np.allclose(kinds[np.ix_(*turns)], kinds):
        raise InputError(f"reverse must swap types in pairs and leave the law as it is, got {reverse!r}")
    rng = generator(rng)
    edges = erdos_renyi_edges(n, min(kinds.sum() / n, 1), rng)
    types, labels, truth = _draw(kinds, len(edges), rng), _draw(law.labels, n, rng), rng.permutation(n)
    (A, types_A), (B, types_B) = (
        _graph(n, ends, types[side], turns[side]) for side, ends in enumerate((edges, truth[edges]))
    )
    return MarkedPair(A, B, truth, types_A, types_B, labels[0], labels[1][np.argsort(truth)])


def _graph(n: int, edges: Indices, types: Indices, turn: Indices) -> tuple[csr_array, Indices]:
    kept = types < len(turn) - 1
    (tails, heads), types = edges[kept].astype(np.int32).T, types[kept]
    ends = np.r_[tails, heads], np.r_[heads, tails]
    marked = coo_array((np.r_[types, turn[types]] + 1, ends), shape=(n, n)).tocsr()
    return marked.astype(bool).astype(np.int32), marked.data - 1
