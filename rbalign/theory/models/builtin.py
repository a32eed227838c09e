"""The paper's model, and three others."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ...errors import InputError, LimitError, require_integer, require_positive
from ...randomness import Seed
from ...trees.marked import AnyTrees
from ...trees.sampler import correlated_trees, independent_trees
from ..likelihood import log_likelihood_ratios
from ..likelihood_kernels import Floats
from .law import Law
from .model import Model

MAX_MARKS = 1_000


@dataclass(frozen=True)
class Paper(Model):
    """The model of Section IV-A, by the functions that the rest of the library uses."""

    def correlated(self, count: int, **point: Any) -> tuple[Any, Any]:
        return correlated_trees(count, **point)

    def independent(
        self, count: int, *, mean_degree: float, correlation: float, depth: int, rng: Seed = None
    ) -> tuple[Any, Any]:
        return independent_trees(count, mean_degree=mean_degree, depth=depth, rng=rng)

    def log_ratios(self, first: AnyTrees, second: AnyTrees, **point: Any) -> Floats:
        return log_likelihood_ratios(first, second, **point)


@dataclass(frozen=True)
class Asymmetric(Model):
    """The two graphs keep an edge of their parent with different chances (Maier and Massoulié).

    The first keeps it with chance `keep`, and has the mean degree lambda. The second keeps it with chance s,
    the correlation, so its mean degree is lambda s / `keep`. The threshold is s `keep` = C.
    """

    keep: float = 0.9

    def __post_init__(self) -> None:
        if require_positive("keep", self.keep, 1) == 1:
            raise LimitError("keep must be below 1, such as 0.999999")

    def law(self, mean_degree: float, correlation: float) -> Law:
        common = mean_degree * correlation
        return Law([[common]], [mean_degree - common], [common * (1 - self.keep) / self.keep])


@dataclass(frozen=True)
class Directed(Model):
    """Each edge has a uniform direction, which the second graph reverses with chance `flip`.

    An edge has type 0 from its tail and 1 from its head. The mean degree counts both.
    """

    flip: float = 0.0
    reverse = (1, 0)

    def __post_init__(self) -> None:
        _require_chance("flip", self.flip)

    def law(self, mean_degree: float, correlation: float) -> Law:
        directions = np.array([[1 - self.flip, self.flip], [self.flip, 1 - self.flip]]) / 2
        alone = np.full(2, mean_degree * (1 - correlation) / 2)
        return Law(mean_degree * correlation * directions, alone, alone)


@dataclass(frozen=True)
class Marked(Model):
    """Each edge has one of `types` types and each vertex one of `labels` labels, all equally likely.

    The second graph draws a type afresh with chance `type_noise`, and a label with chance `label_noise`.
    """

    types: int = 2
    type_noise: float = 0.2
    labels: int = 2
    label_noise: float = 0.2

    def __post_init__(self) -> None:
        for name in "types", "labels":
            if require_integer(name, getattr(self, name), 1) > MAX_MARKS:
                raise LimitError(f"{name} must be at most {MAX_MARKS:,}, got {getattr(self, name):,}")
        for name in "type_noise", "label_noise":
            _require_chance(name, getattr(self, name))

    def law(self, mean_degree: float, correlation: float) -> Law:
        common = mean_degree * correlation * _noisy_copy(self.types, self.type_noise)
        alone = np.full(self.types, mean_degree * (1 - correlation) / self.types)
        return Law(common, alone, alone, _noisy_copy(self.labels, self.label_noise))


def _noisy_copy(marks: int, noise: float) -> Floats:
    return ((1 - noise) * np.eye(marks) + noise / marks) / marks


def _require_chance(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise InputError(f"{name} must be a chance, from 0 to 1, got {value!r}")


BUILT_IN: dict[str, type[Model]] = {
    "paper": Paper,
    "asymmetric": Asymmetric,
    "directed": Directed,
    "marked": Marked,
}
