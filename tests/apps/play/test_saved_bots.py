"""A saved game runs no code that the user has not named or agreed to."""

import json
import shlex
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from support import SAMPLES, Terminal, ascenseur, refusal

import ascenseur as asc
from ascenseur.apps.play.saved_bots import needing_consent
from ascenseur.apps.play.saved_game import SavedGame
from ascenseur.players.specs import BIDDERS, BOTS, registered

SAVE = Path("game.json")
LEAVES_A_MARK = """
open("RAN", "w").close()

class Bot:
    def bid(self, view):
        return view.legal_bids[0]

    def play(self, view):
        return view.legal_cards[0]
"""


def save_game_with(spec):
    Path("theirs.py").write_text(LEAVES_A_MARK)
    game = json.loads((SAMPLES / "play-v1.json").read_text())
    SAVE.write_text(json.dumps(game | {"bots": ["heuristic", spec]}))


@pytest.mark.parametrize("command", [["play"], ["web", "--port", 0, "--no-browser"]])
@pytest.mark.parametrize(
    "spec",
    [
        "exec:touch RAN",
        "random=exec:touch RAN",
        "theirs.py",
        "theirs:Bot",
        "montecarlo:rollout=(theirs.py)",
        "heuristic:bidder=theirs.py:Bot",
        "montecarlo:rollout=(heuristic:bidder=(exec:touch RAN))",
    ],
)
def test_a_saved_program_is_refused_and_the_game_is_left_whole(command, spec):
    save_game_with(spec)
    before = SAVE.read_bytes()
    message = refusal(*command, "--save", SAVE)
    assert f"adding this to the command: heuristic {shlex.quote(spec)}" in message
    assert not Path("RAN").exists()
    assert SAVE.read_bytes() == before


def test_only_installed_bots_with_harmless_parameters_need_no_consent(monkeypatch):
    theirs = EntryPoint("theirs", "their_package:Bot", BOTS)
    monkeypatch.setitem(registered(BIDDERS, BOTS), "theirs", theirs)
    harmless = [
        "theirs",
        "Ann=expert:goal=win,samples=20",
        "heuristic:bidder=(point-count:trump_length=0.5)",
        "montecarlo:inference=false,rollout=theirs",
    ]
    others = [
        "theirs:rollout=(theirs.py)",
        "theirs:script=1",
        "montecarlo:rollout=(theirs:model=a.pickle)",
        "expert:weights=theirs.npz",
        "chart.json",
        "not-installed",
    ]
    assert needing_consent(harmless + others, named=[]) == others
    assert needing_consent(others, named=[f"Mine={others[0]}"]) == others[1:]


def test_a_piped_yes_is_no_consent_and_new_runs_nothing():
    save_game_with("exec:touch RAN\x1b[2J\n")
    refused = ascenseur("play", "--save", SAVE, typed="y\n", status=2)
    assert "touch RAN\\x1b[2J" in refused.stderr
    assert "\x1b" not in refused.stderr
    shown = ascenseur("play", "random", "--save", SAVE, "--new", typed="quit\n").stdout
    assert "kept as game-2.json" in shown
    assert not Path("RAN").exists()


@pytest.mark.slow
def test_a_saved_program_runs_once_it_is_named():
    save_game_with("theirs.py")
    shown = ascenseur("play", "heuristic", "theirs.py", "--save", SAVE, typed="quit\n").stdout
    assert "You bid 0" in shown
    assert Path("RAN").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "status"), [("", 2), ("y", 0)])
def test_a_terminal_asks_first(answer, status):
    save_game_with("theirs.py")
    terminal = Terminal("play", "--save", SAVE)
    terminal.wait_for("(y/N): ")
    assert "  theirs.py" in terminal.text
    assert not Path("RAN").exists()
    terminal.process.sendline(answer)
    if answer:
        terminal.answer("next round: ", "quit")
    assert terminal.finish() == status
    assert Path("RAN").exists() == bool(answer)


@pytest.mark.slow
def test_a_review_never_loads_a_bot_by_its_name_in_the_record():
    Path("theirs.py").write_text(LEAVES_A_MARK)
    played = asc.play_game(["random"] * 3, asc.Rules(3, schedule=[2]), seed=1)
    names = ("theirs.py", "exec:touch RAN", "heuristic:bidder=theirs.py")
    record = asc.GameRecord(rules=played.rules, names=names, rounds=played.rounds)
    asc.write_records("game.jsonl", [record])
    assert "without the luck" in ascenseur("replay", "game.jsonl", "--review").stdout
    assert not Path("RAN").exists()


@pytest.mark.parametrize(
    "spec",
    [
        "heuristic:{}=0",
        "ann=Heuristic:spoil=1, {} = 0.5",
        "heuristic:bidder=(fair-share),{}=0",
        "montecarlo:samples=2,rollout=(heuristic:{}=0)",
    ],
)
def test_a_saved_bot_gets_the_present_name_of_its_parameter(spec):
    save_game_with(spec.format("finesse"))
    converted = SavedGame.load(SAVE).bots[1]
    assert converted == spec.format("correction")
    assert asc.load_bot(converted.removeprefix("ann="))


def test_another_bot_keeps_a_parameter_of_that_old_name():
    spec = "theirs.py:rollout=(heuristic:spoil=1),finesse=2"
    save_game_with(spec)
    assert SavedGame.load(SAVE).bots[1] == spec
