"""What a type checker tells the author of a bot."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, ascenseur

BLOCK = re.compile(r"^```diff my_bot.py\n(.*?)^```$", re.DOTALL | re.MULTILINE)

# Each line that should be refused says with which error.
USES = """
from typing import assert_type

import ascenseur as asc


def play(view: asc.View) -> asc.Card:
    values = asc.evaluate_moves(view, samples=50)
    return max(values, key=lambda card: values[card].points)


def bid(view: asc.View) -> int:
    values = asc.evaluate_moves(view, samples=50)
    return max(view.legal_bids, key=lambda bid: values[bid].points)


view = asc.make_view(hand="AH 3H")
assert_type(view.tricks_needed_by(1), int)
assert_type(asc.load_bot("heuristic").play(view), asc.Card)
assert_type(asc.rate("heuristic").mean, float)
assert_type(asc.rate(["heuristic"]).ratings[0].mean, float)
asc.Round.deal(asc.Rules(duty="follow")).move("AH")
asc.Rules(trump=["turned", asc.Suit.HEARTS, None], scoring=lambda bid, tricks: 0)

asc.Rules(duty="folow")  # type: ignore[arg-type]
asc.Rules(trump="harts")  # type: ignore[arg-type]
asc.Rules(trump=["turned", "cut"])  # type: ignore[list-item]
asc.Rules(scoring="clasic")  # type: ignore[arg-type]
asc.Rules(schedule="updown")  # type: ignore[arg-type]
print(view.hand[0] == "3H")  # type: ignore[comparison-overlap]
print(asc.compare("a.py", "b.py").verdict == "beter")  # type: ignore[comparison-overlap]
"""


@pytest.mark.slow
def test_mypy_passes_the_tutorials_bot_and_refuses_slips():
    bot = Path("my_bot.py")
    ascenseur("new-bot", bot)
    blocks = BLOCK.findall((ROOT / "docs" / "tutorial.md").read_text())
    for lines in (code.splitlines(keepends=True) for code in blocks):
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        assert old in bot.read_text()
        bot.write_text(bot.read_text().replace(old, new))
    Path("uses.py").write_text(USES)
    files = [bot.absolute(), Path("uses.py").absolute()]
    # In the clone mypy is strict, and so an ignore that is not needed is an error too.
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", *files], cwd=ROOT, capture_output=True, text=True
    )
    assert checked.returncode == 0, checked.stdout
