"""The moments of the statistic (78), by expanding it in independent centred Poisson variables."""

import math
from functools import cache
from itertools import product
from typing import Any

import sympy


@cache
def _centred_moment(order: int) -> list[int]:
    """The coefficients, in the mean m, of E (Poi(m) - m)^order, from its generating function."""
    m, t = sympy.symbols("m t")
    moment = sympy.exp(m * (sympy.exp(t) - 1 - t)).diff(t, order).subs(t, 0)
    return [int(coefficient) for coefficient in reversed(sympy.Poly(moment, m).all_coeffs())]


def moment(order: int, joint: Any, accepted: Any, mean_degree: Any, correlation: Any) -> Any:
    """E X^order under P. Correlation 0 gives the moment under Q.

    The roots share Poi(mu s joint[a][b]) children of types (a, b), and each has Poi(mu (1 - s) p_a) more.
    """
    types = range(len(joint))
    means: dict[tuple[int | None, int | None], Any] = {}
    for a in types:
        means[a, None] = means[None, a] = mean_degree * (1 - correlation) * sum(joint[a])
    if correlation != 0:
        means |= {(a, b): mean_degree * correlation * joint[a][b] for a, b in product(types, types)}
    ring, *variables = sympy.ring([f"v{i}" for i in range(len(means))], sympy.ZZ)

    def centred_count(side: int, kind: int) -> Any:
        return sum(variable for variable, key in zip(variables, means, strict=True) if key[side] == kind)

    terms = (centred_count(0, a) * centred_count(1, b) for a, b in product(types, types) if accepted[a][b])
    return sum(
        int(coefficient) * math.prod(map(_poisson_moment, powers, means.values()))
        for powers, coefficient in (sum(terms, ring.zero) ** order).items()
        if 1 not in powers
    )


def _poisson_moment(order: int, mean: Any) -> Any:
    return sum(coefficient * mean**power for power, coefficient in enumerate(_centred_moment(order)))
