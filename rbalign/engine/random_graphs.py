"""The search on graphs that look like the model's, where beliefs are calibrated and one success is enough."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .dense import dense_pairs, is_affordable
from .effort import Effort, guesses, stages
from .grow import SPREAD, Growth, grow
from .plan import BOLD, Plan
from .problem import Problem, Solution

_BOLD_CORRELATION = 0.58  # the threshold of the theory, the square root of Otter's constant
_BOLD_PATIENCE = 30
_FIRMNESS = 0.65


def search_random(problem: Problem, effort: Effort) -> Solution:
    """Make ever larger attempts until a match spreads."""
    a, b, workers = problem.a, problem.b, problem.workers
    best: list[Growth] = []

    def attempt(plan: Plan) -> Growth:
        return grow(a, b, plan, workers, lambda share: problem.progress("growing", share))

    for plans in _plans(problem, effort):
        best = sorted(best + workers.map(attempt, plans), key=lambda growth: -growth.mass)[:2]
        if related := _is_convincing(problem, best):
            break
    matching = best[0].decoded(a, b)
    belief = best[0].confidence(matching)
    # Long cycles still make the firm beliefs a little too firm. Ties, at 1/2 or less, are right as they are.
    softened = belief**_FIRMNESS / (belief**_FIRMNESS + np.abs(1 - belief) ** _FIRMNESS)
    return Solution(matching, np.minimum(belief, softened), related)


def _is_convincing(problem: Problem, best: list[Growth]) -> bool:
    """Whether the best match has spread or, where the common part is small, has been found twice."""
    if best[0].mass > 1.2 * SPREAD * problem.size:
        return True
    sure = [(us * problem.b.n + vs)[chance > 0.9] for us, vs, chance in (growth.pairs() for growth in best)]
    return len(sure) == 2 and len(np.intersect1d(sure[0], sure[1])) > 0.06 * problem.size + 20


def _plans(problem: Problem, effort: Effort) -> Iterator[list[Plan]]:
    """The attempts in turn. Those in one list are made side by side."""
    a, b = problem.a, problem.b
    plans = [problem.plan(stage) for stage in stages(problem, effort)]
    bold = replace(plans[1], correlation=_BOLD_CORRELATION, learn=True, temper=BOLD, patience=_BOLD_PATIENCE)
    dense = next((plan for plan in plans if is_affordable(a, b, plan.budget)), None)
    for k, plan in enumerate(plans):
        yield [plan]
        if plan is dense:
            first = dense_pairs(a, b, plan.correlation, plan.known, problem.workers)
            yield [replace(plan, budget=plan.budget + 4 * int(a.degree[0] * b.degree[0]), first=first)]
        if k:
            yield [replace(bold, budget=plans[k - 1].budget)]
    if count := guesses(bold.budget, effort):
        # One true pair is often all that a faint signal lacks, and the likeliest pairs hold a few.
        us, vs, chance = grow(a, b, plans[2], problem.workers).pairs()
        likeliest = np.argsort(np.where(problem.known.of_a[us] < 0, -chance, 0), kind="stable")[:count]
        for batch in np.array_split(likeliest, max(count // 4, 1)):
            yield [replace(bold, known=problem.known.plus(us[[k]], vs[[k]])) for k in batch]
