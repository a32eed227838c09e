"""Verdicts, and the records that results.json and the report are made of."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import mpmath

from rbalign.report.chart import Chart

Number = float | str  # a string when JSON's numbers cannot hold it


class Verdict(StrEnum):
    """In order of precedence: a check takes the first verdict that one of its findings has."""

    VIOLATED = "violated"
    VACUOUS = "vacuous"
    UNDERPOWERED = "underpowered"
    OUTSIDE_HYPOTHESES = "outside-hypotheses"
    CONSISTENT = "consistent"
    EXACT = "exact"
    ILLUSTRATION = "illustration"
    NOT_RUN = "not-run"


SUPPORTING = (Verdict.EXACT, Verdict.CONSISTENT)


class Violation(AssertionError):
    """The evidence contradicts the claim. Any other exception is a crash, which is evidence of nothing."""


@dataclass
class Finding:
    """One comparison. Over many cases, `estimate` and `bound` are those of the tightest."""

    label: str
    verdict: Verdict
    method: str
    cases: int = 1
    vacuous_cases: int = 0
    estimate: Number | None = None
    relation: str = ""
    bound: Number | list[Number] | None = None
    slack: Number | None = None
    tolerance: float | None = None
    interval: list[Number] | None = None
    alpha: float = 0.0
    detectable_effect: Number | None = None


@dataclass
class Record:
    """Everything that one check found. A crash leaves the verdict `not-run` and sets `crashed`."""

    id: str
    claim: str
    title: str
    description: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    erratum: str | None = None
    repairs: str | None = None
    tests: int = 0
    verdict: Verdict = Verdict.NOT_RUN
    crashed: bool = False
    message: str = ""
    findings: list[Finding] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    command: str = ""
    seconds: float = 0.0

    @property
    def setting(self) -> str:
        """The parameters in a few words: by name if they are short, else by pytest's id."""
        named = ", ".join(f"{name} = {value}" for name, value in self.parameters.items())
        return named if len(named) <= 70 else self.id.partition("[")[2].removesuffix("]")


def strongest(verdicts: list[Verdict]) -> Verdict:
    """The verdict that takes precedence."""
    return min(verdicts, key=list(Verdict).index, default=Verdict.NOT_RUN)


def claim_verdict(records: list[Record]) -> Verdict:
    """A claim's verdict from those of its checks. A counterexample that holds is no support."""
    verdicts = [r.verdict for r in records if r.erratum is None or r.verdict == Verdict.VIOLATED]
    if Verdict.VIOLATED in verdicts:
        return Verdict.VIOLATED
    return strongest([verdict for verdict in verdicts if verdict in SUPPORTING] or verdicts)


def to_real(value: Any) -> Any:
    """`value` as an mpmath number (an interval gives its middle), or None if it is not a number."""
    try:
        return mpmath.mpf(mpmath.mpmathify(getattr(value, "mid", value), strings=False))
    except (TypeError, ValueError):
        return None


def to_number(value: Any) -> Number:
    """`value` as JSON can hold it."""
    real = to_real(value)
    if real is None:
        return str(value)[:300]
    fits = math.isfinite(float(real)) and (float(real) != 0 or real == 0)
    return float(real) if fits else str(mpmath.nstr(real, 6))
