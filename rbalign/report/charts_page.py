"""An offline page of charts."""

from collections.abc import Sequence

from .chart import Chart
from .plots import chart_svg
from .style import templates


def charts_page(title: str, charts: Sequence[Chart]) -> str:
    """The HTML of a page that shows `charts` under `title`."""
    figures = [chart_svg(chart, f"chart-{number}") for number, chart in enumerate(charts)]
    return templates("rbalign.report").get_template("charts_page.html").render(title=title, figures=figures)
