"""What a model is: its samplers, its ratio and its eigenvalues."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...randomness import Seed
from ...trees.marked import AnyTrees, MarkedForest
from ..likelihood import require_model
from ..likelihood_kernels import Floats
from . import ratio, samplers
from .law import Law


class Model:
    """A family of laws P and Q of a pair of trees, with one for each mean degree and correlation.

    Everything here follows from `law`, so a new model may define that alone. Override any other method to put
    your own version of it to the test. Trees are nested lists if the law has no marks, and otherwise
    ``(label, [(type, subtree), ...])``; a list of them is anything that iterates so, such as a forest.

    Examples
    --------
    >>> class Lossy(Model):  # the second tree keeps a half of what it would
    ...     def law(self, mean_degree, correlation):
    ...         common = mean_degree * correlation / 2
    ...         return Law([[common]], [mean_degree - common], [mean_degree / 2 - common])
    >>> Lossy().eigenvalues(0.8).round(4).tolist()
    [0.5657]
    """

    reverse: Sequence[int] | None = None  # in a graph, an edge's type as seen from its other end

    def law(self, mean_degree: float, correlation: float) -> Law:
        """The tables of the model, with means in proportion to `mean_degree`. By default, the paper's."""
        alone = [mean_degree * (1 - correlation)]
        return Law([[mean_degree * correlation]], alone, alone)

    def correlated(
        self, count: int, *, mean_degree: float, correlation: float, depth: int, rng: Seed = None
    ) -> tuple[Any, Any]:
        """Sample `count` pairs from P, as two lists of trees."""
        law = self._law(mean_degree, correlation)
        first, second = samplers.tree_pairs(law, count, depth=depth, correlated=True, rng=rng)
        return plainest(first, law), plainest(second, law)

    def independent(
        self, count: int, *, mean_degree: float, correlation: float, depth: int, rng: Seed = None
    ) -> tuple[Any, Any]:
        """Sample `count` pairs from Q, under which each tree has the same law as under P."""
        law = self._law(mean_degree, correlation)
        first, second = samplers.tree_pairs(law, count, depth=depth, correlated=False, rng=rng)
        return plainest(first, law), plainest(second, law)

    def log_ratios(
        self, first: AnyTrees, second: AnyTrees, *, mean_degree: float, correlation: float, depth: int
    ) -> Floats:
        """log P/Q of each pair ``(first[i], second[i])``."""
        return ratio.log_ratios(self._law(mean_degree, correlation), first, second, depth=depth)

    def eigenvalues(self, correlation: float) -> ArrayLike:
        """One number for each colour of an edge; the paper has the single colour s.

        L has an eigenvalue for each tree with coloured edges and a coloured root: the product of its colours.
        """
        law = self._law(1, correlation)
        return np.outer(law.edge_correlations, law.label_correlations).ravel()

    def root_eigenvalues(self, correlation: float) -> ArrayLike:
        """One number for each colour of the root. Without labels there is only 1."""
        return self._law(1, correlation).label_correlations

    def pair(
        self, n: int, *, mean_degree: float, correlation: float, rng: Seed = None
    ) -> samplers.MarkedPair:
        """Sample two graphs on `n` vertices, with their marks and a uniform correspondence."""
        return samplers.graph_pair(self._law(mean_degree, correlation), n, reverse=self.reverse, rng=rng)

    def _law(self, mean_degree: float, correlation: float) -> Law:
        return self.law(*require_model(mean_degree, correlation))


def plainest(trees: MarkedForest, law: Law) -> Any:
    """The trees in the form that a model with this law takes and gives."""
    return trees if law.is_marked else trees.bare()
