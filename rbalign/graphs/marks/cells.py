"""The cells of a user's table, as numbers, vectors or text."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..assemble import objects
from ..labels import texts

Column = NDArray[Any]

_NO_VALUE = {"", "nan", "NaN", "NA", "N/A", "#N/A", "<NA>", "NaT", "None", "null"}
_TRUTHS = {"true": "1", "false": "0"}
_VECTORS = list, tuple, np.ndarray
_STRAY_WORDS, _MANY_NUMBERS = 3, 50  # so few words among so many numbers stand for gaps, as "unknown" does


def as_numbers(cells: Column) -> NDArray[np.float64]:
    """Each cell as a number, or NaN if it is none."""
    with suppress(TypeError, ValueError, OverflowError):
        return np.asarray(cells, np.float64)
    return np.fromiter(map(_number, cells.flat), np.float64, cells.size).reshape(cells.shape)


def typed(name: str, cells: Column) -> Column:
    """A column as numbers or rows of numbers, with NaN for a gap; or else as text, with ""."""
    if cells.dtype.kind in "mM":
        return np.where(np.isnat(cells), np.nan, cells.astype(f"{cells.dtype.kind}8[ms]").astype(np.float64))
    with suppress(TypeError, ValueError, OverflowError):
        return _flat(np.asarray(cells, np.float64))
    if any(issubclass(kind, _VECTORS) for kind in set(map(type, cells))):
        return _vectors(name, cells)
    keys = cells.tolist() if set(map(type, cells)) == {str} else texts(cells.tolist())
    index = {text: code for code, text in enumerate(dict.fromkeys(keys))}
    words = objects([_tidy(text) for text in texts(list(index))])
    numbers = as_numbers(words)
    strays = np.count_nonzero(np.isnan(numbers) & (words != ""))
    is_numeric = not strays or (strays <= _STRAY_WORDS and len(words) > _MANY_NUMBERS)
    codes = np.fromiter(map(index.__getitem__, keys), np.int32, len(cells))
    return (numbers if is_numeric else words)[codes]


def _number(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _tidy(text: str) -> str:
    text = text.strip()
    return "" if text in _NO_VALUE else _TRUTHS.get(text.lower(), text)


def _flat(numbers: Column) -> Column:
    """One number or one row of them for each vertex."""
    rows = numbers.reshape(len(numbers), -1)
    return rows[:, 0] if rows.shape[1] == 1 else rows


def _vectors(name: str, cells: Column) -> Column:
    known = np.array([isinstance(cell, _VECTORS) or _tidy(str(cell)) != "" for cell in cells])
    try:
        rows = np.array(cells[known].tolist(), np.float64)
    except (TypeError, ValueError):
        first = cells[known][0]
        odd = next((cell for cell in cells[known] if _length(cell) != _length(first)), first)
        raise InputError(
            f"the attribute {name!r} must hold vectors of numbers, all of one length, got "
            + " and ".join(dict.fromkeys(repr(cell)[:60] for cell in (first, odd)))
        ) from None
    vectors = np.full((len(cells), max(rows[0].size, 1)), np.nan)
    vectors[known, : rows[0].size] = rows.reshape(len(rows), rows[0].size)
    return _flat(vectors)


def _length(cell: Any) -> int | None:
    return len(cell) if isinstance(cell, _VECTORS) else None
