"""The fixed pairs on which aligners are compared."""

from itertools import cycle, islice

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
    ("halves", 200, 5, 0.95),
    ("mirror", 120, 6, 0.95),
    ("two-copies", 80, 6, 0.95),
    ("half-own", 160, 6, 0.95),
    ("jittered-mesh", 100, 6, 0.95),
    ("moved-edges", 40, 30, 0.995),
    ("directed", 200, 6, 0.75),
    ("typed-8", 200, 6, 0.65),
    ("weighted", 200, 5, 0.8),
    ("attributed", 200, 5, 0.7),
    ("noise-marks", 200, 5, 0.9),
    ("correlations", 50, 5, 0.9),
]
# Family, n and mean degree. An unrelated pair is searched to the end, so each repeat takes only the next few.
_UNRELATED = [
    ("blocks", 60, 9),
    ("purchases", 110, 3),
    ("hub", 100, 0.7),
    ("cliques", 120, 6),
    ("geometric", 40, 8),
    ("correlations", 40, 5),
    ("mesh", 80, 6),
    ("tree", 100, 2),
    ("co-authors", 80, 8),
    ("roads", 110, 2),
    ("power-law", 100, 6),
    ("regular", 60, 3),
    ("small-world", 80, 6),
    ("geometric", 120, 8),
    ("caves", 80, 7),
    ("communities", 80, 10),
    ("nearest", 80, 4),
    ("duplication", 100, 4),
    ("scale-free", 100, 2),
    ("clustered", 80, 6),
    ("directed", 80, 4),
    ("typed-8", 80, 4),
    ("weighted", 80, 4),
    ("attributed", 80, 4),
]
_UNRELATED_PER_REPEAT = 3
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
    232
    """
    if near_threshold:
        return [Instance(*kind, repeat) for repeat in range(repeats) for kind in _NEAR_THRESHOLD]
    unrelated = cycle([(f"unrelated-{family}", n, degree, 1) for family, n, degree in _UNRELATED])
    return [
        Instance(*kind, repeat)
        for repeat in range(repeats)
        for kind in [*_KINDS, *islice(unrelated, _UNRELATED_PER_REPEAT)]
    ]
