"""The tables of the alignment page, each held to its share of the page's 5 MB."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from markupsafe import escape
from numpy.typing import NDArray

from .. import metrics
from ..answers.explain import Explainer
from ..answers.side import Integers, group_sizes
from ..answers.verdict import disputed
from ..answers.words import chance_text, labels_at, short_label
from ..graphs.graph import Graph, edges_of
from ..result import Alignment

_CANDIDATES = 4
RIVAL_COLUMNS = 4
_CELL_BYTES, _ROW_BYTES = len("<td></td>"), 20  # the tags of a row, or of an explanation's button


@dataclass(frozen=True)
class _Budget:
    """The most rows to show and the most bytes to spend on them. Long labels get fewer rows."""

    rows: int
    size: int


# Together 4.4 MB. The charts, the overlay and all else have bounds of their own, and take under 0.5 MB.
_MATCHES, _MATCHES_EXPLAINED = _Budget(10_000, 1_600_000), _Budget(5_000, 1_600_000)
_UNMATCHED = _Budget(2_000, 200_000)  # for A and for B
_UNMATCHED_EXPLAINED = _Budget(1_000, 200_000)
_DIFFERENCES = _Budget(500, 100_000)  # for A and for B
_DISPUTED = _Budget(2_000, 200_000)
_SEEDS = _LEARNT = _Budget(1_000, 100_000)


@dataclass(frozen=True)
class Listing:
    """The rows of a table that are shown, out of `total`, and the explanations of some, by row."""

    rows: list[tuple[str, ...]]
    total: int
    why: dict[int, str] = field(default_factory=dict)


class Tables:
    """The tables about one alignment of `A` with `B`."""

    def __init__(self, A: Graph, B: Graph, alignment: Alignment) -> None:
        self.A, self.B, self.alignment = A, B, alignment
        self.explainer = Explainer(alignment)
        self.a, self.b = self.explainer.a, self.explainer.b

    def matches(self, conserved: NDArray[np.intp], truth: Integers | None) -> Listing:
        """Matches by falling confidence: all of them, or an even sample through that order."""
        order = np.argsort(-self.alignment.confidence, kind="stable")
        us = self.alignment.indices_A[_spread(order, _MATCHES.rows)]
        vs = self.a.partner[us]
        columns = [
            _labels(self.A, us),
            _labels(self.B, vs),
            list(map(chance_text, self.a.confidence[us].tolist())),
            _degrees(self.A, us),
            _degrees(self.B, vs),
            conserved[us].tolist(),
        ]
        if truth is not None:
            columns.append(
                np.where(truth[us] < 0, "unknown", np.where(truth[us] == vs, "right", "wrong")).tolist()
            )
        if self.alignment.alternatives:
            columns.append(self._other_candidates(us))
        return self._explained(us, columns, len(order), _MATCHES, _MATCHES_EXPLAINED)

    def unmatched(self) -> dict[str, Listing]:
        """For each graph, its unmatched vertices by falling degree: all of them, or an even sample."""
        listings = {}
        for name, graph, side in ("A", self.A, self.a), ("B", self.B, self.b):
            free = np.flatnonzero(side.partner < 0)
            degrees = np.diff(graph.adjacency.indptr)[free]
            us = _spread(free[np.argsort(-degrees, kind="stable")], _UNMATCHED.rows)
            columns: list[list[Any]] = [_labels(graph, us), _degrees(graph, us)]
            if name == "B":
                listings[name] = _listing(zip(*columns, strict=True), len(free), _UNMATCHED)
                continue
            if self.alignment.alternatives:
                columns.append(self._other_candidates(us))
            listings[name] = self._explained(us, columns, len(free), _UNMATCHED, _UNMATCHED_EXPLAINED)
        return listings

    def differences(self) -> dict[str, Listing]:
        """For each graph, the edges between two confident matches that the other graph lacks."""
        confident, A, B = self.alignment.confident, self.A, self.B
        a, b = self.alignment.indices_A[confident], self.alignment.indices_B[confident]
        listings = {}
        for side, graph, other, matches in ("A", A, B, Alignment(a, b)), ("B", B, A, Alignment(b, a)):
            edges, partners = edges_of(graph.adjacency), matches.partners(len(graph.labels))
            edges = edges[(partners[edges] >= 0).all(axis=1)]
            edges = edges[~metrics.is_conserved(edges, other.adjacency, partners)]
            own = _spread(edges, _DIFFERENCES.rows).T
            columns = [_labels(graph, end) for end in own], [_labels(other, partners[end]) for end in own]
            in_a, in_b = columns if side == "A" else columns[::-1]
            rows = zip(side * own.shape[1], *in_a, *in_b, strict=True)
            listings[side] = _listing(rows, len(edges), _DIFFERENCES)
        return listings

    def disputed(self) -> Listing:
        """The vertices on which the first few rivals differ, with their partner in each map."""
        rivals = self.alignment.rivals[:RIVAL_COLUMNS]
        vertices = disputed(self.alignment, rivals)
        us = _spread(vertices, _DISPUTED.rows)
        partners = [one.partners(len(self.A.labels))[us].tolist() for one in (self.alignment, *rivals)]
        columns = [[self.B.labels[v] if v >= 0 else "" for v in column] for column in partners]
        return _listing(zip(_labels(self.A, us), *columns, strict=True), len(vertices), _DISPUTED)

    def doubtful_seeds(self) -> Listing:
        seeds = self.alignment.doubtful_seeds
        return _listing((seeds[i] for i in _spread(np.arange(len(seeds)), _SEEDS.rows)), len(seeds), _SEEDS)

    def learnt(self) -> Listing:
        """The strongest correspondences of every source."""
        sources = [source for source in self.alignment.sources if source.table]
        each = max(_LEARNT.rows // max(len(sources), 1), 1)
        rows = [(one.name, x, y, f"{share:.2f}") for one in sources for x, y, share in one.table[:each]]
        return _listing(rows, sum(len(source.table) for source in sources), _LEARNT)

    def _other_candidates(self, us: Integers) -> list[str]:
        best = self.explainer.ranking.best(np.sort(us), _CANDIDATES)
        others: dict[int, list[str]] = {u: [] for u in us.tolist()}
        for u, v, chance in zip(*(column.tolist() for column in best[:3]), strict=True):
            if v != self.a.partner[u] and chance >= 0.001:
                others[u].append(f"{short_label(self.B.labels[v], 24)} ({chance_text(chance)})")
        sizes = group_sizes(self.a, self.b)[us].tolist()
        return [
            "; ".join([f"one of {size:,} interchangeable"] * (size > 1) + texts[: _CANDIDATES - 1])
            for size, texts in zip(sizes, others.values(), strict=True)
        ]

    def _explained(
        self, us: Integers, columns: list[list[Any]], total: int, budget: _Budget, explained: _Budget
    ) -> Listing:
        rows = [tuple(map(str, row)) for row in zip(*columns, strict=True)]
        kept = _affordable(rows, budget)
        chosen = _spread(np.arange(len(kept)), explained.rows)
        texts = [str(self.explainer.explain(u)) for u in us[kept[chosen]].tolist()]
        told = _affordable([(text,) for text in texts], explained)
        return Listing(labels_at(rows, kept), total, {int(chosen[i]): texts[i] for i in told})


def _listing(cells: Iterable[Sequence[Hashable]], total: int, budget: _Budget) -> Listing:
    rows = [tuple(map(short_label, row)) for row in cells]
    return Listing(labels_at(rows, _affordable(rows, budget)), total)


def _labels(graph: Graph, vertices: NDArray[np.integer]) -> list[str]:
    return list(map(short_label, labels_at(graph.labels, vertices)))


def _degrees(graph: Graph, vertices: Integers) -> Any:
    return np.diff(graph.adjacency.indptr)[vertices].tolist()


def _spread(items: NDArray[Any], most: int) -> NDArray[Any]:
    """At most `most` of the items, evenly spaced."""
    return np.asarray(items[np.linspace(0, len(items) - 1, min(most, len(items))).round().astype(int)])


def _affordable(rows: Sequence[tuple[str, ...]], budget: _Budget) -> Integers:
    """The positions of evenly spaced rows that fit the budget."""
    sizes = np.array(
        [len(escape("".join(row)).encode()) + _CELL_BYTES * len(row) + _ROW_BYTES for row in rows]
    )
    kept = np.arange(len(rows))
    while sizes[kept].sum() > budget.size:
        kept = _spread(np.arange(len(rows)), len(kept) * 19 // 20)
    return kept
