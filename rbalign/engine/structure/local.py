"""All that the Markov chain asks of one graph."""

from typing import NamedTuple

import numpy as np

from ..arrays import Partners, Singles
from ..graph import SortedGraph
from .closeness import Closeness, closeness
from .triangles import triangles


class Structure(NamedTuple):
    """A graph with its close pairs, its cells of interchangeable vertices, and its triangles."""

    graph: SortedGraph
    near: Closeness
    cell: Partners
    triangles: Singles  # by edge

    @classmethod
    def of(cls, graph: SortedGraph, cell: Partners) -> "Structure":
        return cls(graph, closeness(graph), cell, triangles(graph, np.ones(len(graph.head), bool)))
