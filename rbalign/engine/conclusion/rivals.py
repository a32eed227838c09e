"""Search again with the found pairs forbidden.

A map that then fits about as well is a *rival*, and is forbidden in turn. On a related pair the fit soon
drops; on an unrelated one it never does. The last map is the *decoy*: what these two graphs give with no
true correspondence.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Doubles, Flags
from ..matching import Matching, conserved
from ..problem import Problem
from ..search.attempt import challenger, polished, refined, rescored
from ..search.plan import EVER_SMALLER_PATCHES, Attempt
from ..structure.patches import patch_sizes
from .fit import around, fit
from .known import contradicted
from .relatedness import RELATED, relatedness

_MOST_RIVALS = 3  # more answers than so many pin nothing down
_PROMISING = 0.8  # of the best fit: a rival falls this short while the pairs that it shares are forbidden
# Where the decoy misses less than so many times what the best does, searches often end in a mixture of two
# answers, which falls shorter still.
_MARGINAL, _PROMISING_IF_MARGINAL = 2.5, 0.7
_LEAST_PART, _LEAST_VERTICES = 0.1, 12  # of a rival
_MOSTLY = 0.6
OTHER_ANSWER = 0.8  # of the vertices have another partner
_SEARCH_NOISE = 0.03  # of the missing evidence: so much depends on the luck of the search
# A rival weighs as much as the best until its gap nears this many standard errors. A smaller gap tells
# nothing: where a graph holds two noisy copies of another, one of them always fits a little better.
_TELLING_GAP, _STEEPNESS = 2.5, 6
_WRONG_SEED = 0.01  # the weight of a map, for each seed that its edges contradict
_NEGLIGIBLE = 0.03  # share of the belief


class Contest(NamedTuple):
    """The answers, likeliest first, with the share of the belief in each; all maps that were forbidden."""

    answers: list[Attempt]
    shares: Doubles
    found: list[Matching]
    decoy: Matching

    @property
    def has_dropped(self) -> bool:
        """Whether the rivals ran out before the search for them did."""
        return len(self.answers) <= _MOST_RIVALS


def contest(problem: Problem, best: Attempt, attempts: list[Attempt], is_settled: bool) -> Contest:
    """Challenge `best` until the fit drops. Those of the `attempts` that found other answers compete too."""
    answers = [best]
    while True:
        problem.progress.begin("seeking a rival")
        decoy = challenger(problem, best, [answer.matching for answer in answers])
        rival = _freed(problem, best, decoy) if len(answers) <= (_MOST_RIVALS if is_settled else 1) else None
        if not rival or not all(_is_another(problem, rival, answer) for answer in answers):
            break
        answers.append(rescored(problem, rival))
        if len(answers) == 2:  # the first may mix the two
            answers[0] = rescored(problem, _freed(problem, best, best) or best)
        best = max(answers, key=lambda answer: answer.score)
        lead = relatedness(problem, fit(problem, best.matching), fit(problem, decoy.matching))
        if _shares(problem, answers)[-1] < _NEGLIGIBLE and lead > 2 * RELATED:
            break
    found = [answer.matching for answer in answers]
    for attempt in attempts:
        if (
            len(answers) <= 2 * _MOST_RIVALS
            and attempt.score > _PROMISING * best.score
            and all(_moved(attempt, each).mean() > OTHER_ANSWER for each in answers)
        ):
            answers.append(attempt)
    shares = _shares(problem, answers)
    order = [k for k in np.argsort(-shares, kind="stable") if shares[k] > _NEGLIGIBLE]
    return Contest([answers[k] for k in order], shares[order], found, decoy.matching)


def _freed(problem: Problem, best: Attempt, decoy: Attempt) -> Attempt | None:
    """What the decoy becomes with nothing forbidden, if all of it or a sizeable patch is promising."""
    a, known = problem.a, problem.known
    greatest = problem.scorer.greatest_log_ratio
    is_marginal = best.is_refined and greatest - decoy.score < _MARGINAL * (greatest - best.score)
    if decoy.score >= (_PROMISING_IF_MARGINAL if is_marginal else _PROMISING) * best.score:
        return refined(
            problem,
            replace(best.plan, patches=EVER_SMALLER_PATCHES),
            known.plus(*decoy.matching.pairs()),
            problem.rng,
        )
    best_fit, own = fit(problem, best.matching), fit(problem, decoy.matching)
    if not _is_sizeable(problem, own >= np.median(best_fit)):
        return None
    best_region, region = around(problem, best_fit, own)
    good = region >= np.quantile(best_region, 3 / 4) * (1 + _PROMISING) / 2
    if not _is_sizeable(problem, good):
        return None
    sizes = patch_sizes(a, conserved(a, problem.b, decoy.matching.of_a) & good[a.tail] & good[a.head])
    patch = good & (sizes == sizes.max()) & (decoy.matching.of_a >= 0)
    if not _is_sizeable(problem, patch):
        return None
    start = known.plus(np.flatnonzero(patch), decoy.matching.of_a[patch]).plus(*best.matching.pairs())
    return polished(problem, best.plan, start, problem.rng)


def _moved(one: Attempt, other: Attempt) -> Flags:
    return np.asarray(one.matching.of_a != other.matching.of_a)


def _is_another(problem: Problem, one: Attempt, other: Attempt) -> bool:
    """Whether whole regions have other partners. Scattered changes are local doubts, which the chain weighs."""
    (region,) = around(problem, _moved(one, other))
    return _is_sizeable(problem, region > _MOSTLY)


def _is_sizeable(problem: Problem, part: Flags) -> bool:
    return bool(
        np.count_nonzero(part) >= max(_LEAST_PART * problem.size, min(_LEAST_VERTICES, problem.size / 2))
    )


def _shares(problem: Problem, answers: list[Attempt]) -> Doubles:
    """The belief in each answer. The seeds decide if they can, and then the gap in evidence."""
    if len(answers) == 1:
        return np.ones(1)
    against = np.array([np.count_nonzero(contradicted(problem, answer.matching)) for answer in answers])
    best = answers[min(range(len(answers)), key=lambda k: (against[k], -answers[k].score))]
    gaps = np.array([max(_gap(problem, best.matching, answer.matching), 0) for answer in answers])
    weights = _WRONG_SEED ** (against - against.min()) / (
        1 + np.exp(np.minimum(_STEEPNESS * (gaps - _TELLING_GAP), 100))
    )
    return np.asarray(weights / weights.sum())


def _gap(problem: Problem, best: Matching, rival: Matching) -> float:
    """By how many standard errors `best` explains more."""
    own, other = (problem.scorer.by_vertex(matching) for matching in (best, rival))
    # Where two vertices trade partners, the noise that favours one of them tells against the other.
    evicted = np.where(rival.of_a >= 0, best.of_b[rival.of_a], -1)
    lead = own - other
    traded = lead + np.r_[lead, 0][evicted]
    variance = traded @ traded / np.where(evicted >= 0, 2, 1).mean()
    missing = (problem.scorer.greatest_log_ratio - own.sum()) * np.mean(best.of_a != rival.of_a)
    # Each edge shows at both its ends, which doubles the variance.
    return float(lead.sum() / max(np.sqrt(2 * variance + (_SEARCH_NOISE * missing) ** 2), 1e-9))
