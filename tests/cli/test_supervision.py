"""Every command that calls a user's bot names one that fails, and leaves nothing running."""

from pathlib import Path

import pytest
from support import ROOT, SAMPLES, processes_in, refusal, wait_until

import ascenseur as asc
from ascenseur.runtime import client

FAULTY = """
import os, subprocess, sys, time

def fail(how):
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    if how == "raises":
        raise KeyError("mine")
    if how == "exits":
        sys.exit(0)
    if how == "dies":
        os._exit(0)
    if how == "loops":
        time.sleep(600)
    return 10**5000

class Bot:
    def __init__(self, how):
        self.how = how
    def bid(self, view):
        return fail(self.how)
    def play(self, view):
        return fail(self.how)
"""
CAUSES = {
    "raises": "KeyError: 'mine' (faulty.py:7)",
    "exits": "sys.exit(0)",
    "dies": "exited with status 0",
    "loops": "no answer within 0.2 s",
    "nonsense": "5,000 digits",
}


@pytest.fixture(autouse=True)
def faulty_bot(in_empty_folder, tmp_path):
    Path("faulty.py").write_text(FAULTY)
    yield
    wait_until(lambda: not processes_in(tmp_path), 10)


@pytest.mark.parametrize(
    ("command", "how"),
    [
        ("advise --hand AS,2H --bot", "exits"),
        ("advise --hand AS,2H --bot", "loops"),
        (f"replay {SAMPLES / 'game-v1.jsonl'} --review", "raises"),
        ("bidding zero --rounds 8 --field", "nonsense"),
        ("rate --peak 2 --field heuristic", "raises"),
        ("play --seat 1", "dies"),
    ],
)
def test_a_failing_bot_is_named(command, how, monkeypatch):
    monkeypatch.setattr(client, "FIRST_MOVE_SECONDS", 0)
    message = refusal(*command.split(), f"faulty.py:Bot:how={how}", "--move-timeout", 0.2)
    assert f"Bot:how={how}" in message
    assert CAUSES[how] in message
    assert ("Hand " in message) != command.startswith("play")  # there it would show the bot's cards


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_bench_names_each_failing_bidder_and_the_others_stand(monkeypatch):
    monkeypatch.setattr(client, "FIRST_MOVE_SECONDS", 0)
    bidders = {how: f"faulty.py:Bot:how={how}" for how in CAUSES}
    bidders |= {"mine": f"{ROOT}/tests/support.py:Cautious", "zero": "zero"}
    result = asc.bench_bidders(bidders, rounds=40, regret_hands=0, seed=1, move_timeout=0.2)
    found = {each.name: each for each in result.bidders}
    assert all(
        cause in found[how].error and "Hand" in found[how].error for how, cause in CAUSES.items()
    )
    assert found["mine"].points == found["zero"].points > 0


def test_a_bot_in_its_own_process_gives_the_results_that_it_gives_here(monkeypatch):
    def bench(**settings):
        dicey = f"{ROOT}/tests/support.py:Dicey"
        rules = asc.Rules(peak=2)
        return asc.bench_bidders(
            [dicey], rules, dicey, dicey, 24, 1, regret_hands=4, samples=4, **settings
        )

    apart = bench(move_timeout=30).to_dict()
    monkeypatch.setattr(
        "ascenseur.analysis.bench.bench.BotPool", lambda _: client.BotPool(in_process=True)
    )
    assert bench().to_dict() == apart


def test_built_in_bots_start_no_process(monkeypatch):
    monkeypatch.delattr(client, "BotProcess")
    bidders = ["point-count", "heuristic:bidder=zero"]
    assert (
        asc.bench_bidders(bidders, rounds=8, regret_hands=0, move_timeout=1).bidders[1].points >= 0
    )


def test_an_exit_is_named_without_a_time_limit_too():
    with pytest.raises(asc.AscenseurError, match=r"Bot:how=x failed: it called sys.exit\(0\)"):
        Path("quits.py").write_text(FAULTY.replace("subprocess.Popen", "sys.exit(0) or "))
        asc.bench_bidders(["zero"], field="quits.py:Bot:how=x", rounds=8)


def test_a_file_that_ends_its_process_as_it_is_imported_is_named():
    Path("fatal.py").write_text("import os; os._exit(0)")
    for more in ((), ("--out", "run")):
        assert "cannot create the bot Bot" in refusal("tournament", "fatal.py:Bot", "random", *more)


def test_a_parameter_of_the_wrong_kind_is_named():
    assert "high must be a whole number, not 'Q'" in refusal("bidding", "aces-trumps:high=Q")
