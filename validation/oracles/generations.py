"""The law of a generation's size by (90), one generation at a time."""

from typing import Any

import numpy as np
from scipy.stats import poisson


def size_law(mean_degree: float, level: int, max_size: int) -> Any:
    """P(size = 0, ..., max_size), less the paths that passed `max_size` in an earlier generation."""
    sizes = np.arange(max_size + 1)
    law = (sizes == 1).astype(float)
    for _ in range(level):
        parents = np.flatnonzero(law > 1e-40)
        law = poisson.pmf(sizes[:, None], mean_degree * parents) @ law[parents]
    return law
