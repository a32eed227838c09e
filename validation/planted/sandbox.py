"""A private copy of the project, in which errors are planted one at a time."""

import compileall
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..harness.records import Verdict
from .catalogue import PlantedError

_TIME_LIMIT = 900  # seconds; an error that makes a check hang is not caught


class Sandbox:
    """The copy of `project` in `folder`, with a numba cache that only unplanted code ever writes to."""

    def __init__(self, project: Path, folder: Path) -> None:
        self.folder = folder
        for package in ("rbalign", "validation"):
            shutil.copytree(project / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
        (folder / "cache").mkdir()
        compileall.compile_dir(folder / "rbalign", quiet=2)

    def failures_unplanted(self, checks: list[str]) -> list[str]:
        """Which of `checks` fail with no error planted. This also fills the cache."""
        records, output = self._run(checks, self.folder / "cache", timeout=None)
        failures = [f"{r['id']}: {r['message']}" for r in records if r["crashed"] or _violated(r)]
        missing = [name for name in checks if not _named(name, records)]
        return failures + ([f"these did not run: {', '.join(missing)}\n{output[-2000:]}"] if missing else [])

    def try_error(self, error: PlantedError) -> tuple[dict[str, Any], str]:
        """The outcome of running the checks that `error` names with it planted, and its explanation."""
        target, cache = self.folder / error.file, self.folder / "planted-cache"
        source, stamp = target.read_text("utf-8"), target.stat()
        try:
            planted = error.planted_in(source)
        except ValueError as stale:
            return {"outcome": "stale", "caught_by": []}, str(stale)
        shutil.copytree(self.folder / "cache", cache)
        try:
            target.write_text(planted, "utf-8")
            # Both Python and numba trust a cached file whose source has the old time and size.
            os.utime(target, (stamp.st_atime, stamp.st_mtime + 2))
            records, output = self._run(error.checks, cache, "--until-caught", timeout=_TIME_LIMIT)
        except subprocess.TimeoutExpired:
            records, output = [], f"no answer in {_TIME_LIMIT} s"
        finally:
            target.write_text(source, "utf-8")
            os.utime(target, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
            shutil.rmtree(cache)
        caught = [name for name in error.checks if any(map(_violated, _named(name, records)))]
        missed = [record for name in error.checks if name not in caught for record in _named(name, records)]
        if caught == error.checks:
            outcome, why = "caught", next(filter(_violated, records))["message"]
        elif crashes := [record["message"] for record in missed if record["crashed"]]:
            outcome, why = "crashed", crashes[0]
        elif missed:
            outcome, why = "survived", "unnoticed by " + ", ".join(record["id"] for record in missed)
        else:
            outcome, why = "crashed", output[-1000:]
        return {"outcome": outcome, "caught_by": caught}, why

    def _run(
        self, checks: list[str], cache: Path, *options: str, timeout: float | None
    ) -> tuple[list[dict[str, Any]], str]:
        results = self.folder / "report" / "results.json"
        results.unlink(missing_ok=True)
        command = [sys.executable, "-m", "pytest", *(f"validation/{check}" for check in checks), *options]
        command += [
            "--workers=1",
            "--report-dir=report",
            "--results-only",
            "--assert=plain",
            "--tb=line",
            "-q",
        ]
        environment = {
            "NUMBA_CACHE_DIR": str(cache),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONPATH": str(self.folder),
            "OMP_NUM_THREADS": "1",
        }
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=timeout,
        )
        records = json.loads(results.read_text("utf-8"))["checks"] if results.exists() else []
        return records, done.stdout + done.stderr


def _violated(record: dict[str, Any]) -> bool:
    return bool(record["verdict"] == Verdict.VIOLATED)


def _named(name: str, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [record for record in records if name in (record["id"], record["id"].partition("[")[0])]
