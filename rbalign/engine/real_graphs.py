"""The search on graphs with hubs, short cycles or regular degrees.

There a wrong match can be as sure of itself as the right one. So attempts are made independently, two at a
time, until the best two agree; and only what they agree on counts.
"""

import numpy as np
from scipy.special import gammaln, xlogy

from .attempts import Attempt, Attempts, Spark
from .consensus import consensus
from .cycles import SMALL
from .effort import Effort, stages
from .firm import distinctive, firm_vertices
from .model import dispersion
from .problem import Problem, Solution
from .shares import Shares

_RELATED = 0.2  # the agreement of the best two attempts; on unrelated graphs it stays below 0.1
_AGREED = 0.5
_FIRM = 0.05  # of the vertices
_ALIKE = 0.87  # of all edges conserved; unrelated trees reach 0.8


def search_real(problem: Problem, effort: Effort) -> Solution:
    """Compare attempts of rising size, and draw one map from those that do best."""
    maker, plans = Attempts(problem), [problem.plan(stage) for stage in stages(problem, effort)]
    variation = dispersion(problem.a, problem.b)
    # A lattice nearly maps onto itself in many ways, and two attempts may well hit on the same one.
    fewest = 6 if variation < 0.6 or problem.size < SMALL else 2
    attempts: list[Attempt] = []
    for k, plan in enumerate([plans[0], *plans]):
        problem.progress("comparing attempts", k / (len(plans) + 1))
        sparks: list[Spark] = ["degrees" if k % 2 else "annealed degrees", "cycles"]
        if k == 0 and variation > 2:  # hubs ignite more surely than cycle counts do
            sparks[1] = sparks[0]
        jobs = zip([plan, plan], sparks, problem.rng.spawn(2), strict=True)
        attempts += problem.workers.map(lambda job: maker.make(*job), jobs)
        attempts.sort(key=lambda attempt: -attempt.edges)
        first, second = (Shares.of_maps(maker.shapes, [attempt.matching.of_a]) for attempt in attempts[:2])
        agreement = first.overlap(second)
        if agreement > _AGREED and len(attempts) >= fewest:
            break

    problem.progress("weighing the alternatives", 1.0)
    margin = max(4, (problem.edges - attempts[0].edges) / 2)
    rivals = attempts[:2] + [
        attempt for attempt in attempts[2:] if attempt.edges >= attempts[0].edges - margin
    ]
    best = attempts[0]
    for rival in rivals[1:4]:
        best = maker.fused(best, rival, problem.rng)
    firm = firm_vertices(maker.shapes, best.matching, [attempt.matching for attempt in attempts[:2]])
    related = _is_related(problem, best, agreement, distinctive(problem.a, firm))
    matching, confidence = consensus(
        problem, maker.shapes, plans[0], best.matching, [r.matching for r in rivals]
    )
    return Solution(matching, confidence * min(agreement / _AGREED, 1), related)


def _is_related(problem: Problem, best: Attempt, agreement: float, in_patches: int) -> bool:
    if problem.size < SMALL and not _beats_every_relabelling(problem, best.edges):
        return False
    # Sparse graphs can be plainly alike though their vertices cannot be told apart, as noisy grids are.
    edges = max(len(problem.a.head), len(problem.b.head)) / 2
    if best.edges > _ALIKE * edges and edges < 0.1 * problem.size**2:
        return True
    # Any two forests, or heaps of small cliques, share much, and attempts agree on how.
    return agreement > _RELATED and in_patches > _FIRM * problem.size


def _beats_every_relabelling(problem: Problem, conserved: int) -> bool:
    """Whether one graph tells more about the other's edges than it takes to name the map.

    On small graphs, attempts can agree by finding the same best of the wrong maps.
    """
    n, in_a, in_b = max(problem.a.n, problem.b.n), len(problem.a.head) // 2, len(problem.b.head) // 2
    slots = n * (n - 1) // 2
    table = np.array([[conserved, in_a - conserved], [in_b - conserved, slots - in_a - in_b + conserved]])
    information = sum(
        sign * xlogy(counts, counts / slots).sum()
        for sign, counts in ((1, table), (-1, table.sum(axis=0)), (-1, table.sum(axis=1)))
    )
    return bool(information > gammaln(n + 1) - gammaln(n - problem.size + 1) + 2)
