"""The look that the alignment page and the lemma report share."""

from importlib.resources import files

import jinja2
from markupsafe import Markup

#: Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#444444", "#8c6d31"]


def templates(package: str) -> jinja2.Environment:
    """The templates beside the modules of `package`, and head.html. HTML ones escape text."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name, "") for name in (package, __package__)]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["stylesheet"] = Markup(files(__package__).joinpath("style.css").read_text("utf-8"))
    return environment
