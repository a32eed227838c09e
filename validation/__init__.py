"""The validation suite: every statement of the paper as a check that can fail."""
