"""One independent attempt on graphs with hubs, short cycles or regular degrees."""

from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from ..graphs.graph import adjacency_from_edges
from .arrays import Integers
from .closeness import Shape
from .cycles import cycle_profiles
from .dense import dense_pairs, is_affordable
from .fuse import fuse
from .grow import grow
from .patch import best_patch
from .plan import ANNEALED, Plan
from .polish import Chain
from .problem import Problem
from .side import Side, make_side
from .state import Matching
from .tally import conserved_edges

Spark = Literal["annealed degrees", "cycles", "degrees"]

_THINNING = 0.03  # the share of the edges that each attempt ignites without, so that no two err alike
_MOST_REGROWTHS = 6
_NEARLY_ALL = 0.997  # of the edges; the last few are cheaper to leave to the chain
_POLISHING_STEPS = 4


class Attempt(NamedTuple):
    matching: Matching
    edges: int


class Attempts:
    """Makes attempts on one problem, and combines them."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self.shapes = problem.workers.map(Shape.of, [problem.a, problem.b])

    def make(self, plan: Plan, spark: Spark, rng: np.random.Generator) -> Attempt:
        """Ignite, then regrow from the best patch for as long as that explains many of the missing edges.

        Shifted copies of a neighbourhood can lock in a growth, but the true patch is the best conserved.
        """
        p = self._problem
        best = self._polished(self._ignited(plan, spark, rng), rng)
        for _ in range(_MOST_REGROWTHS):
            patch = best_patch(p.a, p.b, best.matching, p.known)
            nothing = np.zeros(0, np.int64)
            growth = grow(
                p.a, p.b, replace(plan, known=patch, first=(nothing, nothing), patience=0), p.workers
            )
            before, best = best, self.fused(best, self._polished(growth.decoded(p.a, p.b), rng), rng)
            if (
                best.edges - before.edges <= 0.05 * (p.edges - best.edges)
                or best.edges >= _NEARLY_ALL * p.edges
            ):
                break
        return best

    def fused(self, one: Attempt, other: Attempt, rng: np.random.Generator) -> Attempt:
        """The better attempt, with the parts of the other that improve it."""
        p, (one, other) = self._problem, sorted((one, other), key=lambda attempt: -attempt.edges)
        return self._polished(fuse(p.a, p.b, one.matching, other.matching, p.known), rng, steps=1)

    def _ignited(self, plan: Plan, spark: Spark, rng: np.random.Generator) -> Matching:
        p = self._problem
        (a, in_a), (b, in_b) = _thinned(p.a, rng), _thinned(p.b, rng)
        plan = replace(plan, known=p.known.within(in_a, in_b))
        if spark == "annealed degrees":
            plan = replace(plan, temper=ANNEALED)
        elif spark == "cycles":
            plan = replace(plan, profiles=cycle_profiles(a, b, 10 * plan.budget))
        elif is_affordable(a, b, plan.budget):
            plan = replace(plan, first=dense_pairs(a, b, plan.correlation, plan.known, p.workers))
        us, vs = grow(a, b, plan, p.workers).decoded(a, b).pairs()
        return p.known.plus(in_a[us], in_b[vs])

    def _polished(
        self, matching: Matching, rng: np.random.Generator, steps: int = _POLISHING_STEPS
    ) -> Attempt:
        p = self._problem
        chain = Chain(self.shapes[0], self.shapes[1], matching, p.known, rng)
        for _ in range(steps):
            chain.step(p.workers)
        return Attempt(chain.matching, conserved_edges(p.a, p.b, chain.matching))


def _thinned(side: Side, rng: np.random.Generator) -> tuple[Side, Integers]:
    edges = np.c_[side.tail, side.head][side.tail < side.head]
    kept = rng.permutation(len(edges))[int(_THINNING * len(edges)) :]
    return make_side(adjacency_from_edges(side.n, edges[kept]), rng)
