"""`python -m validation.planted [NAME or TOPIC ...]`: plant each error, and fail unless all are caught."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, takewhile
from pathlib import Path
from queue import SimpleQueue
from threading import Event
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
    # A topic stays with one worker, which then runs only the checks of its own topics unplanted.
    topics = [list(topic) for _, topic in groupby(errors, lambda error: error.topic)]
    outcomes: dict[str, Any] = {}
    stop = Event()
    with tempfile.TemporaryDirectory(prefix="rbalign-planted-") as folder:
        idle: SimpleQueue[Sandbox] = SimpleQueue()
        for number in range(min(workers, len(topics))):
            idle.put(Sandbox(FOLDER.parent.parent, Path(folder, str(number))))

        def work(topic: list[PlantedError]) -> None:
            sandbox = idle.get()
            try:
                outcomes.update(_try_topic(sandbox, topic, stop))
            finally:
                idle.put(sandbox)

        pool = ThreadPoolExecutor(workers)
        try:
            list(pool.map(work, sorted(topics, key=len, reverse=True)))
        finally:
            stop.set()  # after Ctrl-C, the workers take nothing more
            pool.shutdown(cancel_futures=True)
    if not names:
        store_outcomes({error.name: outcomes[error.name] for error in errors if error.name in outcomes})
    escaped = [error.name for error in errors if outcomes.get(error.name, {}).get("outcome") != "caught"]
    print(f"{len(errors) - len(escaped)} of {len(errors)} planted errors were caught")
    if escaped:
        print("not caught:", " ".join(escaped))
        raise typer.Exit(1)


def _try_topic(sandbox: Sandbox, errors: list[PlantedError], stop: Event) -> Iterator[tuple[str, Any]]:
    checks = list(dict.fromkeys(check for error in errors for check in error.checks))
    if failures := sandbox.failures_unplanted(checks):
        print(f"{errors[0].topic}: the checks must pass before an error is planted", *failures, sep="\n  ")
        return
    for error in takewhile(lambda _: not stop.is_set(), errors):
        began = time.perf_counter()
        result, why = sandbox.try_error(error)
        why = why.partition("\n")[0][:110] if result["outcome"] == "caught" else why
        print(f"{result['outcome']:8} {time.perf_counter() - began:3.0f} s  {error.name}: {why}", flush=True)
        yield error.name, result


if __name__ == "__main__":
    typer.run(main)
