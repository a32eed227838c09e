"""The alignment page, and the style and plots that it shares with the lemma report."""
