"""The errors that rbalign raises, and the parameter checks that raise them.

A message, note or verdict names an option as Python does, in backticks: `header=False`, `effort="high"`, or
`seeds=...` for any value. The command line passes such text through `with_flags` before it prints it.
"""

import math
import re
import shlex
from collections.abc import Callable
from numbers import Integral, Real


class RbalignError(Exception):
    """Base of every error that rbalign raises on purpose."""


class InputError(RbalignError, ValueError):
    """A parameter, graph or file is wrong or ambiguous."""


class LimitError(InputError):
    """The input is sound but past a stated limit of size, time or memory."""


def flag(keyword: str, value: str) -> str:
    """The command line's form of a keyword, whose value is given as Python source."""
    name = keyword.replace("_", "-")
    if value in ("False", "None"):
        return f"--no-{name}"
    return f"--{name}" if value in ("True", "...") else f"--{name} " + shlex.quote(value.strip("\"'"))


def with_flags(text: str, spell: Callable[[str, str], str] = flag) -> str:
    """`text`, with each keyword in backticks spelt as an option of the command line.

    >>> with_flags('give `header=False`, `columns="2,3"` or `mean_degree=...`')
    'give --no-header, --columns 2,3 or --mean-degree'
    """
    return re.sub(r"`([a-z_]+)=([^`]+)`", lambda found: spell(found[1], found[2]), text)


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
