"""The sweep in the limit of large degrees, where blocks are too large to form and a message is a belief.

To first order log Z is the sum of its weights, so log L(u, v) is the degree term plus the centred product
A P B of the beliefs P.
"""

import numpy as np

from ...native.workers import Workers
from ..arrays import Integers, Singles
from ..graph import SortedGraph
from ..matching import Matching
from ..memory import require_room_for_budget
from ..model.pair import PairModel

_MOST_ROUNDS = 40  # a match that has not come by then does not come
# A search for a rival is expected to fail, so on large graphs it gets only the rounds that success takes.
_CHALLENGING_WORK, _FEWEST_ROUNDS = 10**9, 8
_DAMPING = 0.8  # nothing here stops a pair from hearing its own echo
_ROWS_AT_ONCE = 256
_LEAST_DEGREE = 12  # below it, the first order of log Z is too rough
_PRODUCTS_A_MESSAGE = 300  # cost as much time as one message of a sweep
_DENSE_SPEED = 25  # a full matrix multiplies so much faster, for each entry, than a sparse one
_BELIEFS_A_MESSAGE = 4  # take as much memory
_CONVERGED = 0.9  # the overlap of two rounds' beliefs


def is_affordable(a: SortedGraph, b: SortedGraph, budget: int) -> bool:
    """Whether degrees are large enough for the limit, and a round costs no more than a sweep would."""
    return (
        len(a.head) >= _LEAST_DEGREE * a.n
        and len(b.head) >= _LEAST_DEGREE * b.n
        and _round_cost(a, b) <= _PRODUCTS_A_MESSAGE * budget
        and a.n * b.n <= _BELIEFS_A_MESSAGE * budget
    )


def dense_pairs(model: PairModel, known: Matching, workers: Workers) -> tuple[Integers, Integers, Singles]:
    """Each vertex of A with its favourite and the belief in it, after iterating on all pairs."""
    a, b = model.a, model.b
    if model.learns:  # a search for a rival repeats what has fitted
        require_room_for_budget(a.n * b.n)
    prior = np.log(model.degrees.whole)[a.kind][:, b.kind]
    if model.factors.weighs_vertices:
        for u in range(a.n):
            prior[u] += model.factors.of_pairs(np.full(b.n, u), np.arange(b.n))
    seeds = np.flatnonzero(known.of_a >= 0)
    prior[seeds, known.of_a[seeds]] += 50  # past any other term
    gain = np.float32(_DAMPING * model.slope())
    beliefs = _normalised(prior.copy())
    affordable = max(_CHALLENGING_WORK // _round_cost(a, b), _FEWEST_ROUNDS)
    for _ in range(_MOST_ROUNDS if model.learns else min(affordable, _MOST_ROUNDS)):
        evidence = _centred_product(a, _centred_product(b, beliefs.T, workers).T, workers)
        previous, beliefs = beliefs, _normalised(prior + gain * evidence)
        if (beliefs * previous).sum() > _CONVERGED * min(a.n, b.n):
            break
    return np.arange(a.n), beliefs.argmax(axis=1), beliefs.max(axis=1)


def _round_cost(a: SortedGraph, b: SortedGraph) -> int:
    return _product_cost(a) * b.n + _product_cost(b) * a.n


def _product_cost(graph: SortedGraph) -> int:
    return min(len(graph.head), graph.n**2 // _DENSE_SPEED)


def _centred_product(graph: SortedGraph, matrix: Singles, workers: Workers) -> Singles:
    """(A - d d' / 2m) matrix: the adjacency, less what the degrees predict."""
    adjacency, degree, matrix = graph.adjacency, graph.degree.astype(np.float32), np.ascontiguousarray(matrix)
    if _product_cost(graph) < len(graph.head):
        product = adjacency.toarray() @ matrix
    else:
        rows = range(0, graph.n, _ROWS_AT_ONCE)
        product = np.vstack(
            workers.map(lambda first: adjacency[first : first + _ROWS_AT_ONCE] @ matrix, rows)
        )
    product -= degree[:, None] * (product.sum(axis=0) / len(graph.head))
    return np.asarray(product)


def _normalised(log_ratio: Singles) -> Singles:
    log_ratio -= log_ratio.max(axis=1, keepdims=True)
    beliefs = np.exp(np.maximum(log_ratio, -30, out=log_ratio), out=log_ratio)
    for axis in (1, 0, 1, 0, 1, 0):
        beliefs *= np.float32(min(beliefs.shape) / beliefs.shape[1 - axis]) / beliefs.sum(
            axis=axis, keepdims=True
        )
    return beliefs
