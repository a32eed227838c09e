"""What an `Alignment` can tell beyond its matches: candidates, explanations and the verdict."""
