"""The one statistic behind `related`: by how many standard errors the map fits better than its decoy."""

import numpy as np

from ..arrays import Doubles, Flags
from ..matching import Matching, conserved
from ..problem import Problem
from ..refinement.chain import Chain
from ..structure.patches import patch_sizes, two_core
from ..structure.typical import SMALL
from .fit import fit, standard_score

RELATED = 2.5  # standard errors
_SEARCH_NOISE = 0.03  # in fit: on unrelated graphs the best of several searches leads the next by less
#: No decoy counts for more than this against a rigid map. Unrelated meshes, the next best, reach 0.65.
RIGID = 0.72
_HELD = 2  # edges that any swap would lose


def relatedness(problem: Problem, own: Doubles, yardstick: Doubles) -> float:
    """From the fit of the map at each vertex, and the fit that it has to beat there."""
    return standard_score((own - yardstick - _SEARCH_NOISE) * np.sqrt(problem.a.degree))


def disputed(answers: list[Matching], attempts: list[Matching]) -> Flags:
    """Where one of the best attempts follows no answer. There the map has an equal, and leads by nothing."""
    follows = [np.any([attempt.of_a == answer.of_a for answer in answers], axis=0) for attempt in attempts]
    return np.asarray(~np.all(follows, axis=0))


def rigid_fit(problem: Problem, matching: Matching) -> Doubles:
    """The fit of the pairs that their neighbours hold in place, in the largest patch of conserved cycles.

    A lattice nearly maps onto itself in so many ways that no decoy drops. Unlike a heap of blocks, though, it
    is placed whole once a few vertices are.
    """
    a, own = problem.a, fit(problem, matching)
    if own.mean() < RIGID:
        return 0 * own
    kept = conserved(a, problem.b, matching.of_a)
    core = two_core(a, kept)
    sizes = patch_sizes(a, kept & core[a.tail] & core[a.head])
    margins = Chain(problem.scorer, problem.structures, matching, problem.known, problem.rng).margins()
    return np.asarray(own * (core & (sizes == sizes.max()) & (margins >= _HELD)))


def is_too_small(problem: Problem, decoy: Doubles) -> bool:
    """Whether even a perfect fit would hardly stand out."""
    return problem.size < SMALL and relatedness(problem, np.ones(problem.a.n), decoy) < RELATED + 1
