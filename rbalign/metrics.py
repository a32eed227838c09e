"""How good an alignment is.

`A` and `B` are symmetric 0/1 adjacency matrices in CSR form, as `as_graph` and `correlated_pair` give them.
``truth[u]`` is the partner in B of vertex ``u`` of A, or -1 if none is known. A share of nothing is NaN.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_array, csr_array

from .graphs.graph import edges_of
from .result import Alignment


def accuracy(alignment: Alignment, truth: ArrayLike) -> float:
    """The share of the known true pairs that were found.

    Examples
    --------
    >>> accuracy(Alignment([0, 2], [1, 2]), [1, 0, -1])
    0.5
    """
    return _share(_judged(alignment, truth)[1].sum(), (np.asarray(truth) >= 0).sum())


def precision(alignment: Alignment, truth: ArrayLike, *, min_confidence: float | None = None) -> float:
    """The share of right matches, among those whose truth is known and that reach `min_confidence`.

    Examples
    --------
    >>> precision(Alignment([0, 2], [1, 2]), [1, 0, -1])
    1.0
    """
    counted, right = _judged(alignment, truth)
    if min_confidence is not None:
        counted &= alignment.confidence >= min_confidence
    return _share(right[counted].sum(), counted.sum())


def brier_score(alignment: Alignment, truth: ArrayLike) -> float:
    """The mean squared error of confidence, over the matches whose truth is known; lower is better.

    A match that states no confidence counts as certain.

    Examples
    --------
    >>> brier_score(Alignment([0, 1], [1, 2], confidence=[1, 0.5]), [1, 0, 2])
    0.125
    """
    known, right = _judged(alignment, truth)
    errors = np.nan_to_num(alignment.confidence, nan=1.0) - right
    return _share((errors[known] ** 2).sum(), known.sum())


def is_conserved(
    edges: NDArray[np.integer], B: csr_array, partners: NDArray[np.integer]
) -> NDArray[np.bool_]:
    """For each of these edges of A, whether `partners` (-1 for no match) maps it onto an edge of B."""
    tails, heads = partners[edges.T]
    conserved: NDArray[np.bool_] = (tails >= 0) & (heads >= 0)
    if conserved.any():
        conserved[conserved] = B[tails[conserved], heads[conserved]] != 0
    return conserved


def conserved_edges(A: csr_array, B: csr_array, alignment: Alignment) -> int:
    """The number of edges of A that the alignment maps onto edges of B.

    Examples
    --------
    >>> path = csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> conserved_edges(path, path, Alignment([0, 1, 2], [1, 0, 2]))
    1
    """
    return int(is_conserved(edges_of(A), B, alignment.partners(A.shape[0])).sum())


def edge_correctness(A: csr_array, B: csr_array, alignment: Alignment) -> float:
    """The share of the edges of A that are conserved.

    Examples
    --------
    >>> path = csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> edge_correctness(path, path, Alignment([0, 1, 2], [1, 0, 2]))
    0.5
    """
    return _share(conserved_edges(A, B, alignment), A.nnz // 2)


def s3_score(A: csr_array, B: csr_array, alignment: Alignment) -> float:
    """The symmetric substructure score: conserved edges over the union of A with B's matched part.

    Examples
    --------
    >>> path = csr_array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
    >>> round(s3_score(path, path, Alignment([0, 1, 2], [1, 0, 2])), 3)
    0.333
    """
    conserved = conserved_edges(A, B, alignment)
    matched = np.bincount(alignment.indices_B, minlength=B.shape[0])
    return _share(conserved, A.nnz // 2 + matched @ (B @ matched) // 2 - conserved)


def giant_share(A: csr_array, B: csr_array, truth: ArrayLike) -> float:
    """The share of the known true pairs that lie in the largest component of the common edges.

    Outside that component no method can do much, so this is the figure to read accuracy against.

    Examples
    --------
    >>> graph = csr_array([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    >>> giant_share(graph, graph, [0, 1, 2, 3])
    0.5
    """
    from scipy.sparse.csgraph import connected_components  # loads scipy.linalg, which slows every start

    truth, edges = np.asarray(truth, np.int64), edges_of(A)
    common = edges[is_conserved(edges, B, truth)]
    _, component = connected_components(coo_array((np.ones(len(common)), common.T), A.shape), directed=False)
    return _share(np.bincount(component[truth >= 0]).max(initial=0), (truth >= 0).sum())


def _judged(alignment: Alignment, truth: ArrayLike) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For each match, whether its truth is known and whether it is right."""
    expected = np.asarray(truth)[alignment.indices_A]
    return expected >= 0, expected == alignment.indices_B


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan
