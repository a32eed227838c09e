"""The likelihood that the Markov chain samples from, fitted to the map that it starts at.

Each edge of either graph scores the log odds of the pair that it lands on in the other (`closeness.py`),
times a weight. Each pair of partners adds a prior on its degree.
"""

import numpy as np
from scipy.special import gammaln

from .arrays import Doubles, Partners
from .closeness import Shape, log_odds
from .state import Matching
from .swaps import View
from .tally import conserved_degrees, new_tally
from .triangles import burstiness

_SHARE = 0.55  # of each graph's log odds; the two views count the same edges, so their sum would overstate
_CHANCE_BURSTINESS = 0.15  # a few wrong pairs give this much, even where edges go missing independently
_LOW_DEGREES = 6


def fit_views(a: Shape, b: Shape, matching: Matching, power: float) -> tuple[View, View]:
    """The likelihood to a `power`, seen from `a` and from `b`. The views share the arrays of `matching`."""
    views = (a, b, matching.of_a), (b, a, matching.of_b)
    bursts = max(burstiness(own.side, other.side, partner) for own, other, partner in views)
    bursts = max(bursts - _CHANCE_BURSTINESS, 0)
    # A paper joins all of its authors at once, so a clique that one graph lacks is one surprise and not
    # many. As in a clustered sample, an edge then counts for less, the more others share its fate.
    weights = [1 / (1 + 2 * bursts * shape.triangles) for shape in (a, b)]
    scale = np.concatenate(weights).mean() ** -0.5
    conserved = conserved_degrees(a.side, b.side, matching.of_a)
    priors = power * _degree_prior(a, b, matching.of_a, conserved), np.zeros(1)
    left, right = (
        View(
            own.side,
            own.near,
            own.cell,
            power * _SHARE * log_odds(own.near, other.side, partner, credit=max(1 - 3 * bursts, 0)),
            (scale * weight).astype(np.float32),
            prior,
            partner,
            conserved if own is a else np.zeros(own.side.n, np.int32),
            new_tally(own.side),
            np.zeros(own.side.n, bool),
        )
        for (own, other, partner), weight, prior in zip(views, weights, priors, strict=True)
    )
    return left, right


def _degree_prior(a: Shape, b: Shape, partner: Partners, conserved: Partners) -> Doubles:
    """The log of how much more usual each low degree is in the union of the graphs than in a Poisson law.

    Roads mostly run on, for one, so a dead end is more often a cut road than the partner of a dead end.
    """
    union = a.side.degree + b.side.degree[partner] * (partner >= 0) - conserved
    degrees, counts = np.arange(_LOW_DEGREES), np.bincount(union, minlength=_LOW_DEGREES)[:_LOW_DEGREES]
    prior = np.log(counts + 5) + gammaln(degrees + 1) - degrees * np.log(union.mean())
    prior -= prior[np.minimum(union, degrees[-1])].mean()
    prior[0] = 0  # no vertex at all
    return np.asarray(prior)
