"""`python -m validation.planted [NAME or TOPIC ...]`: plant each error, and fail unless all are caught."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import typer

from .catalogue import FOLDER, PlantedError, planted_errors, store_outcomes
from .sandbox import Sandbox


def main(
    names: Annotated[list[str] | None, typer.Argument(help="Errors or topics; by default all.")] = None,
    workers: Annotated[int, typer.Option(min=1, help="Errors tried at once.")] = 2,
) -> None:
    """Plant each error in a copy of the library and run the checks that it names.

    A run of all the errors stores its outcomes for the report.
    """
    errors = [error for error in planted_errors() if not names or {error.name, error.topic} & set(names)]
    if unknown := set(names or ()) - {name for error in errors for name in (error.name, error.topic)}:
        raise typer.BadParameter(f"no error or topic is called {', '.join(sorted(unknown))}")
    # A topic stays with one worker, which then warms only the checks of its own topics.
    topics = [[e for e in errors if e.topic == topic] for topic in dict.fromkeys(e.topic for e in errors)]
    outcomes: dict[str, Any] = {}
    with (
        tempfile.TemporaryDirectory(prefix="rbalign-planted-") as folder,
        ThreadPoolExecutor(workers) as pool,
    ):
        try:
            sandboxes = [Path(folder, str(number)) for number in range(min(workers, len(topics)))]
            topics.sort(key=len)
            list(pool.map(lambda path: _work(path, topics, outcomes), sandboxes))
        finally:
            topics.clear()  # after Ctrl-C, the workers take nothing more
    if not names:
        store_outcomes({error.name: outcomes[error.name] for error in errors if error.name in outcomes})
    escaped = [error.name for error in errors if outcomes.get(error.name, {}).get("outcome") != "caught"]
    print(f"{len(errors) - len(escaped)} of {len(errors)} planted errors were caught")
    if escaped:
        print("not caught:", " ".join(escaped))
        raise typer.Exit(1)


def _work(folder: Path, topics: list[list[PlantedError]], outcomes: dict[str, Any]) -> None:
    sandbox = Sandbox(FOLDER.parent.parent, folder)
    while topics:
        errors = topics.pop()
        checks = list(dict.fromkeys(check for error in errors for check in error.checks))
        if failures := sandbox.failures_unplanted(checks):
            print(
                f"{errors[0].topic}: the checks must pass before an error is planted", *failures, sep="\n  "
            )
            continue
        for error in errors:
            began = time.perf_counter()
            try:
                outcomes[error.name], why = sandbox.try_error(error)
            except ValueError as stale:
                outcomes[error.name], why = {"outcome": "stale", "caught_by": []}, str(stale)
            outcome, seconds = outcomes[error.name]["outcome"], time.perf_counter() - began
            print(
                f"{outcome:8} {seconds:3.0f} s  {error.name}: {why.splitlines()[0][:110] if outcome == 'caught' else why}",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
