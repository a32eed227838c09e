"""What a check needs: the `claim` decorator, sample sizes and plots. The fixture `check` does the rest."""

from rbalign.report.chart import Series

from .check import Check, claim
from .statistics import samples_for_distribution, samples_for_mean, samples_for_proportion

__all__ = [
    "Check",
    "Series",
    "claim",
    "samples_for_distribution",
    "samples_for_mean",
    "samples_for_proportion",
]
