"""Trials as a CSV file that grows by one line a result, and so survives a kill."""

import csv
import math
import os
from dataclasses import astuple, fields
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..graphs.atomic import naming
from ..graphs.labels import escape_formula, unescape_formula
from .trials import Instance, Trial

FORMAT_VERSION = 1
_SCORES = ["accuracy", "precision", "brier", "giant_share", "seconds"]
COLUMNS = ["format_version", "method", *(each.name for each in fields(Instance)), *_SCORES, "refused"]
_HEADER = ",".join(COLUMNS).encode()
_INTEGERS, _REALS = ["n", "repeat", "rng"], ["mean_degree", "correlation"]
_LONGEST_HEADER = 10_000  # another kind of file may be huge


def read_trials(path: Path) -> list[Trial]:
    """The trials in a results file, without a last line that a kill cut short."""
    return _read(path)[0]


def resume(path: Path) -> list[Trial]:
    """Make `path` ready for `append`, and return the trials that it already holds."""
    with naming(path), path.open("ab") as file:
        trials, whole = _read(path)
        file.truncate(len(whole))
        if not whole.endswith((b"\n", b"\r")):
            file.write(b"\n" if whole else _HEADER + b"\n")
    return trials


def append(path: Path, trial: Trial) -> None:
    """Add one trial, and see it on to the disk."""
    scores = ["" if math.isnan(score := getattr(trial, name)) else f"{score:.6g}" for name in _SCORES]
    values = [FORMAT_VERSION, trial.method, *astuple(trial.instance), *scores, escape_formula(trial.refused)]
    row, layout = dict(zip(COLUMNS, values, strict=True)), _Layout(path)
    with naming(path), path.open("a", encoding="utf-8", errors="backslashreplace", newline="") as file:
        csv.writer(file, delimiter=layout.separator, lineterminator="\n").writerow(map(row.get, layout.names))
        file.flush()
        os.fsync(file.fileno())


def _read(path: Path) -> tuple[list[Trial], bytes]:
    """The trials, and the file up to the end of the last whole line."""
    if path.stat().st_size <= len(_HEADER) and _HEADER.startswith(path.read_bytes()):
        return [], b""
    layout, content = _Layout(path), path.read_bytes()
    trials: list[Trial] = []
    # Each line is parsed alone, so that a stray quote cannot swallow those after it.
    for number, line in enumerate(content.splitlines(keepends=True)[1:], 2):
        try:
            if layout.is_cut_short(line):
                return trials, content[: -len(line)]
            if line.strip(b',;" \t\r\n'):
                trials.append(_trial(layout.row(line)))
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    return trials, content


class _Layout:
    """A file's separator and columns, which a spreadsheet may have changed."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            header = file.read(_LONGEST_HEADER).splitlines()[0]
        self.separator = max(",;\t", key=lambda separator: header.count(separator.encode()))
        self.names = [name.lower() for name in self.cells(header)]
        if lacking := [name for name in COLUMNS if self.names.count(name) != 1]:
            raise InputError(
                f"{path} is not a results file: its first line should have a column {lacking[0]}"
            )

    def cells(self, line: bytes) -> list[str]:
        text = line.decode("utf-8-sig", "replace")
        cells = next(csv.reader([text], delimiter=self.separator, skipinitialspace=True), [])
        return ["" if cell == "NA" else cell for cell in map(str.strip, cells)]  # R's empty cell is NA

    def row(self, line: bytes) -> dict[str, str]:
        if line.count(b'"') % 2:
            raise ValueError('a quote (") has no partner')
        if len(cells := self.cells(line)) != len(self.names):
            raise ValueError(f"expected {len(self.names)} cells, got {self.separator.join(cells)[:80]!r}")
        row = dict(zip(self.names, cells, strict=True))
        if self.separator == ";":  # where the comma is the decimal mark
            row |= {name: row[name].replace(",", ".") for name in _REALS + _SCORES}
        return row

    def is_cut_short(self, line: bytes) -> bool:
        """Whether `append` was killed within `line`. An editor, too, may leave out the last line end."""
        if line.endswith((b"\n", b"\r")):
            return False
        row = dict(zip(self.names, cells := self.cells(line), strict=False))
        if row.get("format_version", str(FORMAT_VERSION)) != str(FORMAT_VERSION):
            return False
        return (
            len(cells) < len(self.names) or line.count(b'"') % 2 == 1 or not row["seconds"] + row["refused"]
        )


def _trial(row: dict[str, str]) -> Trial:
    if (version := _number(row, "format_version")) != FORMAT_VERSION:
        raise ValueError(f"its format version is {version:g}, and this rbalign reads {FORMAT_VERSION}")
    instance = Instance(row["family"], **{name: _number(row, name) for name in _INTEGERS + _REALS})
    scores: dict[str, Any] = {name: _number(row, name) if row[name] else math.nan for name in _SCORES}
    return Trial(row["method"], instance, refused=unescape_formula(row["refused"]), **scores)


def _number(row: dict[str, str], name: str) -> Any:
    kind, wanted = (int, "an integer") if name in _INTEGERS else (float, "a number")
    try:
        return kind(row[name])
    except ValueError:
        raise ValueError(f"{name} must be {wanted}, got {row[name]!r}") from None
