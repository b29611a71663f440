import json
import re
from pathlib import Path

import pytest
from support import HOSTILE_NAME, SHORT, ascenseur, refusal

import ascenseur as asc

BOTS = ["heuristic", "heuristic:bidder=zero", "random"]


def test_each_cell_is_that_pairs_edge():
    table = asc.cross_table(BOTS, SHORT, games=80, seed=1, workers=0)
    rows = table.to_arrow().to_pylist()
    assert len({(row["bot"], row["field"]) for row in rows}) == 6
    for row in rows:
        edge = asc.edge(row["bot"], row["field"], SHORT, 80, seed=1, workers=0)
        assert (row["mean"], row["low"], row["high"]) == (edge.mean, edge.low, edge.high)
    assert table.unbeaten == ("heuristic",)
    assert "at their own table: heuristic." in str(table)
    assert "background" in table._repr_html_()


def test_the_command_with_three_bots():
    flags = ["--peak", 3, "--games", 40, "--seed", 1, "--workers", 0]
    data = json.loads(ascenseur("edge", *BOTS, *flags, "--json", "--html", "map.html").stdout)
    assert (len(data["edges"]), data["unbeaten"]) == (6, ["heuristic"])
    assert len(re.findall("<td[^>]*background", Path("map.html").read_text())) == 6
    assert "\x1b" not in ascenseur("edge", *BOTS, *flags).stdout
    assert "at least two bots" in refusal("edge", "random")


@pytest.mark.parametrize("width", [360, 1100])
def test_the_heat_map_fits_its_window_and_keeps_names_as_text(open_page, width):
    bots = {HOSTILE_NAME: "random", "heuristic": "heuristic", "textbook": "textbook"}
    Path("map.html").write_text(asc.cross_table(bots, SHORT, 8, 1, 0).as_page("Edges"))
    page = open_page(Path("map.html"), width)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= width
