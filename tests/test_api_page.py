"""docs/api.md names all that is public, each keyword and field in the section of its owner."""

import inspect
import re
from pathlib import Path

import pytest

import rbalign
from rbalign import metrics
from rbalign.graphs.convert import as_graph

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")
PUBLIC = {name: getattr(rbalign, name) for name in rbalign.__all__} | {
    "as_graph": as_graph,
    "metrics": metrics,
}


def names_in_section(name):
    (body,) = re.findall(rf"^## [^\n]*\b{name}\b(.*?)(?=^## |\Z)", PAGE, re.M | re.S)
    code = re.findall(r"`([^`\n]+)`", body)
    return set(re.findall(r"\w+", " ".join(code)))


def parts_of(thing):
    """The keywords of a function, or the members of a class or module with their own keywords."""
    if inspect.isfunction(thing):
        return set(inspect.signature(thing).parameters) - {"self"}
    parts = set()
    for name, member in (dict.fromkeys(inspect.get_annotations(thing)) | vars(thing)).items():
        own_function = inspect.isfunction(member) and inspect.getmodule(member) is inspect.getmodule(thing)
        if not name.startswith("_") and (own_function or inspect.isclass(thing)):
            parts |= {name, *(parts_of(member) if own_function else ())}
    return parts


@pytest.mark.parametrize("name", PUBLIC)
def test_the_page_has_every_name_and_keyword(name):
    assert parts_of(PUBLIC[name]) - names_in_section(name) == set()
