"""Whether a graph could have come from the paper's model, in which beliefs can be taken at face value."""

import numpy as np

from ...native.kernels import tight_kernel
from ..arrays import Integers, Partners
from ..graph import SortedGraph

SMALL = 150  # vertices; below that no graph is locally a tree
# Each statistic may be off by a constant, and by some multiple of its sampling error.
_MEAN_SLACK, _MEAN_ERRORS = 0.15, 6
_SHARE_SLACK = 0.05  # of the vertices: in chains, or on a short cycle
_CYCLE_FACTOR, _CYCLE_SLACK = 1.3, 20
_SAMPLED_VERTICES, _SAMPLED_PATHS = 2000, 400_000  # at most; plenty to see clustering


def looks_typical(graph: SortedGraph, rng: np.random.Generator) -> bool:
    """Whether degrees, triangles and squares are as in an Erdős-Rényi graph."""
    if graph.n < SMALL:
        return False
    degree = graph.degree
    branching = max(graph.branching, 1e-9)
    poisson_mean = branching / -np.expm1(-branching)  # of the degrees above 0
    if (
        abs(poisson_mean - len(graph.head) / graph.n + branching / graph.n)
        > _MEAN_SLACK + _MEAN_ERRORS / graph.n**0.5
    ):
        return False
    # Chains, as in a road network, can have a Poisson law's first two moments.
    in_chains = branching * poisson_mean * np.exp(-branching) / 2
    if np.mean(degree == 2) > in_chains + _SHARE_SLACK + 2 / graph.n**0.5:
        return False
    count = int(min(graph.n, _SAMPLED_VERTICES, 1 + _SAMPLED_PATHS / (branching + 1) ** 2))
    sample = rng.choice(graph.n, count, replace=False)
    triangles, squares = _close_paths(graph, sample, np.zeros((2, graph.n), np.int32))
    paths = degree[sample].sum() * branching**2 / len(graph.head)
    allowed = _SHARE_SLACK * len(sample) + _CYCLE_SLACK
    return bool(
        triangles < _CYCLE_FACTOR * paths * branching + allowed
        and squares < _CYCLE_FACTOR * paths * branching**2 + allowed
    )


@tight_kernel
def _close_paths(graph: SortedGraph, sample: Integers, reached: Partners) -> tuple[int, int]:
    """The directed triangles and squares at the sampled vertices."""
    triangles = squares = 0
    for k, u in enumerate(sample):
        neighbours = graph.head[graph.start[u] : graph.start[u + 1]]
        for w in neighbours:
            for z in graph.head[graph.start[w] : graph.start[w + 1]]:
                if z != u:
                    if reached[0, z] != k + 1:
                        reached[0, z], reached[1, z] = k + 1, 0
                    squares += 2 * reached[1, z]
                    reached[1, z] += 1
        for w in neighbours:
            triangles += reached[1, w] * (reached[0, w] == k + 1)
    return triangles, squares
