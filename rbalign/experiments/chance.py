"""How many edges an alignment conserves when there is nothing to find."""

from ..engine.align import align
from ..graphs.convert import GraphLike, as_graph
from ..graphs.graph import adjacency_from_edges
from ..randomness import Seed, generator

_NEARLY_ALL = 0.9


def chance_edges(A: GraphLike, B: GraphLike, *, threads: int | None = None, rng: Seed = 0) -> int:
    """The edges conserved in aligning `A` with a rewiring of `B` that keeps its degrees.

    Unrelated graphs that are both clustered share more than this, so it is a floor and not a test. Marks are
    left out: a rewired edge has none, and they could only lead the search away from conserving edges.
    """
    rng, a, b = generator(rng), as_graph(A).adjacency, as_graph(B).adjacency
    n = max(a.shape[0], b.shape[0], 2)
    at_random = a.nnz * b.nnz // (2 * n * (n - 1))
    if 2 * at_random >= _NEARLY_ALL * min(a.nnz, b.nnz):  # rewiring would only merge edges
        return int(at_random)
    rewired = adjacency_from_edges(b.shape[0], rng.permutation(b.indices).reshape(-1, 2))
    return int(max(align(a, rewired, effort="low", threads=threads, rng=rng).conserved_edges or 0, at_random))
