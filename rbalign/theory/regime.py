"""The paper's parameters as functions of n, and the n from which its proofs apply."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from mpmath import mp, mpf

from ..errors import InputError, require_positive
from .baseline import base_depth
from .conditions import CONDITIONS, Scale
from .otter import require_supercritical

MIN_N = 3  # the first n with log log n > 0
MAX_LOG_LOG_N = 1e6
_GRID_POINTS = 200
_BISECTIONS = 40


@dataclass(frozen=True)
class Onset:
    """A condition, and the log log n from which it holds for good: None if that is past a million.

    `holds` says whether it is true at the n that was asked about, if any.
    """

    name: str
    place: str
    statement: str
    log_log_n: float | None
    holds: bool | None

    @property
    def log_n(self) -> float:
        """The onset's log n, or inf where even that is too large for a float."""
        return math.inf if self.log_log_n is None else float(mp.exp(self.log_log_n))

    @property
    def log_n_text(self) -> str:
        """The onset's log n to three digits, however large."""
        return f"> exp({MAX_LOG_LOG_N:g})" if self.log_log_n is None else _text(mp.exp(self.log_log_n))

    @property
    def n_text(self) -> str:
        """The onset's n to three digits, or as a power of ten once those digits mean nothing."""
        if self.log_log_n is None:
            return f"> exp(exp({MAX_LOG_LOG_N:g}))"
        exponent = mp.exp(self.log_log_n) / mp.ln10
        return _text(10**exponent) if exponent < 100 else f"10^({_text(exponent)})"


def _text(number: mpf) -> str:
    return str(mp.nstr(number, 3, max_fixed=4)).removesuffix(".0")


@dataclass(frozen=True)
class Regime:
    """The constants of Proposition 1, those that its proof derives, and the onset of each condition.

    `mean_degree`, `depth` and `tau` are the paper's lambda, d and tau at `n`, unrounded, or None without `n`.
    """

    alpha: float
    gamma: float
    t: float
    correlation: float
    beta: float
    log_c2: float
    base_depth: int
    n: float | None
    mean_degree: float | None
    depth: float | None
    tau: float | None
    onsets: tuple[Onset, ...]


def matching_constants(alpha: Any, gamma: Any, log_correlation: Any) -> tuple[Any, Any]:
    """beta and log C2, as Appendix A-B chooses them. The arguments may be sympy symbols.

    Examples
    --------
    >>> matching_constants(0.5, 0.75, 0)
    (0.125, 4.5)
    """
    eta = (gamma + alpha - 1) / 2
    beta = eta if log_correlation == 0 else -eta / log_correlation
    return beta, (gamma - alpha - eta + 1) / (2 * beta)


def _require_between(name: str, value: float, lower: float, lower_name: str) -> float:
    if not lower < require_positive(name, value) < 1 or math.isclose(value, lower):
        raise InputError(f"{name} must lie strictly between {lower_name} and 1, got {value!r}")
    return float(value)


def _onset(holds: Callable[[Scale], bool], scale: Callable[[float], Scale]) -> float | None:
    """The last log log n at which `holds` turns true. Several conditions also hold by accident at small n."""
    grid = np.geomspace(math.log(math.log(MIN_N)), MAX_LOG_LOG_N, _GRID_POINTS).tolist()
    low = next((point for point in reversed(grid) if not holds(scale(point))), None)
    if low is None:
        return float(grid[0])
    if low == grid[-1]:
        return None
    high = grid[grid.index(low) + 1]
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (low, middle) if holds(scale(middle)) else (middle, high)
    return float(high)


def regime(*, alpha: float, gamma: float, t: float, correlation: float, n: float | None = None) -> Regime:
    """Find the n from which each condition in the paper's proofs holds.

    The terms o(1) are dropped, and the constants hidden in O(.) are taken as 1.

    Parameters
    ----------
    alpha, gamma, t : float
        The exponents of lambda = (log n)^alpha, d = (log n)^gamma and tau = (log n)^t. Proposition 1
        needs 0 < alpha < 1, 1 - alpha < gamma < 1 and max(alpha, gamma) < t < 1.
    correlation : float
        s, above Otter's threshold 0.5817 and at most 1.
    n : int or float, optional
        A number of vertices at which to evaluate the parameters and the conditions.

    Returns
    -------
    Regime

    Examples
    --------
    >>> found = regime(alpha=0.5, gamma=0.6, t=0.8, correlation=0.9, n=1000)
    >>> round(found.depth, 2), round(found.tau, 2)
    (3.19, 4.69)
    >>> found.onsets[0].statement, found.onsets[0].log_n_text, found.onsets[0].holds
    ('the right side of (2) is positive', '23.3', False)
    """
    alpha = _require_between("alpha", alpha, 0, "0")
    gamma = _require_between("gamma", gamma, 1 - alpha, f"1 - alpha = {1 - alpha:g}")
    t = _require_between("t", t, max(alpha, gamma), f"max(alpha, gamma) = {max(alpha, gamma):g}")
    correlation = require_supercritical(correlation)
    if n is not None and not MIN_N <= n < math.inf:
        raise InputError(f"n must be at least {MIN_N} and finite, got {n!r}")
    beta, log_c2 = matching_constants(alpha, gamma, math.log(correlation))
    # The base depth is 2 all the way from 0.995 to just below 1, where chi's series converges too slowly.
    base = base_depth(correlation if correlation == 1 else min(correlation, 0.995))

    @cache
    def scale(log_log_n: float) -> Scale:
        log_n = mp.exp(log_log_n)
        levels = mpf(beta * log_log_n)
        return Scale(log_n, log_n**alpha, log_n**gamma, log_n**t, levels, correlation, mp.exp(log_c2), base)

    at = None if n is None else scale(math.log(math.log(n)))
    onsets = tuple(
        Onset(
            each.name, each.place, each.statement, _onset(each.holds, scale), each.holds(at) if at else None
        )
        for each in CONDITIONS
    )
    mean_degree, depth, tau = map(float, (at.mean_degree, at.depth, at.tau)) if at else (None, None, None)
    return Regime(alpha, gamma, t, correlation, beta, log_c2, base, n, mean_degree, depth, tau, onsets)
