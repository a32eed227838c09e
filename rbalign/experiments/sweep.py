"""Methods over many generated pairs, in parallel, with results kept as they arrive."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import joblib

from ..errors import LimitError, require_integer
from . import table
from .methods import resolve
from .trials import Instance, Trial, run_trial

MAX_PAIRS = 1_000_000


def grid(
    families: Sequence[str],
    sizes: Sequence[int],
    mean_degrees: Sequence[float],
    correlations: Sequence[float],
    *,
    repeats: int,
    rng: int = 0,
) -> list[Instance]:
    """Every combination, one repeat after another, so that a sweep cut short still covers the grid.

    Examples
    --------
    >>> [str(instance) for instance in grid(["erdos-renyi"], [100], [3], [0.9], repeats=2)]
    ['erdos-renyi n=100 degree=3 s=0.9 #0', 'erdos-renyi n=100 degree=3 s=0.9 #1']
    """
    axes: list[list[Any]] = [
        list(dict.fromkeys(axis)) for axis in (families, sizes, mean_degrees, correlations)
    ]
    if (count := require_integer("repeats", repeats, 1) * math.prod(map(len, axes))) > MAX_PAIRS:
        raise LimitError(f"a sweep may have at most {MAX_PAIRS:,} pairs, got {count:,}")
    return [
        Instance(family, n, mean_degree, correlation, repeat, rng)
        for repeat in range(repeats)
        for family, n, mean_degree, correlation in itertools.product(*axes)
    ]


def sweep(
    methods: Sequence[str],
    instances: Sequence[Instance],
    path: Path | None = None,
    *,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Trial]:
    """Run each method on each instance, on the active `worker_pool`.

    Parameters
    ----------
    methods
        Aligners, by name or as module:function.
    instances
        The pairs, for example from `grid`.
    path
        A results file. Each result is added as it arrives, and those already there are not run again.
    progress
        Called with the number of results at hand and the number wanted.

    Returns
    -------
    list of Trial
        By instance, then by method, whatever the order in which they finished.
    """
    methods = [" ".join(method.splitlines()).strip() for method in methods]  # as the file gives them back
    for method in methods:
        resolve(method)  # a misspelt name should cost no time and leave no file
    wanted = list(dict.fromkeys((method, instance) for instance in instances for method in methods))
    found = {(trial.method, trial.instance): trial for trial in (table.resume(path) if path else [])}
    missing = [task for task in wanted if task not in found]
    progress(len(wanted) - len(missing), len(wanted))
    for done, trial in enumerate(_as_finished(missing), len(wanted) - len(missing) + 1):
        found[trial.method, trial.instance] = trial
        if path:
            table.append(path, trial)
        progress(done, len(wanted))
    return [found[task] for task in wanted]


def _as_finished(tasks: list[tuple[str, Instance]]) -> Iterator[Trial]:
    parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
    yield from parallel(joblib.delayed(_scores)(*task) for task in tasks)


def _scores(method: str, instance: Instance) -> Trial:
    return replace(run_trial(method, instance), confidence=(), right=())  # a long sweep could not hold these
