"""The test Phi of Appendix A-A, on nested lists, line by line."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any

import networkx as nx

from .rooted_trees import Shape, shape


def star_law(mean_degree: float, max_degree: int) -> dict[Shape, float]:
    """p_h for the trees of depth 1."""
    return {((),) * c: math.exp(-mean_degree) * mean_degree**c / math.factorial(c) for c in range(max_degree)}


def empirical_law(trees: Iterable[Sequence[Any]], depth: int) -> dict[Shape, float]:
    """The share of each shape among `trees`."""
    counts = Counter(shape(tree, depth) for tree in trees)
    return {kind: count / counts.total() for kind, count in counts.items()}


def boost(
    member: Callable[[Shape, Shape], bool], law: dict[Shape, float], mean_degree: float, sigma: float
) -> Callable[[Shape, Shape], bool]:
    """Membership of F_{k+1}, from membership of F_k, by (75)."""
    member = cache(member)

    def centred(tree: Shape) -> dict[Shape, float]:
        return {h: tree.count(h) - mean_degree * law.get(h, 0) for h in {*law, *tree}}

    def boosted(first: Shape, second: Shape) -> bool:
        left, right = centred(first), centred(second)
        return math.fsum(left[h] * right[g] for h in left for g in right if member(h, g)) >= sigma

    return boosted


def matching_size(first: Shape, second: Shape, member: Callable[[Shape, Shape], bool], levels: int) -> int:
    """The size of a maximum matching in the graph W between the two generations number `levels`."""
    left, right = [first], [second]
    for _ in range(levels):
        left, right = ([child for tree in side for child in tree] for side in (left, right))
    edges = [(u, ~v) for u, h in enumerate(left) for v, g in enumerate(right) if member(h, g)]
    return len(nx.max_weight_matching(nx.Graph(edges)))
