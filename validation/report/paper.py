"""The paper's statements and errata, and the table of its regime."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rbalign.theory.regime import Regime, regime

TITLE = (
    "Achieving Almost Exact Recovery in Almost Quadratic Time: "
    "Rank-Based Graph Matching via Local Tree Correlation Tests"
)


@dataclass(frozen=True)
class Statement:
    """An entry of statements.toml."""

    summary: str
    text: str
    finite: str = ""
    uses: list[str] = field(default_factory=list)
    at: list[float] | None = None


@dataclass(frozen=True)
class Erratum:
    """An entry of errata.toml. Each of `rows` is a place, a problem and a repair."""

    title: str
    kind: str
    claims: list[str]
    problem: str
    effect: str
    example: str = ""
    repair: str = ""
    false: list[str] = field(default_factory=list)
    edge_cases: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)


def _entries(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


STATEMENTS = {name: Statement(**entry) for name, entry in _entries("statements.toml").items()}
ERRATA = {name: Erratum(**entry) for name, entry in _entries("errata.toml").items()}
FALSE_AS_PRINTED = {claim: name for name, erratum in ERRATA.items() for claim in erratum.false}


def errata_of(claim: str) -> list[str]:
    """The errata that touch `claim`."""
    return [name for name, erratum in ERRATA.items() if claim in erratum.claims]


def scope(claim: str) -> str:
    """What a verdict on `claim` is a verdict on."""
    if claim in FALSE_AS_PRINTED:
        return "repaired form"
    if any(claim in erratum.edge_cases for erratum in ERRATA.values()):
        return "statement, bar an edge case"
    return "finite form" if STATEMENTS[claim].finite else "statement" if STATEMENTS[claim].at else "code"


def regimes() -> list[Regime]:
    """Two admissible choices of the exponents, one in the middle of their range and one near its edge."""
    exponents = [(0.5, 0.6, 0.8), (0.9, 0.2, 0.95)]
    return [regime(alpha=alpha, gamma=gamma, t=t, correlation=0.9) for alpha, gamma, t in exponents]
