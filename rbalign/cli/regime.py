"""`rbalign regime`: the paper's parameters, and the n from which its proofs apply."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from .summary import JsonOption, print_summary

if TYPE_CHECKING:
    from ..theory.regime import Regime


def regime(
    alpha: Annotated[float, typer.Option(help="lambda = (log n)^alpha, with 0 < alpha < 1.")],
    gamma: Annotated[float, typer.Option(help="d = (log n)^gamma, with 1 - alpha < gamma < 1.")],
    t: Annotated[float, typer.Option(help="tau = (log n)^t, with max(alpha, gamma) < t < 1.")],
    correlation: Annotated[float, typer.Option(help="s, above Otter's threshold 0.5817 and at most 1.")],
    n: Annotated[float | None, typer.Option("-n", "--n", help="A number of vertices, such as 1e6.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Give the paper's d, tau and lambda, and the n from which each condition in its proofs holds."""
    from ..theory.regime import regime as find_regime

    found = find_regime(alpha=alpha, gamma=gamma, t=t, correlation=correlation, n=n)
    facts = asdict(found) | {"onsets": [asdict(onset) | {"log_n": onset.log_n} for onset in found.onsets]}
    print_summary(facts, _lines(found), as_json=as_json)


def _lines(found: "Regime") -> Iterator[str]:
    for symbol, exponent, value in (
        ("lambda", found.alpha, found.mean_degree),
        ("d", found.gamma, found.depth),
        ("tau", found.t, found.tau),
    ):
        at_n = "" if value is None else f" = {value:.4g} at n = {found.n:g}"
        yield f"{symbol:<6} = (log n)^{exponent:g}{at_n}"
    yield f"For Phi: base depth {found.base_depth}, beta = {found.beta:.4g}, log C2 = {found.log_c2:.4g}"
    yield ""
    rows = [("place", "from log n", "from n", "" if found.n is None else "at this n", "condition")]
    for onset in found.onsets:
        verdict = {None: "", True: "holds", False: "fails"}[onset.holds]
        rows.append((onset.place, onset.log_n_text, onset.n_text, verdict, onset.statement))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width).rstrip()
    yield ""
    yield "Logarithms are natural. Terms o(1) are dropped, and the constants hidden in O(.) are taken as 1."
