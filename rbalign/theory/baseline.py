"""Stage 1 of the test Phi: the set where L reaches C1, and its guarantee (Lemma 4)."""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy.stats import poisson

from ..errors import InputError, LimitError, require_integer, require_positive
from .likelihood import require_model
from .otter import first_depth

BASE_THRESHOLD = 2e6  # C1, as Lemma 5 chooses it
BASE_POWER = 0.4  # (54)
MAX_DEGREE = 2_000


def degree_pair_law(mean_degree: float, correlation: float, *, max_degree: int) -> NDArray[np.float64]:
    """The joint law under P of the two roots' degrees, which is the law of a pair of trees of depth 1.

    Examples
    --------
    >>> degree_pair_law(2, 0.8, max_degree=1).round(4)
    array([[0.0907, 0.0363],
           [0.0363, 0.1597]])
    """
    mean_degree, correlation = require_model(mean_degree, correlation)
    if require_integer("max_degree", max_degree) > MAX_DEGREE:
        raise LimitError(f"max_degree is {max_degree}, past the limit of {MAX_DEGREE}")
    degrees = np.arange(max_degree + 1)
    extras = poisson.pmf(degrees[:, None] - degrees, mean_degree * (1 - correlation))
    return np.asarray(extras * poisson.pmf(degrees, mean_degree * correlation) @ extras.T)


def require_above_one(name: str, value: float) -> float:
    """Return `value` as a float, or raise an InputError unless it is finite and above 1."""
    if require_positive(name, value) <= 1:
        raise InputError(f"{name} must be above 1, got {value!r}")
    return float(value)


def require_probability(name: str, value: float | Fraction) -> float:
    """Return `value` as a float, or raise an InputError unless it lies in [0, 1]."""
    if not 0 <= value <= 1:
        raise InputError(f"{name} must lie in [0, 1], got {value!r}")
    return float(value)


def _overhead(threshold: float) -> float:
    """What the first and last pieces of the integral (60) can contribute: (61) and (63)."""
    return math.log(require_above_one("threshold", threshold)) + 1 / threshold


def base_error_bound(threshold: float) -> float:
    """Markov's bound (53) on Q(L >= threshold).

    Examples
    --------
    >>> base_error_bound(20)
    0.05
    """
    return 1 / require_above_one("threshold", threshold)


def base_power_bound(divergence: float, chi: float, *, threshold: float) -> float:
    """The bound (56) on P(L >= threshold), from `divergence` = E_P log L and chi = log(E_P L)/2.

    Examples
    --------
    >>> round(base_power_bound(2.0, 2.0, threshold=2), 3)
    0.202
    """
    return float((divergence - _overhead(threshold)) / (2 * require_positive("chi", chi)))


def base_depth(correlation: float, *, threshold: float = BASE_THRESHOLD) -> int:
    """The smallest depth that satisfies (68). At s = 1, where chi is infinite, depth 1 will do.

    The text after (68) multiplies by 0.19 where it should divide (erratum E1).

    Examples
    --------
    >>> [base_depth(s) for s in (0.6, 0.7, 0.8, 0.9, 1)]
    [16, 6, 4, 3, 1]
    """
    return first_depth(_overhead(threshold) / (0.99 - 2 * BASE_POWER), correlation)


def identical_ratio_bound(mean_degree: float) -> float:
    """The lower bound (72) on L(t, t) at s = 1, for a mean degree above 1.

    Examples
    --------
    >>> round(identical_ratio_bound(100), 2)
    17.72
    """
    return math.sqrt(math.pi * require_positive("mean_degree", mean_degree))
