"""A command's closing summary: words for people or, with --json, one object for scripts."""

import json
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, TextIO

import typer

JsonOption = Annotated[bool, typer.Option("--json", help="Give the summary as one JSON object.")]


def print_summary(
    facts: Mapping[str, Any], lines: Iterable[str], *, as_json: bool, file: TextIO | None = None
) -> None:
    """Print `lines`, or `facts` as JSON, to `file` (by default standard output)."""
    text = json.dumps(_plain(facts), allow_nan=False) if as_json else "\n".join(lines)
    print(text, file=file or sys.stdout)


def _plain(value: Any) -> Any:
    """`value` in the types of strict JSON, which has no NaN or infinity."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if isinstance(value, str | int | float | None) else str(value)
