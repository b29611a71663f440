"""Writing a class's bots into the folder `subs`, and running their league."""

from pathlib import Path

import pytest
from support import SHORT

import ascenseur as asc

SEED = 2**63 + 1  # too large to guess
ignores_faults = pytest.mark.filterwarnings("ignore::ascenseur.tournament.faults.FaultWarning")

BOT = """{top}
class Bot:
    def bid(self, view):
        {body}
        return view.legal_bids[({step}) % len(view.legal_bids)]
    def play(self, view):
        return view.legal_cards[0]
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def hand_in(name, step=0, top="", body="pass"):
    return write(f"subs/{name}" + ".py" * ("." not in name), BOT.format(**locals()))


def league(bots="subs", games=40, **settings):
    settings = {"field": "random", "seed": SEED, "workers": 1} | settings
    return asc.run_tournament(bots, SHORT, games, **settings)


def standing(result, name):
    return next(each for each in result.standings if each.name == name)


def grade(result, name):
    found = standing(result, name)
    return found.mean_score, found.faults


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
