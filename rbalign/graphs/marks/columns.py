"""Which edge columns the user means, and their weights as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..assemble import ZERO_NOTE, all_rows, assemble, is_absent, names_weight
from ..graph import Graph
from .cells import as_numbers


def column_of(graph: Graph, name: str | None) -> str | None:
    """The graph's own name for a column, if it has it. Reading renames one such as "Weight" to "weight"."""
    if name is None or name in graph.columns:
        return name
    return "weight" if "weight" in graph.columns and (names_weight(name) or name == "3") else None


def lacking(what: str, tables: Sequence[Mapping[str, Any]]) -> InputError:
    """The error for a column that neither graph has."""
    has_a, has_b = (", ".join(map(repr, list(table)[:9])) or "none" for table in tables)
    return InputError(f"neither graph has the {what}; A has {has_a}, and B has {has_b}")


def weighed_by(graph: Graph, weight: str | None) -> Graph:
    """The graph whose edges are the rows with no 0 in this column, and not in the one named "weight"."""
    if graph.rows is None or (graph.zero_rows is None and weight is None):
        return graph
    notes = [note for note in graph.notes if not note.endswith(ZERO_NOTE)]
    made = assemble(graph.labels, *all_rows(graph), notes, declared=graph.directed, weight=weight)
    parts = {name: getattr(made, name) for name in ("adjacency", "dropped", "notes", "rows", "columns")}
    return replace(graph, zero_rows=made.zero_rows, **parts)


def weights_of(graph: Graph, column: str | None, which: str) -> NDArray[np.float64] | None:
    """A weight for each row, or None if all edges weigh the same. An edge that has none weighs 1."""
    if column is None or graph.rows is None:
        return None
    cells = graph.columns[column]
    weights = as_numbers(cells)
    if not np.isfinite(weights).all():
        weights = np.where(is_absent(weights), 1, weights)
    is_edge = graph.rows[:, 0] != graph.rows[:, 1]
    if len(bad := np.flatnonzero(is_edge & ~np.isfinite(weights))):
        row = bad[(cells[bad] != "").argmax()] if cells.dtype == object else bad[0]  # text before gaps
        tail, head = (graph.labels[u] for u in graph.rows[row])
        found = repr(cells[row])[:120] if cells.dtype == object and cells[row] else str(weights[row])
        raise InputError(
            f"graph {which}: the {column} of the edge from {tail!r} to {head!r} is "
            f"{'missing (NaN)' if found == 'nan' else found}, and must be a number ({len(bad):,} of "
            f"{len(cells):,} are not); mend it, or ignore weights with `weight=None`"
        )
    return weights if is_edge.any() and np.ptp(weights[is_edge]) else None
