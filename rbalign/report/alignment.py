"""The page about one alignment, which tells a user whether to believe it."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from .. import __version__, metrics
from ..graphs.convert import GraphLike, as_graph
from ..graphs.graph import Graph, edges_of
from ..result import CONFIDENT, Alignment
from .chart import Chart, Series
from .overlay import draw_overlay, short_label
from .plots import chart_svg
from .style import COLOURS, templates

MAX_MATCH_ROWS = 10_000
MAX_EDGE_ROWS = 1_000
# Long labels get fewer rows, so that the page stays under 5 MB.
_BYTES_PER_ROW = 320


@dataclass(frozen=True)
class _Listing:
    """The rows of a table that are shown, out of `total`."""

    rows: list[tuple[Any, ...]]
    total: int


def alignment_page(
    A: GraphLike,
    B: GraphLike,
    alignment: Alignment,
    *,
    names: tuple[str, str] = ("A", "B"),
    truth: NDArray[np.int64] | None = None,
    remarks: Iterable[str] = (),
) -> str:
    """One self-contained HTML page about an alignment.

    Parameters
    ----------
    A, B : graph
        The graphs that were aligned, in any form that `align` takes.
    alignment : Alignment
    names : pair of str
        What to call the graphs.
    truth : numpy.ndarray, optional
        The true partner in B of each vertex of A, or -1; it adds accuracy to the page.
    remarks : iterable of str
        Sentences to put below the verdict.

    Returns
    -------
    str

    Examples
    --------
    >>> edge = np.array([[0, 1], [1, 0]])
    >>> alignment_page(edge, edge, Alignment([0, 1], [1, 0]))[:15]
    '<!DOCTYPE html>'
    """
    A, B = as_graph(A), as_graph(B)
    edges, partners = edges_of(A.adjacency), alignment.partners(len(A.labels))
    conserved = edges[metrics.is_conserved(edges, B.adjacency, partners)]
    n = max(len(A.labels), len(B.labels), 2)
    edge_counts = len(edges), B.adjacency.nnz // 2
    has_confidence = not np.isnan(alignment.confidence).all()
    template = templates("rbalign.report").get_template("alignment.html")
    return template.render(
        version=__version__,
        colours=COLOURS,
        graphs=[
            (side, short_label(name), graph) for side, name, graph in zip("AB", names, (A, B), strict=True)
        ],
        alignment=alignment,
        remarks=list(remarks),
        confident=int(alignment.confident.sum()) if has_confidence else None,
        expected_right=float(np.nansum(alignment.confidence)),
        edge_counts=edge_counts,
        conserved=len(conserved),
        random_edges=edge_counts[0] * edge_counts[1] / (n * (n - 1) / 2),
        accuracy=None if truth is None else metrics.accuracy(alignment, truth),
        giant_share=None if truth is None else metrics.giant_share(A.adjacency, B.adjacency, truth),
        confidence_chart=_confidence_chart(alignment) if has_confidence else None,
        degree_chart=_degree_chart(A, B),
        overlay=draw_overlay(A, B, alignment),
        matches=_match_rows(A, B, alignment, np.bincount(conserved.ravel(), minlength=n), truth),
        differences=_differing_edges(A, B, alignment),
    )


def _confidence_chart(alignment: Alignment) -> Markup:
    counts, bins = np.histogram(alignment.confidence[~np.isnan(alignment.confidence)], np.arange(21) / 20)
    bars = Series("matches", (bins[1:] + bins[:-1]) / 2, counts, "bars")
    chart = Chart("The spread of confidence", "confidence", "matches", [bars], marks={"": CONFIDENT})
    return chart_svg(chart, "confidence")


def _degree_chart(A: Graph, B: Graph) -> Markup:
    curves = []
    for side, graph, style in ("A", A, "line"), ("B", B, "dashed"):
        degrees, counts = np.unique(np.diff(graph.adjacency.indptr), return_counts=True)
        at_least = counts[::-1].cumsum()[::-1] / counts.sum()
        if len(degrees) == 1:
            style = "points"
        curves.append(Series(side, degrees, at_least, style))  # type: ignore[arg-type]
    heavy_tailed = max(curve.x[-1] for curve in curves) > 100
    y = "share with this degree or more"
    return chart_svg(Chart("The degree laws", "degree", y, curves, log_x=heavy_tailed, log_y=True), "degrees")


def _match_rows(
    A: Graph, B: Graph, alignment: Alignment, conserved: NDArray[np.intp], truth: NDArray[np.int64] | None
) -> _Listing:
    """Matches by falling confidence: all of them, or an even sample through that order."""
    order = _spread(np.argsort(-alignment.confidence, kind="stable"), MAX_MATCH_ROWS)
    a, b = alignment.indices_A[order], alignment.indices_B[order]
    expected = np.full(len(a), -1) if truth is None else truth[a]
    rows = zip(
        _labels(A.labels, a),
        _labels(B.labels, b),
        [
            "" if np.isnan(value) else f"{value:.3f}"
            for value in np.floor(alignment.confidence[order] * 1e3 + 1e-9) / 1e3
        ],
        np.diff(A.adjacency.indptr)[a].tolist(),
        np.diff(B.adjacency.indptr)[b].tolist(),
        conserved[a].tolist(),
        np.where(expected < 0, "unknown", np.where(expected == b, "right", "wrong")).tolist(),
        strict=True,
    )
    return _Listing(_within_budget(list(rows), MAX_MATCH_ROWS), len(alignment))


def _differing_edges(A: Graph, B: Graph, alignment: Alignment) -> dict[str, _Listing]:
    """For each graph, the edges between two confident matches that the other graph lacks."""
    a, b = alignment.indices_A[alignment.confident], alignment.indices_B[alignment.confident]
    differences = {}
    for side, graph, other, matches in ("A", A, B, Alignment(a, b)), ("B", B, A, Alignment(b, a)):
        edges, partners = edges_of(graph.adjacency), matches.partners(len(graph.labels))
        edges = edges[(partners[edges] >= 0).all(axis=1)]
        edges = edges[~metrics.is_conserved(edges, other.adjacency, partners)]
        own = _spread(edges, MAX_EDGE_ROWS // 2).T
        columns = (
            [_labels(graph.labels, end) for end in own],
            [_labels(other.labels, partners[e]) for e in own],
        )
        in_a, in_b = columns if side == "A" else columns[::-1]
        rows = list(zip(*in_a, *in_b, strict=True))
        differences[side] = _Listing(_within_budget(rows, MAX_EDGE_ROWS // 2), len(edges))
    return differences


def _labels(labels: Sequence[Hashable], vertices: NDArray[np.integer]) -> list[str]:
    return [short_label(labels[u]) for u in vertices.tolist()]


def _spread(items: NDArray[Any], most: int) -> NDArray[Any]:
    """At most `most` of the items, evenly spaced."""
    return np.asarray(items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)])


def _within_budget(rows: list[tuple[Any, ...]], most: int) -> list[tuple[Any, ...]]:
    sizes = np.array([len(escape("".join(map(str, row))).encode()) + 10 * len(row) for row in rows])
    kept = np.arange(len(rows))
    while sizes[kept].sum() > most * _BYTES_PER_ROW:
        kept = _spread(kept, len(kept) * 9 // 10)
    return [rows[i] for i in kept]
