"""One attempt: start, grow, decode and, where beliefs can mislead, refine."""

import logging
import time
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Integers
from ..graph import LEAST_BUDGET, SortedGraph, sorted_graph
from ..matching import Chances, Matching
from ..memory import require_room_for_budget
from ..problem import Problem
from ..propagation.grow import grow
from ..structure.symmetry import Copy
from .plan import Attempt, Plan
from .refine import polished, refined
from .starts import rare_degrees

_log = logging.getLogger("rbalign")

_THINNING = 0.03  # an independent attempt starts without this share of the edges, so that no two err alike
_HOPELESS = 0.6  # of the best score; polishing would not bring such a map near it


def make_attempt(problem: Problem, plan: Plan) -> Attempt | None:
    """Carry out `plan`. It gives nothing if its start has no pairs."""
    began = time.perf_counter()
    if plan.budget > LEAST_BUDGET:  # later steps use no budget that has not fitted here
        require_room_for_budget(plan.budget)
    attempt = _first_map(problem, plan, thinned=bool(plan.own_rng) and not plan.source)
    if attempt and plan.own_rng:
        attempt = refined(problem, replace(plan, pace=attempt.masses), attempt.matching, plan.own_rng)
    _report(problem, plan, attempt, began)
    return attempt


def challenger(problem: Problem, best: Attempt, forbidden: list[Matching]) -> Attempt:
    """What the plan of `best` finds with none of the `forbidden` pairs, and without the seeds' help."""
    began, hampered, plan = time.perf_counter(), problem.forbidding(forbidden), best.plan
    while plan.source:
        plan = plan.source.plan
    plan = replace(plan, name="another map", pace=() if problem.known.size else plan.pace)
    # A start that was given its pairs, or that needs an exact fit, may have nothing to offer twice.
    attempt = None if isinstance(plan.start, partial) else _first_map(hampered, plan, thinned=False)
    attempt = attempt or _first_map(hampered, replace(plan, start=rare_degrees), thinned=False)
    assert attempt
    if best.is_refined and attempt.score > _HOPELESS * best.score:
        attempt = polished(hampered, plan, attempt.matching, problem.rng)
    _report(problem, plan, attempt, began)
    return attempt


def _first_map(problem: Problem, plan: Plan, thinned: bool) -> Attempt | None:
    seen, in_a, in_b = problem, np.arange(0), np.arange(0)
    if thinned and (rng := plan.own_rng):
        # In a dense graph it is the missing edges that tell, and thinning would swamp them.
        share = _THINNING * (1 - problem.density) ** 2
        (a, in_a), (b, in_b) = (_thinned(graph, share, rng) for graph in (problem.a, problem.b))
        known, marks = problem.known.within(in_a, in_b), problem.marks.within(in_a, in_b)
        seen = replace(problem, a=a, b=b, known=known, marks=marks, origin=None)
    if plan.trusts_marks:
        seen = seen.learnt_from(plan.source.matching if plan.source else Matching.empty(seen.a, seen.b))
    model = seen.model(plan.correlation, plan.tempering.of_degrees, plan.enrichment)

    first = plan.start(seen, model, plan.budget)
    if first is None:
        return None
    if isinstance(first, Matching):
        return Attempt(plan, first, seen.scorer.log_ratio(first))
    if isinstance(first, Copy):
        beliefs = Chances(*first.matching.pairs(), (1 / first.ties).astype(np.float32))
        return Attempt(plan, first.matching, problem.scorer.greatest_log_ratio, beliefs, [problem.size])

    growth = grow(
        model,
        first,
        plan.budget,
        problem.workers,
        plan.tempering,
        plan.patience,
        problem.progress.advance,
        plan.pace,
    )
    matching = growth.decoded(fills=not problem.learns or growth.masses[-1] < 1)
    if thinned:
        us, vs = matching.pairs()
        return Attempt(plan, problem.known.plus(in_a[us], in_b[vs]), 0, masses=growth.masses)
    score = problem.learnt_from(matching).scorer.log_ratio(matching)
    return Attempt(replace(plan, pace=growth.masses), matching, score, growth.chances(), growth.masses)


def _thinned(graph: SortedGraph, share: float, rng: np.random.Generator) -> tuple[SortedGraph, Integers]:
    kept, forward = np.ones(len(graph.head), bool), np.flatnonzero(graph.tail < graph.head)
    dropped = rng.choice(forward, int(share * len(forward)), replace=False)
    kept[dropped] = kept[graph.reverse[dropped]] = False
    start = np.r_[0, np.cumsum(kept)][graph.start]
    adjacency = csr_array((kept[kept], graph.head[kept], start), shape=(graph.n, graph.n))
    return sorted_graph(adjacency, rng, graph.mark[kept] if len(graph.mark) else graph.mark)


def _report(problem: Problem, plan: Plan, attempt: Attempt | None, began: float) -> None:
    if not _log.isEnabledFor(logging.INFO):
        return
    size = (
        f", {plan.budget:,} messages, s = {problem.model(plan.correlation).correlation:.2f}"
        if plan.budget
        else ""
    )
    outcome = "no match"
    if attempt:
        outcome = f"log ratio {attempt.score:,.0f} of a possible {problem.scorer.greatest_log_ratio:,.0f}"
        outcome += f", {attempt.mass:,.0f} pairs expected right" if attempt.mass else ""
    _log.info("%s%s: %s (%.2f s)", plan.name, size, outcome, time.perf_counter() - began)
