"""Web pages that need no other file: templates, and charts as inline SVG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2

from .text import printable, without_folders


def render(template: Path, **values: Any) -> str:
    """Fill a template, which may use `page.html` and `parts.html`. Every value is escaped."""
    loader = jinja2.FileSystemLoader([template.parent, Path(__file__).parent])
    pages = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(printable=printable, without_folders=without_folders)
    return pages.get_template(template.name).render(values)


# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = {"-": "solid", "--": "dashed", ":": "dotted", "-.": "double"}  # matplotlib's to CSS's
_CHART_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "ascenseur",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
}


def line_style(index: int) -> dict[str, Any]:
    """Give matplotlib's arguments for line number `index`. Dashes vary once colours run out."""
    cycle, colour = divmod(index, len(_COLOURS))
    dash = list(_DASHES)[cycle % len(_DASHES)]
    return {"color": _COLOURS[colour], "linestyle": dash, "marker": "o", "markersize": 3}


class Chart:
    """A chart that a template shows as inline SVG. Draw it in `with chart.axes() as axes`."""

    def __init__(self, height: float = 3.2) -> None:
        self._height = height
        self._svg = ""

    @contextmanager
    def axes(self) -> Iterator[Any]:
        """Give matplotlib axes to draw on. The chart is ready once the block ends."""
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context(_CHART_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph")  # the browser draws text in its own fonts
            figure = Figure(figsize=(5.2, self._height), layout="constrained")
            yield figure.subplots()
            svg = io.StringIO()
            no_metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])  # None omits each
            figure.savefig(svg, format="svg", metadata=no_metadata)
        document = svg.getvalue()
        self._svg = document[document.index("<svg") :]

    def __html__(self) -> str:
        return self._svg


def legend(names: list[str]) -> list[dict[str, str]]:
    """Describe the lines that `line_style` drew, for the macro `legend` in `parts.html`."""
    return [
        {"name": name, "colour": style["color"], "border": _DASHES[style["linestyle"]]}
        for name, style in zip(names, map(line_style, range(len(names))), strict=True)
    ]
