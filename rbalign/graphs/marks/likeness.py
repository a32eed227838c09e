"""Pairs of vertices that are alike: by the user's scores, by their texts, or by their vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array, diags_array, hstack, vstack

from .kinds import Likeness, levels
from .pieces import pieces_of

RANK_GRADES, SCORE_GRADES = 7, 4
_MOST_PARTNERS = 64  # a pair is listed only if it is among so many best of both its vertices
_NEAREST = 10  # of the texts or vectors
_COMMON_PIECE = 300  # a piece of text that more share tells little, and would cost the square of that
_PAIRS_AT_ONCE = 4_000_000
_AXES = 8  # a tree of points helps in no more dimensions


def graded(name: str, scores: coo_array) -> Likeness:
    """Grade each pair by how many pairs of either vertex score higher, and then by the score's quantile."""
    ranks = [_ranks(ends, scores.data) for ends in scores.coords]
    kept = np.minimum(*ranks) < _MOST_PARTNERS
    by_rank = np.minimum(np.ceil(np.log2(1 + ranks[0] + ranks[1])), RANK_GRADES - 1)[kept]
    grades = SCORE_GRADES * by_rank + levels(-scores.data[kept].astype(float), SCORE_GRADES)
    pairs = scores.row[kept], scores.col[kept]
    return Likeness(name, coo_array((grades.astype(np.int32), pairs), shape=scores.shape).tocsr())


def best_of_rows(scores: NDArray[np.floating], count: int = _MOST_PARTNERS) -> coo_array:
    """The highest scores of each row of a dense matrix, bar those that equal the row's lowest."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(scores, -count, axis=1)[:, -count:]
    best = np.take_along_axis(scores, columns, axis=1)
    rows, places = np.nonzero(best > scores.min(axis=1, keepdims=True))
    return coo_array((best[rows, places], (rows, columns[rows, places])), shape=scores.shape)


def like_texts(texts_a: Sequence[str], texts_b: Sequence[str]) -> coo_array:
    """The cosine of each text's nearest few, over their pieces of three letters, weighted by rarity."""
    pieces, wholes = pieces_of([*texts_a, *texts_b])
    counts = np.bincount(pieces.indices, minlength=pieces.shape[1])
    vectors = pieces @ diags_array(np.log1p(pieces.shape[0] / counts).astype(np.float32))
    vectors = diags_array(1 / np.sqrt((vectors * vectors).sum(axis=1) + 1e-9)).tocsr() @ vectors
    # Equal texts must meet even if all their pieces are common, as those of accession numbers are.
    rare = hstack(
        [vectors[:, counts <= _COMMON_PIECE], wholes[:, wholes.sum(axis=0) <= _COMMON_PIECE]], "csr"
    )
    of_b, rare_b = vectors[len(texts_a) :], rare[len(texts_a) :].T.tocsr()
    step, blocks = _PAIRS_AT_ONCE // _COMMON_PIECE // 10, []
    for first in range(0, len(texts_a), step):
        block = rare[first : min(first + step, len(texts_a))] @ rare_b
        rows, partners = _highest_of_rows(block, _NEAREST)
        cosines = (vectors[first + rows] * of_b[partners]).sum(axis=1)
        blocks.append(coo_array((cosines, (rows, partners)), shape=block.shape))
    return coo_array(vstack(blocks))


def like_vectors(of_a: NDArray[np.floating], of_b: NDArray[np.floating]) -> coo_array:
    """Each vector's nearest few, scored by closeness. The leading columns must be the ones that vary most."""
    from scipy.spatial import KDTree  # slow to import

    count = min(4 * _NEAREST, len(of_b))
    if of_a.shape[1] > _AXES and len(of_a) * len(of_b) <= 100 * _PAIRS_AT_ONCE:
        step, lengths = max(_PAIRS_AT_ONCE // len(of_b), 1), (of_b**2).sum(axis=1)
        blocks = (lengths - 2 * of_a[first : first + step] @ of_b.T for first in range(0, len(of_a), step))
        near = np.vstack([np.argpartition(block, count - 1, axis=1)[:, :count] for block in blocks])
    else:
        near = KDTree(of_b[:, :_AXES]).query(of_a[:, :_AXES], range(1, count + 1), eps=1)[1]
    closeness = np.stack([-((of_a - of_b[column]) ** 2).sum(axis=1) for column in near.T], axis=1)
    best = best_of_rows(np.c_[closeness, np.full(len(of_a), -np.inf)], min(_NEAREST, count))
    return coo_array((best.data, (best.row, near[best.row, best.col])), shape=(len(of_a), len(of_b)))


def _highest_of_rows(scores: csr_array, count: int) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
    """The rows and the columns of the `count` highest entries of each row."""
    sizes = np.diff(scores.indptr)
    kept = np.repeat(sizes <= count, sizes)
    for row in np.flatnonzero(sizes > count).tolist():
        first, last = scores.indptr[row : row + 2]
        kept[first + scores.data[first:last].argpartition(-count)[-count:]] = True
    return np.repeat(np.arange(len(sizes)), np.minimum(sizes, count)), scores.indices[kept]


def _ranks(owners: NDArray[np.integer], scores: NDArray[np.floating]) -> NDArray[np.int64]:
    """How many other scores of the same owner are at least as high."""
    order = np.lexsort((-scores, owners))
    owners, scores = owners[order], scores[order]
    run = np.cumsum((np.diff(owners, prepend=-1) != 0) | (np.diff(scores, prepend=np.inf) != 0))
    ranks = np.empty(len(order), np.int64)
    ranks[order] = np.searchsorted(run, run, "right") - 1 - np.searchsorted(owners, owners)
    return ranks
