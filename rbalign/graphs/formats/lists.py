"""Formats with a row for each vertex and its neighbours: adjacency lists, SIF and METIS."""

import re

import numpy as np

from ..graph import Graph
from .dialect import comment_rows, split_table
from .scan import Integers
from .source import Source
from .table import Table
from .vertices import finish

_OR_EDGES = '(for an edge list, give `format="edgelist"`)'


def parse_adjacency_list(source: Source) -> Graph:
    """Read rows of the form ``vertex neighbour neighbour ...``, with or without a colon after the vertex."""
    if re.match(rb"(?:[^\s:]++ ?:(?:[ \t].*+)?\n++)++\Z", source.utf8):
        source.utf8, source.separator = re.sub(rb"(?m)^([^\s:]++) ?:|[,\[\]]", rb"\1 ", source.utf8), " "
    table = split_table(source)
    rows = np.flatnonzero(~comment_rows(table))
    if len(rows) and (
        source.header or (source.header is None and re.search("(?i)neighbo|adjacen", table.quote(rows[0])))
    ):
        source.notes.append(f"header on line {table.lines[rows[0]]}")
        rows = rows[1:]
    return _neighbour_rows(table, rows, 1)


def parse_sif(source: Source) -> Graph:
    """Read Cytoscape's rows ``source type target ...``. With any tab in the file, only tabs separate."""
    table = Table(source, "\t" if re.search(rb"\t\S", source.utf8) else " ")
    rows = np.flatnonzero(~table.starts_with(b"#") | (table.initials(table.first, 1) > ord("#")))
    if (cut_short := table.widths[rows] == 2).any():
        raise table.error(rows[cut_short.argmax()], "expected a source, a type of interaction and a target")
    return _neighbour_rows(table, rows, 2)


def _neighbour_rows(table: Table, rows: Integers, start: int) -> Graph:
    fields, owners = table.fields(rows, start)
    labels, codes = table.labels(np.r_[table.first[rows], fields])
    for lone in np.flatnonzero(table.widths[rows] == 1) if table.separator == " " else ():
        if "\xa0" in labels[codes[lone]]:
            raise table.error(rows[lone], "no-break spaces do not separate labels; use plain ones")
    if not len(fields) and not all(re.fullmatch(r"[\w .-]+", label) for label in labels):
        raise table.source.error("no edges: no line has labels with a tab, comma, semicolon or space between")
    columns = {"type": table.values(rows, 1)[owners]} if start == 2 else {}
    return finish(table.source, labels, np.column_stack([codes[owners], codes[len(rows) :]]), columns)


def parse_metis(source: Source) -> Graph:
    """Read METIS: ``n m [code [weights]]``, then a line of neighbours, perhaps empty, for each vertex."""
    table = Table(source, " ")
    comments = comment_rows(table)
    rows = np.flatnonzero(~comments)
    if not len(rows) or not 2 <= table.widths[rows[0]] <= 4:
        raise source.error("METIS starts with the numbers of vertices and edges")
    counts: list[int] = table.integers(table.fields(rows[:1])[0], 0, 10**18, "a count").tolist()
    n, m, code, vertex_weights = counts + [0] * (4 - len(counts))
    source.check_declared(n)
    if not re.fullmatch("[01]{1,3}", str(code)):
        raise table.error(rows[0], "the third number of a METIS header has up to three digits, each 0 or 1")
    has_sizes, has_weights, has_edge_weights = map(int, f"{code:03}")
    start = has_sizes + has_weights * min(max(vertex_weights, 1), len(source.data))

    # Empty lines count, so a row's vertex is its distance from the header, less the comments between.
    place = (table.lines - comments.cumsum())[rows]
    vertices, rows = place[1:] - place[0] - 1, rows[1:]
    if (beyond := vertices >= n).any():
        raise table.error(rows[beyond.argmax()], f"the METIS header declares only {n:,} vertices {_OR_EDGES}")
    fields, owners = table.fields(rows, start)
    if has_edge_weights:
        is_vertex = (fields - table.first[rows][owners] - start) % 2 == 0
        fields, owners = fields[is_vertex], owners[is_vertex]
    edges = np.column_stack([vertices[owners], table.integers(fields, 1, n) - 1])
    once = edges[:, 0] <= edges[:, 1]
    listed, mirrored = edges[once], edges[edges[:, 0] >= edges[:, 1]]
    paired = np.array_equal(np.sort(listed @ [n, 1]), np.sort(mirrored @ [1, n]))
    if not paired or m != len(listed):
        raise source.error(
            f"the METIS header declares {m:,} edges, each to be listed at both its ends, but {len(edges):,} "
            f"neighbours are listed or they do not pair up {_OR_EDGES}"
        )
    columns = (
        {"weight": table.numbers(np.minimum(fields[once] + 1, table.widths.sum() - 1))}
        if has_edge_weights
        else {}
    )
    names = ["size"] * has_sizes + [
        "weight",
        *(f"weight {k}" for k in range(2, min(start, 100) - has_sizes + 1)),
    ] * has_weights
    attributes = {name: np.full(n, None) for name in names}
    for column, name in enumerate(names):
        attributes[name][vertices] = table.values(rows, column)
    return finish(source, range(1, n + 1), listed, columns, False, attributes=attributes)
