"""One tree as nested lists: ``[]`` is a single vertex, ``[[], []]`` a root with two leaves.

Nothing here recurses, so the depth of a tree is not bound by Python's stack.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from reprlib import repr as brief
from typing import Any, TypeVar

from ..errors import InputError, LimitError

Tree = Sequence[Any]
Code = tuple[int, ...]
Value = TypeVar("Value")

MAX_HEIGHT = 10_000


def require_tree(tree: object) -> Tree:
    """Return `tree` if its root is a list of subtrees, or raise an InputError."""
    if not isinstance(tree, list | tuple):
        raise InputError(f"a tree must be nested lists, such as [[], [[]]], got {brief(tree)}")
    return tree


def require_height(height: int) -> None:
    """Raise a LimitError if a tree reaches this depth and may not."""
    if height > MAX_HEIGHT:
        raise LimitError(f"a tree reaches depth {height:,}; the limit is {MAX_HEIGHT:,}")


def _fold(tree: Tree, combine: Callable[[list[Value]], Value]) -> Value:
    """Apply `combine` at each vertex to the values of its children, from the leaves up."""
    path: list[tuple[Tree, list[Value]]] = [(require_tree(tree), [])]
    while True:
        children, values = path[-1]
        if len(values) < len(children):
            require_height(len(path))
            path.append((require_tree(children[len(values)]), []))
            continue
        path.pop()
        if not path:
            return combine(values)
        path[-1][1].append(combine(values))


def _join(codes: Iterable[Code]) -> Code:
    ordered = sorted(codes, reverse=True)
    return len(ordered), *(digit for word in ordered for digit in word)


def code(tree: Tree) -> Code:
    """The code of Appendix F: equal for two trees exactly when they are isomorphic.

    Examples
    --------
    >>> code([[], [[], []]])
    (2, 2, 0, 0, 0)
    """
    return _fold(tree, _join)


def from_code(digits: Sequence[int]) -> list[Any]:
    """The tree whose vertices, in depth-first order, have these numbers of children.

    Examples
    --------
    >>> from_code((2, 2, 0, 0, 0))
    [[[], []], []]
    """
    finished: list[Any] = []
    for digit in reversed(digits):
        if not 0 <= digit <= len(finished):
            break
        finished.append([finished.pop() for _ in range(digit)])
    else:
        if len(finished) == 1:
            return list(finished[0])
    raise InputError(f"{brief(digits)} is not the code of a tree")


def canonical(tree: Tree) -> list[Any]:
    """The same tree with the children of every vertex in decreasing order of code."""
    return from_code(code(tree))


def size(tree: Tree) -> int:
    """The number of vertices."""
    return _fold(tree, lambda sizes: 1 + sum(sizes))


def height(tree: Tree) -> int:
    """The number of edges on the longest path down from the root."""
    return _fold(tree, lambda heights: 1 + max(heights, default=-1))


def automorphisms(tree: Tree) -> int:
    """The number of automorphisms that fix the root.

    Examples
    --------
    >>> automorphisms([[[], []], [[], []]])
    8
    """

    def combine(children: list[tuple[Code, int]]) -> tuple[Code, int]:
        codes = [word for word, _ in children]
        swaps = math.prod(map(math.factorial, Counter(codes).values()))
        return _join(codes), swaps * math.prod(count for _, count in children)

    return _fold(tree, combine)[1]
