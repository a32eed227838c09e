"""One parser a file format. Each turns a `Source` into `Parsed` labels and edges."""
