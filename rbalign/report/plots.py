"""Charts drawn by matplotlib, as SVG that is the same on every run."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from .chart import Chart, Series
from .style import COLOURS

_STYLE = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": "#e8ebef",
    "legend.fontsize": 8,
    "legend.frameon": False,
    "svg.fonttype": "none",  # text stays text: smaller, and searchable
    "text.parse_math": False,
}
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_MARKERS = "osD^v<>P"


@contextmanager
def styled_axes(width: float = 5.4, height: float = 3.6) -> Iterator[Axes]:
    """The axes of a new figure, `width` by `height` inches. Draw and call `svg` inside the block."""
    with matplotlib.style.context(["default", _STYLE]):
        yield Figure((width, height), layout="constrained").add_subplot()


def svg(axes: Axes, name: str) -> Markup:
    """The figure as an <svg> element, for a page or a file. `name` must differ between a page's figures."""
    text = io.StringIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    element = text.getvalue()[text.getvalue().index("<svg") :]
    element = re.sub(r'<g id="[\w.]+"', "<g", element)  # every figure numbers its groups from 1
    return Markup(re.sub(r"font-family: [^;\"]*", "font-family: 'DejaVu Sans', sans-serif", element))


def chart_svg(chart: Chart, name: str) -> Markup:
    """Draw `chart` as an <svg> element."""
    with styled_axes() as axes:
        axes.set(xlabel=chart.x, ylabel=chart.y)
        axes.set_title(chart.title, wrap=True)
        bars = [series for series in chart.series if series.style == "bars"]
        for number, series in enumerate(chart.series):
            _draw(axes, series, number, bars)
        for label, position in chart.marks.items():
            axes.axvline(position, color="#566170", linestyle=":", linewidth=1)
            axes.annotate(
                label, (position, 1), (3, -3), ("data", "axes fraction"), "offset points", va="top", size=8
            )
        if all(x is not None and x.is_integer() for series in chart.series for x in series.x):
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        for axis, logarithmic in ((axes.xaxis, chart.log_x), (axes.yaxis, chart.log_y)):
            if logarithmic and axis.get_data_interval()[1] > 0:
                axes.set(**{f"{axis.axis_name}scale": "log"})
                low, high = axis.get_view_interval()
                axis.set_major_formatter(FuncFormatter(_power))
                axis.set_minor_formatter(FuncFormatter(_power) if high < 8 * low else NullFormatter())
        if chart.ticks:
            axes.set_xticks(range(len(chart.ticks)), chart.ticks, rotation=20, ha="right")
        if len(chart.series) > 1:
            longest = max(len(series.label) for series in chart.series)
            axes.figure.legend(loc="outside lower center", ncols=max(1, min(4, 75 // (longest + 7))))
        return svg(axes, name)


def _power(value: float, _position: int) -> str:
    if 1e-3 <= value <= 1e4:
        return f"{value:g}"
    mantissa, exponent = f"{value:.0e}".split("e")
    return f"{'' if mantissa == '1' else mantissa + '·'}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def _draw(axes: Axes, series: Series, number: int, bars: list[Series]) -> None:
    x, y = np.array(series.x, dtype=float), np.array(series.y, dtype=float)
    colour = COLOURS[(number if series.colour is None else series.colour) % len(COLOURS)]
    if series.style == "bars":
        width = 0.8 * min(np.diff(np.unique(x)), default=1) / len(bars)
        x = x + width * (bars.index(series) - (len(bars) - 1) / 2)
        axes.bar(x, y, width, color=colour, label=series.label)
    elif series.style == "points":
        axes.plot(x, y, _MARKERS[number % len(_MARKERS)], color=colour, markersize=4, label=series.label)
    else:
        line = "--" if series.style == "dashed" else "-"
        axes.plot(x, y, line, marker="." if len(x) == 1 else "", color=colour, label=series.label)
    if series.low is not None and series.high is not None:
        low, high = np.array(series.low, dtype=float), np.array(series.high, dtype=float)
        if series.style in ("line", "dashed"):
            axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
        else:
            axes.vlines(x, low, high, color="#1d2530" if series.style == "bars" else colour, linewidth=1)
