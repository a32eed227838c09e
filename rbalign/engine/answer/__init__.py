"""A conclusion in the caller's own vertices, as an `Alignment`."""
