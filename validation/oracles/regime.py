"""The conditions of the paper's proofs, with both sides written as they are printed."""

from collections.abc import Callable

from mpmath import e, exp, factorial, log, mpf, sqrt

OTTER = mpf("0.338321856899207695196112625717")
C1 = 2 * 10**6


def constants(alpha: float, gamma: float, s: float) -> tuple[mpf, mpf]:
    """beta and C2 of Appendix A-B."""
    eta = mpf(gamma + alpha - 1) / 2
    beta = -eta / log(s) if s < 1 else eta
    return beta, exp((gamma - alpha - eta + 1) / (2 * beta))


def holds(name: str, log_n: mpf, alpha: float, gamma: float, t: float, s: float, base_depth: int) -> bool:
    """Whether the condition `name` is true at n = exp(log_n). mpmath's exponents do not overflow."""
    beta, c2 = constants(alpha, gamma, s)
    lam, d, tau, ell = log_n**alpha, log_n**gamma, log_n**t, beta * log(log_n)
    n, c3, loss = exp(log_n), exp(base_depth) / C1, 3 * exp(-(log_n ** (alpha / 2)) / 2)
    half_target = exp(-log_n * log(log_n)) / 2
    conditions: dict[str, Callable[[], bool]] = {
        "positive_count": lambda: 1 - loss > 0,
        "reachable_target": lambda: sum(exp(-lam) * lam**k / factorial(k) for k in range(3)) <= 1 / log_n,
        "count_exceeds_target": lambda: n * loss < n / log_n,
        "cheap_ratio": lambda: d * tau ** (2 * d + 2) * factorial(tau) ** 2 < n,
        "tree_like_law": lambda: lam / n * 320 * e**4 * lam ** (2 * d) * log_n**2 <= 1,
        "union_bound": lambda: n ** (3 - log(log_n)) <= n ** (-mpf(1) / 3),
        "boosting_degree": lambda: sqrt(sqrt(lam)) * sqrt(OTTER) >= 15,
        "few_levels": lambda: 2 * ell <= lam * s,
        "no_cycle": lambda: (2 * d + 2) * lam * (lam * (4 - 2 * s)) ** (4 * d + 4) * log_n**2 / n < 1,
        "rare_hub": lambda: (e * lam / tau) ** tau <= exp(-tau / 2),
        "rare_hub_nearby": lambda: lam ** (d + 1) * exp(-tau / 2) <= exp(-tau / 4),
        "few_capped": lambda: exp(log_n ** (alpha / 2) / 2 - tau / 4) <= exp(-(log_n ** (alpha / 2)) / 2),
        "small_balls": lambda: lam >= 4 and 8 * e**2 * lam**d * log_n <= n,
        "coupling": lambda: d * (2 * lam * (2 - s)) ** (2 * d + 1) * log_n**2 / n <= 1 / sqrt(n),
        "boosting_step": lambda: base_depth <= d - ell - 1,
        "boosted_power": lambda: exp(-(d - ell)) <= 1 / lam,
        "one_matching": lambda: -d / 2 >= -d + ell * (1 + log(c2) - log(s)) + log(2 * e * c2 * c3),
        "all_matchings": lambda: 2 * ell * (c2 / s) ** ell * log(lam) - d / (4 * c2) <= -d / (8 * c2),
        "matching_rate": lambda: exp(-((lam * s) ** ell) * d / (8 * c2)) <= half_target,
        "generation_rate": lambda: 2 * exp(-lam * c2**ell / 3 + lam * (exp(mpf(2) / 3) - 1)) <= half_target,
    }
    return bool(conditions[name]())
