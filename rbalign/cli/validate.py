"""`rbalign validate`: the validation suite, from a checkout or an installed package."""

import json
import os
import sys
import tempfile
from collections import Counter
from contextlib import redirect_stdout
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .summary import JsonOption, print_summary

CONTEXT_SETTINGS = {"allow_extra_args": True, "ignore_unknown_options": True}

_PACKAGE = Path(__file__).parent.parent


def validate(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("-o", "--output", "--report-dir", metavar="DIR", help="The report's folder.")
    ] = Path("reports/latest"),
    as_json: JsonOption = False,
) -> None:
    """Check the paper's statements against this package, and write a report.

    \b
    Other arguments go to pytest, for example:
      --size quick|default|deep     a tenth of the samples, or ten times as many
      --seed N                      the root seed
      -k otter, test_otter.py       only some of the checks
      --likelihood module:function  check your own likelihood ratio
      --aligner module:function     run the regression panel on your own aligner
      --workers N, --scheduler ADDRESS
    """
    suite = (
        _PACKAGE / "_validation" if (_PACKAGE / "_validation").is_dir() else _PACKAGE.parent / "validation"
    )
    results = output / "results.json"
    earlier = _stamp(results)
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr if as_json else sys.stdout):
        # The package stays as it was installed, and no setting of the user's own project applies.
        sys.dont_write_bytecode = True
        os.environ.update(
            PYTHONDONTWRITEBYTECODE="1",
            PYTEST_DISABLE_PLUGIN_AUTOLOAD="1",
            HYPOTHESIS_STORAGE_DIRECTORY=scratch,
        )
        (settings := Path(scratch, "pytest.ini")).write_text("[pytest]\n")
        import pytest

        options = [
            f"--config-file={settings}",
            f"--rootdir={suite}",
            f"--confcutdir={suite}",
            "-pno:cacheprovider",
        ]
        status = pytest.main(
            [*options, "-q", "--tb=short", f"--report-dir={output}", *_located(context.args, suite)]
        )
    if as_json and _stamp(results) != earlier:
        stored = json.loads(results.read_text("utf-8"))
        verdicts = Counter(check["verdict"] for check in stored["checks"])
        facts = {"passed": status == 0, "report": output, "checks": verdicts, "claims": stored["claims"]}
        print_summary(facts, [], as_json=True)
    misused = status in (pytest.ExitCode.USAGE_ERROR, pytest.ExitCode.NO_TESTS_COLLECTED)
    raise typer.Exit(2 if misused else int(status != pytest.ExitCode.OK))


def _located(arguments: list[str], suite: Path) -> list[str]:
    """The arguments, with the files of checks that they name found in `suite`; by default, all of it."""
    located = []
    for previous, argument in zip(["", *arguments], arguments, strict=False):
        name = argument.removeprefix("validation/")
        file = name.partition("::")[0]
        is_check = fnmatch(file, "test_*.py") and previous not in ("--deselect", "-k")
        if is_check and not (suite / file).is_file():
            known = ", ".join(sorted(path.name for path in suite.glob("test_*.py")))
            raise InputError(f"the suite has no {file}; its files are {known}")
        located.append(str(suite / name) if is_check else argument)
    return located if located != arguments else [str(suite), *arguments]


def _stamp(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None
