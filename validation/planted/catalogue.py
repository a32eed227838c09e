"""The planted errors, and the stored outcome of the last full run."""

import json
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
FOLDER = Path(__file__).parent
OUTCOMES = FOLDER.parent / "data" / "planted.json"


@dataclass(frozen=True)
class PlantedError:
    """In `file`, `old` becomes `new`. Each of `checks` must then find a violation."""

    topic: str
    name: str
    claim: str
    what: str
    file: str
    old: str
    new: str
    checks: list[str]

    def planted_in(self, source: str) -> str:
        """`source` with the error in it."""
        if (count := source.count(self.old)) != 1:
            raise ValueError(f"{self.name}: the text to replace occurs {count} times in {self.file}")
        return source.replace(self.old, self.new)


def planted_errors() -> list[PlantedError]:
    """Every error in the catalogue."""
    return [
        PlantedError(path.stem, **entry)
        for path in sorted(FOLDER.glob("*.toml"))
        for entry in tomllib.loads(path.read_text("utf-8"))["error"]
    ]


def stored_outcomes() -> dict[str, Any]:
    """By error's name, its `outcome` and the checks that it was `caught_by` in the last full run."""
    if not OUTCOMES.exists():
        return {}
    stored = json.loads(OUTCOMES.read_text("utf-8"))
    return dict(stored["errors"]) if stored["format_version"] == FORMAT_VERSION else {}


def store_outcomes(outcomes: dict[str, Any]) -> None:
    """Keep `outcomes` for the report."""
    text = json.dumps({"format_version": FORMAT_VERSION, "errors": outcomes}, indent=1)
    OUTCOMES.write_text(text + "\n", "utf-8")
