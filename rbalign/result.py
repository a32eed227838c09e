"""The `Alignment` that every method returns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .answers.facts import Alternatives as Alternatives
from .answers.facts import Source as Source
from .errors import InputError

if TYPE_CHECKING:
    from .graphs.graph import Graph

#: A match is called confident from this confidence on.
CONFIDENT = 0.9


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
        The names of all the vertices of each graph; by default their indices, up to the largest matched.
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
        a, labels_A = _checked_side("indices_A", indices_A, labels_A)
        b, labels_B = _checked_side("indices_B", indices_B, labels_B)
        chance = np.full(len(a), np.nan) if confidence is None else np.asarray(confidence, np.float64)
        for name, array in ("indices_B", b), ("confidence", chance):
            if array.shape != a.shape:
                raise InputError(f"{name} must have the shape of indices_A, {a.shape}, got {array.shape}")
        if (outside := (chance < 0) | (chance > 1)).any():
            raise InputError(f"confidence must be between 0 and 1, got {chance[outside][0]}")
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
            alternatives=alternatives,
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
            facts.append("related" if self.related else "unrelated")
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
        a = list(map(self.labels_A.__getitem__, self.indices_A.tolist()))
        return a, list(map(self.labels_B.__getitem__, self.indices_B.tolist()))

    def verdict(self) -> str:
        """Whether the graphs are related, and whether more effort could help, in words.

        Examples
        --------
        >>> Alignment([0], [0], related=True, correlation=0.9).verdict()
        'The graphs are related, with a correlation of about 0.90.'
        """
        more = "More effort (--effort high) could help"
        if self.related is None:
            return "This method does not judge whether the graphs are related."
        if self.related:
            strength = (
                "" if self.correlation is None else f", with a correlation of about {self.correlation:.2f}"
            )
            return f"The graphs are related{strength}." + f" {more}." * self.more_effort_could_help
        advice = (
            f"{more}, and so could" if self.more_effort_could_help else "More effort is unlikely to help; try"
        )
        return (
            "The graphs look unrelated: no correspondence was found, so do not rely on these matches. "
            f"{advice} a few known pairs (--seeds)."
        )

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


def _checked_side(
    name: str, indices: ArrayLike, labels: Sequence[Hashable] | None
) -> tuple[NDArray[np.int64], Sequence[Hashable]]:
    array = np.asarray(indices)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"{name} must be a vector of integers, got {array.dtype} of shape {array.shape}")
    array = array.astype(np.int64)
    if labels is None:
        labels = range(int(array.max(initial=-1)) + 1)
    ordered = np.sort(array)
    if (outside := (ordered < 0) | (ordered >= len(labels))).any():
        raise InputError(f"{name} must be from 0 to {len(labels) - 1}, got {ordered[outside][0]}")
    if (repeated := ordered[1:] == ordered[:-1]).any():
        raise InputError(f"{name} must be one-to-one, but holds {ordered[1:][repeated][0]} more than once")
    return array, labels
