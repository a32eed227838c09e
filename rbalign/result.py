"""The `Alignment` that every method returns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .answers import checks
from .answers.explain import Explainer, Explanation
from .answers.facts import CONFIDENT as CONFIDENT
from .answers.facts import Alternatives as Alternatives
from .answers.facts import Source as Source
from .answers.verdict import verdict
from .answers.words import labels_at
from .errors import InputError, require_integer

if TYPE_CHECKING:
    from .graphs.graph import Graph


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Alignment:
    """A one-to-one matching: vertex ``indices_A[i]`` of A is vertex ``indices_B[i]`` of B.

    Two index arrays, in any order, are enough to build one. The other attributes are optional keywords.

    Attributes
    ----------
    indices_A, indices_B : numpy.ndarray of int
        The matched vertices, sorted by `indices_A`. A vertex with no match is left out.
    confidence : numpy.ndarray of float
        For each match, the estimated chance that it is right; NaN if the method gives no estimate.
    labels_A, labels_B : sequence
        The names of all the vertices of each graph; by default those of `graphs`, or else indices.
    conserved_edges : int or None
        The number of edges of A that the matching maps onto edges of B.
    correlation : float or None
        The estimated share of one graph's edges that the other has too.
    related : bool or None
        Whether the graphs correspond at all; None if the method does not judge that.
    chance_edges : float or None
        The number of edges that aligning A with a random rewiring of B conserves, if that was tried.
    more_effort_could_help : bool
        Whether a higher `effort` would search further.
    graphs : tuple of two Graph, or None
        The graphs as they were aligned.
    alternatives : Alternatives or None
        The pairs that compete, and the groups of interchangeable vertices; read them with `candidates`.
    rivals : list of Alignment
        Other maps that fit about as well; usually empty.
    deciding_vertex : label or None
        The vertex of A whose true partner, given as a seed, would settle which of the maps is right.
    doubtful_seeds : list of (label, label)
        The known pairs that the evidence speaks against. They are kept all the same.
    relatedness : float or None
        The statistic behind `related`, in standard errors.
    too_small : bool
        Whether the graphs are too small for any match to show that they are related.
    sources : list of Source
        Each kind of evidence, and how much it told.

    Raises
    ------
    InputError
        If the indices are not a one-to-one matching, or a confidence is outside [0, 1].

    Examples
    --------
    >>> result = Alignment([2, 0], [0, 1], confidence=[0.5, 1], labels_A="abc", labels_B="xyz")
    >>> result
    <Alignment: 2 matches between 3 and 3 vertices, 1 confident>
    >>> result.mapping
    {'a': 'y', 'c': 'x'}
    """

    indices_A: NDArray[np.int64]
    indices_B: NDArray[np.int64]
    confidence: NDArray[np.float64]
    labels_A: Sequence[Hashable]
    labels_B: Sequence[Hashable]
    conserved_edges: int | None
    correlation: float | None
    related: bool | None
    chance_edges: float | None
    more_effort_could_help: bool
    graphs: "tuple[Graph, Graph] | None"
    alternatives: Alternatives | None
    rivals: Sequence["Alignment"]
    deciding_vertex: Hashable | None
    doubtful_seeds: Sequence[tuple[Hashable, Hashable]]
    relatedness: float | None
    too_small: bool
    sources: Sequence[Source]

    def __init__(
        self,
        indices_A: ArrayLike,
        indices_B: ArrayLike,
        *,
        confidence: ArrayLike | None = None,
        labels_A: Sequence[Hashable] | None = None,
        labels_B: Sequence[Hashable] | None = None,
        conserved_edges: int | None = None,
        correlation: float | None = None,
        related: bool | None = None,
        chance_edges: float | None = None,
        more_effort_could_help: bool = False,
        graphs: "tuple[Graph, Graph] | None" = None,
        alternatives: Alternatives | None = None,
        rivals: Sequence["Alignment"] = (),
        deciding_vertex: Hashable | None = None,
        doubtful_seeds: Sequence[tuple[Hashable, Hashable]] = (),
        relatedness: float | None = None,
        too_small: bool = False,
        sources: Sequence[Source] = (),
    ) -> None:
        if graphs:
            labels_A = graphs[0].labels if labels_A is None else labels_A
            labels_B = graphs[1].labels if labels_B is None else labels_B
        a, labels_A = checks.checked_side("indices_A", indices_A, labels_A)
        b, labels_B = checks.checked_side("indices_B", indices_B, labels_B)
        checks.require_shape("indices_B", b, a)
        confidence = np.full(len(a), np.nan) if confidence is None else confidence
        chance = checks.checked_chances("confidence", confidence, a)
        order = np.argsort(a, kind="stable")
        vars(self).update(
            indices_A=a[order],
            indices_B=b[order],
            confidence=chance[order],
            labels_A=labels_A,
            labels_B=labels_B,
            conserved_edges=None if conserved_edges is None else int(conserved_edges),
            correlation=None if correlation is None else float(correlation),
            related=None if related is None else bool(related),
            chance_edges=None if chance_edges is None else float(chance_edges),
            more_effort_could_help=bool(more_effort_could_help),
            graphs=graphs,
            alternatives=alternatives and checks.checked_alternatives(alternatives, labels_A, labels_B),
            rivals=list(rivals),
            deciding_vertex=deciding_vertex,
            doubtful_seeds=list(doubtful_seeds),
            relatedness=None if relatedness is None else float(relatedness),
            too_small=bool(too_small),
            sources=list(sources),
        )

    def __len__(self) -> int:
        return len(self.indices_A)

    def __repr__(self) -> str:
        facts = [f"{len(self):,} matches between {len(self.labels_A):,} and {len(self.labels_B):,} vertices"]
        if not np.isnan(self.confidence).all():
            facts.append(f"{self.confident.sum():,} confident")
        if self.conserved_edges is not None:
            facts.append(f"{self.conserved_edges:,} edges conserved")
        if self.correlation is not None:
            facts.append(f"correlation {self.correlation:.2f}")
        if self.related is not None:
            facts.append(
                "related" if self.related else "too small to tell" if self.too_small else "unrelated"
            )
        return f"<Alignment: {', '.join(facts)}>"

    @property
    def confident(self) -> NDArray[np.bool_]:
        """For each match, whether its confidence is 0.9 or more."""
        return self.confidence >= CONFIDENT

    @cached_property
    def mapping(self) -> dict[Hashable, Hashable]:
        """The matches as ``{label in A: label in B}``."""
        return dict(zip(*self.matched_labels(), strict=True))

    def matched_labels(self) -> tuple[list[Hashable], list[Hashable]]:
        """The labels of `indices_A` and of `indices_B`.

        Examples
        --------
        >>> Alignment([0, 1], [1, 0], labels_A="ab", labels_B="xy").matched_labels()
        (['a', 'b'], ['y', 'x'])
        """
        return labels_at(self.labels_A, self.indices_A), labels_at(self.labels_B, self.indices_B)

    @cached_property
    def unmatched_A(self) -> list[Hashable]:
        """The labels of the vertices of A that have no match."""
        return labels_at(self.labels_A, np.delete(np.arange(len(self.labels_A)), self.indices_A))

    @cached_property
    def unmatched_B(self) -> list[Hashable]:
        """The labels of the vertices of B that have no match."""
        return labels_at(self.labels_B, np.delete(np.arange(len(self.labels_B)), self.indices_B))

    def candidates(self, label: Hashable, k: int = 5) -> list[tuple[Hashable, float]]:
        """At most `k` vertices of B that the vertex `label` of A could be, with their chances, best first.

        The match comes first among equals. A likelier candidate may have gone to another vertex, and an
        unmatched vertex may have candidates. Without `alternatives`, the match is the only one.

        Examples
        --------
        >>> Alignment([0], [1], confidence=[0.75], labels_A="a", labels_B="xy").candidates("a")
        [('y', 0.75)]
        """
        ranking = self._explainer.ranking
        best = ranking.best(np.array([ranking.a.vertex(label)]), require_integer("k", k, 1))
        return list(zip(labels_at(self.labels_B, best.indices_B), best.chance.tolist(), strict=True))

    def interchangeable(self, label: Hashable) -> tuple[tuple[Hashable, ...], tuple[Hashable, ...]]:
        """The vertices that nothing tells apart from `label` in A, and from its match in B.

        Each group includes the vertex itself. The second is empty if `label` is unmatched.
        """
        return self._explainer.interchangeable(self._explainer.a.vertex(label))

    def explain(self, label: Hashable) -> Explanation:
        """The neighbours that support the match of `label` or speak against it, and the runner-up.

        Examples
        --------
        >>> from rbalign.graphs.convert import as_graph
        >>> edge = as_graph(np.array([[0, 1], [1, 0]]))
        >>> print(Alignment([0, 1], [1, 0], graphs=(edge, edge)).explain(0))
        0 is matched to 1.
          Support: 1 neighbour in both graphs (1 = 0).
          Against: none.
          No runner-up was found.
        """
        return self._explainer.explain(self._explainer.a.vertex(label))

    def verdict(self) -> str:
        """Whether the graphs are related, what rival maps and doubtful seeds there are, and what could help.

        Examples
        --------
        >>> Alignment([0], [0], related=True, correlation=0.9).verdict()
        'The graphs are related, with a correlation of about 0.90.'
        """
        return verdict(self)

    def rows(self) -> list[dict[str, Any]]:
        """One row for each match, as `pandas.DataFrame` and `csv.DictWriter` take them.

        Examples
        --------
        >>> Alignment([0], [1], confidence=[0.75]).rows()
        [{'a': 0, 'b': 1, 'confidence': 0.75}]
        """
        matches = zip(*self.matched_labels(), self.confidence.tolist(), strict=True)
        return [{"a": a, "b": b, "confidence": confidence} for a, b, confidence in matches]

    def partners(self, n: int | None = None) -> NDArray[np.int64]:
        """For each of the `n` vertices of A, its match in B, or -1.

        Examples
        --------
        >>> Alignment([0, 2], [1, 0]).partners().tolist()
        [1, -1, 0]
        """
        n = len(self.labels_A) if n is None else n
        if len(self) and self.indices_A[-1] >= n:
            raise InputError(f"the alignment matches vertex {self.indices_A[-1]} of A, which has only {n}")
        partners = np.full(n, -1, np.int64)
        partners[self.indices_A] = self.indices_B
        return partners

    def permutation(self, *, rng: int | np.random.Generator | None = 0) -> NDArray[np.int64]:
        """Complete the matching at random to a permutation ``p``, with ``u`` of A going to ``p[u]`` of B.

        If the sizes differ, the smaller graph counts as padded with isolated vertices.

        Examples
        --------
        >>> Alignment([0, 2], [2, 0]).permutation().tolist()
        [2, 1, 0]
        """
        n = max(len(self.labels_A), len(self.labels_B))
        partners = self.partners(n)
        free = np.flatnonzero(np.bincount(self.indices_B, minlength=n) == 0)
        partners[partners < 0] = np.random.default_rng(rng).permutation(free)
        return partners

    @cached_property
    def _explainer(self) -> Explainer:
        return Explainer(self)
