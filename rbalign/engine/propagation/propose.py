"""Step 4: rank the active pairs and their neighbour pairs, and keep the likeliest that fit a budget."""

from typing import Any

import numpy as np

from ...native.kernels import inner_kernel, tight_kernel
from ...native.workers import Workers
from ..arrays import Flags, Integers, Singles, Unsigned, wide
from ..graph import HUB, SortedGraph
from ..matching import Matching
from ..model.degrees import DegreeTables, certain_message
from ..model.factors import Factors, vertex_log_ratio
from .beliefs import Beliefs
from .candidates import PAIR_COST, Candidates
from .messages import Messages

# A pair's rank is -log2 of its probability, in steps of 1/8: the top bits of a float32.
RANKS = 256
_WEAKEST = 0.2  # of the floor: a weaker message could not lift a pair near it


def rank_of(probability: float) -> int:
    return int(min(-8 * np.log2(probability), RANKS - 1))


def propose(
    a: SortedGraph,
    b: SortedGraph,
    tables: DegreeTables,
    factors: Factors,
    messages: Messages,
    beliefs: Beliefs,
    settled: Matching,
    worst: int,
    largest: int,
    workers: Workers,
) -> tuple[list[Candidates], Integers]:
    """The pairs up to the `worst` rank whose blocks hold at most `largest` messages, and each rank's cost."""
    gain = (tables.weight * tables.flat_cavity).astype(np.float32)
    sends = (settled.of_a >= 0) | (beliefs.favourite >= 0)
    given = (
        a,
        b,
        tables.whole,
        gain,
        factors,
        messages,
        beliefs,
        settled,
        2.0 ** (-(worst + 1) / 8),
        sends,
        largest,
    )

    def propose_rows(begin: int, end: int) -> tuple[list[Candidates], Integers]:
        parts, cost, room = [], np.zeros(RANKS, np.int64), b.n + 500_000
        score, seen = workers.scratch("score", b.n, np.float32), workers.scratch("seen", b.n + 1, np.uint32)
        partner, rank = workers.scratch("partner", room, np.uint32), workers.scratch("rank", room, np.uint8)
        while begin < end:
            first = np.zeros(end - begin + 1, np.int64)
            rows = _propose(*given, score, seen, Candidates(begin, first, partner, rank), cost)
            count = first[rows]
            parts.append(Candidates(begin, first[: rows + 1], partner[:count].copy(), rank[:count].copy()))
            begin += rows
        return parts, cost

    results = workers.over_rows(propose_rows, messages.active.first_entry + 2 * a.start)
    return [found for parts, _ in results for found in parts], np.sum([cost for _, cost in results], axis=0)


@tight_kernel
def _propose(
    a: SortedGraph,
    b: SortedGraph,
    whole: Singles,
    gain: Singles,
    factors: Factors,
    messages: Messages,
    beliefs: Beliefs,
    settled: Matching,
    floor: float,
    sends: Flags,
    largest: int,
    score: Singles,
    seen: Unsigned,
    found: Candidates,
    cost: Integers,
) -> int:
    """To first order, each strong message into a new pair multiplies its depth-1 ratio by 1 + gain * message.

    Returns how many rows were done before `found` ran short of room.
    """
    active, edges, count = messages.active, max(len(a.head), len(b.head)), 0
    weighs_vertices = len(factors.table) + len(factors.listed) > 0
    for row in range(len(found.first) - 1):
        u = found.begin + row
        if count + len(b.kind) > len(found.partner):
            return row
        found.first[row + 1] = count
        if settled.of_a[u] >= 0:
            continue
        degree, gains, touched = a.start[u + 1] - a.start[u], gain[a.kind[u]], 0
        for p in range(active.first_pair[u], active.first_pair[u + 1]):
            seen[touched], score[active.partner[p]] = active.partner[p], np.inf
            touched += 1
        kept = touched
        least = np.float32(max(2.0, _WEAKEST * floor / (beliefs.open_a[u] + 1e-30)))
        for e in range(a.start[u], a.start[u + 1]):
            w, back = a.head[e], a.reverse[e]
            if not sends[w]:
                continue
            y = settled.of_a[w]
            if y < 0:
                sent_to = active.column[active.first_column[w] : active.first_column[w + 1]]
                excess = messages.excess[active.first_entry[w] + (back - a.start[w]) * len(sent_to) :]
                by_row = messages.by_row[back]
                for t, f in enumerate(sent_to):
                    if by_row * excess[t] <= least:  # seldom is a column scaled up enough to matter
                        continue
                    message = by_row * excess[t] * messages.by_column[f]
                    if message > least:
                        evidence = gains[b.head_kind[f]] * message * _edge_ratio(a, b, factors, back, f)
                        touched = _credit(b.head[f], evidence, score, seen, touched)
            elif (
                b.start[y + 1] - b.start[y] <= HUB
            ):  # a hub's neighbours have too many candidates to learn from it
                message = certain_message(edges, a.start[w + 1] - a.start[w], b.start[y + 1] - b.start[y])
                for f in range(b.start[y], b.start[y + 1]):
                    evidence = gains[b.head_kind[f]] * message * _edge_ratio(a, b, factors, back, f)
                    touched = _credit(b.head[f], evidence, score, seen, touched)

        odds_sum = 1.0
        for v in seen[kept:touched]:
            ratio = whole[a.kind[u], b.kind[v]] * score[v] if settled.of_b[v] < 0 else 0.0
            if weighs_vertices and ratio:
                ratio *= np.exp(vertex_log_ratio(factors, u, wide(v)))
            score[v] = min(ratio * beliefs.open_a[u] * beliefs.open_b[v], 1e30)
            odds_sum += score[v]
        for k, v in enumerate(seen[:touched]):
            chance = beliefs.probability[active.first_pair[u] + k] if k < kept else score[v] / odds_sum
            score[v] = 0
            if chance > floor and settled.of_b[v] < 0:
                size = degree * b.kind_degree[b.kind[v]]
                if size <= largest:
                    rank = (0x3F800000 - wide(np.float32(chance).view(np.int32))) >> 20
                    rank = min(max(rank, 0), RANKS - 1)
                    found.partner[count], found.rank[count] = v, rank
                    cost[rank] += size + PAIR_COST
                    count += 1
        found.first[row + 1] = count
    return len(found.first) - 1


@inner_kernel
def _edge_ratio(a: SortedGraph, b: SortedGraph, factors: Factors, e: int, f: int) -> Any:
    return factors.edge[a.mark[e], b.mark[f]] if len(factors.edge) else np.float32(1)


@inner_kernel
def _credit(v: int, evidence: float, score: Singles, seen: Unsigned, touched: int) -> int:
    seen[touched] = v
    so_far = score[v]
    score[v] = min(max(so_far, 1.0) * (1.0 + evidence), 1e30)
    return touched + wide(so_far == 0)
