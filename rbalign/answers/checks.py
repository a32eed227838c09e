"""The checks on what an `Alignment` is built from, which any aligner may supply."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from .facts import Alternatives


def checked_side(
    name: str, indices: ArrayLike, labels: Sequence[Hashable] | None
) -> tuple[NDArray[np.int64], Sequence[Hashable]]:
    """The matched vertices of one graph, and its labels."""
    array = _vertices(name, indices, labels)
    ordered = np.sort(array)
    if (repeated := ordered[1:] == ordered[:-1]).any():
        raise InputError(f"{name} must be one-to-one, but holds {ordered[1:][repeated][0]} more than once")
    return array, range(int(array.max(initial=-1)) + 1) if labels is None else labels


def checked_chances(name: str, chances: ArrayLike, a: NDArray[np.int64]) -> NDArray[np.float64]:
    """A chance, or NaN, for each of the vertices `a`."""
    array = np.asarray(chances, np.float64)
    require_shape(name, array, a)
    if (outside := (array < 0) | (array > 1)).any():
        raise InputError(f"{name} must be between 0 and 1, got {array[outside][0]}")
    return array


def checked_alternatives(
    given: Alternatives, labels_A: Sequence[Hashable], labels_B: Sequence[Hashable]
) -> Alternatives:
    """The same alternatives, as arrays that fit the two graphs."""
    a = _vertices("alternatives.indices_A", given.indices_A, labels_A)
    b = _vertices("alternatives.indices_B", given.indices_B, labels_B)
    require_shape("alternatives.indices_B", b, a)
    for name, group, labels in ("group_A", given.group_A, labels_A), ("group_B", given.group_B, labels_B):
        if np.shape(group) != (len(labels),):
            raise InputError(f"alternatives.{name} must have {len(labels)} numbers, got {np.shape(group)}")
    # A sum of chances may pass 1 by rounding.
    chance = checked_chances("alternatives.chance", np.minimum(given.chance, 1), a)
    return Alternatives(a, b, chance, np.asarray(given.group_A), np.asarray(given.group_B))


def require_shape(name: str, array: NDArray[np.generic], a: NDArray[np.int64]) -> None:
    if array.shape != a.shape:
        raise InputError(f"{name} must have the shape of indices_A, {a.shape}, got {array.shape}")


def _vertices(name: str, indices: ArrayLike, labels: Sequence[Hashable] | None) -> NDArray[np.int64]:
    array = np.asarray(indices)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a vector of integers, got {array.dtype} of shape {array.shape}")
    array = array.astype(np.int64, copy=False)
    n = int(array.max(initial=-1)) + 1 if labels is None else len(labels)
    if (outside := (array < 0) | (array >= n)).any():
        raise InputError(f"{name} must be from 0 to {n - 1}, got {array[outside].min()}")
    return array
