"""The pairs to weigh first: those whose degrees and marks tell most."""

import numpy as np

from ..arrays import Integers
from ..graph import SortedGraph, largest_block
from ..matching import Matching
from ..model.degrees import DegreeTables
from ..model.hints import hinted_pairs
from ..model.pair import PairModel
from .candidates import PAIR_COST, unique_pairs

_SIFTED = 8  # times as many pairs as fit are drawn by their degrees, for the marks to choose from
_LIKELY = 0.05  # by its marks alone; such a pair is weighed whatever the budget


def likeliest(model: PairModel, taken: Matching, budget: int) -> tuple[Integers, Integers]:
    """Pairs of vertices that are not `taken`, likeliest first."""
    a, b, room = model.a, model.b, first_room(budget)
    if not (model.marks.are_on_vertices and model.tables.told):
        return _by_degree(a, b, model.degrees, taken, room, largest_block(room))
    by_degree = _by_degree(a, b, model.degrees, taken, _SIFTED * room, largest_block(room))
    hinted = hinted_pairs(model.marks, taken.of_a < 0, taken.of_b < 0, room)
    us, vs = unique_pairs(b, np.r_[by_degree[0], hinted[0]], np.r_[by_degree[1], hinted[1]])
    log_ratio = np.log(model.degrees.whole[a.kind[us], b.kind[vs]]) + model.factors.of_pairs(us, vs)
    cost = a.degree_of(us) * b.degree_of(vs) + PAIR_COST
    order = np.argsort(-log_ratio, kind="stable")
    order = order[cost[order] <= largest_block(room)]
    left = max(a.n, b.n) - taken.size
    order = order[(np.cumsum(cost[order]) <= room) | (log_ratio[order] > np.log(_LIKELY * max(left, 1)))]
    return us[order], vs[order]


def first_room(budget: int) -> int:
    """The messages that first pairs may take. The rest is for the pairs that they propose."""
    return budget // 2


def _by_degree(
    a: SortedGraph, b: SortedGraph, tables: DegreeTables, taken: Matching, room: int, largest: int
) -> tuple[Integers, Integers]:
    """Whole pairs of kinds, likeliest first, and of the last what still fits: in practice, high degrees."""
    block = a.kind_degree[:, None] * b.kind_degree + PAIR_COST
    order = np.argsort(-tables.whole, axis=None, kind="stable")
    order = order[block.ravel()[order] <= largest]
    i, j = np.unravel_index(order, block.shape)
    us, vs = np.flatnonzero(taken.of_a < 0), np.flatnonzero(taken.of_b < 0)
    first_u, first_v = np.searchsorted(us, a.kind_start), np.searchsorted(vs, b.kind_start)
    width = np.diff(first_v)[j]
    pairs = np.diff(first_u)[i] * width
    cost = pairs * block[i, j].astype(float)
    left = room - (np.cumsum(cost) - cost)
    pairs = np.clip(left // block[i, j], 0, pairs).astype(np.int64)
    which = np.repeat(np.arange(len(pairs)), pairs)
    row, column = np.divmod(np.arange(len(which)) - (np.cumsum(pairs) - pairs)[which], width[which])
    return us[first_u[i[which]] + row], vs[first_v[j[which]] + column]
