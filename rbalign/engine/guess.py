"""The last resort near the threshold: fix a likely pair, and see whether a match grows from it.

One or two true pairs are often all that a faint signal lacks, and the likeliest pairs hold a few. A true
guess raises the mass of the beliefs even when it does not ignite, so the best guesses are built upon.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from .grow import Growth, grow
from .plan import Plan
from .problem import Problem
from .state import Matching

_ROUNDS, _KEPT, _AT_ONCE = 3, 8, 4


def guess(problem: Problem, plan: Plan, beliefs: Growth, count: int) -> Iterator[Growth]:
    """Grow by `plan` from up to `count` guesses that start from `beliefs`, and yield those that spread."""
    attempt = partial(grow, problem.a, problem.b, workers=problem.workers)
    parents = [(problem.known, beliefs)]
    for _ in range(_ROUNDS):
        each = count // (_ROUNDS * len(parents))
        starts = [start for known, growth in parents for start in _extensions(known, growth, each)]
        children: list[tuple[Matching, Growth]] = []
        for first in range(0, len(starts), _AT_ONCE):
            problem.progress("guessing", first / len(starts))
            batch = starts[first : first + _AT_ONCE]
            growths = problem.workers.map(attempt, [replace(plan, known=known) for known in batch])
            children = sorted([*children, *zip(batch, growths, strict=True)], key=lambda x: -x[1].mass)
            while children and children[0][1].has_spread:
                yield children.pop(0)[1]
            del children[_KEPT:]
        parents = children or parents


def _extensions(known: Matching, growth: Growth, count: int) -> list[Matching]:
    us, vs, chance = growth.pairs()
    likeliest = np.argsort(-chance * (known.of_a[us] < 0), kind="stable")[:count]
    return [known.plus(us[[k]], vs[[k]]) for k in likeliest]
