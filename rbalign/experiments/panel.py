"""The fixed pairs on which aligners are compared."""

from .trials import Instance

REPEATS = 8

# Family, n, mean degree and correlation. All are far from a threshold, where success is a matter of luck.
_KINDS = [
    ("erdos-renyi", 500, 3, 0.86),
    ("erdos-renyi", 400, 5, 0.8),
    ("erdos-renyi", 300, 4, 1),
    ("erdos-renyi", 150, 30, 0.9),
    ("regular", 150, 5, 0.97),
    ("small-world", 150, 6, 0.96),
    ("geometric", 150, 10, 0.99),
    ("scale-free", 300, 4, 0.9),
    ("clustered", 200, 6, 0.9),
    ("edge-subset", 300, 5, 0.7),
    ("smaller-a", 300, 4, 0.9),
    ("smaller-b", 300, 4, 0.9),
    ("grid", 64, 4, 0.97),
    ("unrelated", 50, 3, 1),
]
_NEAR_THRESHOLD = [
    ("erdos-renyi", 400, 3, 0.76),
    ("erdos-renyi", 400, 3, 0.72),
    ("erdos-renyi", 400, 4, 0.73),
    ("erdos-renyi", 300, 6, 0.73),
    ("edge-subset", 300, 6, 0.54),
    ("scale-free", 300, 6, 0.7),
]


def panel(repeats: int = REPEATS, *, near_threshold: bool = False) -> list[Instance]:
    """`repeats` small pairs of every kind that the engine handles, or of those that it only just does.

    Examples
    --------
    >>> len(panel())
    112
    """
    kinds = _NEAR_THRESHOLD if near_threshold else _KINDS
    return [Instance(*kind, repeat) for repeat in range(repeats) for kind in kinds]
