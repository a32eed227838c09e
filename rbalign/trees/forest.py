"""Many trees at once, with each distinct subtree stored once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, require_integer, require_positive
from .levels import Indices, Level, distinct
from .nested import Tree, require_height, require_tree

_NO_TREES = Level(np.zeros(1, np.int64), np.zeros(0, np.int64))


@dataclass(frozen=True, eq=False)
class Forest:
    """A sequence of unlabelled rooted trees, cut at one depth.

    An integer index gives a tree as nested lists; a slice, mask or index array gives a Forest.

    Attributes
    ----------
    depth : int
        The depth at which the trees are cut.
    ids : ndarray
        One number for each tree. Isomorphic trees share it, and it rises with the code of Appendix F.
    levels : tuple of Level
        ``levels[k]`` holds the distinct subtrees at depth ``k``, and `ids` index the first. Below the last
        there is only the single vertex. There are `depth` of them, or fewer if all trees end sooner.

    Examples
    --------
    >>> forest = Forest.of([[[], [[]]], [], [[[[]]], []]], depth=2)
    >>> forest.ids.tolist(), forest[2]
    ([1, 0, 1], [[[]], []])
    """

    depth: int
    ids: Indices
    levels: tuple[Level, ...]

    @classmethod
    def of(cls, trees: "Forest | Iterable[Tree]", depth: int) -> "Forest":
        """The forest of these trees, cut at `depth`."""
        depth = require_integer("depth", depth)
        if isinstance(trees, Forest):
            if depth > trees.depth:
                raise InputError(f"depth is {depth}, but the trees were cut at depth {trees.depth}")
            return trees if depth == trees.depth else _from_levels(depth, trees.ids, trees.levels[:depth])
        generation, roots = _number(trees)
        levels: list[Level] = []
        while generation and len(levels) < depth:
            require_height(len(levels))
            degrees = np.array([len(tree) for tree in generation])
            generation, children = _number(child for tree in generation for child in tree)
            levels.append(Level.of(degrees, children))
        return _from_levels(depth, roots, levels)

    @classmethod
    def from_offspring(cls, count: int, offspring: Sequence[NDArray[np.integer]], depth: int) -> "Forest":
        """The `count` trees whose vertices at depth ``k``, breadth first, have ``offspring[k]`` children."""
        if not offspring:
            return cls(depth, np.zeros(count, np.int64), ())
        # The last generation's children are all alike, and they are most of the vertices: never list them.
        seen = np.bincount(offspring[-1]) > 0
        degrees, ids = np.flatnonzero(seen), (np.cumsum(seen) - 1)[offspring[-1]]
        levels = [Level.of(degrees, np.zeros(degrees.sum(), np.int64))]
        for degrees_above in reversed(offspring[:-1]):
            level, ids = distinct(Level.of(degrees_above, ids))
            levels.append(level)
        return cls(depth, ids, tuple(reversed(levels)))

    def __len__(self) -> int:
        return len(self.ids)

    @overload
    def __getitem__(self, index: int) -> list[Any]: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> "Forest": ...
    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, int | np.integer):
            return replace(self, ids=self.ids[index])
        root: list[Any] = []
        generation = [(root, self.ids[index])]
        for starts, children in self.levels:
            parents, generation = generation, []
            for tree, kind in parents:
                for child in children[starts[kind] : starts[kind + 1]].tolist():
                    tree.append([])
                    generation.append((tree[-1], child))
        return root

    def __iter__(self) -> Iterator[list[Any]]:
        return (self[index] for index in range(len(self)))

    @property
    def degrees(self) -> Indices:
        """The number of children of each root."""
        return self.levels[0].degrees[self.ids] if self.levels else np.zeros_like(self.ids)

    @property
    def sizes(self) -> NDArray[np.float64]:
        """The number of vertices of each tree."""
        sizes = np.ones(1)
        for level in reversed(self.levels):
            sizes = 1 + level.total(sizes[level.children])
        return sizes[self.ids]

    def children(self) -> "Forest":
        """The subtrees under the roots, root by root: the first ``degrees[0]`` belong to the first tree."""
        if not self.levels:
            return replace(self, ids=self.ids[:0])
        return Forest(self.depth - 1, self.levels[0].take(self.ids).children, self.levels[1:])

    def log_probabilities(self, mean_degree: float) -> NDArray[np.float64]:
        """For each tree t, log p_t: the chance that a Poisson Galton-Watson tree cut at `depth` is t.

        Examples
        --------
        >>> Forest.of([[], [[]]], depth=2).log_probabilities(1.0).tolist()
        [-1.0, -2.0]
        """
        mean_degree = require_positive("mean_degree", mean_degree)
        logs = np.zeros(1)
        # Children of each kind t come in independent Poi(lambda p_t) numbers.
        for level in reversed(self.levels):
            terms = logs[level.children] + math.log(mean_degree) - np.log(level.copy_numbers)
            logs = level.total(terms) - mean_degree
        return logs[self.ids]


def concatenate(forests: Sequence[Forest]) -> Forest:
    """One forest with the trees of all these, which are cut at the same depth."""
    first = forests[0]
    if all(forest.levels is first.levels for forest in forests):
        return replace(first, ids=np.concatenate([forest.ids for forest in forests]))
    levels, shifts = [], np.zeros(len(forests), np.int64)
    for k in reversed(range(max(len(forest.levels) for forest in forests))):
        parts = [forest.levels[k] if k < len(forest.levels) else _NO_TREES for forest in forests]
        children = np.concatenate([part.children + shift for part, shift in zip(parts, shifts, strict=True)])
        levels.append(Level.of(np.concatenate([part.degrees for part in parts]), children))
        shifts = np.cumsum([0] + [len(part.starts) - 1 for part in parts[:-1]])
    roots = np.concatenate([forest.ids + shift for forest, shift in zip(forests, shifts, strict=True)])
    return _from_levels(first.depth, roots, levels[::-1])


def _number(trees: Iterable[Tree]) -> tuple[list[Tree], Indices]:
    """The different objects among `trees`, and which each one is. A list used twice is then read once."""
    trees = [require_tree(tree) for tree in trees]
    objects = {id(tree): tree for tree in trees}
    numbers = {key: number for number, key in enumerate(objects)}
    return list(objects.values()), np.array([numbers[id(tree)] for tree in trees], np.int64)


def _from_levels(depth: int, roots: Indices, levels: Sequence[Level]) -> Forest:
    """Merge the equal trees of each level, from the bottom up."""
    merged, ids = [], None
    for starts, children in reversed(levels):
        level, ids = distinct(Level(starts, np.zeros_like(children) if ids is None else ids[children]))
        merged.append(level)
    return Forest(depth, np.zeros_like(roots) if ids is None else ids[roots], tuple(reversed(merged)))
