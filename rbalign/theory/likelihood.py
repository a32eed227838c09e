"""The exact likelihood ratio L_d = P/Q of two trees, by recursion (7)."""

import math
from collections.abc import Iterable

import numpy as np

from ..errors import InputError, LimitError, require_positive
from ..trees.forest import Forest, concatenate
from ..trees.nested import Tree
from .likelihood_kernels import Floats
from .likelihood_tables import MAX_ENTRIES, Recursion

Trees = Forest | Iterable[Tree]


def require_model(mean_degree: float, correlation: float) -> tuple[float, float]:
    """Return lambda and s as floats, or raise an InputError."""
    return require_positive("mean_degree", mean_degree), require_positive("correlation", correlation, 1)


def _together(first: Trees, second: Trees, depth: int) -> tuple[Forest, Forest]:
    """The two lists of trees under one numbering."""
    first = Forest.of(first, depth)
    both = concatenate([first, Forest.of(second, depth)])
    return both[: len(first)], both[len(first) :]


def log_likelihood_ratio(t1: Tree, t2: Tree, *, mean_degree: float, correlation: float, depth: int) -> float:
    """log L_d(t1, t2): how much likelier two trees are under the correlated law than the independent one.

    Parameters
    ----------
    t1, t2 : nested lists
        A tree is the list of its root's subtrees, so ``[]`` is one vertex. Their order does not matter.
    mean_degree, correlation : float
        The paper's lambda > 0, and s in (0, 1].
    depth : int
        The paper's d. Vertices below it are ignored, and a leaf above it is known to have no children.

    Returns
    -------
    float
        The natural logarithm; -inf for L = 0, which happens at s = 1 alone.

    Raises
    ------
    LimitError
        If the trees are more than 10,000 deep, or so bushy that the answer would take minutes.

    Notes
    -----
    Each pair of distinct subtrees is computed once, in c c~ 2^min(c, c~) steps for c and c~ children, and in
    fewer when children are equal. About 22 different children on both sides is the limit.

    Examples
    --------
    >>> round(log_likelihood_ratio([[], [[]]], [[[]], []], mean_degree=2, correlation=0.8, depth=2), 6)
    2.308782
    """
    mean_degree, correlation = require_model(mean_degree, correlation)
    both = Forest.of([t1, t2], depth)
    table = log_likelihood_table(
        both[:1], both[1:], mean_degree=mean_degree, correlation=correlation, depth=depth
    )
    return float(table[0, 0])


def log_likelihood_ratios(
    first: Trees, second: Trees, *, mean_degree: float, correlation: float, depth: int
) -> Floats:
    """`log_likelihood_ratio` of each pair ``(first[i], second[i])``, on all cores.

    Examples
    --------
    >>> log_likelihood_ratios([[], []], [[], [[]]], mean_degree=2, correlation=1, depth=1).tolist()
    [2.0, -inf]
    """
    mean_degree, correlation = require_model(mean_degree, correlation)
    first, second = _together(first, second, depth)
    if len(first) != len(second):
        raise InputError(f"the two lists must have as many trees, got {len(first)} and {len(second)}")
    if correlation == 1 or not first.levels:  # eq. (70)
        return np.where(first.ids == second.ids, 0 - first.log_probabilities(mean_degree), -math.inf)
    steps = 20 * first.sizes * second.sizes / (1 + mean_degree) + 300
    return Recursion(first, mean_degree, correlation).pairs(first.ids, second.ids, steps)


def log_likelihood_table(
    first: Trees, second: Trees, *, mean_degree: float, correlation: float, depth: int
) -> Floats:
    """The matrix of `log_likelihood_ratio` between every tree of `first` and every tree of `second`.

    Examples
    --------
    >>> log_likelihood_table([[], [[]]], [[]], mean_degree=2, correlation=1, depth=1).tolist()
    [[2.0], [-inf]]
    """
    mean_degree, correlation = require_model(mean_degree, correlation)
    first, second = _together(first, second, depth)
    if len(first) * len(second) > MAX_ENTRIES:
        raise LimitError(f"a table of {len(first):,} by {len(second):,} is past the limit of {MAX_ENTRIES:,}")
    if correlation == 1:  # eq. (70)
        logs = 0 - first.log_probabilities(mean_degree)
        return np.where(first.ids[:, None] == second.ids, logs[:, None], -math.inf)
    recursion = Recursion(first, mean_degree, correlation)
    table, slots = recursion.table(recursion.subtrees(first.ids), recursion.subtrees(second.ids))
    return np.asarray(table[np.ix_(slots[0, first.ids], slots[1, second.ids])])
