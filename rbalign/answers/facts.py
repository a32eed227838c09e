"""What a method may hand to `Alignment` beside its matches, and when a match counts as confident."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: A match is called confident from this confidence on.
CONFIDENT = 0.9


class Alternatives(NamedTuple):
    """The pairs that compete for each vertex, the matched pairs among them, in any order.

    A listed pair stands for all pairs of its two groups, each of which has that chance. A pair of groups may
    be listed more than once, always with the same chance. A seeded vertex is a group of its own.

    Attributes
    ----------
    indices_A, indices_B, chance : numpy.ndarray
        ``chance[i]`` is the chance that vertex ``indices_A[i]`` of A is vertex ``indices_B[i]`` of B.
    group_A, group_B : numpy.ndarray of int
        A number for every vertex, equal for interchangeable vertices.
    """

    indices_A: NDArray[np.integer]
    indices_B: NDArray[np.integer]
    chance: NDArray[np.floating]
    group_A: NDArray[np.integer]
    group_B: NDArray[np.integer]


class Source(NamedTuple):
    """One kind of evidence, and how much it told about the match.

    Attributes
    ----------
    name : str
        Such as ``"edges"``, ``"directions"``, ``"weights"``, ``"attribute element"`` or ``"similarity"``.
    told : float or None
        In bits for each matched vertex; None if the source was left out.
    remark : str
        Why it was left out, or whatever else is worth knowing.
    table : sequence of (str, str, float)
        The learnt correspondences (type in A, type in B, share), strongest first.
    """

    name: str
    told: float | None
    remark: str = ""
    table: Sequence[tuple[str, str, float]] = ()
