"""Rooted trees counted one multiset at a time, and chi_k as the product (99)."""

import math

from mpmath import mp, mpf


def counts_by_depth(depth: int, max_size: int) -> list[int]:
    """Trees of depth <= `depth` by size: under the root, choose how many subtrees of each size to hang."""
    if depth == 0:
        return [0, 1] + [0] * (max_size - 1)
    forests = [1] + [0] * (max_size - 1)
    for size, kinds in enumerate(counts_by_depth(depth - 1, max_size)):
        if kinds:
            choices = [math.comb(kinds + copies - 1, copies) for copies in range(max_size // size + 1)]
            forests = [
                sum(choices[copies] * forests[total - copies * size] for copies in range(total // size + 1))
                for total in range(max_size)
            ]
    return [0, *forests]


def chi_by_product(depth: int, correlation: str, max_size: int) -> mpf:
    """Equation (99), over the subtrees of at most `max_size` vertices."""
    counts = counts_by_depth(depth - 1, max_size)
    s = mpf(correlation)
    return sum(-counts[size] * mp.log1p(-(s ** (2 * size))) for size in range(1, max_size + 1)) / 2


def otter_by_extrapolation(counts: list[int], order: int) -> tuple[mpf, mpf]:
    """C and C5 as the limits that Lemma 6 states, by polynomial extrapolation in 1/k from the last counts."""
    sizes = range(len(counts) - order, len(counts))

    def limit(values: list[mpf]) -> mpf:
        return sum(
            value * mp.fprod(mpf(size) / (size - other) for other in sizes if other != size)
            for size, value in zip(sizes, values, strict=True)
        )

    constant = limit([mpf(counts[size - 1]) / counts[size] for size in sizes])
    return constant, limit([counts[size] * mpf(size) ** 1.5 * constant**size for size in sizes])
