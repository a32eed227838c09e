"""When two likelihood ratios count as equal."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

GRID = 2.0**-30


def on_grid(log_ratios: ArrayLike) -> NDArray[np.float64]:
    """Round log L to the nearest multiple of 2^-30, so that rounding errors do not split exact ties (E3).

    Examples
    --------
    >>> on_grid([0.1 + 0.2, 0.3, -np.inf]).tolist()
    [0.2999999998137355, 0.2999999998137355, -inf]
    """
    with np.errstate(over="ignore"):
        return np.asarray(np.rint(np.asarray(log_ratios, float) / GRID) * GRID)
