"""Sampled graph pairs laid side by side, so that one search reads one observation from each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import block_diag, csr_array

from rbalign.graphs.sampler import correlated_pair
from rbalign.trees.local import TREE, LocalTrees


class Batch(NamedTuple):
    """Independent pairs with the relabelling undone. `roots` holds the first vertex of each."""

    A: csr_array
    B: csr_array
    roots: NDArray[np.int64]


def sample_batch(n: int, mean_degree: float, s: float, rng: np.random.Generator, count: int) -> Batch:
    pairs = [correlated_pair(n, mean_degree, s, rng=rng) for _ in range(count)]
    roots = n * np.arange(count)
    truth = np.concatenate([pair.truth + root for pair, root in zip(pairs, roots, strict=True)])
    first = block_diag([pair.A for pair in pairs], format="csr")
    second = block_diag([pair.B for pair in pairs], format="csr")
    return Batch(first, second[truth][:, truth], roots)


def for_each_root(found: LocalTrees, values: NDArray[np.generic], *, empty: float) -> NDArray[np.float64]:
    """Spread the `values` of the trees that are not empty over all the roots."""
    spread = np.full(len(found.status), empty, float)
    spread[found.status == TREE] = values
    return spread
