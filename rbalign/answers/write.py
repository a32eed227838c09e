"""Write the candidates and the unmatched vertices as CSV, with labels as safe as in a file of matches."""

from typing import TYPE_CHECKING, TextIO

import numpy as np

from ..graphs.write import label_cells, write_rows
from .candidates import Ranking
from .words import labels_at, rounded_down

if TYPE_CHECKING:
    from ..result import Alignment

_BLOCK_ROWS = 200_000


def write_candidates(file: TextIO, alignment: "Alignment", k: int) -> None:
    """Write up to `k` rows ``a,b,confidence,rank`` for each vertex of A, best first."""
    ranking, n = Ranking(alignment), len(alignment.labels_A)
    cells_A, cells_B = label_cells(alignment.labels_A), label_cells(alignment.labels_B)
    step = max(_BLOCK_ROWS // min(k, ranking.most()), 1)
    file.write("a,b,confidence,rank\n")
    for start in range(0, n, step):
        us, vs, chance, rank = ranking.best(np.arange(start, min(start + step, n)), k)
        values, codes = np.unique(rounded_down(chance, 4), return_inverse=True)
        chances = labels_at([f"{value:.4f}" for value in values], codes)
        write_rows(
            file, ",", labels_at(cells_A, us), labels_at(cells_B, vs), chances, map(str, rank.tolist())
        )


def write_unmatched(file: TextIO, alignment: "Alignment") -> None:
    """Write a row ``graph,vertex`` for each unmatched vertex of A, then of B."""
    file.write("graph,vertex\n")
    for side, labels in ("A", alignment.unmatched_A), ("B", alignment.unmatched_B):
        write_rows(file, ",", side * len(labels), label_cells(labels))
