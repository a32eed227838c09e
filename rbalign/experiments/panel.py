"""The fixed pairs on which aligners are compared."""

from .trials import Instance

REPEATS = 8

# Family, n, mean degree and correlation. All are far from a threshold, where success is a matter of luck.
_KINDS = [
    ("erdos-renyi", 500, 3, 0.9),
    ("erdos-renyi", 400, 5, 0.85),
    ("erdos-renyi", 300, 4, 1),
    ("erdos-renyi", 150, 30, 0.95),
    ("regular", 200, 6, 0.98),
    ("small-world", 200, 8, 0.97),
    ("geometric", 150, 10, 0.99),
    ("scale-free", 300, 6, 0.9),
    ("clustered", 200, 6, 0.95),
    ("edge-subset", 300, 6, 0.8),
    ("smaller-a", 300, 6, 0.95),
    ("smaller-b", 300, 6, 0.95),
    ("grid", 64, 4, 0.97),
    ("unrelated", 100, 4, 1),
]
_NEAR_THRESHOLD = [
    ("erdos-renyi", 500, 3, 0.78),
    ("erdos-renyi", 500, 3, 0.75),
    ("erdos-renyi", 400, 4, 0.76),
    ("erdos-renyi", 300, 6, 0.78),
    ("edge-subset", 300, 6, 0.6),
    ("scale-free", 300, 6, 0.72),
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
