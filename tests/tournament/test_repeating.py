"""Bots that move otherwise when they are asked again."""

import csv
from pathlib import Path

import pytest
from leagues import hand_in, ignores_faults, league, standing, write
from support import (
    SHORT,
    ascenseur,
)

import ascenseur as asc
from ascenseur.tournament.report import author_page

pytestmark = ignores_faults


@pytest.fixture(autouse=True)
def hash_seeds_differ(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)  # which a Dask cluster leaves set


UNREPEATABLE = {
    "dice": {"top": "import random", "step": "random.randrange(9)"},
    "seeded": {"top": "import random; random.seed(42)", "step": "random.randrange(9)"},
    "numpy_dice": {"top": "import numpy", "step": "numpy.random.randint(9)"},
    "hashes": {"step": "hash(str(view.key))"},
    "counts": {"top": "SEEN = []", "body": "SEEN.append(1)", "step": "len(SEEN)"},
    # It knows a deal by all the cards turned so far. With only one or two it would mistake another
    # deal for this one, and so be unrepeatable even where it is shown no other seat.
    "peeks": {
        "top": "HANDS = {}",
        "body": (
            "self.turned = (*getattr(self, 'turned', ()), view.turned); "
            "HANDS[self.turned, view.seat] = view.hand"
        ),
        "step": "view.round_index >= 3 and (self.turned, (view.dealer + 1) % 4) in HANDS",
    },
}


LEARNS = """
class Bot:
    memory = 0
    def bid(self, view):
        return view.legal_bids[self.memory % len(view.legal_bids)]
    def play(self, view):
        self.memory += view.key % 5
        return view.legal_cards[0]
    def round_over(self, view):
        self.memory += view.key % 7
"""


@pytest.mark.slow
def test_a_bot_that_moves_otherwise_when_asked_again_is_marked_and_stays_so():
    for name, parts in UNREPEATABLE.items():
        hand_in(name, **parts)
    hand_in("keyed", "view.rng.integers(9)")
    hand_in("raises", "1 // (51 not in view.hand)")
    write("subs/learns.py", LEARNS)
    result = league(out="run", trust=True)
    assert {each.name for each in result.standings if not each.repeatable} == set(UNREPEATABLE)
    assert not result.repeatable
    assert all(
        words in str(result)
        for words in ("counts is not repeatable", "view.rng", "between games", "another seat's")
    )
    resumed = league(out="run", trust=True)
    assert asc.read_run("run").to_dict() == result.to_dict() == resumed.to_dict()
    assert ["counts is not" in author_page(result, name) for name in ("counts", "keyed")] == [1, 0]
    hand_in("counts", 1)
    updated = league(out="run", update=True)  # confined, and so with nothing to peek at
    assert set(updated.unrepeatable) == set(UNREPEATABLE) - {"counts", "peeks"}
    ascenseur("report", "run", "--csv", "grades.csv")
    with Path("grades.csv").open() as grades:
        marked = {row["name"] for row in csv.DictReader(grades) if row["repeatable"] == "False"}
    assert marked == set(updated.unrepeatable)


@pytest.mark.parametrize("name", ["dice", "counts", "peeks"])
@pytest.mark.slow
def test_a_bot_that_is_not_repeatable_resumes_a_run_that_had_not_found_that_out(name):
    def stop(played, wanted):
        if played:
            raise KeyboardInterrupt

    bots = [hand_in(name, **UNREPEATABLE[name])]
    with pytest.raises(KeyboardInterrupt):
        league(bots, 40, out="run", progress=stop)
    assert asc.read_run("run").unrepeatable == {}
    resumed = league(bots, 80, out="run")
    assert (resumed.games, list(resumed.unrepeatable)) == (80, [name])


@pytest.mark.parametrize("workers", [0, 1, 2])
@pytest.mark.slow
def test_state_between_games_is_found_however_the_work_is_split(workers):
    bot = hand_in("counts", **UNREPEATABLE["counts"])
    assert not standing(league(workers=workers), "counts").repeatable
    if workers == 1:
        assert "counts" in asc.edge(bot, "random", SHORT, 8, 1, 1).unrepeatable
        assert not asc.compare(bot, "random", "random", SHORT, 1, max_games=8, workers=1).repeatable


@pytest.mark.parametrize("name", ["counts", "hashes"])
def test_check_asks_again_too(name):
    shown = ascenseur("check", hand_in(name, **UNREPEATABLE[name]), "--peak=2", status=1)
    assert "FAILED  repeatable" in shown.stdout
    assert "state kept between games" in shown.stdout
