"""An igraph graph as a `Graph`. This needs no import of igraph."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from .assemble import assemble, objects, record_column, sides
from .graph import Graph
from .labels import distinct_names


def from_igraph(graph: Any, directed: bool | None = None) -> Graph:
    """`graph` with its directions and attributes. Vertices keep their order, and are labelled by `name`."""
    numbers = range(graph.vcount())
    rows = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.int32).reshape(-1, 2)
    columns = {name: record_column(graph.es[name]) for name in graph.edge_attributes()}
    attributes = {name: objects(graph.vs[name]) for name in graph.vertex_attributes()}
    names = attributes.get("name", attributes.get("_nx_name"))  # the latter, after Graph.from_networkx
    labels = numbers if names is None else _labels(names.tolist())
    found = assemble(labels, rows, columns, ["igraph graph"], declared=graph.is_directed(), directed=directed)
    side = sides(attributes.get("type"), found.adjacency)
    # Names that are numbers would be mistaken for the indices.
    ids = numbers if names is not None and all(isinstance(label, str) for label in labels) else None
    return replace(found, attributes=attributes, ids=ids, side=side)


def _labels(names: list[Any]) -> Sequence[Hashable]:
    if all(isinstance(name, Hashable) and name is not None for name in names) and len(set(names)) == len(
        names
    ):
        return names
    return distinct_names(["" if name is None else str(name) for name in names], range(len(names)))
