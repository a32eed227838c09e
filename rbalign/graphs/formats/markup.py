"""GraphML, GEXF and GML. Only vertices and edges are read, so no attribute can make a file unreadable."""

import html
import re
from xml.parsers import expat

import numpy as np

from ...errors import InputError
from ..labels import distinct_names
from .source import Parsed, Source
from .table import shown


def parse_xml(source: Source) -> Parsed:
    """Read GraphML or GEXF. Both have ``<node id>`` and ``<edge source target>``; the ids are the labels."""
    # Expat follows the document's own declaration, unless the user names an encoding.
    parser = expat.ParserCreate("utf-8" if source.encoding else None)
    parsed = Parsed([], np.empty((0, 2), np.int64))
    index: dict[str, int] = {}
    ends: list[int] = []
    weight_keys = set()
    direction, prefix = "undirected", ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal direction
        if tag == "edge":
            ends.extend((vertex(attributes, "source"), vertex(attributes, "target")))
            own = attributes.get("directed") or attributes.get("type") or direction
            parsed.directions += own in ("true", "directed")
            parsed.weights += "weight" in attributes
        elif tag == "node":
            vertex(attributes, "id")
        elif tag == "data":
            parsed.weights += attributes.get("key") in weight_keys
        elif tag == "key":
            if attributes.get("for") == "edge" and attributes.get("attr.name", "").lower() == "weight":
                weight_keys.add(attributes.get("id"))
        elif tag == "graph":
            direction = attributes.get("edgedefault") or attributes.get("defaultedgetype") or "undirected"
        elif tag == "hyperedge":
            raise source.error("hyperedges are not supported", parser.CurrentLineNumber)
        elif ":" in tag and tag.partition(":")[0] == prefix:
            start(tag.partition(":")[2], attributes)

    def vertex(attributes: dict[str, str], name: str) -> int:
        if not (label := attributes.get(name)):
            raise source.error(f"the attribute {name} is missing or empty", parser.CurrentLineNumber)
        return index.setdefault(label, len(index))

    def start_root(tag: str, attributes: dict[str, str]) -> None:
        nonlocal prefix
        prefix, _, name = tag.rpartition(":")
        if name not in ("graphml", "gexf"):
            raise source.error(f"expected <graphml> or <gexf>, found {shown(tag)}", parser.CurrentLineNumber)
        parser.StartElementHandler = start

    def refuse_entity(*_: object) -> None:
        raise source.error("XML entity declarations are not allowed", parser.CurrentLineNumber)

    parser.StartElementHandler, parser.EntityDeclHandler = start_root, refuse_entity
    try:
        parser.Parse(source.utf8 if source.encoding else source.data.lstrip(b" \t\r\n"), True)
    except expat.ExpatError as error:
        hint = " (if the encoding is not the declared one, give --encoding)" * (not source.data.isascii())
        raise source.error(f"bad XML: {expat.ErrorString(error.code)}{hint}", error.lineno) from None
    except InputError:
        raise
    except (LookupError, ValueError) as error:
        raise source.error(f"{error}; give --encoding") from None
    parsed.labels, parsed.edges = list(index), np.array(ends, np.int64).reshape(-1, 2)
    return parsed


# A key with its value, which may open a list; the end of a list; a comment; or anything else, an error.
_GML_ITEM = re.compile(r'([A-Za-z_][\w.]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]++)|(\])|#.*|(\S)')


def parse_gml(source: Source) -> Parsed:
    """Read GML. A vertex is known by its label or name, or else by its id."""
    text = source.utf8.decode()
    names: dict[str, str] = {}
    ends: list[str] = []
    record: dict[str, str] = {}
    path: list[str] = []
    graphs = weights = 0
    directed = False

    def error(cause: str) -> InputError:
        return source.error(cause, text.count("\n", 0, item.start()) + 1)

    for item in _GML_ITEM.finditer(text):
        key, value, close, stray = item.groups()
        if value == "[":
            path.append(key)
            if len(path) == 2:
                record = {}
            elif path == ["graph"] and (graphs := graphs + 1) > 1:
                raise error("a second graph; save each in a file of its own")
        elif value:
            if len(path) == 2:
                record[key] = value.strip('"')
            elif key == "directed":
                directed = value == "1"
        elif stray or (close and not path):
            raise error(f"bad GML at {shown(text[item.start() : item.start() + 30])}")
        elif close and (kind := path.pop()) and len(path) == 1 and path[0] == "graph":
            if kind == "edge":
                if "source" not in record or "target" not in record:
                    raise error("an edge needs a source and a target")
                ends += record["source"], record["target"]
                weights += "weight" in record or "value" in record
            elif kind == "node":
                if not record.get("id") or record["id"] in names:
                    raise error("a node needs an id of its own")
                names[record["id"]] = _unescape(record.get("label") or record.get("name", ""))
    if path or not graphs:
        raise source.error("GML needs a complete graph [ ... ]; is the file cut short?")
    index = {key: u for u, key in enumerate(names)}
    try:
        edges = np.fromiter(map(index.__getitem__, ends), np.int64, len(ends)).reshape(-1, 2)
    except KeyError as missing:
        raise source.error(f"an edge ends at {shown(missing.args[0])}, the id of no node") from None
    return Parsed(distinct_names(list(names.values()), list(names)), edges, len(edges) * directed, weights)


def _unescape(label: str) -> str:
    # html.unescape alone would also take the "&not" out of "this&nothing".
    return re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), label) if "&" in label else label
