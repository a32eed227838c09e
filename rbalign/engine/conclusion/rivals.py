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
from ..search.attempt import challenger
from ..search.plan import EVER_SMALLER_PATCHES, Attempt
from ..search.refine import polished, refined, rescored
from ..structure.patches import patch_sizes
from .fit import around, fit
from .known import contradicted
from .relatedness import RELATED, relatedness

_MOST_RIVALS = 3  # more answers than so many pin nothing down
_PROMISING = 0.8  # of the best fit: a rival falls this short while the pairs that it shares are forbidden
# Where the decoy misses less than so many times what the best does, searches often end in a mixture of two
# answers, which falls shorter still.
_MARGINAL, _PROMISING_IF_MARGINAL = 2.5, 0.7
_CLEAR = 2 * RELATED  # a lead that needs no second look; with rivals, it takes more
_FAR = 1.6  # a map that misses so many times as much is no mixture of answers
_LEAST_PART, _LEAST_VERTICES = 0.1, 12  # of a rival
_MOSTLY = 0.6  # of a region
OTHER_ANSWER = 0.8  # of the vertices have another partner
# A rival weighs as much as the best until its gap nears this many standard errors. A smaller gap tells
# nothing: where a graph holds two noisy copies of another, one of them always fits a little better.
_TELLING_GAP, _STEEPNESS = 2.5, 6
_WRONG_SEED = 0.01  # the weight of a map, for each seed that its edges contradict
_NEGLIGIBLE = 0.03  # share of the belief


class Contest(NamedTuple):
    """The answers, likeliest first, with the share of the belief in each; the maps that were forbidden."""

    answers: list[Attempt]
    shares: Doubles
    found: list[Matching]
    decoy: Matching


def contest(problem: Problem, best: Attempt, attempts: list[Attempt], is_settled: bool) -> Contest:
    """Challenge `best` until the fit drops. Those of the `attempts` that found other answers compete too."""
    answers, most = [best], _MOST_RIVALS if is_settled else 1
    is_untangled = False
    while True:
        problem.progress.begin("seeking a rival")
        found = [answer.matching for answer in answers]
        decoy = challenger(problem, best, found)
        if not is_untangled and _is_marginal(problem, best, decoy):
            before, is_untangled = best, True
            best = answers[0] = _untangled(problem, best, best.matching)
            if _is_another(problem, best, before):
                continue
        # A narrow lead may be the challenger's bad luck, so it gets the effort that the best had.
        if is_narrow := best.is_refined and _lead(problem, best, decoy) < _CLEAR * len(answers) ** 0.5:
            decoy = _untangled(problem.forbidding(found), best, decoy.matching)
        is_promising = is_narrow or _is_promising(problem, best, decoy)
        rival = _untangled(problem, best, decoy.matching) if is_promising else _patched(problem, best, decoy)
        if not rival or not all(_is_another(problem, rival, answer) for answer in answers):
            break
        if is_promising and _is_clearly_worse(problem, best, rival):
            decoy = rival
            break
        answers.append(rival)
        if len(answers) > most + 1:  # the fit never dropped
            decoy = rival
            break
        if not is_untangled and _shares(problem, answers)[-1] > _NEGLIGIBLE:  # the first may mix the two
            answers[0], is_untangled = _untangled(problem, answers[0], answers[0].matching), True
        best = max(answers, key=lambda answer: answer.score)
    for attempt in attempts:
        is_other = all(_moved(attempt, answer).mean() > OTHER_ANSWER for answer in answers)
        if is_other and len(answers) <= 2 * _MOST_RIVALS and not _is_clearly_worse(problem, best, attempt):
            answers.append(attempt)
    if len(answers) > len(found) + 1:  # the challenger has missed several, so its drop shows nothing
        decoy = answers[-1]
    shares = _shares(problem, answers)
    order = [k for k in np.argsort(-shares, kind="stable") if shares[k] > _NEGLIGIBLE]
    return Contest([answers[k] for k in order], shares[order], found, decoy.matching)


def _lead(problem: Problem, best: Attempt, other: Attempt) -> float:
    return relatedness(problem, fit(problem, best.matching), fit(problem, other.matching))


def _is_clearly_worse(problem: Problem, best: Attempt, other: Attempt) -> bool:
    greatest = problem.scorer.greatest_log_ratio
    is_far = greatest - other.score > _FAR * (greatest - best.score)
    return _lead(problem, best, other) > (RELATED if is_far else _CLEAR)


def _is_promising(problem: Problem, best: Attempt, decoy: Attempt) -> bool:
    """Whether the decoy might equal the best, once nothing is forbidden."""
    has_spread = best.is_refined or decoy.mass > _LEAST_PART * best.mass
    return (has_spread and decoy.score >= _PROMISING * best.score) or _is_marginal(problem, best, decoy)


def _is_marginal(problem: Problem, best: Attempt, decoy: Attempt) -> bool:
    greatest = problem.scorer.greatest_log_ratio
    is_near = decoy.score >= _PROMISING_IF_MARGINAL * best.score
    return best.is_refined and is_near and greatest - decoy.score < _MARGINAL * (greatest - best.score)


def _patched(problem: Problem, best: Attempt, decoy: Attempt) -> Attempt | None:
    """The best map with a sizeable patch of the decoy, if one fits as well: a rival for a part."""
    a, known = problem.a, problem.known
    if not best.is_refined and decoy.mass < _LEAST_PART * best.mass:  # it never began to spread
        return None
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


def _untangled(problem: Problem, best: Attempt, matching: Matching) -> Attempt:
    """The map, regrown from patches that are too small to span two answers."""
    plan, start = replace(best.plan, patches=EVER_SMALLER_PATCHES), problem.known.plus(*matching.pairs())
    return rescored(problem, refined(problem, plan, start, problem.rng))


def _moved(one: Attempt, other: Attempt) -> Flags:
    return np.asarray(one.matching.of_a != other.matching.of_a)


def _is_another(problem: Problem, one: Attempt, other: Attempt) -> bool:
    """Whether whole regions have other partners. Scattered changes are local doubts, for the chain."""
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
    # The more that even the best map misses, the more its score owes to the luck of the search.
    greatest = problem.scorer.greatest_log_ratio
    luck = (greatest - own.sum()) ** 2 / greatest / 2 * np.mean(best.of_a != rival.of_a)
    # Each edge shows at both its ends, which doubles the variance.
    return float(lead.sum() / max(np.sqrt(2 * variance + luck**2), 1e-9))
