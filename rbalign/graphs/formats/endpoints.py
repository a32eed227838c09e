"""Which two columns of a table hold the ends of an edge. A table that leaves a doubt is refused."""

import re

import numpy as np

from .header import endpoint_pairs
from .layout import NARROW, Layout
from .table import is_integer, is_number, shown

_POINTED = re.compile(r"\d+(\.\d+|(\.\d+)?[eE]\+\d+)")


def endpoint_columns(layout: Layout) -> tuple[int, int]:
    """The columns that the user chose, or that the header names, or that the values make evident."""
    if chosen := _chosen_columns(layout):
        return chosen
    columns = _named_columns(layout) or _evident_columns(layout)
    _refuse_two_spellings(layout, columns)
    return columns


def _chosen_columns(layout: Layout) -> tuple[int, int] | None:
    if not (chosen := layout.table.source.columns):
        return None
    names = [name.casefold() for name in layout.names]
    for name in chosen:
        if isinstance(name, str) and name.casefold() not in names:
            top = layout.table.quote(layout.rows[0]) if len(layout.rows) else "nothing"
            raise layout.table.source.error(f"no header has both of --columns {chosen}; it starts with {top}")
    first, second = (names.index(c.casefold()) if isinstance(c, str) else c - 1 for c in chosen)
    return first, second


def _named_columns(layout: Layout) -> tuple[int, int] | None:
    pairs = endpoint_pairs(layout.names)
    if len(pairs) > 1 and sorted(pairs[0]) != [0, 1]:
        choices = "; ".join(f"{i + 1},{j + 1} for {shown(layout.names[i])}" for i, j in pairs[:6])
        raise layout.table.source.error(f"several pairs of columns name vertices; give --columns ({choices})")
    return pairs[0] if pairs else (1, 2) if layout.names[:1] == [""] else None  # after pandas' index


def _evident_columns(layout: Layout) -> tuple[int, int]:
    """The first two columns, unless another could be one of the ends."""
    if layout.width == 2:
        return 0, 1
    rows = layout.rows[np.isin(layout.table.widths[layout.rows], (2, layout.width))]
    first, second, *others = layout.values(rows)
    ends, linked = first | second, bool(first & second)
    doubt = _is_measure(first) != _is_measure(second)
    for values in others:
        if layout.table.separator == " " and all(value.startswith(("{", "#")) for value in values):
            break  # networkx's attributes, or comments
        if len(values) < min(2, len(rows)) or _is_measure(values):
            continue
        shared = len(values & ends)
        if not all(map(is_number, values)):
            doubt |= shared > 0 or not (linked or layout.numbered)
        elif any(all(map(is_number, end)) for end in (first, second)):
            in_second = len(values & second)
            indexed = len(rows) >= 10 and layout.counts_rows(rows) and 2 * in_second > len(values) > 3
            doubt |= layout.width > NARROW or indexed or (not linked and 4 * shared > max(len(second), 16))
    if doubt and len(rows):
        raise layout.table.error(
            rows[0],
            f"cannot tell which of {layout.width} columns are the ends of an edge; give --columns, such as "
            "--columns 1,2 (or --format adjlist, sif or metis, or quote labels that hold spaces)",
        )
    return 0, 1


def _refuse_two_spellings(layout: Layout, columns: tuple[int, int]) -> None:
    """Refuse 7 in one column against 7.0 in the other, as pandas writes a column that once had a gap."""
    ends = [layout.sample[column] for column in columns if column < len(layout.sample)]
    whole = [values for values in ends if values and all(map(is_integer, values))]
    pointed = [values for values in ends if len(values) > 1 and all(map(_POINTED.fullmatch, values))]
    if whole and pointed and len(layout.rows):
        raise layout.table.error(
            layout.rows[0],
            "one column has whole numbers and the other decimals, so no label is in both; write them "
            "alike, or give --columns to keep them as written",
        )


def _is_measure(values: set[str]) -> bool:
    """Whether a column holds numbers with fractions, which name no vertex."""
    return all(map(is_number, values)) and any("." in value or "," in value for value in values)
