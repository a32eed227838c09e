"""The practical aligner."""
