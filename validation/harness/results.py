"""results.json: all that a run found, and all that the report knows of it."""

import json
import platform
import shutil
import subprocess
import tempfile
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any

import rbalign
from rbalign.errors import InputError

from .claims import CLAIMS, STATEMENTS
from .records import Record, Verdict, claim_verdict
from .statistics import ALPHA, FALSE_ALARM_BUDGET

FORMAT_VERSION = 1


@dataclass
class Results:
    """The records of a run. `problems` are reasons for red that belong to no one check."""

    checks: list[Record]
    size: str
    seed: int
    variants: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def of(self, claim: str) -> list[Record]:
        """The checks of one claim."""
        return [record for record in self.checks if record.claim == claim]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """The verdict on each statement of the paper, and on each other claim that has a check."""
        return {name: claim_verdict(self.of(name)) for name in CLAIMS if name in STATEMENTS or self.of(name)}

    def write(self, path: Path) -> None:
        """Write the results, and what is needed to repeat them, as strict JSON."""
        stored: dict[str, Any] = {"format_version": FORMAT_VERSION, **provenance()}
        stored |= {"false_alarm_budget": FALSE_ALARM_BUDGET, "alpha": ALPHA, "claims": self.verdicts}
        path.write_text(json.dumps(stored | asdict(self), allow_nan=False, default=float) + "\n", "utf-8")


def prepare_folder(folder: Path) -> None:
    """Make the report's folder, unless a report would overwrite files that are not an earlier report's."""
    results = folder / "results.json"
    ours = results.is_file() and b'"false_alarm_budget"' in results.read_bytes()
    for name in ("results.json", "README.md", "index.html"):
        if (folder / name).exists() and not ours:
            raise InputError(f"the report would overwrite {folder / name}; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()  # fails now, not after the run, if it is read-only


def provenance() -> dict[str, Any]:
    """The versions in use and, in a checkout, the commit."""
    versions = {"rbalign": rbalign.__version__, "python": platform.python_version()}
    versions |= {name: version(name) for name in ("numpy", "scipy", "numba", "mpmath", "sympy", "hypothesis")}
    project, commit = Path(rbalign.__file__).parent.parent, None
    if (project / ".git").exists() and shutil.which("git"):
        described = ["git", "--no-optional-locks", "describe", "--always", "--dirty"]
        commit = subprocess.run(described, cwd=project, capture_output=True, text=True).stdout.strip() or None
    return {"versions": versions, "commit": commit}
