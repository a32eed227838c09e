"""One attempt: start, grow, decode and, where beliefs can mislead, refine."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Flags, Integers
from ..graph import SortedGraph, sorted_graph
from ..matching import Chances, Matching
from ..model.edges import EdgeOdds
from ..problem import Problem
from ..propagation.grow import grow
from ..refinement.chain import Chain
from ..refinement.fusion import fuse
from ..structure.symmetry import Copy
from .plan import Attempt, Plan, ranked
from .starts import best_patch, rare_degrees

Odds = Sequence[EdgeOdds] | None

_log = logging.getLogger("rbalign")

_THINNING = 0.03  # an independent attempt starts without this share of the edges, so that no two err alike
MOST_REGROWTHS = 7  # what they have not mended, another attempt is likelier to
_HOPELESS = 0.6  # of the best score; polishing would not bring such a map near it
_NEARLY_ALL = 0.995  # of the evidence; the rest is cheaper to leave to the chain
_POLISHING_STEPS = 4  # enough to mend lone wrong pairs
_WORTH_REGROWING = 0.05  # of the evidence that is still missing, gained by the last regrowth


def make_attempt(problem: Problem, plan: Plan) -> Attempt | None:
    """Carry out `plan`. It gives nothing if its start has no pairs."""
    began = time.perf_counter()
    attempt = _first_map(problem, plan, thinned=bool(plan.own_rng))
    if attempt and plan.own_rng:
        attempt = refined(problem, replace(plan, pace=attempt.masses), attempt.matching, plan.own_rng)
    _report(problem, plan, attempt, began)
    return attempt


def challenger(problem: Problem, best: Attempt, forbidden: list[Matching]) -> Attempt:
    """The map that the plan of `best` finds without any of the `forbidden` pairs, and without the seeds' help."""
    began, hampered, plan = time.perf_counter(), problem.forbidding(forbidden), best.plan
    while plan.source:
        plan = plan.source.plan
    plan = replace(
        plan, name="another map", start=rare_degrees if isinstance(plan.start, partial) else plan.start
    )
    attempt = _first_map(hampered, plan, thinned=False) or _first_map(
        hampered, replace(plan, start=rare_degrees, pace=()), thinned=False
    )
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
    if plan.trusts_marks and seen.learns:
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
    score = (problem.learnt_from(matching) if problem.learns else problem).scorer.log_ratio(matching)
    return Attempt(replace(plan, pace=growth.masses), matching, score, growth.chances(), growth.masses)


def fused(
    problem: Problem, one: Attempt, other: Attempt, rng: np.random.Generator, odds: Odds = None
) -> Attempt:
    """The better attempt, with the parts of the other that improve it."""
    one, other = ranked([one, other])
    matching = fuse(problem.a, problem.b, one.matching, other.matching, problem.known)
    return polished(problem, one.plan, matching, rng, 1, odds, matching.of_a != other.matching.of_a)


def refined(problem: Problem, plan: Plan, matching: Matching, rng: np.random.Generator) -> Attempt:
    """Polish, then regrow from the best patch for as long as that explains much of what is missing.

    Shifted copies of a neighbourhood can lock in a growth, but the true patch is the best conserved.
    """
    problem = problem.learnt_from(matching)
    odds = problem.scorer.edges(problem.structures, matching)
    best = polished(problem, plan, matching, rng, odds=odds)
    shares = list(plan.patches)
    for k in range(MOST_REGROWTHS):
        problem = problem.learnt_from(best.matching)
        odds = problem.scorer.edges(problem.structures, best.matching) if k else odds
        best, model, greatest = (
            rescored(problem, best),
            problem.model(plan.correlation, 1, plan.enrichment),
            problem.scorer.greatest_log_ratio,
        )
        growth = grow(model, best_patch(problem, best.matching, shares[0]), plan.budget, problem.workers)
        matching = growth.decoded()
        regrown = polished(problem, plan, matching, rng, odds=odds, among=matching.of_a != best.matching.of_a)
        before, best = best, fused(problem, best, regrown, rng, odds)
        if best.score - before.score <= _WORTH_REGROWING * (greatest - best.score):
            del shares[0]
        if not shares or best.score >= _NEARLY_ALL * greatest:
            break
    return best


def rescored(problem: Problem, attempt: Attempt) -> Attempt:
    """With its score under the problem's present tables."""
    return replace(attempt, score=problem.scorer.log_ratio(attempt.matching)) if problem.marks else attempt


def polished(
    problem: Problem,
    plan: Plan,
    matching: Matching,
    rng: np.random.Generator,
    steps: int = _POLISHING_STEPS,
    odds: Odds = None,
    among: Flags | None = None,
) -> Attempt:
    """The map after a few steps of the chain, `among` those vertices that have not had them already."""
    chain = Chain(problem.scorer, problem.structures, matching, problem.known, rng, odds=odds)
    chain.focus(np.ones(problem.a.n, bool) if among is None else among)
    for _ in range(steps):
        chain.step(problem.workers)
    return Attempt(plan, chain.matching, problem.scorer.log_ratio(chain.matching))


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
