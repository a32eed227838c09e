"""How a problem stands to the caller's graphs."""

from typing import NamedTuple, TypeVar

from ...graphs.marks.gather import Marked
from ..arrays import Integers
from ..matching import Matching

Item = TypeVar("Item")


class Naming(NamedTuple):
    """The problem lacks the isolated vertices, and its graphs may be `flipped`."""

    marked: Marked  # in the problem's order, like the rest
    seeds: Matching
    in_a: Integers  # the caller's number of each of the problem's vertices
    in_b: Integers
    flipped: bool

    def ordered(self, first: Item, second: Item) -> tuple[Item, Item]:
        """From the problem's order to the caller's."""
        return (second, first) if self.flipped else (first, second)
