"""Vertex labels: their order, their identity, and their safe form in a spreadsheet."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import compress, count
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

# What a spreadsheet would evaluate, behind any apostrophes so that escaping can be undone.
# A negative number is only a number.
_FORMULA = re.compile(r"'*(?!-\d+(\.\d+)?\Z)(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r\n])")


def escape_formula(label: str) -> str:
    """Put an apostrophe before a label that a spreadsheet would take for a formula.

    >>> escape_formula("=A1"), escape_formula("-7"), unescape_formula(escape_formula("'=A1"))
    ("'=A1", '-7', "'=A1")
    """
    return "'" + label if _FORMULA.match(label) else label


def unescape_formula(cell: str) -> str:
    """The inverse of `escape_formula`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def identities(labels: list[str]) -> list[str]:
    """Labels as compared: an accent is the same whether it is stored apart from its letter or not."""
    return labels if "".join(labels).isascii() else [normalize("NFC", label) for label in labels]


def in_order(labels: list[str]) -> tuple[list[str], NDArray[np.int32]]:
    """Sort distinct labels, whole numbers first and by value, and give the new position of each.

    Labels with one identity become one vertex.

    >>> labels, position = in_order(["b", "10", "007", "9", "a"])
    >>> labels, position.tolist()
    (['9', '10', '007', 'a', 'b'], [4, 1, 2, 0, 3])
    """
    keys = identities(labels)
    if keys is not labels and len(set(keys)) < len(keys):
        merged, _ = in_order(list(set(keys)))
        index = {key: u for u, key in enumerate(merged)}
        return merged, np.array([index[key] for key in keys], np.int32)
    lengths = np.fromiter(map(len, keys), np.int64, len(keys))
    whole = np.fromiter(map(str.isdecimal, keys), bool, len(keys))
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)
    order = order[np.argsort(np.where(whole, lengths, lengths.max(initial=0) + 1)[order], kind="stable")]
    position = np.empty(len(keys), np.int32)
    position[order] = np.arange(len(keys))
    return np.array(labels, object)[order].tolist(), position


def distinct_names(names: list[str], numbers: Sequence[Hashable]) -> list[str]:
    """Labels for numbered vertices: the name, the number if there is none, and both if names repeat.

    >>> distinct_names(["Lee", "", "Lee", "Kim"], range(1, 5))
    ['Lee (1)', '2', 'Lee (3)', 'Kim']
    """
    labels = names if all(names) else [name or str(k) for name, k in zip(names, numbers, strict=True)]
    keys = identities(labels)
    if len(set(keys)) == len(keys):
        return labels
    times = Counter(keys)
    numbered = [f"{label} ({number})" for label, number in zip(labels, numbers, strict=True)]
    labels = [new if times[key] > 1 else old for old, new, key in zip(labels, numbered, keys, strict=True)]
    return labels if len(set(identities(labels))) == len(labels) else numbered


def kept_apart(first: Sequence[Hashable], second: Sequence[Hashable]) -> list[Any]:
    """The labels of two kinds of vertex in one list: as they are if none is in both, or else all marked.

    >>> kept_apart(["1", "2"], ["1"])
    ['1 (left)', '2 (left)', '1 (right)']
    """
    if set(texts(first)).isdisjoint(texts(second)):
        return [*first, *second]
    return [f"{label} (left)" for label in first] + [f"{label} (right)" for label in second]


def positions(names: Sequence[Hashable], labels: Sequence[Hashable]) -> NDArray[np.int64]:
    """Where each name is among the `labels`, or -1. A file's labels are text, so 7 may stand for "7"."""
    found = _equal_positions(names, labels)
    if found.min() < 0:
        found = np.where(found >= 0, found, _equal_positions(texts(names), texts(labels)))
    return found


def _equal_positions(names: Sequence[Hashable], labels: Sequence[Hashable]) -> NDArray[np.int64]:
    index = dict.fromkeys(names, -1)  # the names are few; a dict of all the labels would cost far more
    for vertex in compress(count(), map(index.__contains__, labels)):
        index[labels[vertex]] = vertex
    return np.fromiter(map(index.__getitem__, names), np.int64, len(names))


def texts(names: Sequence[Hashable]) -> list[str]:
    """Labels of any type, as the text by which they are compared."""
    # pandas holds whole numbers as floats in a column that has a gap.
    return identities([str(int(x) if isinstance(x, float) and x.is_integer() else x) for x in names])
