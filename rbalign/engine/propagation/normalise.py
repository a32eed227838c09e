"""Step 2: scale the messages to mean 1 along every row and column (Sinkhorn).

E_Q[L] = 1 for every fixed tree, and a vertex has one partner. Without this, cycles count the same evidence
again and again. One pass over the rows and one over the columns does as well as several.
"""

from functools import partial

import numpy as np

from ...native.kernels import tight_kernel, vector_kernel
from ...native.workers import Workers
from ..arrays import Doubles, Partners, Singles
from ..graph import SortedGraph
from ..matching import Matching
from ..model.degrees import DegreeTables
from .messages import Active, Messages
from .sweep import Level

# The weight of having no partner, against a mean message of 1. It bounds what elimination alone can prove.
_NO_PARTNER = 1e-3


def normalise(
    a: SortedGraph,
    b: SortedGraph,
    tables: DegreeTables,
    active: Active,
    level: Level,
    settled: Matching,
    workers: Workers,
) -> Messages:
    """The messages of `level`, scaled. Settled vertices send no others."""
    messages = Messages(
        active,
        level.excess,
        level.default,
        np.empty(len(a.head), np.float32),
        np.empty(len(b.head), np.float32),
    )
    mass_a, mass_b = np.empty(a.n), np.where(settled.of_b < 0, b.degree, 0.0)
    sums = np.empty(len(active.column), np.float32)
    default = (tables.cavity * np.add.reduceat(mass_b, b.kind_start[:-1])).sum(axis=1) + _NO_PARTNER * len(
        b.head
    )
    workers.over_rows(
        partial(_scale_rows, a, messages, default, len(b.head), settled.of_a, sums, mass_a),
        active.first_entry + a.start,
    )
    default = (tables.cavity.T * np.add.reduceat(mass_a, a.kind_start[:-1])).sum(axis=1) + _NO_PARTNER * len(
        a.head
    )

    slack = len(a.head) * (1 / tables.filled - 1)

    def scale_columns(*edges: int) -> None:
        begin, end = np.searchsorted(b.start, edges)
        _scale_columns(b, messages, default + slack, len(a.head) + int(slack), settled.of_b, begin, end, sums)

    workers.over_parts(scale_columns, len(b.head))
    return messages


@vector_kernel
def _scale_rows(
    a: SortedGraph,
    messages: Messages,
    default: Doubles,
    edges: int,
    settled: Partners,
    sums: Singles,
    mass: Doubles,
    begin: int,
    end: int,
) -> None:
    """Scale each row, and add it to the `sums` of its strip's columns."""
    active, excess, by_row = messages.active, messages.excess, messages.by_row
    for u in range(begin, end):
        mass[u] = 0.0
        if settled[u] >= 0:
            continue
        first, at = np.uint64(active.first_column[u]), np.uint64(active.first_entry[u])
        columns = np.uint64(active.first_column[u + 1] - active.first_column[u])
        for t in range(columns):
            sums[first + t] = 0
        inactive = messages.default[u] * default[a.kind[u]]
        for e in range(a.start[u], a.start[u + 1]):
            row_sum = np.float32(0)
            for t in range(columns):
                row_sum += excess[at + t]
            scale = by_row[e] = np.float32(edges / max(inactive + row_sum, _NO_PARTNER * inactive))
            for t in range(columns):
                sums[first + t] += scale * excess[at + t]
            mass[u] += scale * messages.default[u]
            at += columns


@tight_kernel
def _scale_columns(
    b: SortedGraph,
    messages: Messages,
    default: Doubles,
    edges: int,
    settled: Partners,
    begin: int,
    end: int,
    sums: Singles,
) -> None:
    """Scale the columns of some vertices. Each sum is taken in one order, however the vertices are cut."""
    low, high, by_column = b.start[begin], b.start[end], messages.by_column
    for f in range(low, high):
        by_column[f] = 0
    for t in range(len(sums)):
        f = messages.active.column[t]
        if low <= f < high:
            by_column[f] += sums[t]
    for v in range(begin, end):
        inactive = default[b.kind[v]]
        for f in range(b.start[v], b.start[v + 1]):
            by_column[f] = (
                edges / max(inactive + by_column[f], _NO_PARTNER * inactive) if settled[v] < 0 else 0
            )
