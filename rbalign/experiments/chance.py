"""How many edges an alignment conserves when there is nothing to find."""

from ..engine.align import align
from ..graphs.convert import GraphLike, as_graph
from ..graphs.graph import adjacency_from_edges
from ..randomness import Seed, generator


def chance_edges(A: GraphLike, B: GraphLike, *, threads: int | None = None, rng: Seed = 0) -> int:
    """The edges conserved in aligning `A` with a rewiring of `B` that keeps its degrees.

    Unrelated graphs that are both clustered share more than this, so it is a floor and not a test.
    """
    rng, adjacency = generator(rng), as_graph(B).adjacency
    rewired = adjacency_from_edges(adjacency.shape[0], rng.permutation(adjacency.indices).reshape(-1, 2))
    return align(A, rewired, effort="low", threads=threads, rng=rng).conserved_edges or 0
