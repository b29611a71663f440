"""Charts for pages, as inline SVG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_DASHES = {"-": "solid", "--": "dashed", ":": "dotted", "-.": "double"}  # and as CSS borders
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
    dash = list(_DASHES)[index // len(_COLOURS) % len(_DASHES)]
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "linestyle": dash,
        "marker": "o",
        "markersize": 3,
    }


class Chart:
    """Draw on `with chart.axes() as axes`, and put the chart itself in a template."""

    def __init__(self, height: float = 3.2) -> None:
        self._height, self._svg = height, ""

    @contextmanager
    def axes(self) -> Iterator[Any]:
        import matplotlib
        from matplotlib.figure import Figure

        with matplotlib.rc_context(_CHART_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph")  # the browser draws text in its own fonts
            figure = Figure(figsize=(5.2, self._height), layout="constrained")
            yield figure.subplots()
            svg = io.StringIO()
            figure.savefig(
                svg, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
            )
        self._svg = svg.getvalue()[svg.getvalue().index("<svg") :]

    def __html__(self) -> str:
        return self._svg


def legend(names: list[str]) -> list[dict[str, str]]:
    """The lines drawn with `line_style`, for the `legend` of `parts.html`."""
    return [
        {"name": name, "colour": style["color"], "border": _DASHES[style["linestyle"]]}
        for name, style in zip(names, map(line_style, range(len(names))), strict=True)
    ]
