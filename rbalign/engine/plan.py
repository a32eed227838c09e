"""The settings of one growth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .arrays import Integers
from .cycles import CycleProfiles
from .state import Matching


class Temper(NamedTuple):
    """The powers to which the evidence is raised. Without short cycles, 1 is right."""

    of_degrees: float
    of_blocks: Callable[[int, bool], float]  # by sweep, and by whether the match has spread


PLAIN = Temper(1.0, lambda sweep, spread: 1.0)
# Short cycles count one edge many times, and a cautious start keeps a clique from deciding too early.
ANNEALED = Temper(0.3, lambda sweep, spread: min(0.3 * 1.15**sweep, 1.0))
CAUTIOUS = Temper(0.5, lambda sweep, spread: 0.6)
# Near the threshold the beliefs come to rest while still flat. Overstating them pushes a faint signal on.
BOLD = Temper(1.0, lambda sweep, spread: 1.0 if spread else 1.25)


@dataclass(frozen=True)
class Plan:
    """How to grow, and from what."""

    budget: int  # messages held at once, besides those of likely pairs
    correlation: float
    known: Matching
    learn: bool = True  # re-estimate the correlation once the match has spread
    temper: Temper = PLAIN
    patience: int = 0  # sweeps before a match that has not spread may be given up
    first: tuple[Integers, Integers] | None = None  # likely pairs to start from, in place of rare degrees
    profiles: CycleProfiles | None = None  # or start from rare cycle counts
