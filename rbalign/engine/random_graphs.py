"""The search on graphs that look like the model's, where beliefs are calibrated and one success is enough."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .dense import dense_pairs, is_affordable
from .effort import Effort, guesses, stages
from .grow import Growth, grow
from .guess import guess
from .plan import BOLD, Plan
from .problem import Problem, Solution

_BOLD_CORRELATION = 0.58  # the threshold of the theory, the square root of Otter's constant
_BOLD_PATIENCE = 30
_FIRMNESS = 0.65


def search_random(problem: Problem, effort: Effort) -> Solution:
    """Make ever larger attempts until a match spreads."""
    a, b, workers = problem.a, problem.b, problem.workers
    best: list[Growth] = []
    plans = [problem.plan(stage) for stage in stages(problem, effort)]
    for plan in _in_turn(problem, plans):
        growth = grow(a, b, plan, workers, lambda share: problem.progress("growing", share))
        best = sorted([*best, growth], key=lambda growth: -growth.mass)[:2]
        if related := _is_convincing(problem, best):
            break
    if not related and (count := guesses(plans[1].budget, effort)):
        found = guess(problem, _bold(plans[1]), grow(a, b, plans[2], workers), count)
        if found and found.has_spread:
            best, related = [found], True
    matching = best[0].decoded(a, b)
    belief = best[0].confidence(matching)
    # Long cycles still make the firm beliefs a little too firm. Ties, at 1/2 or less, are right as they are.
    softened = belief**_FIRMNESS / (belief**_FIRMNESS + np.abs(1 - belief) ** _FIRMNESS)
    return Solution(matching, np.minimum(belief, softened), related)


def _is_convincing(problem: Problem, best: list[Growth]) -> bool:
    """Whether the best match has spread or, where the common part is small, has been found twice."""
    if best[0].has_spread:
        return True
    sure = [(us * problem.b.n + vs)[chance > 0.9] for us, vs, chance in (growth.pairs() for growth in best)]
    return len(sure) == 2 and len(np.intersect1d(sure[0], sure[1])) > 0.06 * problem.size + 20


def _in_turn(problem: Problem, plans: list[Plan]) -> Iterator[Plan]:
    """Each plain attempt, and after it the other kinds that cost no more."""
    a, b = problem.a, problem.b
    sparser, denser = problem.mean_degrees
    dense = next((plan for plan in plans if is_affordable(a, b, plan.budget)), None)
    for k, plan in enumerate(plans):
        yield plan
        if plan is dense:
            first = dense_pairs(a, b, plan.correlation, plan.known, problem.workers)
            yield replace(plan, budget=plan.budget + 4 * int(a.degree[0] * b.degree[0]), first=first)
        if k:
            yield _bold(plans[k - 1])
        if k and sparser < 0.75 * denser:  # perhaps a pure sample of the other's edges
            yield replace(plan, correlation=0.95, patience=_BOLD_PATIENCE)


def _bold(plan: Plan) -> Plan:
    return replace(plan, correlation=_BOLD_CORRELATION, learn=True, temper=BOLD, patience=_BOLD_PATIENCE)
