"""The search on graphs that look like the model's, where the beliefs of a growth are calibrated."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .dense import dense_pairs, is_affordable
from .effort import Effort, guesses, stages
from .grow import Growth, grow
from .guess import guess
from .patch import patch_sizes
from .plan import BOLD, Plan
from .problem import Problem, Solution, Stage
from .tally import conserved, estimate_correlation

_BOLD_CORRELATION = 0.58  # the threshold of the theory, the square root of Otter's constant
_BOLD_PATIENCE = 30
_FIRMNESS = 0.55
_AMPLE = 0.7  # of the vertices; a match that covers less leaves room for false patches
_REPLANTED = 0.2
_ISLAND = 30  # vertices


class _Finding(NamedTuple):
    growth: Growth
    source: Growth  # the growth that it was regrown from, or the same one


def search_random(problem: Problem, effort: Effort) -> Solution:
    """Make ever larger attempts until a match spreads."""
    best: list[_Finding] = []
    for finding in _findings(problem, effort):
        best = sorted([*best, finding], key=lambda finding: -finding.growth.mass)[:2]
        if related := _is_convincing(problem, [finding.growth for finding in best]):
            break
    growth, source = best[0]
    matching = growth.decoded(problem.a, problem.b)
    belief = growth.confidence(matching)
    if source is not growth:
        belief = np.minimum(belief, (belief + source.confidence(matching)) / 2)
        # A small tree on its own has look-alikes, and the budget may have left them out.
        belief[patch_sizes(problem.a, conserved(problem.a, problem.b, matching.of_a)) < _ISLAND] *= 0.8
    # Long cycles still make the firm beliefs a little too firm. Ties, at 1/2 or less, are right as they are.
    softened = belief**_FIRMNESS / (belief**_FIRMNESS + np.abs(1 - belief) ** _FIRMNESS)
    return Solution(matching, np.minimum(belief, softened), related)


def _is_convincing(problem: Problem, best: list[Growth]) -> bool:
    """Whether the best match has spread or, where the common part is small, has been found twice."""
    if best[0].has_spread:
        return True
    sure = [(us * problem.b.n + vs)[chance > 0.9] for us, vs, chance in (growth.pairs() for growth in best)]
    return len(sure) == 2 and len(np.intersect1d(sure[0], sure[1])) > 0.06 * problem.size + 20


def _findings(problem: Problem, effort: Effort) -> Iterator[_Finding]:
    """The growths that can be believed, in the order of their cost."""
    plans = [problem.plan(stage) for stage in stages(problem, effort)]
    for plan in _in_turn(problem, plans):
        growth, bold = _grow(problem, plan), plan.temper is BOLD
        if growth.has_spread and (bold or growth.mass < _AMPLE * problem.size):
            yield _regrown(problem, growth, max(plan.budget, plans[1].budget))
        elif not bold:
            yield _Finding(growth, growth)
    if count := guesses(plans[1].budget, effort):
        for growth in guess(problem, _bold(plans[1]), _grow(problem, plans[2]), count):
            yield _regrown(problem, growth, plans[1].budget)


def _regrown(problem: Problem, source: Growth, budget: int) -> _Finding:
    """Grow again from a random few of the likely pairs.

    A growth keeps what it has settled, so it can piece together a false match of a third of the vertices.
    Only a true match comes back from a sample of itself.
    """
    us, vs, chance = source.pairs()
    likely = source.settled.plus(us[chance > 0.5], vs[chance > 0.5])
    correlation = problem.correlation or estimate_correlation(problem.a, problem.b, likely)
    few = (chance > 0.2) & (problem.rng.random(len(us)) < _REPLANTED)
    plan = problem.plan(Stage(budget, min(correlation, 0.95), patience=0))
    return _Finding(_grow(problem, replace(plan, first=(us[few], vs[few]))), source)


def _grow(problem: Problem, plan: Plan) -> Growth:
    return grow(problem.a, problem.b, plan, problem.workers, lambda share: problem.progress("growing", share))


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
        if k and sparser < 0.75 * denser and plan.learn:  # perhaps a pure sample of the other's edges
            yield replace(plan, correlation=0.95, patience=_BOLD_PATIENCE)


def _bold(plan: Plan) -> Plan:
    return replace(plan, correlation=_BOLD_CORRELATION, learn=True, temper=BOLD, patience=_BOLD_PATIENCE)
