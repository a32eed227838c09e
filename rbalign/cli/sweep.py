"""`rbalign sweep`: methods over a grid of generated pairs."""

# ruff: noqa: B006  (typer reads the lists of defaults, and nothing changes them)

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError
from .summary import JsonOption, print_summary
from .workers import SchedulerOption, WorkersOption, running

_METHODS = "propagation, rank, threshold or module:function, each with options such as rank,depth=3."


def sweep(
    output: Annotated[Path, typer.Option("-o", "--output", help="The results, as CSV.")] = Path("sweep.csv"),
    method: Annotated[list[str], typer.Option(metavar="LIST", help=_METHODS)] = ["propagation"],
    n: Annotated[list[str], typer.Option("-n", "--n", metavar="LIST", help="Numbers of vertices.")] = [
        "1000"
    ],
    mean_degree: Annotated[list[str], typer.Option(metavar="LIST", help="Values of lambda.")] = ["3"],
    correlation: Annotated[list[str], typer.Option(metavar="LIST", help="Values of s.")] = ["0.9"],
    family: Annotated[list[str], typer.Option(metavar="LIST", help="Kinds of pair, as for generate.")] = [
        "erdos-renyi"
    ],
    repeats: Annotated[int, typer.Option(help="Pairs at each point of the grid.")] = 3,
    rng: Annotated[int, typer.Option(help="The seed of the pairs.")] = 0,
    plot: Annotated[
        Path | None, typer.Option(help="The plots, as HTML.  [default: beside the results]")
    ] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run methods over a grid of generated pairs, and plot their accuracy and time.

    A LIST is separated by commas, or given by repeating its option. Each result is written as it arrives;
    run the same command again to resume.
    """
    from ..experiments import curves
    from ..experiments import sweep as sweeps
    from ..experiments.methods import split_methods
    from ..graphs.atomic import atomic_write, check_outputs
    from ..report.charts_page import charts_page

    instances = sweeps.grid(
        _values("--family", family, str.strip),
        _values("-n", n, int),
        _values("--mean-degree", mean_degree, float),
        _values("--correlation", correlation, float),
        repeats=repeats,
        rng=rng,
    )
    check_outputs([output])
    plot = plot or output.with_suffix(".html")
    check_outputs([output, plot])
    with running(workers, scheduler) as progress:
        trials = sweeps.sweep(split_methods(method), instances, output, progress=progress)
    with atomic_write(plot) as file:
        file.write(charts_page(f"Sweep: {output.name}", curves.sweep_charts(trials)))
    means = curves.means(trials)
    refused = [trial for trial in trials if trial.refused]
    lines = [
        f"{each['accuracy']:8.3f} {each['seconds']:8.3f}  {each['method']} on {each['kind']}"
        for each in means
    ]
    if refused:
        lines.append(f"{len(refused)} refused; the first, {refused[0].instance}: {refused[0].refused}")
    print_summary(
        {"results": output, "plot": plot, "trials": len(trials), "refused": len(refused), "means": means},
        ["accuracy  seconds", *lines, f"{len(trials)} results are in {output}, and their plots in {plot}"],
        as_json=as_json,
    )


def _values(option: str, texts: list[str], convert: Callable[[str], Any]) -> list[Any]:
    try:
        return [convert(part) for part in ",".join(texts).split(",")]
    except ValueError as error:
        kind = "integers" if convert is int else "numbers"
        raise InputError(f"{option} takes {kind} separated by commas, got {','.join(texts)!r}") from error
