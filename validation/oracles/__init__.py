"""Slow, literal twins of the library, which import nothing from rbalign."""
