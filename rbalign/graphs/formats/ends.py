"""Which two columns hold the ends of the edges, where no name tells: those that share the most values."""

from itertools import combinations, pairwise
from operator import eq

from .table import is_integer, is_number

NARROW = 4  # two ends, a weight and a time
FEW = 10  # rows; below this, coincidences prove nothing

Ends = tuple[int, int]


def doubt_about(ends: Ends, columns: list[list[str]]) -> list[Ends] | None:
    """None if these plainly are the `ends`; otherwise the pairs of `columns` that may be, best first.

    >>> doubt_about((0, 1), [["a", "b"], ["b", "c"], ["1", "2"]]) is None
    True
    >>> doubt_about((0, 1), [["a", "b"], ["likes", "likes"], ["b", "c"]])
    [(0, 2)]
    """
    height, values = len(columns[0]), [set(column) - {""} for column in columns]
    numeric = [all(map(is_number, column)) for column in values]
    whole = [bool(column) and all(map(is_integer, column)) for column in values]
    indexed = ends[0] == 0 and whole[0] and all(int(a or 0) < int(b or 0) for a, b in pairwise(columns[0]))

    def overlap(a: int, b: int) -> float:
        return len(values[a] & values[b]) / max(len(values[a] | values[b]), 1)

    def has_loops(a: int, b: int) -> bool:
        return any(map(eq, columns[a], columns[b]))

    def is_simple(a: int, b: int) -> bool:
        return not has_loops(a, b) and len(set(zip(columns[a], columns[b], strict=True))) == height

    def filling(a: int, b: int) -> float:
        """How much of their range the two columns use: vertices are often numbered without a gap."""
        numbers = set(map(int, values[a] | values[b])) if whole[a] and whole[b] else set()
        return len(numbers) / (max(numbers, default=0) - min(numbers, default=0) + 1)

    def rivals(a: int, b: int) -> bool:
        if not (numeric[a] and numeric[b]):
            return overlap(a, b) > shared / 2
        if height < FEW or len(values[a] & values[b]) <= 5:
            return False
        keyed = indexed and a > 0
        if simple and shared and filling(*ends) > 0.75:  # whole weights meet vertex numbers only by chance
            return not has_loops(a, b) and keyed and (filling(a, b) > 0.9 or overlap(a, b) > 2 * shared)
        if simple and shared > 0.2 and not indexed and not is_simple(a, b):
            return False
        return overlap(a, b) > shared * (0.3 if keyed else 1 if is_simple(a, b) > simple else 1.5)

    shared, simple = overlap(*ends), is_simple(*ends)
    varied = [column for column in range(ends[0], len(columns)) if len(values[column]) > (height > 3)]
    others = [pair for pair in combinations(varied, 2) if pair != ends and rivals(*pair)]
    further = range(ends[1] + 1, len(columns))
    strangers = not (shared or (whole[0] and whole[1]))
    wordy = strangers and any(not numeric[c] and len(values[c]) > 1 for c in further)
    crowded = len(columns) > NARROW + ends[0] and any(
        numeric[c] == numeric[ends[1]] and 2 * overlap(ends[1], c) > shared for c in further
    )
    constant = len(columns) > NARROW and height >= FEW and ends[0] not in varied  # as the date in a log
    fractions = {numeric[c] and bool({".", ","} & set("".join(values[c]))) for c in ends}
    if not (others or wordy or crowded or constant or len(fractions) > 1):
        return None
    best = sorted(others, key=lambda pair: -overlap(*pair))[:1]
    return [pair for pair in [*best, ends] if overlap(*pair)]
