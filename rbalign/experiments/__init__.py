"""Seeded blocks of work, paired comparisons and parameter sweeps."""
