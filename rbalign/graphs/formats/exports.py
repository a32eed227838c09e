"""Tables that are rewritten as CSV to be read: workbooks, and Cytoscape's and Neo4j's exports."""

import csv
import io
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from .header import endpoint_pairs
from .source import Source


def from_workbook(source: Source) -> Source:
    """The only sheet of an Excel workbook that holds anything, or the one named Edges."""
    from openpyxl import load_workbook

    with source.library("an Excel workbook"), source.archive(), warnings.catch_warnings(action="ignore"):
        sheets = load_workbook(io.BytesIO(source.data), read_only=True, data_only=True).worksheets
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs declare them wrongly
        filled = [sheet for sheet in sheets if any(cell is not None for row in sheet.values for cell in row)]
        chosen = [sheet for sheet in filled if sheet.title.lower() in ("edges", "links")] or filled
        if len(chosen) != 1:
            raise source.error(f"{len(filled)} sheets hold data; keep one, or name the one to read Edges")
        source.notes.append(f"sheet {chosen[0].title!r}")
        return _as_csv(source, chosen[0].values)


def from_export(source: Source) -> Source:
    """Cytoscape's edge table or Neo4j's export as an edge list; any other table as it is."""
    names = source.utf8[:10_000].partition(b"\n")[0].decode(errors="ignore").replace('"', "").split(",")
    with source.library("Cytoscape's or Neo4j's export"):
        if {"name", "interaction"} <= set(names) and not (source.columns or endpoint_pairs(names)):
            rows = [
                [*row["name"].split(f" ({row['interaction']}) "), *row.values()] for row in _records(source)
            ]
            if rows and all(len(row) == len(names) + 2 for row in rows):
                return _as_csv(source, [["source", "target", *names], *rows])
        if {"_id", "_start", "_end"} <= set(names):
            rows = [
                [row["_start"] or row["_id"], row["_end"], row["_start"] and row.get("_type", "")]
                for row in _records(source)
            ]
            return replace(_as_csv(source, [["source", "target", "type"], *rows]), columns=None)
    return source


def _records(source: Source) -> Iterable[dict[str, str]]:
    return csv.DictReader(io.StringIO(source.utf8.decode()), restval="")


def _as_csv(source: Source, rows: Iterable[Sequence[Any]]) -> Source:
    writer = csv.writer(text := io.StringIO())
    for row in rows:
        writer.writerow(row)
        source.check_unpacked(max(text.tell() - 2 * len(source.data), 0))
    return replace(source, data=text.getvalue().encode(), encoding="utf-8", separator=",")
