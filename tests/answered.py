"""A small alignment with every kind of answer, worked out by hand."""

import networkx as nx

from rbalign import Alignment, Alternatives, Source
from rbalign.graphs.convert import as_graph

# A letter is matched to its capital. The leaves k and l are twins; u and Z are unmatched.
EDGES_A = ["ab", "ac", "ad", "au", "bc", "ce", "de", "ek", "el"]
EDGES_B = ["AB", "AC", "AE", "AZ", "BC", "CE", "DE", "EK", "EL"]


def answered(**changes):
    graphs = []
    for labels, edges in ("abcdeklu", EDGES_A), ("ABCDEKLZ", EDGES_B):
        graph = nx.empty_graph(labels)
        graph.add_edges_from(map(tuple, edges))
        graphs.append(as_graph(graph))
    groups = [0, 1, 2, 3, 4, 5, 5, 7]
    confidence = [0.7, 0.95, 1, 0.4, 1, 0.5, 0.5]
    alternatives = Alternatives(
        [*range(7), 0, 0, 3, 7], [*range(7), 3, 1, 7, 7], [*confidence, 0.25, 0.05, 0.45, 0.3], groups, groups
    )
    facts = {
        "confidence": confidence,
        "graphs": tuple(graphs),
        "alternatives": alternatives,
        "related": True,
        "relatedness": 12.34,
        "rivals": [Alignment([0, 1, 2, 4, 5, 6], [1, 0, 2, 4, 5, 6])],
        "deciding_vertex": "b",
        "doubtful_seeds": [("c", "C")],
        "sources": [
            Source("edges", 3.25),
            Source("edge types", 0.5, table=[("friend", "ami", 0.93), ("foe", "ennemi", 0.8)]),
            Source("weights", None, "only A has them; give `weight=None`"),
        ],
    }
    return Alignment(range(7), range(7), **facts | changes)
