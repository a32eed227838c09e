"""Two methods on the same pairs: the differences, their intervals, and whether the new one is worse."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from ..errors import InputError
from .trials import Instance, Trial

CONFIDENCE = 0.99
MARGIN = 0.005  # a smaller mean loss, of accuracy or of Brier score, is never called worse
SLOWDOWN = 1.5  # nor is a smaller factor in time, which a busy machine can cause


@dataclass(frozen=True)
class Difference:
    """The means of a figure over `pairs` pairs, and the mean of new minus old with its Student interval."""

    pairs: int
    old: float
    new: float
    change: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """In `seconds` the means are geometric, and the change is a ratio. `worse` lists the reasons, if any."""

    accuracy: Difference
    brier: Difference
    seconds: Difference
    accuracy_by_kind: dict[str, Difference]
    unpaired: int
    worse: list[str]


def compare(old: Sequence[Trial], new: Sequence[Trial]) -> Comparison:
    """Pair the trials of two methods by instance, and judge the new one.

    It is worse if it is less accurate, if its confidence is worse, or if it is much slower and no more
    accurate. A pair that only one method refused counts as accuracy 0 for it.
    """
    by_method = len({trial.method for trial in old}) > 1 or len({trial.method for trial in new}) > 1
    before, after = (_keyed(trials, by_method) for trials in (old, new))
    pairs = [(trial, after[key]) for key, trial in before.items() if key in after]
    pairs = [(first, second) for first, second in pairs if not (first.refused and second.refused)]
    if len(pairs) < 2:
        shared = "method, family, n" if by_method else "family, n"
        raise InputError(
            f"a comparison needs two results or more with the same {shared}, mean degree, correlation, "
            f"repeat and rng; found {len(pairs)}"
        )
    accuracy, brier = _accuracy(pairs), _difference([(a.brier, b.brier) for a, b in pairs])
    logs = _difference(np.log(np.maximum([(a.seconds, b.seconds) for a, b in pairs], 1e-6)).tolist())
    seconds = Difference(logs.pairs, *np.exp([logs.old, logs.new, logs.change, logs.low, logs.high]).tolist())
    reasons = {
        "less accurate": accuracy.high < 0 and accuracy.change < -MARGIN,
        "worse in its confidence": brier.low > 0 and brier.change > MARGIN and not accuracy.low > MARGIN,
        "slower": seconds.low > SLOWDOWN and not accuracy.low > 0,
    }
    kinds: dict[str, list[tuple[Trial, Trial]]] = {}
    for pair in pairs:
        kinds.setdefault(pair[0].instance.kind, []).append(pair)
    by_kind = {kind: _accuracy(some) for kind, some in kinds.items()}
    unpaired = len(before) + len(after) - 2 * len(pairs)
    return Comparison(
        accuracy, brier, seconds, by_kind, unpaired, [name for name, so in reasons.items() if so]
    )


def _keyed(trials: Sequence[Trial], by_method: bool) -> dict[tuple[str, Instance], Trial]:
    return {(trial.method if by_method else "", trial.instance): trial for trial in trials}


def _accuracy(pairs: list[tuple[Trial, Trial]]) -> Difference:
    return _difference([[0 if trial.refused else trial.accuracy for trial in pair] for pair in pairs])


def _difference(values: Sequence[Sequence[float]]) -> Difference:
    table = np.array(values, dtype=float)
    table = table[np.isfinite(table).all(axis=1)]
    if not len(table):
        return Difference(0, *[math.nan] * 5)
    changes, (old, new) = table[:, 1] - table[:, 0], table.mean(axis=0).tolist()
    radius = math.inf
    if len(table) > 1:
        quantile = stats.t.isf((1 - CONFIDENCE) / 2, len(table) - 1)
        radius = float(quantile * changes.std(ddof=1) / math.sqrt(len(table)))
    return Difference(len(table), old, new, new - old, new - old - radius, new - old + radius)
