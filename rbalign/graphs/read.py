"""Read a graph from a file in any supported format."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral
from pathlib import Path

from ..errors import InputError
from .formats.edgelist import parse_edge_list
from .formats.lists import parse_adjacency_list, parse_metis, parse_sif
from .formats.markup import parse_gml, parse_xml
from .formats.matrices import parse_matrix_market, parse_matrix_table, parse_numpy
from .formats.numbered import parse_leda, parse_pajek
from .formats.source import Parsed, Source, open_source
from .formats.table import SEPARATORS
from .graph import Dropped, Graph, adjacency_from_edges
from .labels import in_order

PARSERS: dict[str, Callable[[Source], Parsed]] = {
    "edgelist": parse_edge_list,
    **{name: partial(parse_edge_list, separator=separator) for name, separator in SEPARATORS.items()},
    "adjlist": parse_adjacency_list,
    "matrix": parse_matrix_table,
    "mtx": parse_matrix_market,
    "graphml": parse_xml,
    "gexf": parse_xml,
    "gml": parse_gml,
    "pajek": parse_pajek,
    "leda": parse_leda,
    "metis": parse_metis,
    "sif": parse_sif,
    "npy": parse_numpy,
    "npz": parse_numpy,
}
# A file's first words say more than its name: .net and .txt hold almost anything.
_AFTER_COMMENTS = rb"(?:\s*+[#%].*+)*+\s*+"
_OPENINGS = {
    "mtx": rb"\s*+%++MatrixMarket",
    "leda": _AFTER_COMMENTS + rb"LEDA\.GRAPH",
    "pajek": _AFTER_COMMENTS + rb"\*(vertices|network)\s",
    "gml": _AFTER_COMMENTS + rb"(?:(?:creator|version)\s.*+\s*+)*+graph\s*+\[",
}
_EXTENSIONS = {
    **{f".{name}": name for name in ("adjlist", "gexf", "gml", "graphml", "metis", "mtx", "sif")},
    **{".graph": "metis", ".gw": "leda", ".lgr": "leda", ".paj": "pajek"},
}


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    columns: Sequence[int | str] | str | None = None,
    encoding: str | None = None,
    directed: bool | None = None,
    header: bool | None = None,
    bipartite: bool | None = None,
    label: str | None = None,
) -> Graph:
    """Read a file as a simple undirected graph.

    Parameters
    ----------
    path : str or path
        An edge list, or a Matrix Market, GraphML, GEXF, GML, Pajek, LEDA, METIS, SIF, .npy or .npz file.
        It may be gzipped.
    format : str, optional
        One of edgelist, csv, tsv, semicolon, whitespace, adjlist, matrix, mtx, graphml, gexf, gml, pajek,
        leda, metis, sif, npy and npz. By default the file's content and name decide.
    columns : pair of int or str, optional
        The two columns of an edge list that hold its vertices, by name or by number **from 1**.
    encoding : str, optional
        Needed for text that is not in UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    Graph
        Labels are strings, as written. Vertices are sorted by label, whole numbers first and by value, so
        the order of the file's lines changes nothing.

    Raises
    ------
    InputError
        If the file is malformed or can be read two ways. The message names the line or the option to give.
    LimitError
        If the file is past a limit on size.
    OSError
        If it cannot be opened.

    Examples
    --------
    >>> path = getfixture("tmp_path") / "roads.csv"
    >>> _ = path.write_text("from,to,km\\nNew York,Boston,346\\nBoston,Albany,272\\nHonolulu\\n")
    >>> graph = read_graph(path)
    >>> graph, graph.labels, graph.dropped.weights
    (<Graph: 4 vertices, 2 edges>, ['Albany', 'Boston', 'Honolulu', 'New York'], 2)
    """
    if format is not None and format not in PARSERS:
        raise InputError(f"format must be one of {', '.join(PARSERS)}, got {format!r}")
    return parse_graph(open_source(path, encoding, _checked_columns(columns)), format)


def parse_graph(source: Source, format: str | None = None) -> Graph:
    """The graph in a file that has been read into memory."""
    if not source.data or source.data.isspace():
        raise source.error("the file is empty")
    if source.is_numpy:
        source.notes.append("numpy array")
        parsed = parse_numpy(source, format if format in ("matrix", "edgelist") else None)
    else:
        format = format or _detect_format(source)
        source.notes.insert(0, f"format {format}")
        if source.columns and format not in ("edgelist", *SEPARATORS):
            source.notes.append("--columns does not apply")
        parsed = PARSERS[format](source)
    if not parsed.labels:
        raise source.error("the graph has no vertices")
    if isinstance(parsed.labels, range):
        labels, edges = list(map(str, parsed.labels)), parsed.edges
    else:
        labels, position = in_order(parsed.labels)
        edges = position[parsed.edges]
    adjacency = adjacency_from_edges(len(labels), edges)
    loops = int((edges[:, 0] == edges[:, 1]).sum())
    dropped = Dropped(parsed.directions, parsed.weights, len(edges) - loops - adjacency.nnz // 2, loops)
    return Graph(adjacency, labels, dropped, tuple(source.notes))


def _detect_format(source: Source) -> str:
    named = _EXTENSIONS.get(Path(source.name.lower().removesuffix(".gz")).suffix)
    if named in ("graphml", "gexf"):
        return named  # XML declares its own encoding
    start = source.utf8[:100_000]
    if re.match(rb"\s*+<(\?xml|!|graphml[\s>]|gexf[\s>]|html[\s>])", start, re.I):
        return "gexf" if b"<gexf" in start else "graphml"
    if re.match(rb'\s*+(\{\s*+"[^"\n]*+"\s*+:|\[\s*+[\[{])', start):
        raise source.error("JSON is not supported; save the graph as an edge list or GraphML")
    if re.match(rb"\s*+(strict\s++)?(di)?graph(\s++\S++)?\s*+\{", start):
        raise source.error("Graphviz DOT is not supported; save the graph as an edge list or GraphML")
    found = (format for format, opening in _OPENINGS.items() if re.match(opening, start, re.I))
    return next(found, named or "edgelist")


def _checked_columns(columns: Sequence[int | str] | str | None) -> list[int | str] | None:
    if columns is None:
        return None
    if isinstance(columns, str):
        columns = [int(c) if re.fullmatch(r"\s*-?\d{1,9}\s*", c) else c.strip() for c in columns.split(",")]
    chosen = list(columns) if isinstance(columns, Sequence) else []
    valid = all(isinstance(c, str) or (isinstance(c, Integral) and 1 <= c <= 10**9) for c in chosen)
    if len(chosen) != 2 or chosen[0] == chosen[1] or not valid:
        raise InputError(f"columns must be two different names, or numbers from 1, got {columns!r}")
    return [c if isinstance(c, str) else int(c) for c in chosen]
