"""Recursion (7), compiled, for s < 1.

For roots with c and c~ children, (7) is L = exp(lambda s) (1 - s)^(c + c~) Z(W), where W_ij is
s L(child i, child j) / (lambda (1 - s)^2) and Z sums the products of W over all partial matchings.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiled import kernel
from ..trees.levels import Indices

Floats = NDArray[np.float64]

MAX_PAIR_STEPS = 4e9
_LOG_STEP = 20  # a step on logarithms costs about this many plain ones
_LOG_TINY = -660.0  # leaves e^-48 of room above the smallest normal float


class Subtrees(NamedTuple):
    """Trees of all depths under one numbering, with equal children collapsed.

    Tree t has ``copies[k]`` children of kind ``kinds[k]``, for k from ``starts[t]`` to ``starts[t + 1]``.
    ``states[t]`` is the number of ways to choose how many of each kind are matched.
    """

    starts: Indices
    kinds: Indices
    copies: Indices
    degrees: Indices
    states: Floats


class Model(NamedTuple):
    """The logarithms of exp(lambda s), of 1 - s, and of s / (lambda (1 - s)^2)."""

    root: float
    lone: float
    match: float


@kernel
def _log_add(x: float, y: float) -> float:
    high, low = max(x, y), min(x, y)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))


@kernel
def _log_z_stars(log_w: float, rows: int, columns: int) -> float:
    """log Z when all weights are equal: the sum over k of C(rows, k) C(columns, k) k! w^k."""
    term = total = 0.0
    for k in range(min(rows, columns)):
        term += log_w + math.log((rows - k) * (columns - k) / (k + 1))
        total = _log_add(total, term)
    return total


@kernel
def _log_z_wide(log_w: Floats, rows: Indices, columns: Indices, states: int) -> float:
    """`_log_z` on logarithms throughout, for weights whose range no scaling brings within a float."""
    logs = np.full(states, -math.inf)
    logs[0] = 0.0
    for i in range(len(rows)):
        for _ in range(rows[i]):
            for state in range(states - 1, 0, -1):
                stride = 1
                for j in range(len(columns)):
                    used = state // stride % (columns[j] + 1)
                    if used:
                        weight = log_w[i * len(columns) + j] + math.log(columns[j] - used + 1)
                        logs[state] = _log_add(logs[state], logs[state - stride] + weight)
                    stride *= columns[j] + 1
    total = -math.inf
    for state in range(states):
        total = _log_add(total, logs[state])
    return total


@kernel
def _log_z(log_w: Floats, rows: Indices, columns: Indices, states: int, work: Floats, budget: float) -> float:
    """log Z, where row i comes ``rows[i]`` times and column j ``columns[j]`` times; NaN if over budget.

    Expands the product over rows of (1 + sum_j W_ij x_j). A state is an exponent of x, in mixed radix.
    """
    width, cells = len(columns), len(rows) * len(columns)
    lone, old, new = cells, cells + width, cells + width + states  # places in `work`, after the weights
    log_scale, height, most_matched = 0.0, 0, 0
    for j in range(width):  # scale each column so that its best option, a row or none, weighs 1
        top = 0.0
        for i in range(len(rows)):
            top = max(top, log_w[i * width + j])
        for i in range(len(rows)):
            gap = log_w[i * width + j] - top
            work[i * width + j] = math.exp(gap) if gap < 0 else 1.0
        work[lone + j] = math.exp(-top)
        log_scale += columns[j] * top
        most_matched += columns[j]
    for state in range(states):
        work[old + state] = 0.0
    work[old] = 1.0
    for i in range(len(rows)):
        height += rows[i]
        for _ in range(rows[i]):
            for state in range(states):
                work[np.uint64(new + state)] = work[np.uint64(old + state)]
            stride = 1
            for j in range(width):
                weight, period, base = work[i * width + j], stride * (columns[j] + 1), 0
                while base < states:
                    for state in range(base, base + period - stride):
                        work[np.uint64(new + stride + state)] += weight * work[np.uint64(old + state)]
                    base += period
                stride = period
            old, new = new, old
    left = states
    for j in range(width - 1, -1, -1):  # x_j^k stands for the ordered choices of k copies of column j
        left //= columns[j] + 1
        ways = 1.0
        for used in range(1, columns[j] + 1):
            ways *= columns[j] - used + 1
            for state in range(left):
                work[old + state] = (
                    work[old + state] * work[lone + j] + ways * work[old + used * left + state]
                )
    log_sum = math.log(work[old])
    # Each of at most (height + 1)^most_matched matchings may have lost a tiny amount to underflow.
    if _LOG_TINY + most_matched * math.log(height + 1) < log_sum < math.inf:
        return log_scale + log_sum
    if _LOG_STEP * float(states) * width * height > budget:
        return math.nan
    return _log_z_wide(log_w, rows, columns, states)


@kernel
def _steps(trees: Subtrees, a: int, b: int) -> float:
    """The work of `_log_z` with the children of a as rows and those of b as columns."""
    return trees.degrees[a] * trees.states[b] * (trees.starts[b + 1] - trees.starts[b])  # type: ignore[no-any-return]


@kernel
def fill_table(
    trees: Subtrees,
    model: Model,
    below: Floats,
    slots: Indices,
    rows: Indices,
    columns: Indices,
    out: Floats,
    wanted: NDArray[np.bool_],
    budget: float,
) -> bool:
    """Set ``out[i, j]`` to log L(rows[i], columns[j]), where `wanted` or, if that is empty, everywhere.

    ``below[slots[0, x], slots[1, y]]`` is log L of the children x and y. Returns False, unfinished, at a pair
    that would take more than `budget` steps.
    """
    starts, kinds, copies, degrees, states = trees
    log_w, work = np.empty(64), np.empty(512)
    for i in range(len(rows)):
        for j in range(len(columns)):
            if len(wanted) and not wanted[i, j]:
                continue
            a, b = rows[i], columns[j]
            kinds_a, kinds_b = starts[a + 1] - starts[a], starts[b + 1] - starts[b]
            if kinds_a == 0 or kinds_b == 0:
                log_z = 0.0
            elif kinds_a == 1 and kinds_b == 1:
                log_l = below[slots[0, kinds[starts[a]]], slots[1, kinds[starts[b]]]]
                log_z = _log_z_stars(log_l + model.match, degrees[a], degrees[b])
            else:
                # The cheaper way round, and the same way for (a, b) as for (b, a): L is symmetric to the bit.
                direct, turned = _steps(trees, a, b), _steps(trees, b, a)
                if min(direct, turned) > budget:
                    return False
                turn = turned < direct or (turned == direct and a < b)
                tall, wide = (b, a) if turn else (a, b)
                room = kinds_a * kinds_b + kinds_a + kinds_b + 2 * int(states[wide])
                if room > len(work) or kinds_a * kinds_b > len(log_w):
                    log_w, work = np.empty(room), np.empty(room)
                for x in range(kinds_a):
                    for y in range(kinds_b):
                        log_l = below[slots[0, kinds[starts[a] + x]], slots[1, kinds[starts[b] + y]]]
                        log_w[y * kinds_a + x if turn else x * kinds_b + y] = log_l + model.match
                tall_copies = copies[starts[tall] : starts[tall + 1]]
                wide_copies = copies[starts[wide] : starts[wide + 1]]
                log_z = _log_z(log_w, tall_copies, wide_copies, int(states[wide]), work, budget)
                if math.isnan(log_z):
                    return False
            out[i, j] = model.root + (degrees[a] + degrees[b]) * model.lone + log_z
    return True


@kernel
def fill_pairs(
    trees: Subtrees,
    model: Model,
    shared: Floats,
    shared_slots: Indices,
    depth: int,
    pairs: Indices,
    out: Floats,
    budget: float,
) -> None:
    """Set ``out[p]`` to log L of ``pairs[p]``, or to NaN if that pair is too large for one call.

    `shared` is the table of the subtrees `depth` levels down. Above it, each pair has tables of its own.
    """
    slots = shared_slots.copy()
    members = np.empty(slots.shape, np.int64)  # the distinct subtrees on each side, level by level
    bounds = np.zeros((2, depth + 1), np.int64)
    everywhere = np.empty((0, 0), np.bool_)
    for p in range(len(pairs)):
        for side in range(2):
            members[side, 0], bounds[side, 1], end = pairs[p, side], 1, 1
            for level in range(1, depth):
                for m in range(bounds[side, level - 1], bounds[side, level]):
                    for k in range(trees.starts[members[side, m]], trees.starts[members[side, m] + 1]):
                        child = trees.kinds[k]
                        place = bounds[side, level] + slots[side, child]
                        if place >= end or members[side, place] != child:
                            slots[side, child], members[side, end] = end - bounds[side, level], child
                            end += 1
                bounds[side, level + 1] = end
        table, finished = shared, True
        for level in range(depth - 1, -1, -1):
            rows = members[0, bounds[0, level] : bounds[0, level + 1]]
            columns = members[1, bounds[1, level] : bounds[1, level + 1]]
            each = budget / max(len(rows) * len(columns), 1)
            if each < 1000:
                finished = False
                break
            below, table = table, np.empty((len(rows), len(columns)))
            finished = fill_table(trees, model, below, slots, rows, columns, table, everywhere, each)
            if not finished:
                break
        out[p] = table[0, 0] if finished else math.nan


@kernel
def may_reach(
    trees: Subtrees,
    model: Model,
    weights: Floats,
    slots: Indices,
    rows: Indices,
    columns: Indices,
    floor: float,
) -> NDArray[np.bool_]:
    """False only where log L(rows[i], columns[j]) is below `floor`; `weights` is the children's table of W.

    Let columns share rows, and charge t >= 1 for each of the at most c rows used:
    Z <= t^c prod_j (1 + sum_i W_ij / t). It costs c~ products a pair.
    """
    starts, kinds, copies, degrees, _ = trees
    possible = np.empty((len(rows), len(columns)), np.bool_)
    sums = np.empty(weights.shape[1])
    for i in range(len(rows)):
        a, degree, share, limit = rows[i], -1, 1.0, 0.0
        sums[:] = 0.0
        for k in range(starts[a], starts[a + 1]):
            row, times = weights[slots[0, kinds[k]]], copies[k]
            for y in range(len(sums)):
                sums[y] += times * row[y]
        for j in range(len(columns)):
            b = columns[j]
            if degrees[b] != degree:
                degree = degrees[b]
                # The best t if every child's L were at its mean of 1.
                charge = max(0.0, model.match + math.log(degree - degrees[a])) if degree > degrees[a] else 0.0
                outside = model.root + (degrees[a] + degree) * model.lone + degrees[a] * charge
                share, limit = math.exp(-charge), math.exp(floor - outside) * (1 - 1e-6)
            bound = 1.0
            for k in range(starts[b], starts[b + 1]):
                factor = 1 + share * sums[slots[1, kinds[k]]]
                for _ in range(copies[k]):
                    bound *= factor
            possible[i, j] = not bound < limit
    return possible
