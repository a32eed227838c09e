"""What each kind of evidence told about a match."""

import math

import numpy as np
from numpy.typing import NDArray

from ...graphs.marks.kinds import GAP, REVERSED, Facet
from ...result import Source
from ..matching import Matching, images
from ..model.marks import MarkTables
from ..problem import Problem
from .naming import Naming

Indices = NDArray[np.integer]

_MOST_ROWS = 200


def sources(problem: Problem, matching: Matching, naming: Naming) -> list[Source]:
    """The edges, each kind of mark that was used, and each that was left out."""
    left_out = [Source(name, None, why) for name, why in naming.marked.left_out.items()]
    if not matching.size:
        marks = naming.marked.marks
        names = [each.facet.name for each in marks.attributes] + [each.name for each in marks.likenesses]
        return [Source(name, 0.0, "used, but no edges show what it is worth") for name in names] + left_out
    in_bits = 1 / math.log(2) / matching.size
    of_edges = problem.with_tables(MarkTables()).scorer.log_ratio(matching) * in_bits
    found = [Source("edges", of_edges, "only the strongest of a full graph" * naming.marked.is_thinned)]
    tables = {}
    for facet in filter(lambda facet: facet.is_shown, problem.marks.facets):
        image = images(problem.a, problem.b, matching.of_a)
        tables[facet.name] = _table(
            facet, problem.a.mark[image >= 0], problem.b.mark[image[image >= 0]], naming
        )
    for facet, _ in problem.marks.attributes:
        if facet.is_shown:
            tables[facet.name] = _table(facet, *matching.pairs(), naming)
    told = problem.learnt_from(matching).tables.told
    found += [Source(name, max(nats, 0) * in_bits, table=tables.get(name, ())) for name, nats in told.items()]
    return found + left_out


def _table(facet: Facet, of_a: Indices, of_b: Indices, naming: Naming) -> list[tuple[str, str, float]]:
    """For each class of the caller's A, commonest first, the class that it meets most, and in what share."""
    assert facet.names
    counts = np.zeros(facet.shape)
    np.add.at(counts, (facet.classes[0][of_a], facet.classes[1][of_b]), 1)
    counts, (names_a, names_b) = (counts.T if naming.flipped else counts), naming.ordered(*facet.names)
    totals = counts.sum(axis=1)
    counts[GAP], counts[:, GAP] = 0, 0
    rows = [
        k
        for k in np.argsort(-counts.max(axis=1), kind="stable")
        if counts[k].any() and not names_a[k].endswith(REVERSED)
    ]
    return [
        (names_a[k], names_b[counts[k].argmax()], float(counts[k].max() / totals[k]))
        for k in rows[:_MOST_ROWS]
    ]
