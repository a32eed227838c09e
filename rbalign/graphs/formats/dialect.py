"""Which separator a table uses, and which of its rows are comments."""

import re
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from .source import Source
from .table import Table, is_integer

_SAMPLE_LINES = 60
_TWO_FIELDS = rb"[^\s,;]++[\t ,;]++[^\n].{0,500}"


def split_table(source: Source) -> Table:
    return Table(source, source.separator or _guess_separator(source))


def _guess_separator(source: Source) -> str:
    """The separator that the first lines of data use."""
    if declared := re.match(rb'"?sep=([\t,;])', source.utf8):  # Excel's own hint
        return declared[1].decode()
    if source.utf8.startswith((b"a,b\n", b"a,b,confidence", b"source,target\n")):
        return ","  # our own headers, above labels that may hold anything
    text = _sample(source, rb"(?m)^[ \t]*+(?![#%])") or _sample(source, rb"(?m)^[ \t]*+")
    split: dict[str, dict[int, list[str]]] = {}
    for separator in "\t;, ":
        table = Table(source, separator, text)
        split[separator] = {table.lines[row]: table.row(row, 3) for row in np.flatnonzero(table.widths > 1)}
    spaced, lines = split.pop(" "), text.count(b"\n")
    for rows in split.values():
        # A cut through a quoted label is no split, and neither is an indent.
        for line in [line for line, row in rows.items() if not row[0] or row[0].count('"') % 2]:
            del rows[line]
    if not lines:
        return ","  # only lone labels, perhaps with an empty cell after them

    def merit(separator: str) -> tuple[int, int]:
        # Of two that split every row, as in "a;b;1,5", the right one leaves no separator in the labels.
        rows = split[separator].values()
        return len(rows), sum(not re.search("[\t,;]", row[0] + row[1]) for row in rows)

    best = "\t" if 2 * len(split["\t"]) > lines else max(split, key=merit)
    # Whatever follows two numbers, or stands in networkx's braces or in a comment, separates nothing.
    plainly_spaced = sum(
        row[:2] != split[best].get(line, [])[:2]
        and not re.search("[,;]", row[0] + row[1])
        and (all(map(is_integer, row[:2])) or "".join(row[2:]).startswith(("{", "#")))
        for line, row in spaced.items()
    )
    # Lone labels with spaces in them can outnumber the edges; then the file's name has a say.
    named = re.search(r"\.[ct]sv(\.gz|\.bz2|\.xz)?$", source.name, re.I) and len(split[best]) > 1
    return (
        best if (named or 2 * len(split[best]) >= lines) and 2 * plainly_spaced <= len(split[best]) else " "
    )


def _sample(source: Source, line_start: bytes) -> bytes:
    matches = islice(re.finditer(line_start + _TWO_FIELDS, source.utf8), _SAMPLE_LINES)
    return b"".join(match[0][:500].decode(errors="ignore").encode() + b"\n" for match in matches)


def comment_rows(table: Table) -> NDArray[np.bool_]:
    """For each row, whether it starts like a comment: with #, %, // or a Markdown fence."""
    marked = table.starts_with(b"#%")
    doubled = np.flatnonzero(table.starts_with(b"/`"))
    marked[doubled] = table.initials(table.first[doubled]) == table.initials(table.first[doubled], 1)
    return marked
