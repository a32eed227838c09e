"""The tie-break f of (162), in exact arithmetic."""

from fractions import Fraction
from typing import Any

from ..errors import InputError, require_integer
from .nested import Tree, code, from_code


def tie_break(t1: Tree, t2: Tree, max_children: int, *, check_domain: bool = True) -> Fraction:
    """The two trees' codes, joined by the digit tau + 1 and read as a fraction in base tau + 2.

    Parameters
    ----------
    t1, t2 : nested lists
    max_children : int
        The paper's tau.
    check_domain : bool
        Refuse a tree with more than tau children at a vertex, where f is not injective (E6).

    Examples
    --------
    >>> tie_break([[[], []], []], [[[]]], 2)
    Fraction(41013, 65536)
    """
    cap = require_integer("max_children", max_children, 1)
    first, second = code(t1), code(t2)
    if check_domain and max(first + second) > cap:
        raise InputError(f"a vertex has {max(first + second)} children, more than max_children = {cap}")
    digits = *first, cap + 1, *second
    numerator = 0
    for digit in digits:
        numerator = numerator * (cap + 2) + digit
    return Fraction(numerator, (cap + 2) ** len(digits))


def decode_tie_break(value: Fraction, max_children: int) -> tuple[list[Any], list[Any]]:
    """The pair of trees at which f takes this value, as in the proof of Lemma 23.

    Examples
    --------
    >>> decode_tie_break(Fraction(41013, 65536), 2)
    ([[[], []], []], [[[]]])
    """
    cap = require_integer("max_children", max_children, 1)
    remainder, denominator = value.as_integer_ratio()
    digits: list[int] = []
    # An expansion that ends does so within this many digits.
    while remainder and len(digits) < denominator.bit_length():
        digit, remainder = divmod(remainder * (cap + 2), denominator)
        digits.append(digit)
    if digits.count(cap + 1) == 1:
        separator = digits.index(cap + 1)
        second = digits[separator + 1 :]
        second += [0] * (sum(second) + 1 - len(second))  # the trailing zeros that a fraction drops
        pair = from_code(digits[:separator]), from_code(second)
        if tie_break(*pair, cap) == value:
            return pair
    raise InputError(f"{value} is not a value of f with max_children = {cap}")
