"""What a new author trips on gets words, and no traceback."""

from pathlib import Path

import attrs
import pytest
from support import SHORT, Terminal, ascenseur, refusal

import ascenseur as asc
from ascenseur.tournament.result import differences_table

STOPS = """
class Stops:
    def bid(self, view):
        {}
        return view.legal_bids[0]

    def play(self, view):
        return view.legal_cards[0]
"""
ONE_ROUND = "--games", 4, "--peak", 1


@pytest.mark.parametrize(
    "stop", ["breakpoint()", pytest.param("import pdb; pdb.set_trace()", marks=pytest.mark.slow)]
)
def test_a_debugger_in_a_bots_own_process_says_how_to_get_one(stop):
    Path("stops.py").write_text(STOPS.format(stop))
    said = ascenseur("tournament", "stops.py", "random", *ONE_ROUND, "--workers", 1).stderr
    assert "use --workers 0" in said
    assert ("(Pdb)" in said) == (stop != "breakpoint()")


@pytest.mark.slow
def test_with_no_workers_the_debugger_answers_and_quitting_it_ends_the_run():
    Path("stops.py").write_text(STOPS.format("breakpoint()"))
    terminal = Terminal("tournament", "stops.py", "random", *ONE_ROUND, "--workers", 0)
    terminal.answer("(Pdb)", "p view.hand_size + 41")
    terminal.wait_for("42")
    terminal.answer("(Pdb)", "quit")
    assert terminal.finish() == 130


@pytest.mark.parametrize("span", [f"0:{10**20}:1", f"-{10**20}:0:1", f"0:{10**20}:{10**19}"])
def test_tune_refuses_a_vast_range(span):
    assert "must lie within" in refusal("tune", "heuristic", f"bid_try={span}")


def test_advice_from_one_sample_has_words_for_its_interval():
    said = ascenseur("advise", "--hand", "AS 4H", "--samples", 1).stdout
    assert "too few for an interval" in said
    assert "nan" not in said


@pytest.mark.parametrize(
    ("bots", "reason"), [(3, "all 3 pairs at once"), (2, "Too few deals have differed")]
)
def test_a_gap_that_clears_zero_but_is_not_significant_says_why(bots, reason):
    result = asc.run_tournament(["random"] * bots, SHORT, 8, seed=1, workers=0)
    gaps = [
        attrs.evolve(each, mean=16.67, low=0.23, high=33.11, significant=False)
        for each in result.differences
    ]
    doubtful = attrs.evolve(result, differences=tuple(gaps))
    assert reason in differences_table(doubtful, every_pair=False).as_text()
    certain = attrs.evolve(result, differences=[attrs.evolve(g, significant=True) for g in gaps])
    assert not differences_table(certain, every_pair=False).notes
