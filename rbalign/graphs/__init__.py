"""Graphs with labels: reading, writing and sampling them."""
