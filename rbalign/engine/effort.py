"""How the work rises while nothing ignites. It depends on the input and the effort alone."""

from typing import Literal

from .model import least_correlation
from .problem import Problem, Stage

Effort = Literal["low", "default", "high"]

# A multiple of the first budget, the correlation to assume (a pair that resists is noisy), and patience.
_STAGES = ((1, 0.83, 0), (2, 0.76, 0), (8, 0.72, 10), (30, 0.7, 15), (120, 0.68, 25))
_STAGE_COUNT = {"low": 2, "default": 4, "high": 5}
_LARGEST_BUDGET = {"low": 10_000_000, "default": 30_000_000, "high": 100_000_000}
_FIRST_BUDGET = 200_000
_GUESSING_BUDGET = 64_000_000  # shared among the guesses


def stages(problem: Problem, effort: Effort) -> list[Stage]:
    """The sizes of attempt to make in turn."""
    a, b = problem.a, problem.b
    sparser, denser = problem.mean_degrees
    first = int(max(_FIRST_BUDGET, min(len(a.head), len(b.head)) // 2, min(2500 * sparser * denser, 1e6)))
    largest = max(first, min(_LARGEST_BUDGET[effort], 2 * len(a.head) * len(b.head)))
    least = least_correlation(a, b)
    # A graph that is much the sparser is probably a sample of the other, and has few edges of its own.
    return [
        Stage(
            min(first * factor, largest),
            min(problem.correlation or max(1 - (1 - correlation) * sparser / denser, least), 0.95),
            patience,
        )
        for factor, correlation, patience in _STAGES[: _STAGE_COUNT[effort]]
    ]


def guesses(budget: int, effort: Effort) -> int:
    """How many attempts of this budget may start from a guessed pair, once all the stages have failed."""
    return _GUESSING_BUDGET // budget if effort == "high" else 0
