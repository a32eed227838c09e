"""Remark 1: from the matrix M to a matching."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ..trees.levels import Indices


def uncrowded(matrix: ArrayLike | csr_array) -> tuple[Indices, Indices]:
    """The rows and columns of the ones that are left after clearing crowded rows, then crowded columns.

    Examples
    --------
    >>> rows, columns = uncrowded([[1, 1, 0], [0, 1, 0], [0, 0, 1]])
    >>> rows.tolist(), columns.tolist()
    ([1, 2], [1, 2])
    """
    rows, columns = csr_array(matrix).nonzero()
    alone = np.bincount(rows)[rows] == 1
    rows, columns = rows[alone], columns[alone]
    alone = np.bincount(columns)[columns] == 1
    return rows[alone].astype(np.int64), columns[alone].astype(np.int64)
