"""Edge lists: a row for each edge, and a lone label for each vertex that has none."""

import re

import numpy as np
from numpy.typing import NDArray

from .dialect import comment_rows, guess_separator
from .endpoints import endpoint_columns
from .layout import Layout
from .scan import Integers
from .source import Parsed, Source
from .table import SEPARATORS, Table, is_integer, is_number

_SEPARATOR_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces"}


def parse_edge_list(source: Source, separator: str | None = None) -> Parsed:
    """Read an edge list, guessing the separator unless it is given."""
    table = Table(source, separator or guess_separator(source))
    notes_before = len(source.notes)
    source.notes.append(f"separated by {_SEPARATOR_NAMES[table.separator]}")
    comments = comment_rows(table)
    tagged = _tagged_rows(table, comments)
    if not (table.widths[~comments] > 1).any():
        comments[tagged] = False
    layout = Layout(table, np.flatnonzero(~comments))
    columns = endpoint_columns(layout)
    rows = _with_hashtags(layout, comments, tagged[comments[tagged]])
    if sorted(columns) != [0, 1] or layout.width > 2:
        source.notes.append(f"columns {columns[0] + 1} and {columns[1] + 1}")

    is_lone = table.widths[rows] == min(columns) + 1
    lone, rows = rows[is_lone], rows[~is_lone]
    ends = table.columns(rows, *columns)
    labels, codes = table.labels(np.r_[ends.ravel(), table.first[lone] + min(columns)])
    edges, lone_codes = codes[: ends.size].reshape(-1, 2), codes[ends.size :]

    bare = table.initials(table.first[lone]) != 0
    if (unsplit := _first_unsplit(table, labels, lone_codes[bare])) is not None:
        if not separator and table.separator == "\t" and not any(" " in labels[u] for u in np.unique(edges)):
            del source.notes[notes_before:]
            return parse_edge_list(source, " ")  # tabs on some lines and spaces on others
        cause = f"not separated by {_SEPARATOR_NAMES[table.separator]} like the rest; quote a lone label"
        raise table.error(lone[bare][unsplit], cause)
    if not len(rows) and not (labels and all(re.fullmatch(r"\w+", label) for label in labels)):
        raise source.error(f"no edges: no line has two labels (see --format: {', '.join(SEPARATORS)}, ...)")
    if not source.columns:
        _check_long_rows(layout, rows, labels, edges)
    if len(rows) > 3 and not (layout.names or layout.numbered or np.isin(edges[1:], edges[0]).any()):
        first = f"line {table.lines[rows[0]]} read as an edge: {table.quote(rows[0])}"
        source.notes.append(f"{first} (if it is a header, name its columns with --columns)")
    labels, edges = _without_repeated_header(layout, columns, labels, edges)
    return Parsed(labels, edges, weights=_count_attributes(table, rows))


def _tagged_rows(table: Table, comments: NDArray[np.bool_]) -> Integers:
    """The comment rows that could also be edges, as "#tag other" could."""
    rows = np.flatnonzero(comments & (table.widths > 1) & table.starts_with(b"#%"))
    return rows[~np.isin(table.initials(table.first[rows], 1), list(b"\0 \t#%"))]


def _with_hashtags(layout: Layout, comments: NDArray[np.bool_], tagged: Integers) -> Integers:
    """The data rows, with those that start with # or % if this file has such labels."""
    table, rows = layout.table, layout.rows
    if not len(rows):
        return rows
    tagged = tagged[(table.widths[tagged] == layout.width) & (tagged > layout.header_row)]
    if len(tagged) and not layout.numbered:
        seconds = table.initials(table.fields(rows, 1, 2)[0])
        if tagged[-1] > rows[0] or np.isin(seconds, list(b"#%")).any():
            table.source.notes.append(f"{len(tagged):,} lines that start with # or % read as edges")
            rows, comments[tagged] = np.union1d(rows, tagged), False
    skipped = np.flatnonzero(comments)
    skipped = np.union1d(skipped[skipped > rows[0]], tagged[comments[tagged]])
    if len(skipped):
        first = f"the first is line {table.lines[skipped[0]]}: {table.quote(skipped[0])}"
        table.source.notes.append(f"{len(skipped):,} comment lines skipped; {first}")
    return rows


def _first_unsplit(table: Table, labels: list[str], lone_codes: Integers) -> int | None:
    """The position of the first lone label that looks like an edge with another separator."""
    known: set[str] = set()
    for position, code in enumerate(lone_codes.tolist()):
        if len(parts := re.split("[\t ,;\xa0]+", labels[code])) > 1:
            known = known or set(labels)
            tabbed = table.separator == "\t" and len(parts) == 2 and not known.isdisjoint(parts)
            if tabbed or all(part in known or is_integer(part) for part in parts[:2]):
                return position
    return None


def _check_long_rows(layout: Layout, rows: Integers, labels: list[str], edges: Integers) -> None:
    """Refuse rows whose surplus fields could be vertices, or the pieces of a label that lacks its quotes."""
    table, width = layout.table, max(layout.width, len(layout.names))
    long = rows[table.widths[rows] > width]
    remarked = np.isin(table.initials(table.first[long] + 2), list(b"{#%"))
    long = long[~remarked & ~np.isin(table.initials(table.first[long] + width), list(b"#%"))]
    fields, owners = table.fields(long, 2)
    words, codes = table.words(fields)
    if not layout.numbered:
        doubtful = np.array([not is_number(word) for word in words], bool)[codes]
        advice = "quote labels that hold a separator, or give --columns or --format adjlist"
    else:
        # In an adjacency list each vertex heads one row, and the further numbers are vertices too.
        listed = len(long) > 0 and np.bincount(edges[:, 0]).max() == 1
        listed = listed and (table.widths[long].max() > 3 or set(words) <= set(labels))
        doubtful = np.array([listed and is_integer(word) for word in words], bool)[codes]
        advice = "give --format adjlist or metis for lists of neighbours, or --columns 1,2 for edges"
    if doubtful.any():
        row = long[owners[doubtful.argmax()]]
        raise table.error(row, f"{table.widths[row]} fields where other lines have {width}; {advice}")


def _without_repeated_header(
    layout: Layout, columns: tuple[int, int], labels: list[str], edges: Integers
) -> tuple[list[str], Integers]:
    """Drop the copies of the header that joining files leaves, if their names occur nowhere else."""
    names = [layout.names[column] for column in columns if column < len(layout.names)]
    if len(names) < 2 or not all(name in labels for name in names):
        return labels, edges
    codes = [labels.index(name) for name in names]
    rest = edges[(edges != codes).any(axis=1)]
    if len(rest) == len(edges) or np.isin(rest, codes).any():
        return labels, edges
    layout.table.source.notes.append(f"{len(edges) - len(rest):,} repeats of the header skipped")
    return [label for label in labels if label not in names], rest - (rest > codes[0]) - (rest > codes[1])


def _count_attributes(table: Table, rows: Integers) -> int:
    """How many rows carry more than two labels; a comment and networkx's empty braces do not count."""
    thirds = table.fields(rows, 2, 3)[0]
    return int(((table.initials(thirds) != ord("#")) & (table.initials(thirds, 1) != ord("}"))).sum())
