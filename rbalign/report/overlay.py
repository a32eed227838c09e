"""A drawing of two graphs, one laid over the other by their alignment."""

from dataclasses import dataclass

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, shortest_path

from ..answers.words import chance_text, short_label
from ..graphs.graph import Graph, adjacency_from_edges, edges_of
from ..result import CONFIDENT, Alignment

# Past these a drawing is a hairball.
_MAX_VERTICES = 90
_MAX_EDGES = 260
_SIZE, _MARGIN = (720, 520), 14
_KINDS = {1: "a", 2: "b", 3: "both"}


@dataclass(frozen=True)
class Overlay:
    """Vertices as (point, kind, tooltip), edges as (point, point, kind); no `centre` if all are drawn."""

    size: tuple[int, int]
    vertices: list[tuple[list[float], str, str]]
    edges: list[tuple[list[float], list[float], str]]
    centre: str | None


def draw_overlay(A: Graph, B: Graph, alignment: Alignment) -> Overlay:
    """Lay out both graphs, or if they are large the neighbourhood of a match of median confidence."""
    # The union has the vertices of A, then the unmatched vertices of B.
    n_A = len(A.labels)
    unmatched = np.flatnonzero(np.bincount(alignment.indices_B, minlength=len(B.labels)) == 0)
    in_B = np.r_[alignment.partners(n_A), unmatched]
    place = np.argsort(in_B)[-len(B.labels) :]
    union = adjacency_from_edges(len(in_B), edges_of(A.adjacency))
    union += 2 * adjacency_from_edges(len(in_B), place[edges_of(B.adjacency)])
    confidence = np.full(len(in_B), np.nan)
    confidence[alignment.indices_A] = alignment.confidence

    whole = len(in_B) <= _MAX_VERTICES and union.nnz // 2 <= 2 * _MAX_EDGES
    shown = np.arange(len(in_B)) if whole else _neighbourhood(union, confidence)
    part = union[shown][:, shown]
    points = _positions(part).round(1).tolist()

    def describe(u: int) -> tuple[str, str]:
        if u >= n_A:
            return "b", f"{short_label(B.labels[in_B[u]])}, unmatched in B"
        if in_B[u] < 0:
            return "a", f"{short_label(A.labels[u])}, unmatched in A"
        stated = "" if np.isnan(confidence[u]) else f" (confidence {chance_text(confidence[u])})"
        tooltip = f"{short_label(A.labels[u])} = {short_label(B.labels[in_B[u]])}{stated}"
        return "confident" if confidence[u] >= CONFIDENT else "doubtful", tooltip

    return Overlay(
        _SIZE,
        [(point, *describe(u)) for point, u in zip(points, shown.tolist(), strict=True)],
        [(points[u], points[v], _KINDS[part[u, v]]) for u, v in edges_of(part).tolist()],
        None if whole else describe(shown[0])[1],
    )


def _neighbourhood(union: csr_array, confidence: NDArray[np.float64]) -> NDArray[np.integer]:
    """A centre that is typical, not flattering, and the vertices nearest to it."""
    degrees = np.diff(union.indptr)
    candidates = degrees >= min(3, degrees.max())
    if (rated := candidates & ~np.isnan(confidence)).any():
        candidates = rated
    vertices = np.flatnonzero(candidates)
    centre = vertices[np.argsort(confidence[vertices], kind="stable")[len(vertices) // 2]]
    nearest = breadth_first_order(union, centre, return_predecessors=False)[:_MAX_VERTICES]
    edges_so_far = np.bincount(edges_of(union[nearest][:, nearest])[:, 1], minlength=len(nearest)).cumsum()
    return np.asarray(nearest[edges_so_far <= _MAX_EDGES])


def _positions(part: csr_array) -> NDArray[np.float64]:
    distances = shortest_path(part, unweighted=True)
    distances[np.isinf(distances)] = distances[np.isfinite(distances)].max() + 1
    rows = {u: dict(enumerate(row)) for u, row in enumerate(distances.tolist())}
    layout = nx.kamada_kawai_layout(nx.empty_graph(len(rows)), dist=rows)
    points = np.array(list(layout.values()))
    low, span = points.min(axis=0), np.ptp(points, axis=0)
    unit = np.divide(points - low, span, out=np.full_like(points, 0.5), where=span > 1e-3)
    return np.asarray(_MARGIN + unit * (np.array(_SIZE) - 2 * _MARGIN))
