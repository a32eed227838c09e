"""The errors that rbalign raises, and the parameter checks that raise them."""

import math
from numbers import Integral, Real


class RbalignError(Exception):
    """Base of every error that rbalign raises on purpose."""


class InputError(RbalignError, ValueError):
    """A parameter, graph or file is wrong or ambiguous."""


class LimitError(InputError):
    """The input is sound but past a stated limit of size, time or memory."""


def require_integer(name: str, value: object, minimum: int = 0) -> int:
    """Return `value` as an int, or raise an InputError that names it."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(f"{name} must be an integer of at least {minimum}, got {value!r}")
    return int(value)


def require_positive(name: str, value: object, maximum: float = math.inf) -> float:
    """Return `value` as a finite float in (0, maximum], or raise an InputError that names it."""
    if not isinstance(value, Real) or not 0 < float(value) <= maximum or math.isinf(value):
        allowed = "positive and finite" if math.isinf(maximum) else f"above 0 and at most {maximum:g}"
        raise InputError(f"{name} must be {allowed}, got {value!r}")
    return float(value)
