"""The best answer and its rivals, with all else that was found."""

import math
from typing import Any

import numpy as np

from ...metrics import conserved_edges as edges_conserved
from ...result import Alignment, Alternatives
from ..arrays import Doubles, Integers
from ..conclusion.conclude import UNRELATED, Conclusion
from ..conclusion.sharing import Answer
from ..matching import Matching, conserved_edges
from ..model.hints import vertex_colours
from ..model.marks import supported_pairs, vertex_tables
from ..problem import Problem
from .leftovers import pair_by_marks, pair_isolated
from .naming import Naming
from .sources import sources

_FEW_VERTICES = 30  # every effort tries all the pairs of so few


def alignment(problem: Problem, found: Conclusion, naming: Naming) -> Alignment:
    """What was `found`, in the caller's own vertices."""
    best, *rivals = found.answers
    labels = naming.ordered(*(graph.labels for graph in naming.marked.graphs))
    places = naming.in_a, naming.in_b

    def labelled(us: Integers, partner: Matching) -> list[tuple[Any, Any]]:
        in_a, in_b = naming.ordered(places[0][us], places[1][partner.of_a[us]])
        return [(labels[0][u], labels[1][v]) for u, v in zip(in_a.tolist(), in_b.tolist(), strict=True)]

    deciding = labelled(np.array([found.deciding_vertex]), best.matching)[0][0] if rivals else None
    return _alignment(
        problem,
        found,
        naming,
        best,
        rivals=[_alignment(problem, found, naming, rival) for rival in rivals],
        deciding_vertex=deciding,
        doubtful_seeds=labelled(found.doubtful_seeds, problem.known),
        more_effort_could_help=not found.related
        and not found.too_small
        and problem.effort != "high"
        and problem.size > _FEW_VERTICES,
        sources=sources(problem, best.matching, naming),
    )


def _alignment(
    problem: Problem, found: Conclusion, naming: Naming, answer: Answer, **facts: Any
) -> Alignment:
    whole, in_a, in_b, marked = naming.seeds.copy(), naming.in_a, naming.in_b, naming.marked
    confidence, is_copy = (whole.of_a >= 0).astype(float), math.isinf(found.relatedness)
    us, vs = answer.matching.pairs()
    if marked.marks.are_on_vertices and not found.related:
        # The edges agree no better than by chance, so the marks alone are the better guide.
        pair_by_marks(marked, vertex_tables(marked.marks).factors, whole, confidence, False)
        confidence[naming.seeds.of_a < 0] *= UNRELATED
    us = us[whole.add_free(in_a[us], in_b[vs])]
    confidence[in_a[us]] = answer.confidence[us]
    if marked.marks.are_on_vertices and found.related:
        us, vs = supported_pairs(problem.a, problem.b, answer.matching)
        pair_by_marks(
            marked, vertex_tables(marked.marks, in_a[us], in_b[vs]).factors, whole, confidence, is_copy
        )
    if found.related:
        pair_isolated(marked, whole, confidence, is_copy, problem.rng)
    kept = conserved_edges(problem.a, problem.b, whole.within(in_a, in_b))
    correlation = kept / problem.edges if found.related else None
    if marked.is_thinned:
        kept = edges_conserved(
            marked.graphs[0].adjacency, marked.graphs[1].adjacency, Alignment(*whole.pairs())
        )
    us, vs = whole.pairs()
    if answer is found.answers[0]:
        facts["alternatives"] = _alternatives(problem, found, naming, whole, confidence)
    return Alignment(
        *naming.ordered(us, vs),
        confidence=np.minimum(confidence[us], 1),
        graphs=naming.ordered(*naming.marked.graphs),
        conserved_edges=kept,
        correlation=correlation,
        related=found.related,
        relatedness=found.relatedness,
        too_small=found.too_small,
        **facts,
    )


def _alternatives(
    problem: Problem, found: Conclusion, naming: Naming, whole: Matching, confidence: Doubles
) -> Alternatives:
    """The matched pairs, then those that compete with them."""
    groups = []
    for side, (inside, seeded) in enumerate(zip((naming.in_a, naming.in_b), naming.seeds, strict=True)):
        group = np.full(len(seeded), -1)
        group[inside] = problem.cells[side]
        colours = vertex_colours(naming.marked.marks, side, len(group))[group < 0]
        group[group < 0] = len(inside) + np.unique(colours, return_inverse=True)[1]
        groups.append(np.where(seeded >= 0, len(group) + np.arange(len(group)), group))
    us, vs = whole.pairs()
    ws, xs, chance = naming.in_a[found.chances.us], naming.in_b[found.chances.vs], found.chances.chance
    other = (groups[1][whole.of_a[ws]] != groups[1][xs]) | (whole.of_a[ws] < 0)
    other &= (naming.seeds.of_a[ws] < 0) & (naming.seeds.of_b[xs] < 0)
    pairs = naming.ordered(np.r_[us, ws[other]], np.r_[vs, xs[other]])
    return Alternatives(*pairs, np.minimum(np.r_[confidence[us], chance[other]], 1), *naming.ordered(*groups))
