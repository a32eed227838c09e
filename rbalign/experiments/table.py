"""Trials as a CSV file that grows by one line a result, and so survives a kill."""

import csv
import io
import math
import os
from dataclasses import astuple, fields
from pathlib import Path

from ..errors import InputError
from .trials import Instance, Trial

FORMAT_VERSION = 1
_SCORES = ["accuracy", "precision", "brier", "giant_share", "seconds"]
COLUMNS = ["format_version", "method", *(each.name for each in fields(Instance)), *_SCORES, "refused"]
_HEADER = ",".join(COLUMNS).encode()


def read_trials(path: Path) -> list[Trial]:
    """The trials in a results file, without a last line that a kill cut short."""
    rows = list(csv.reader(io.StringIO(_whole_lines(path).decode(errors="replace"))))
    trials = []
    for number, row in enumerate(rows[1:], 2):
        try:
            version, method, family, n, mean_degree, correlation, repeat, rng, *scores, refused = row
            if version != str(FORMAT_VERSION):
                raise ValueError(f"its format version is {version}, and this rbalign reads {FORMAT_VERSION}")
            instance = Instance(family, int(n), float(mean_degree), float(correlation), int(repeat), int(rng))
            figures = {name: float(text or "nan") for name, text in zip(_SCORES, scores, strict=True)}
            trials.append(Trial(method, instance, refused=refused, **figures))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}") from error
    return trials


def resume(path: Path) -> list[Trial]:
    """Make `path` ready for `append`, and return the trials that it already holds."""
    path.touch()
    trials = read_trials(path)
    os.truncate(path, len(_whole_lines(path)))
    if not path.stat().st_size:
        path.write_bytes(_HEADER + b"\n")
    return trials


def append(path: Path, trial: Trial) -> None:
    """Add one trial, and see it on to the disk."""
    scores = ["" if math.isnan(score := getattr(trial, name)) else f"{score:.6g}" for name in _SCORES]
    with path.open("a", encoding="utf-8", newline="") as file:
        row = [FORMAT_VERSION, trial.method, *astuple(trial.instance), *scores, trial.refused]
        csv.writer(file, lineterminator="\n").writerow(row)
        file.flush()
        os.fsync(file.fileno())


def _whole_lines(path: Path) -> bytes:
    with path.open("rb") as file:
        header = file.readline(len(_HEADER) + 2)
        if header.rstrip(b"\r\n") != _HEADER and not _HEADER.startswith(header):
            raise InputError(f"{path} is not a results file: its first line should be {_HEADER.decode()}")
        content = header + file.read()
    return content[: content.rfind(b"\n") + 1]
