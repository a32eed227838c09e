"""Every unlabelled rooted tree of a given size."""

from functools import cache
from typing import Any

from ..errors import LimitError, require_integer
from .nested import Code, from_code

MAX_TREES = 1_000_000
MAX_SIZE = 200


@cache
def _codes(size: int, depth: int, cap: int) -> tuple[Code, ...]:
    """The codes of the trees within these limits."""
    if size == 1:
        return ((0,),)
    if depth == 0:
        return ()
    found: list[Code] = []
    # A tree is its first child, and the tree that remains without it.
    for first_size in range(1, size):
        for first in _codes(first_size, depth - 1, cap):
            # Codes are prefix-free, so the slice compares the second child with the first.
            found += [
                (rest[0] + 1, *first, *rest[1:])
                for rest in _codes(size - first_size, depth, cap)
                if rest[0] < cap and rest[1 : first_size + 1] <= first
            ]
            if len(found) > MAX_TREES:
                raise LimitError(f"the trees of size {size} are more than the limit of {MAX_TREES:,}")
    return tuple(sorted(found))


def trees_of_size(size: int, *, depth: int | None = None, max_children: int | None = None) -> list[list[Any]]:
    """Each unlabelled rooted tree on `size` vertices once, in increasing order of code.

    Parameters
    ----------
    size : int
        The number of vertices.
    depth, max_children : int, optional
        Keep only trees of at most this depth, and with at most this many children at each vertex.

    Examples
    --------
    >>> trees_of_size(3)
    [[[[]]], [[], []]]
    """
    if require_integer("size", size, 1) > MAX_SIZE:
        raise LimitError(f"size must be at most {MAX_SIZE}, got {size}")
    depth = size if depth is None else require_integer("depth", depth)
    cap = size if max_children is None else require_integer("max_children", max_children)
    try:
        return [from_code(word) for word in _codes(size, depth, cap)]
    finally:
        _codes.cache_clear()


def trees_up_to(size: int, *, depth: int | None = None, max_children: int | None = None) -> list[list[Any]]:
    """The trees of `trees_of_size` on 1 to `size` vertices, smallest first.

    Examples
    --------
    >>> len(trees_up_to(8, max_children=2))
    93
    """
    sizes = range(require_integer("size", size, 1), 0, -1)
    largest_first = [trees_of_size(each, depth=depth, max_children=max_children) for each in sizes]
    return [tree for trees in reversed(largest_first) for tree in trees]
