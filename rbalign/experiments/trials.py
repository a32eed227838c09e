"""One method on one generated pair: the unit of work of sweeps, comparisons and the regression panel."""

import math
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from .. import metrics
from ..errors import InputError, LimitError, require_integer, require_positive
from ..graphs.sampler import Pair
from .blocks import block_rng
from .catalogue import SYMMETRIC, draw_pair, is_marked, require_family
from .methods import resolve

_WARM_UP_VERTICES = 1000
_warmed: set[tuple[str, bool]] = set()  # the methods that this process has run, with or without marks


@dataclass(frozen=True, order=True)
class Instance:
    """A generated pair. These fields alone decide it, so every method meets the same graphs."""

    family: str
    n: int
    mean_degree: float
    correlation: float
    repeat: int = 0
    rng: int = 0

    def __post_init__(self) -> None:
        require_family(self.family)
        require_integer("n", self.n, 2)
        require_integer("rng", self.rng)
        require_positive("correlation", self.correlation, 1)
        require_positive("mean_degree", self.mean_degree, min(self.n - 1, self.n * self.correlation))

    @property
    def kind(self) -> str:
        """What the repeats of this instance have in common."""
        return f"{self.family} n={self.n} degree={self.mean_degree:g} s={self.correlation:g}"

    def __str__(self) -> str:
        return f"{self.kind} #{self.repeat}"

    def pair(self) -> Pair:
        """Generate the pair."""
        rng = block_rng(self.rng, str(self))
        return draw_pair(self.family, self.n, self.mean_degree, self.correlation, rng=rng)


@dataclass(frozen=True)
class Trial:
    """How a method did. A figure that has no meaning is NaN, and `refused` says why a method did not run."""

    method: str
    instance: Instance
    accuracy: float = math.nan
    precision: float = math.nan
    brier: float = math.nan
    giant_share: float = math.nan
    seconds: float = math.nan
    refused: str = ""
    # Not stored: the verdict, and two arrays by match.
    related: bool | None = field(default=None, compare=False, repr=False)
    confidence: Any = field(default=(), compare=False, repr=False)
    right: Any = field(default=(), compare=False, repr=False)


def run_trial(method: str, instance: Instance, seed: int = 0, *, warm: bool = True) -> Trial:
    """Run `method` with ``rng=seed`` and score it. `warm` keeps loading and compiling out of the time."""
    try:
        aligner, pair = resolve(method), instance.pair()
        if warm:
            _warm(method, instance)
        began = time.perf_counter()
        found = aligner(
            pair, {"mean_degree": instance.mean_degree, "correlation": instance.correlation}, seed
        )
        seconds = time.perf_counter() - began
        found.partners(pair.A.shape[0])  # refuses a vertex that A does not have
    except LimitError as error:
        return Trial(method, instance, refused=" ".join(str(error).split()))
    except Exception as error:  # a user's aligner may raise anything
        raise InputError(f"{method} failed on {instance}: {type(error).__name__}: {error}") from error
    # In a generated pair, -1 means that there is no partner, so any match of that vertex is wrong.
    judged = np.where(pair.truth >= 0, pair.truth, np.iinfo(np.int64).max)
    return Trial(
        method,
        instance,
        # Which of the symmetries an aligner picks is luck, so only its confidence can be judged.
        accuracy=math.nan if instance.family in SYMMETRIC else metrics.accuracy(found, pair.truth),
        precision=metrics.precision(found, judged),
        brier=metrics.brier_score(found, judged),
        giant_share=metrics.giant_share(pair.A, pair.B, pair.truth),
        seconds=seconds,
        related=found.related,
        confidence=found.confidence,
        right=judged[found.indices_A] == found.indices_B,
    )


def _warm(method: str, like: Instance) -> None:
    if (key := (method, is_marked(like.family))) not in _warmed:
        _warmed.add(key)
        with suppress(InputError):  # the parameters may suit only the real size
            run_trial(method, replace(like, n=min(like.n, _WARM_UP_VERTICES), repeat=-1), warm=False)
