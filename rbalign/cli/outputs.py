"""The files that `rbalign align` writes."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import with_flags
from .inputs import Inputs

if TYPE_CHECKING:
    from ..graphs.pairs import Pairs
    from ..result import Alignment


def write_tables(
    alignment: "Alignment", output: Path | None, candidates: int | None, unmatched: Path | None
) -> None:
    """Write the matches or the candidates, by default to standard output, and the unmatched vertices."""
    from ..answers.write import write_candidates, write_unmatched
    from ..graphs.atomic import atomic_write
    from ..graphs.write import write_pairs

    if not output and hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # the same bytes as in a file, in any locale
    with atomic_write(output) if output else nullcontext(sys.stdout) as file:
        if candidates:
            write_candidates(file, alignment, candidates)
        else:
            write_pairs(file, *alignment.matched_labels(), alignment.confidence)
        file.flush()
    if unmatched:
        with atomic_write(unmatched) as file:
            write_unmatched(file, alignment)


def write_report(
    path: Path, inputs: Inputs, alignment: "Alignment", truth: "Pairs | None", remarks: list[str]
) -> None:
    from ..graphs.atomic import atomic_write
    from ..report.alignment import alignment_page

    page = alignment_page(
        inputs.A,
        inputs.B,
        alignment,
        names=(inputs.paths[0].name, inputs.paths[1].name),
        truth=truth.partners(len(inputs.A.labels)) if truth else None,
        remarks=remarks,
        spell=with_flags,
    )
    with atomic_write(path) as file:
        file.write(page)
