"""Trials summarised as charts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..report.chart import Chart, Series
from .trials import Trial

_AXES = {"correlation": "correlation s", "n": "vertices n", "mean_degree": "mean degree λ"}
_SYMBOLS = {"method": "", "family": "", "n": "n = ", "mean_degree": "λ = ", "correlation": "s = "}
_CONFIDENCE_EDGES = [0.1, 0.3, 0.5, 0.7, 0.9, 0.99]
_FEWEST_MATCHES = 20  # in a bin of a reliability curve


def grouped(trials: Sequence[Trial], key: Callable[[Trial], Any]) -> dict[Any, list[Trial]]:
    """The trials that ran, by `key`, in order of first appearance."""
    groups: dict[Any, list[Trial]] = {}
    for trial in trials:
        if not trial.refused:
            groups.setdefault(key(trial), []).append(trial)
    return groups


def means(trials: Sequence[Trial]) -> list[dict[str, Any]]:
    """The mean accuracy and time of each method at each point of the grid."""
    return [
        {"method": method, "kind": kind}
        | {name: float(np.mean([getattr(trial, name) for trial in some])) for name in ("accuracy", "seconds")}
        for (method, kind), some in grouped(trials, lambda trial: (trial.method, trial.instance.kind)).items()
    ]


def mean_curve(label: str, trials: Sequence[Trial], x: str, y: str) -> Series:
    """The mean of the figure `y` at each value of the parameter `x`, with the range of the repeats."""
    groups = sorted(grouped(trials, lambda trial: _value(trial, x)).items())
    values = [np.array([getattr(trial, y) for trial in group]) for _, group in groups]
    means, lows, highs = ([summary(each) for each in values] for summary in (np.mean, np.min, np.max))
    return Series(label, [position for position, _ in groups], means, "line", lows, highs)


def sweep_charts(trials: Sequence[Trial]) -> list[Chart]:
    """Accuracy and time against the parameter with most values, with a curve for each setting of the rest."""
    counts = {name: len({_value(trial, name) for trial in trials}) for name in _SYMBOLS}
    x = max(_AXES, key=counts.__getitem__)
    varied = [name for name in _SYMBOLS if name != x and counts[name] > 1] or ["method"]
    groups = grouped(trials, lambda trial: ", ".join(_setting(trial, name) for name in varied))
    fixed = ", ".join(_setting(trials[0], name) for name in _SYMBOLS if name != x and counts[name] == 1)
    return [
        Chart(
            f"{title}: {fixed}".removesuffix(": "),
            _AXES[x],
            f"{y} (mean and range)",
            [mean_curve(label, group, x, y) for label, group in groups.items()],
            log_x=x == "n",
            log_y=y == "seconds",
        )
        for title, y in (("Accuracy", "accuracy"), ("Time", "seconds"))
    ]


def reliability_curve(label: str, trials: Sequence[Trial]) -> Series:
    """The share of right matches against their mean confidence, in bins."""
    confidence = np.nan_to_num(np.concatenate([trial.confidence for trial in trials]), nan=1.0)
    right = np.concatenate([trial.right for trial in trials])
    bins = np.digitize(confidence, _CONFIDENCE_EDGES)
    full = [bins == number for number in np.flatnonzero(np.bincount(bins) >= _FEWEST_MATCHES)]
    return Series(
        label, [confidence[each].mean() for each in full], [right[each].mean() for each in full], "points"
    )


def _value(trial: Trial, name: str) -> Any:
    return trial.method if name == "method" else getattr(trial.instance, name)


def _setting(trial: Trial, name: str) -> str:
    value = _value(trial, name)
    return _SYMBOLS[name] + (f"{value:g}" if isinstance(value, float) else str(value))
