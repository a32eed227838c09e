"""Rooted trees by brute force, and the map f as Appendix F prints it."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations, product
from typing import Any

Shape = tuple[Any, ...]


def shape(tree: Any, depth: int = 10**9) -> Shape:
    """The tree cut at `depth`, as sorted nested tuples."""
    return tuple(sorted(shape(child, depth - 1) for child in tree)) if depth else ()


def height(tree: Any) -> int:
    return max((1 + height(child) for child in tree), default=0)


def orderings(tree: Shape) -> set[Shape]:
    """The different ordered trees with this shape."""
    return {order for children in product(*map(orderings, tree)) for order in permutations(children)}


def shapes_of_size(size: int) -> set[Shape]:
    """Every tree is a smaller tree with one more leaf."""

    def grown(tree: Shape) -> Iterator[Shape]:
        yield (*tree, ())
        for i, child in enumerate(tree):
            yield from ((*tree[:i], bigger, *tree[i + 1 :]) for bigger in grown(child))

    return {shape(new) for old in shapes_of_size(size - 1) for new in grown(old)} if size > 1 else {()}


def count_automorphisms(tree: Any) -> int:
    """The permutations of the vertices that fix the root and keep each vertex's parent."""
    vertices, parents = [tree], [0]
    for number, vertex in enumerate(vertices):
        vertices += vertex
        parents += [number] * len(vertex)
    maps = ((0, *rest) for rest in permutations(range(1, len(parents))))
    return sum(all(parents[image[v]] == image[p] for v, p in enumerate(parents)) for image in maps)


def word(tree: Any) -> list[int]:
    """Steps 1 to 3 of Appendix F."""
    label = [len(tree)]
    for child in sorted(map(word, tree), reverse=True):
        label += child
    return label


def f(first: list[int], second: list[int], tau: int) -> Fraction:
    """(162), of two words."""
    base = Fraction(tau + 2)
    return (
        sum(digit / base**i for i, digit in enumerate(first, 1))
        + (tau + 1) / base ** (len(first) + 1)
        + sum(digit / base ** (len(first) + j + 1) for j, digit in enumerate(second, 1))
    )
