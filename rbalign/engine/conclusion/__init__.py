"""From the attempts to an answer: its rivals, whether the graphs are related, and the chance of each pair."""
