"""The first active pairs."""

import numpy as np

from .arrays import Integers
from .cycles import CycleProfiles
from .layout import PAIR_COST
from .model import Model
from .side import Side
from .state import Matching


def rare_degrees(a: Side, b: Side, model: Model, taken: Matching, budget: int) -> tuple[Integers, Integers]:
    """Whole pairs of kinds, likeliest first, and of the last what still fits: in practice, high degrees."""
    block = a.kind_degree[:, None] * b.kind_degree + PAIR_COST
    order = np.argsort(-model.whole, axis=None, kind="stable")
    order = order[block.ravel()[order] <= budget // 8]
    i, j = np.unravel_index(order, block.shape)
    us, vs = np.flatnonzero(taken.of_a < 0), np.flatnonzero(taken.of_b < 0)
    first_u, first_v = np.searchsorted(us, a.kind_start), np.searchsorted(vs, b.kind_start)
    width = np.diff(first_v)[j]
    pairs = np.diff(first_u)[i] * width
    cost = pairs * block[i, j].astype(float)
    left = budget - (np.cumsum(cost) - cost)
    pairs = np.clip(left // block[i, j], 0, pairs).astype(np.int64)
    which = np.repeat(np.arange(len(pairs)), pairs)
    row, column = np.divmod(np.arange(len(which)) - (np.cumsum(pairs) - pairs)[which], width[which])
    return us[first_u[i[which]] + row], vs[first_v[j[which]] + column]


def rare_cycles(a: Side, b: Side, profiles: CycleProfiles, budget: int) -> tuple[Integers, Integers]:
    """The pairs that agree best among the vertices whose cycle counts are the least usual."""
    count = int((2 * budget) ** 0.5)
    us = np.argsort(profiles.of_a[:, -2], kind="stable")[:count]
    vs = np.argsort(profiles.of_b[:, -1], kind="stable")[:count]
    evidence = np.einsum("uk,vk->uv", profiles.of_a[us], profiles.of_b[vs])
    i, j = np.unravel_index(np.argsort(-evidence, axis=None)[: budget // PAIR_COST], evidence.shape)
    fits = np.cumsum(a.degree[us[i]] * b.degree[vs[j]] + PAIR_COST) <= budget
    return us[i[fits]], vs[j[fits]]
