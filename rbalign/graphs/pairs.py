"""Files that pair the vertices of two graphs: truth, seeds and matches."""

import os
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from .formats.dialect import comment_rows, guess_separator
from .formats.header import LETTER_PAIRS, endpoint_pairs
from .formats.matrices import as_labels, load_array
from .formats.scan import Integers
from .formats.source import Source, open_source
from .formats.table import Table, is_integer, is_number, shown
from .graph import Graph
from .labels import identities, unescape_formula

_HEADERS = LETTER_PAIRS | {("left", "right"), ("first", "second"), ("g1", "g2")}
_NO_PARTNER = {"", "-1"}
_UNKNOWN, _NONE = -1, -2


@dataclass(frozen=True, eq=False)
class Pairs:
    """One-to-one pairs of vertex indices, with their confidence if the file gave any."""

    indices_A: Integers
    indices_B: Integers
    confidence: NDArray[np.float64] | None
    notes: tuple[str, ...]

    def partners(self, n: int) -> Integers:
        """For each of the `n` vertices of A, its partner in B, or -1."""
        partners = np.full(n, -1, np.int64)
        partners[self.indices_A] = self.indices_B
        return partners


class _Side:
    """Finds the vertices of one graph by the text of a cell."""

    def __init__(self, labels: Sequence[Hashable]) -> None:
        self.index = dict(zip(identities(list(map(str, labels))), range(len(labels)), strict=True))

    def find(self, cells: list[str]) -> Integers:
        keys = identities(cells)
        found = np.fromiter(map(self.index.get, keys, repeat(_UNKNOWN)), np.int64, len(keys))
        if "'" in "".join(keys):
            found[:] = [self.index.get(unescape_formula(key), u) for key, u in zip(keys, found, strict=True)]
        for position in np.flatnonzero(found == _UNKNOWN):
            found[position] = _NONE if keys[position] in _NO_PARTNER else _UNKNOWN
        return found


def read_pairs(
    path: str | os.PathLike[str],
    A: Graph,
    B: Graph,
    *,
    encoding: str | None = None,
    skip_unknown: bool = False,
) -> Pairs:
    """Read two columns of labels, of `A` and of `B`, from a text table or a .npy file.

    A header is optional, and a column named confidence is kept. An empty cell or -1 means no partner.
    A label that its graph lacks is an error, unless `skip_unknown` and most pairs are known: an edge list
    may have lost the isolated vertices that a truth file still names.
    """
    return parse_pairs(open_source(path, encoding), A, B, skip_unknown)


def parse_pairs(source: Source, A: Graph, B: Graph, skip_unknown: bool = False) -> Pairs:
    """The pairs in a file that has been read into memory."""
    sides = _Side(A.labels), _Side(B.labels)
    cells = _array_cells(source) if source.is_numpy else _table_cells(source, sides)
    a, b = (side.find(words)[codes] for side, (words, codes) in zip(sides, cells.columns, strict=True))

    def describe(row: int) -> str:
        return "(" + ", ".join(shown(words[codes[row]]) for words, codes in cells.columns) + ")"

    def line(row: int) -> int | None:
        return None if cells.lines is None else int(cells.lines[row])

    if len(unknown := np.flatnonzero((a == _UNKNOWN) | (b == _UNKNOWN))):
        row = int(unknown[0])
        which = "first" if a[row] == _UNKNOWN else "second"
        cause = f"in the pair {describe(row)}, the {which} label is not in the {which} graph"
        if not skip_unknown or 2 * len(unknown) > len(a):
            crossed = [side.find(words) for side, (words, _) in zip(sides[::-1], cells.columns, strict=True)]
            swapped = all((found != _UNKNOWN).all() for found in crossed)
            raise source.error(cause + "; are the columns swapped?" * swapped, line(row))
        source.notes.append(f"{len(unknown):,} pairs skipped for an unknown label; {cause}")

    rows = np.flatnonzero((a >= 0) & (b >= 0))
    rows = rows[np.unique(a[rows] * len(B.labels) + b[rows], return_index=True)[1]]  # a pair may repeat
    for side in a, b:
        if (shared := np.bincount(side[rows])[side[rows]] > 1).any():
            first, second = sorted(rows[side[rows] == side[rows[shared][0]]].tolist())[:2]
            raise source.error(f"the pair {describe(second)} contradicts {describe(first)}", line(second))
    confidence = None if cells.confidence is None else cells.confidence[rows]
    return Pairs(a[rows], b[rows], confidence, tuple(source.notes))


@dataclass
class _Cells:
    """For each of the two columns, its distinct texts and each row's position among them."""

    columns: list[tuple[list[str], Integers]]
    lines: Integers | None = None
    confidence: NDArray[np.float64] | None = None


def _array_cells(source: Source) -> _Cells:
    array = load_array(source)
    if not isinstance(array, np.ndarray) or not (array.ndim == 1 or (array.ndim == 2 and 2 in array.shape)):
        raise source.error(
            f"expected two columns of labels, or one partner for each vertex, got {array.shape}"
        )
    array = as_labels(source, array)
    columns = (np.arange(len(array)), array) if array.ndim == 1 else array.T if array.shape[1] == 2 else array
    distinct = (np.unique(column, return_inverse=True) for column in columns)
    return _Cells([(list(map(str, values.tolist())), codes) for values, codes in distinct])


def _table_cells(source: Source, sides: tuple[_Side, _Side]) -> _Cells:
    table = Table(source, guess_separator(source))
    comments = comment_rows(table)
    marked = np.flatnonzero(comments & (table.widths > 1))
    words, codes = table.words(table.first[marked])
    comments[marked] = sides[0].find(words)[codes] < 0  # "#tag" is no comment if it is a vertex
    rows = np.flatnonzero(~comments)
    if not len(rows):
        raise source.error("the file is empty")
    start = _first_pair(table, rows, sides)
    names = [name.lower() for name in table.row(rows[start - 1])] if start else []
    rows = rows[start:]
    chosen = [(names.index("a"), names.index("b"))] if {"a", "b"} <= set(names) else endpoint_pairs(names)
    first, second = chosen[0] if chosen else (1, 2) if names[:1] == [""] else (0, 1)
    if table.separator != " " and first < second:
        unpaired = rows[
            table.widths[rows] == first + 1
        ]  # "u," has no partner; any other lone cell is an error
        words, codes = table.words(table.first[unpaired] + first)
        rows = np.setdiff1d(rows, unpaired[sides[0].find(words)[codes] >= 0], assume_unique=True)
    fields = table.columns(rows, first, second)
    cells = _Cells([table.words(fields[:, 0]), table.words(fields[:, 1])], table.lines[rows])
    if "confidence" in names:
        column = names.index("confidence")
        stated, owners = table.fields(rows, column, column + 1)
        cells.confidence = np.full(len(rows), np.nan)
        cells.confidence[owners] = table.numbers(stated, allow_nan=True)
        if (outside := (cells.confidence < 0) | (cells.confidence > 1)).any():
            raise table.error(rows[outside.argmax()], "a confidence must be between 0 and 1")
    return cells


def _first_pair(table: Table, rows: Integers, sides: tuple[_Side, _Side]) -> int:
    """How many rows of titles and header come before the pairs."""
    top = [table.row(row, 20) for row in rows[:30]]
    numbered = len(top) > 1 and all(map(is_integer, top[-1][:2]))
    start = 0
    for i, words in enumerate(top):
        names = [word.lower() for word in words]
        known = [side.find([word])[0] >= 0 for side, word in zip(sides, words, strict=False)]
        if "confidence" in names[2:] or {"a", "b", "confidence"} <= set(names):
            return i + 1
        if tuple(names[:2]) in _HEADERS or tuple(names[1:3]) == ("a", "b") or endpoint_pairs(words):
            # The graphs may have vertices named a and b; then they would not be paired again below.
            again = known == [True, True] and any(
                word in table.words(table.fields(rows[i + 1 :], column, column + 1)[0])[0]
                for column, word in enumerate(words[:2])
            )
            if again or not all(known):
                return i + 1
        if any(known):
            break
        if (numbered and not is_integer(words[0])) or (len(words) == 1 and not is_number(words[0])):
            start = i + 1
    return start
