"""The last step of every reader: name the vertices, sort them by label, and make the `Graph`."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..assemble import Columns, all_rows, assemble
from ..graph import Graph
from ..labels import distinct_names, in_order
from .source import Source


def finish(
    source: Source,
    ids: list[str] | range,
    rows: NDArray[np.integer],
    columns: Columns,
    declared: bool | None = None,
    *,
    names: list[str] | None = None,
    attributes: Columns | None = None,
    side: NDArray[np.bool_] | None = None,
) -> Graph:
    """The graph whose `rows` hold positions in `ids`. Its labels are the `names`, if any, or else the ids."""
    attributes = attributes or {}
    if not ids:
        raise source.error("the graph has no vertices")
    if source.label and source.label != "id" and source.label in attributes:
        names = as_names(attributes[source.label])
    elif source.label not in (None, "id") and attributes:
        raise source.error(f"no vertex attribute {source.label!r}; there are id, {', '.join(attributes)}")
    plain = list(map(str, ids)) if isinstance(ids, range) else ids
    given = distinct_names(names, plain) if names and source.label != "id" else plain
    labels, position = (plain, np.arange(len(ids))) if given is plain is not ids else in_order(given)
    order = np.empty(len(labels), np.int64)
    order[position] = np.arange(len(position))
    # An id that is another vertex's name can only confuse, once the caller has chosen the names.
    hidden = given == plain or (source.label and not set(given).isdisjoint(plain))
    return replace(
        assemble(labels, position[rows], columns, source.notes, declared=declared, directed=source.directed),
        ids=None if hidden else [plain[u] for u in order.tolist()],
        attributes={name: values[order] for name, values in attributes.items()},
        side=None if side is None or source.bipartite is False else side[order],
    )


def adopt(source: Source, graph: Graph, names: list[str] | None = None) -> Graph:
    """`finish` for a graph that was made from a library's object."""
    source.notes += graph.notes[1:]
    ids = graph.labels if isinstance(graph.labels, range) else list(map(str, graph.labels))
    marks: dict[str, Any] = {"names": names, "attributes": graph.attributes, "side": graph.side}
    done = finish(source, ids, *all_rows(graph), graph.directed, **marks)
    return replace(done, dropped=replace(done.dropped, loops=graph.dropped.loops))


def as_names(values: NDArray[Any]) -> list[str]:
    return ["" if value is None else str(value).strip() for value in values]
