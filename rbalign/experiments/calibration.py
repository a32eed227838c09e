"""Stated confidence against the share of matches that are right, in bands."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..result import CONFIDENT

_FLOORS = [0.3, 0.5, 0.7, CONFIDENT]
BANDS = ["0.3 to 0.5", "0.5 to 0.7", "0.7 to 0.9", "0.9 or more"]
TOLERANCE = 0.1  # in each band but the last, between the share right and the stated one, over all families
FAMILY_TOLERANCE = 0.15  # how far one family may fall short
PRECISION = 0.95  # the least share right in the last band


def tally(confidence: ArrayLike, right: ArrayLike) -> NDArray[np.float64]:
    """Three rows by band: the matches, the sum of their confidence, and those that are right.

    A match that states no confidence counts as certain.

    Examples
    --------
    >>> tally([0.1, 0.5, 0.625, 1], [True, True, False, True]).tolist()
    [[0.0, 2.0, 0.0, 1.0], [0.0, 1.125, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0]]
    """
    stated = np.nan_to_num(np.asarray(confidence, float), nan=1.0)
    band = np.digitize(stated, _FLOORS)
    summed = np.ones(len(stated)), stated, np.asarray(right, float)
    return np.array([np.bincount(band, each, len(BANDS) + 1)[1:] for each in summed], float)
