"""The steps from the attempts to the answer."""

import logging
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Doubles, Flags, Integers
from ..matching import Chances, Matching, conserved
from ..problem import Problem
from ..search.attempt import fused, rescored
from ..search.chances import PairChances
from ..search.plan import Attempt
from ..search.starts import exact_copy
from ..search.verdict import Verdict
from .confidence import trust
from .consensus import MOST_CHAINS, Consensus, consensus
from .fit import fit
from .known import doubtful
from .relatedness import RELATED, RIGID, disputed, is_too_small, relatedness, rigid_fit
from .rivals import Contest, contest

_log = logging.getLogger("rbalign")

UNRELATED = 0.01  # the most chance that a pair has where no correspondence was found
_WIDESPREAD, _MIXED = 0.4, 0.4  # of the vertices; and of such a rival's share
_NO_PARTNER = 0.05  # a vertex with less chance of having a partner is left unmatched
_AMONG_MANY = 1 / 4  # the belief in the answers that were found, where more may fit as well
_WORTH_CHALLENGING = 0.08  # of the vertices undisputed; on fewer no lead could outweigh the search's noise


class Answer(NamedTuple):
    """A map, with a confidence for each vertex of A."""

    matching: Matching
    confidence: Doubles


class Conclusion(NamedTuple):
    """The best answer and then its rivals; the chances of all pairs that compete; how far the best stands out."""

    answers: list[Answer]
    chances: Chances
    relatedness: float
    too_small: bool = False
    deciding_vertex: int = -1
    doubtful_seeds: Integers = np.zeros(0, np.int64)

    @property
    def related(self) -> bool:
        return self.relatedness >= RELATED


def conclude(problem: Problem, verdict: Verdict) -> Conclusion:
    """What the search has found."""
    if not verdict.ranked:
        return Conclusion([Answer(problem.known, np.zeros(problem.a.n))], Chances(), 0, too_small=True)
    problem = problem.learnt_from(verdict.ranked[0].matching)
    best, *others = (rescored(problem, attempt) for attempt in verdict.ranked)
    if best.plan.start is exact_copy or (problem.is_copy(best.matching) and problem.density < 1 / 2):
        found = consensus(problem, best, [best.matching])
        return Conclusion([Answer(found.matching, found.chance)], found.chances, math.inf)

    # Step 1: take the good parts of the attempts that come close.
    margin = (problem.scorer.greatest_log_ratio - best.score) / 2
    close = [best, *others[:1]] + [each for each in others[1:] if each.score >= best.score - margin]
    if best.is_refined:
        for other in close[1:MOST_CHAINS]:
            best = fused(problem, best, other, problem.rng)

    # Step 2: seek rivals and a decoy, unless the attempts are each other's decoys already.
    leading = [each.matching for each in close[:2]]
    is_shared = best.is_refined and np.mean(~disputed([best.matching], leading)) > _WORTH_CHALLENGING
    seed = problem.rng.integers(2**63)

    def weigh(attempt: Attempt) -> Consensus:
        return consensus(
            problem.with_rng(np.random.default_rng(seed)), attempt, [each.matching for each in close]
        )

    rivalry, found, first = Contest([best], np.ones(1), [best.matching], leading[-1]), None, best
    if verdict.is_settled and problem.workers.threads > 1:  # it seldom loses, so a spare thread starts step 4
        jobs: list[Callable[[], Any]] = [partial(contest, problem, best, others, True), partial(weigh, best)]
        rivalry, found = problem.workers.map(lambda job: job(), jobs)
    elif verdict.is_settled or is_shared:
        rivalry = contest(problem, best, others, verdict.is_settled)
    best = rivalry.answers[0]

    # Step 3: measure the lead over the decoy.
    problem.progress.begin("weighing the alternatives")
    own, decoy = fit(problem, best.matching), fit(problem, rivalry.decoy)
    lead = relatedness(problem, own, np.where(disputed(rivalry.found, leading), own, decoy))
    if is_lattice := lead < RELATED:
        lead = max(lead, relatedness(problem, rigid_fit(problem, best.matching), np.full(problem.a.n, RIGID)))
    _log.info("%d rivals, and a lead of %.1f standard errors over the decoy", len(rivalry.answers) - 1, lead)
    if lead < RELATED:
        us, vs = best.matching.pairs()
        chance = UNRELATED * own
        chances = Chances(us, vs, chance[us].astype(np.float32))
        return Conclusion([Answer(best.matching, chance)], chances, lead, is_too_small(problem, decoy))

    # Step 4: weigh each pair against its local alternatives, and share its chance with the rivals.
    among_many = _AMONG_MANY if is_lattice else 1  # no decoy dropped, so far more maps fit than were found
    found = found if found and best is first else weigh(best)
    partnered, firm = trust(problem, found, decoy)
    kept = ((partnered > _NO_PARTNER) & (found.matching.of_a >= 0)) | (problem.known.of_a >= 0)
    found = found._replace(matching=found.matching.keeping(np.flatnonzero(kept)))
    return _shared(problem, found, among_many * partnered * firm, rivalry, lead)


def _shared(
    problem: Problem, found: Consensus, trusted: Doubles, rivalry: Contest, lead: float
) -> Conclusion:
    """Give each answer its share of the chance, at the vertices where they differ."""
    best, chance = found.matching, found.chance * trusted
    maps, shares, differs = [best], [rivalry.shares[0]], [np.zeros(problem.a.n, bool)]
    for rival, share in zip(rivalry.answers[1:], rivalry.shares[1:], strict=True):
        if (apart := _apart(problem, best, rival)).any():
            maps, shares, differs = [*maps, rival.matching], [*shares, share], [*differs, apart]
        else:  # an image under an exact symmetry, which the chances have shared already
            shares[0] += share
    held = np.array(shares) @ ~np.array(differs)
    # A rival to much of the map may be a mixture, so where it agrees there may be another that does not.
    widespread = np.array(shares) @ (np.mean(differs, axis=1) > _WIDESPREAD)
    held[~np.any(differs, axis=0)] -= _MIXED * widespread
    if not rivalry.has_dropped:
        held[np.any(differs, axis=0)] *= _AMONG_MANY
    answers = [Answer(best, chance * held)]
    us, vs, local = found.chances
    listed = [(us, vs, local * (trusted * held)[us])]
    for matching, apart in zip(maps[1:], differs[1:], strict=True):
        alike = np.array(shares) @ np.array([matching.of_a == other.of_a for other in maps])
        answers.append(Answer(matching, chance * np.where(apart, alike, held)))
        us = np.flatnonzero(apart)
        listed.append((us, matching.of_a[us].astype(np.int64), answers[-1].confidence[us]))
    us, vs, listed_chance = map(np.concatenate, zip(*listed, strict=True))
    return Conclusion(
        answers,
        Chances(us, vs, listed_chance.astype(np.float32)),
        lead,
        deciding_vertex=_deciding(problem, maps, differs, chance),
        doubtful_seeds=doubtful(problem, best),
    )


def _apart(problem: Problem, best: Matching, rival: Attempt) -> Flags:
    """Where the rival's partner is another than the best map's, and not interchangeable with it."""
    us, vs = rival.matching.pairs()
    apart = np.zeros(problem.a.n, bool)
    apart[us] = PairChances.of_maps(problem.cells, [best.of_a]).of(us, vs) == 0
    return apart


def _deciding(problem: Problem, maps: list[Matching], differs: list[Flags], chance: Doubles) -> int:
    """A vertex that is firm in each answer, and whose partners in them have the fewest neighbours in common."""
    if len(maps) == 1:
        return -1
    a, b, best = problem.a, problem.b, maps[0].of_a
    worth = np.zeros(a.n)
    for rival, apart in zip(maps[1:], differs[1:], strict=True):
        losses = [
            np.add.reduceat(conserved(a, b, one, one) * 1 - conserved(a, b, other, one), a.start[:-1])
            for one, other in ((best, rival.of_a), (rival.of_a, best))
        ]
        worth += apart * np.log1p(np.maximum(np.minimum(*losses), 0))
    return int(np.argmax((worth * chance + np.any(differs, axis=0)) * (problem.known.of_a < 0)))
