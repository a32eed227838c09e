"""Two variants of the likelihood ratio, to try under the validation suite: one sound, one subtly wrong.

From the root of the checkout:

    pytest validation/ --size quick --likelihood examples.ratio_variants:sound            # passes
    pytest validation/ --size quick --likelihood examples.ratio_variants:leaf_shortcut    # fails

A variant has the signature of `rbalign.log_likelihood_ratio`. It receives trees as nested lists, returns
log L, and needs nothing from rbalign.
"""

import math
from collections import Counter
from functools import lru_cache

from numpy import logaddexp


def sound(t1, t2, *, mean_degree, correlation, depth):
    """Recursion (7), rearranged: each child of the first root takes a partner or stays single, in turn."""
    return _log_ratio(_shape(t1, depth), _shape(t2, depth), depth, mean_degree, correlation, False)


def leaf_shortcut(t1, t2, *, mean_degree, correlation, depth):
    """The same, but the recursion ends at any two leaves with L = 1.

    That is right only at the cut-off depth. Higher up, two vertices that both have no children are evidence
    of correlation, worth a factor exp(mean_degree * correlation).
    """
    return _log_ratio(_shape(t1, depth), _shape(t2, depth), depth, mean_degree, correlation, True)


def _shape(tree, depth):
    """The tree cut at `depth`, as sorted tuples, so that equal subtrees share their cached results."""
    return tuple(sorted(_shape(child, depth - 1) for child in tree)) if depth else ()


@lru_cache(maxsize=500_000)
def _log_ratio(first, second, depth, mean_degree, correlation, stop_at_leaves):
    if depth == 0 or (stop_at_leaves and not first and not second):
        return 0.0
    single = math.log1p(-correlation) if correlation < 1 else -math.inf
    kinds = Counter(second)
    # For each way to leave so many free children of each kind, the log weight of the choices made so far.
    states = {tuple(kinds.values()): mean_degree * correlation}
    for child in first:
        paired = [
            math.log(correlation / mean_degree)
            + _log_ratio(child, kind, depth - 1, mean_degree, correlation, stop_at_leaves)
            for kind in kinds
        ]
        after = {free: weight + single for free, weight in states.items()}
        for free, weight in states.items():
            for kind, copies in enumerate(free):
                if copies:
                    fewer = (*free[:kind], copies - 1, *free[kind + 1 :])
                    chosen = weight + math.log(copies) + paired[kind]
                    after[fewer] = logaddexp(after.get(fewer, -math.inf), chosen)
        states = after
    ends = [weight + sum(free) * single if any(free) else weight for free, weight in states.items()]
    return float(logaddexp.reduce(ends))
