"""GraphML, GEXF, GML, node-link JSON and graph6, read by networkx.

networkx refuses much that other programs write, and overlooks nested graphs, so each file is tidied first.
"""

import json
import re
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring

import networkx as nx

from ..from_networkx import from_networkx
from ..graph import Graph
from .source import Source
from .table import shown
from .vertices import adopt, as_names

_GML_PAIR = re.compile(r'#.*|([A-Za-z_][\w.]*+)\s*+(\[|"[^"]*+"|[^\s\[\]"]++)')


def parse_xml(source: Source) -> Graph:
    """Read GraphML or GEXF."""
    if b"<!ENTITY" in source.data.replace(b"\0", b""):
        raise source.error("XML entity declarations are not allowed")
    with source.library("XML" if source.data.isascii() else "XML (does it need an `encoding=...`?)"):
        root = fromstring(source.utf8.decode().lstrip() if source.encoding else source.data.lstrip())
    for element in root.iter():
        if "yworks" not in element.tag:
            element.tag = element.tag.rpartition("}")[2]
    if root.tag not in ("graphml", "gexf"):
        raise source.error(f"expected <graphml> or <gexf>, found {shown(root.tag)}")
    if len(graphs := root.findall("graph")) != 1:
        raise source.error(f"holds {len(graphs)} graphs; a file must hold exactly one")
    if root.find(".//hyperedge") is not None:
        raise source.error("hyperedges are not supported")
    typed = _loosen_types(root)
    _flatten(source, graphs[0], grouped=root.tag == "gexf")
    with source.library(root.tag):
        graph = _through_reader(root, graphs[0])
    for *_, record in graph.edges(data=True):
        record.update(graph.graph["edge_default"] | record)
    for _, record in graph.nodes(data=True):
        record.update(graph.graph.get("node_default", {}) | record)
        record.update({name: _typed(record[name]) for name in typed & record.keys()})
    return _named(source, graph)


def _through_reader(root: Element, graph: Element) -> Any:
    """Hand networkx the tree itself. Writing it out for `read_graphml` would take twice as long."""
    is_gexf = root.tag == "gexf"
    reader = nx.readwrite.gexf.GEXFReader() if is_gexf else nx.GraphMLReader(force_multigraph=True)
    reader.simple_graph = False  # or the graph is copied once more
    namespace = "{" + (reader.NS_GEXF if is_gexf else reader.NS_GRAPHML) + "}"
    for element in root.iter():
        element.tag = element.tag if "yworks" in element.tag else namespace + element.tag
    return reader.make_graph(graph, *(() if is_gexf else reader.find_graphml_keys(root)))


def _loosen_types(root: Element) -> set[str]:
    """Declare all attributes text, so that no value makes the file unreadable; return those that were not."""
    typed, known = set(), {"weight"} if root.tag == "gexf" else set()
    for key in [*root.iter("key"), *root.iter("attribute")]:
        name, kind = ("attr.name", "attr.type") if key.tag == "key" else ("title", "type")
        key.attrib.setdefault(name, key.get("id", ""))
        typed |= {key.attrib[name]} if key.get(kind, "string") != "string" else set()
        known.add(key.get("id", ""))
        key.set(kind, "string")
    for element in root.iter():
        element.attrib = {k: v for k, v in element.items() if k not in ("start", "end", "mode")}
        undeclared = (
            element.tag in ("data", "attvalue") and element.get("key", element.get("for")) not in known
        )
        if undeclared or element.tag in ("spells", "port") or (element.tag == "default" and not element.text):
            element.tag = "ignored"
    return typed


def _flatten(source: Source, graph: Element, grouped: bool) -> None:
    """Bring nested nodes and edges to the top. Among directed edges, an undirected one leads both ways."""
    nodes, edges = list(graph.iter("node")), list(graph.iter("edge"))
    if not all([node.get("id") for node in nodes] + [e.get("source") and e.get("target") for e in edges]):
        raise source.error("a node needs an id, and an edge a source and a target")
    own, default = ("type", "defaultedgetype") if grouped else ("directed", "edgedefault")
    one_way = [edge.attrib.pop(own, graph.get(default)) in ("true", "directed") for edge in edges]
    graph.set(default, "directed" if any(one_way) else "undirected")
    for element in nodes + edges:
        element[:] = [child for child in element if child.tag in ("data", "attvalues")]
        element.attrib.pop("yfiles.foldertype" if element.tag == "node" else "id", None)
    for edge, is_arc in zip(edges[:], one_way, strict=True) if any(one_way) else ():
        if not is_arc and edge.get("source") != edge.get("target"):
            edges.append(copy(edge))
            edges[-1].attrib = edge.attrib | {
                "source": edge.attrib["target"],
                "target": edge.attrib["source"],
            }
    graph[:] = graph.findall("attributes")
    for tag, elements in ("nodes", nodes), ("edges", edges):
        (SubElement(graph, tag) if grouped else graph).extend(elements)


def _typed(text: Any) -> Any:
    with suppress(ValueError, AttributeError):
        return None if text.lower() in ("", "nan") else json.loads(text.lower())
    return text


def parse_gml(source: Source) -> Graph:
    """Read GML. A vertex is known by its label or name, or else by its id."""

    def tidy(pair: re.Match[str]) -> str:
        key, value = pair.groups()
        if not key or value == "[":
            return pair[0] + " multigraph 1 " * (key == "graph")  # or a repeated edge is an error
        if re.fullmatch(r"-?\d+[eE][+-]?\d+", value):
            value = value.lower().replace("e", ".0e")  # or 1e-05 is read as 1
        elif not re.fullmatch(r"0|-?[1-9]\d*|-?\d*\.\d+([eE][+-]?\d+)?", value.strip('"' * (key in ends))):
            value = '"' + re.sub(r"[^ -~]", lambda odd: f"&#{ord(odd[0])};", value.strip('"')) + '"'
        elif key in ends:
            value = value.strip('"')
        return f"{key.lstrip('_').replace('.', '_')} {value}"

    ends = "id", "source", "target"
    with source.library("GML"):
        graph = nx.parse_gml(_GML_PAIR.sub(tidy, source.utf8.decode()), label="id")
    for *_, record in graph.edges(data=True):
        if "value" in record:
            record.setdefault("weight", record["value"])
    names = [
        str(record.get("label") or record.get("name", record.get("label", "")))
        for record in graph.nodes.values()
    ]
    with source.library("GML"):
        found = adopt(source, from_networkx(graph), names)
    # networkx numbers the nodes afresh and keeps their own numbers as labels, so such ids mean nothing.
    return found if set(found.labels).isdisjoint(found.ids or ()) else replace(found, ids=None)


def parse_json(source: Source) -> Graph:
    """Read node-link JSON, whose links may hold the nodes' ids, names or positions."""
    with source.library("node-link JSON"):
        data = json.loads(source.utf8)
        if not isinstance(data, dict) or "nodes" not in data or not data.keys() & {"links", "edges"}:
            raise source.error(
                'JSON, but with no lists "nodes" and "links"; save it as an edge list or GraphML'
            )
        nodes = [node if isinstance(node, dict) else {"id": node} for node in data["nodes"]]
        links = data["links" if "links" in data else "edges"]
        links = [link | {"source": str(link["source"]), "target": str(link["target"])} for link in links]
        ends = {link[end] for link in links for end in ("source", "target")}
        choices = [[str(node[key]) for node in nodes if key in node] for key in ("id", "key", "name")]
        choices.append(list(map(str, range(len(nodes)))))
        if not (fitting := [ids for ids in choices if len(set(ids)) == len(nodes) and ends <= set(ids)]):
            raise source.error("each node needs an id of its own, and each link must end at two of them")
        nodes = [
            ({"name": node["id"]} if str(node.get("id", k)) != k else {}) | node | {"id": k}
            for node, k in zip(nodes, fitting[0], strict=True)
        ]
        graph = nx.node_link_graph(
            {"nodes": nodes, "edges": links, "directed": data.get("directed")}, key=None, edges="edges"
        )
    return _named(source, graph)


def parse_graph6(source: Source) -> Graph:
    """Read graph6 or sparse6. Vertices are named by their numbers, from 0."""
    if len(lines := re.sub(rb"^>>\w+<<", b"", source.utf8).split()) != 1:
        raise source.error(f"holds {len(lines):,} lines of graph6; save each graph in a file of its own")
    with source.library("graph6"):
        source.check_declared(nx.graph6.data_to_n([byte - 63 for byte in lines[0].lstrip(b":")[:8]])[0])
        graph = (nx.from_sparse6_bytes if lines[0].startswith(b":") else nx.from_graph6_bytes)(lines[0])
    return _named(source, graph)


def _named(source: Source, graph: Any) -> Graph:
    """The graph under its vertices' names. An attribute that mostly repeats is a class, and names nothing."""
    with source.library("a graph"):
        found = from_networkx(graph)
    for key in sorted(found.attributes, key=str.lower, reverse=True):
        if key.lower() in ("name", "label") and not source.label:
            names = as_names(found.attributes[key])
            if 2 * len(set(names) - {""}) > len(names):
                source.notes.append(f"vertices named by the attribute {key!r}")
                return adopt(source, found, names)
    return adopt(source, found)
