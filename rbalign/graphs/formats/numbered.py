"""Pajek and LEDA, which number their vertices. Two vertices of one name stay two vertices."""

import re

import numpy as np

from ..labels import distinct_names
from .dialect import comment_rows
from .scan import Integers
from .source import Parsed, Source
from .table import Table

_PAJEK_EDGES = "*edges", "*arcs", "*edgeslist", "*arcslist", "*matrix"
_PAJEK_VERTEX_DATA = "*partition", "*vector", "*permutation", "*cluster", "*hierarchy"
_MAX_PAJEK_SECTIONS = 10_000


def parse_pajek(source: Source) -> Parsed:
    """Read the network of a Pajek file: ``*Vertices``, then any sections of edges, arcs or lists."""
    table = Table(source, " ")
    rows = np.flatnonzero(~comment_rows(table))
    starts = np.flatnonzero(table.starts_with(b"*")[rows])
    if len(starts) > _MAX_PAJEK_SECTIONS:
        raise source.error(f"{len(starts):,} Pajek sections; the limit is {_MAX_PAJEK_SECTIONS:,}")
    names: list[str] | None = None
    parsed, blocks, skipping = Parsed([], np.empty((0, 2), np.int64)), [], False
    for section in np.split(rows, starts)[1:]:
        keyword, body = table.row(section[0], 1)[0].lower(), section[1:]
        if keyword in _PAJEK_VERTEX_DATA or keyword == "*network":
            skipping = keyword != "*network"  # a partition or vector has a *Vertices line of its own
        elif skipping:
            continue
        elif keyword == "*vertices":
            if names is not None:
                raise table.error(section[0], "a second network; save each in a file of its own")
            names = _pajek_names(table, section)
        elif keyword in _PAJEK_EDGES and names is not None:
            blocks.append(_pajek_edges(table, keyword, section, len(names)))
            parsed.directions += len(blocks[-1]) * keyword.startswith("*arcs")
            parsed.weights += int((table.widths[body] > 2).sum()) * (keyword in ("*edges", "*arcs"))
        else:
            raise table.error(section[0], f"expected *Vertices and then one of {', '.join(_PAJEK_EDGES)}")
    if names is None:
        raise source.error("a Pajek file needs a line *Vertices; see --format")
    parsed.labels = distinct_names(names, range(1, len(names) + 1))
    parsed.edges = np.concatenate([parsed.edges, *blocks])
    return parsed


def _pajek_names(table: Table, section: Integers) -> list[str]:
    n = table.integers(table.columns(section[:1], 1), 0, 10**18, "a count").item()
    table.source.check_declared(n)
    body = section[1:]
    numbers = table.integers(table.first[body], 1, n) - 1
    if (repeated := np.bincount(numbers)[numbers] > 1).any():
        raise table.error(body[repeated][-1], "this vertex number is listed twice; is *Edges missing?")
    fields, owners = table.fields(body, 1, 2)
    named = table.lengths(fields) > 0
    words, codes = table.labels(fields[named])
    names = np.full(n, "", object)
    names[numbers[owners[named]]] = np.array(words, object)[codes]
    return list(names)


def _pajek_edges(table: Table, keyword: str, section: Integers, n: int) -> Integers:
    body = section[1:]
    if keyword == "*matrix":
        fields = table.fields(body)[0]
        if len(fields) != n * n:
            raise table.error(section[0], f"expected {n:,} by {n:,} entries, found {len(fields):,}")
        return np.argwhere(table.numbers(fields).reshape(n, n))
    if keyword.endswith("list"):
        fields, owners = table.fields(body, 1)
        return table.integers(np.column_stack([table.first[body][owners], fields]), 1, n) - 1
    return table.integers(table.columns(body, 0, 1), 1, n) - 1


def parse_leda(source: Source) -> Parsed:
    """Read LEDA: a title, two types, perhaps a direction, then counted lists of vertices and edges."""
    # A name stands between |{ and }| and may hold anything, so take the names out before splitting.
    vertex_line = re.compile(rb"(?m)^[ \t]*+\|\{(.*)\}\|[ \t]*$")
    names = [name.decode() for name in vertex_line.findall(source.utf8)]
    table = Table(source, " ", vertex_line.sub(b"|", source.utf8))
    rows = np.flatnonzero(~table.starts_with(b"#"))
    if len(rows) < 5 or table.row(rows[0]) != ["LEDA.GRAPH"]:
        raise source.error("a LEDA file starts with LEDA.GRAPH, two types and a count; see --format")
    direction = table.row(rows[3])
    rows = rows[4:] if direction in (["-1"], ["-2"]) else rows[3:]
    n = table.integers(table.first[rows[:1]], 0, 10**18, "the number of vertices").item()
    if n != len(names) or len(rows) < n + 2:
        raise table.error(rows[0], f"expected {n:,} lines |{{name}}| and then edges, found {len(names):,}")
    count, rows = rows[n + 1], rows[n + 2 :]
    if table.row(count) != [str(len(rows))]:
        raise table.error(count, f"expected the number of edges that follow, {len(rows):,}")
    edges = table.integers(table.columns(rows, 0, 1), 1, n) - 1
    weights = int((table.lengths(table.fields(rows, 3, 4)[0]) != len("|{}|")).sum())
    labels = distinct_names(names, range(1, n + 1))
    return Parsed(labels, edges, directions=len(edges) * (direction != ["-2"]), weights=weights)
