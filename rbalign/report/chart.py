"""A plot as plain data, so that it can be stored as JSON and drawn later."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np


@dataclass
class Series:
    """One curve. `low` and `high`, if given, are the ends of an interval at each point."""

    label: str
    x: Any
    y: Any
    style: Literal["line", "dashed", "points", "bars"] = "line"
    low: Any = None
    high: Any = None
    colour: int | None = None  # a place in the palette, for curves that belong together

    def __post_init__(self) -> None:
        for name in ("x", "y", "low", "high"):
            if (values := getattr(self, name)) is not None:
                floats = [np.nan if value is None else float(value) for value in values]
                setattr(self, name, [value if np.isfinite(value) else None for value in floats])
                if len(floats) != len(self.x):
                    raise ValueError(f"{self.label!r} has {len(self.x)} x values and {len(floats)} of {name}")


@dataclass
class Chart:
    """Curves on one pair of axes. `marks` are labelled vertical lines; `ticks` name the x values 0, 1, ..."""

    title: str
    x: str
    y: str
    series: list[Series]
    log_x: bool = False
    log_y: bool = False
    marks: dict[str, float] = field(default_factory=dict)
    ticks: list[str] = field(default_factory=list)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Chart":
        """The inverse of `dataclasses.asdict`."""
        return cls(**{**stored, "series": [Series(**series) for series in stored["series"]]})
