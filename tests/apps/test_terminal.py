"""Whole games through a pseudo-terminal."""

import json
import re
import shutil
import signal
from pathlib import Path

import attrs
import pytest
from faulty_bots import Lowest
from support import HOSTILE_NAME, SAMPLES, Terminal, ascenseur, played, refusal

import ascenseur as asc
from ascenseur.apps.names import result_line
from ascenseur.apps.play.replay import replay_page
from ascenseur.apps.play.review import review, worst


def dialogue(terminal, *exchanges):
    for prompt, answer in exchanges:
        terminal.answer(prompt, answer)


@pytest.mark.slow
def test_live_scoring_with_mistakes_undo_a_kill_and_a_resume():
    terminal = Terminal("score", "--peak", 2)
    dialogue(
        terminal,
        ("Player 1", "Zoé"),
        ("Player 2", "zoé"),
        ("different name", "Marc"),
        ("Player 3", "Ирина"),
        ("Player 4", ""),
    )
    terminal.wait_for("Round 1 of 3: Ирина deals 1 card each; turn a card")
    dialogue(
        terminal,
        ("Zoé bids", "two"),
        ("from 0 to 1", 0),
        ("Marc bids", "undo"),
        ("Zoé bids", 1),
        ("Marc bids", 0),
        ("Ирина bids (not 0)", 0),
        ("The hook forbids 0", 1),
        *[("took", 1), ("took", 1), ("took", 0)],
        *[("add up to 2, but must add up to 1", 0), ("Marc bid 0", 1), ("Ирина bid 1", 0)],
        ("Zoé deals 2 cards each; no trumps", 2),
    )
    terminal.wait_for("Ирина bids")
    terminal.process.kill(signal.SIGKILL)
    terminal.finish()

    assert "other rules" in refusal("score", "--peak", 3)
    terminal = Terminal("score", "--export", "evening.csv")
    terminal.wait_for("Resuming")
    dialogue(
        terminal,
        ("Ирина bids", "fix 1"),
        *[("Zoé bid [1]", ""), ("Marc bid [0]", ""), ("Ирина bid [1]", "")],
        *[("Zoé took [0]", 1), ("Marc took [1]", 0), ("Ирина took [0]", "")],
        *[("Ирина bids", 1), ("Zoé bids: ", 0), ("took", 2), ("took", 0), ("took", 0)],
        *[
            ("Marc deals", 0),
            ("Zoé bids", 0),
            ("Marc bids (not 1)", 0),
            ("took", 0),
            ("took", 0),
            ("took", 1),
        ],
        ("Enter to finish", ""),
    )
    assert terminal.finish() == 0
    assert "Zoé wins with 31 points" in terminal.text
    for file in ("evening.csv", "ascenseur-score.json"):
        assert json.loads(ascenseur("score", file, "--json").stdout)["totals"] == {
            "Zoé": 31,
            "Marc": 22,
            "Ирина": 10,
        }

    ascenseur("score", typed="Ann, Bob, Cy\nquit\n")
    assert "Zoé" in ascenseur("score", "ascenseur-score-2.json").stdout


def lowest_move(terminal):
    """Read off the screen, as a person would."""
    if bid := re.search(r"Your bid \(0 to \d+(, not 0)?", terminal.text):
        return 1 if bid[1] else 0
    return re.findall(r"\[(\w+.)\]", terminal.text)[-1]


@pytest.mark.slow
def test_a_game_with_mistakes_a_hint_a_kill_and_a_resume():
    arguments = ["play", "heuristic", "random", "--peak", 3, "--seed", 5]
    terminal, moves = Terminal(*arguments, NO_COLOR="1"), 0
    dialogue(
        terminal, ("quit): ", "five"), ("A bid is a number", 7), ("Not 7: a bid is from 0", "hint")
    )
    dialogue(terminal, ("chance of making your bid", "hint win"))
    terminal.wait_for("chance of winning the game")
    while (seen := terminal.wait_for("quit): ", "next round: ", "To go over it")) != 2:
        moves += 1
        if moves == 5:
            dialogue(terminal, ("", "zz"), ("is not a card", "AS"), ("Not AS", "hint"))
            terminal.wait_for("chance of making your bid")
            terminal.wait_for("quit): ")
        if moves in (7, 10):
            shown = terminal.text
            if moves == 7:
                terminal.process.kill(signal.SIGKILL)
            else:
                terminal.process.sendline("quit")
            terminal.finish()
            terminal = Terminal("play")
            terminal.wait_for("quit): ", "next round: ")
            assert terminal.text.split() == shown.split()
        terminal.process.sendline("" if seen else str(lowest_move(terminal)))
    assert terminal.finish() == 0
    (record,) = asc.read_records("ascenseur-game-record.jsonl")
    assert (
        record.rounds == asc.play_game([Lowest, "heuristic", "random"], record.rules, seed=5).rounds
    )
    assert not Path("ascenseur-game.json").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("players", "cards"), [(3, 17), (7, 7)])
def test_the_fullest_screens_fit_80_by_24(players, cards):
    terminal = Terminal("play", "heuristic", "--players", players, "--schedule", cards, "--seed", 1)
    dialogue(terminal, ("quit): ", 1), ("quit): ", "hint"))
    terminal.wait_for("quit): ")
    assert terminal.text.startswith("Round 1 of 1")
    assert terminal.text.count("%)") == cards
    assert len({cell.fg for row in terminal.screen.buffer.values() for cell in row.values()}) > 2
    terminal.process.sendintr()
    assert terminal.finish() == 130


def test_the_version_1_saves_open():
    shutil.copy(SAMPLES / "play-v1.json", "ascenseur-game.json")
    shown = ascenseur("play", typed="\nquit\n").stdout
    assert "You bid 0 and took" in shown
    assert "Round 2 of 3" in shown
    assert "other bots" in refusal("play", "random")
    assert json.loads(ascenseur("score", SAMPLES / "score-v1.json", "--json").stdout)["totals"] == {
        "Zoé": 11,
        "Marc": 10,
        "Ирина": 0,
    }


@pytest.mark.parametrize(
    ("command", "file"), [("play", "ascenseur-game.json"), ("score", "ascenseur-score.json")]
)
def test_a_damaged_save_is_named_and_left_alone(command, file):
    Path(file).write_text('{"format": "ascen')
    assert f"{file} is cut off" in refusal(command)
    assert Path(file).read_text() == '{"format": "ascen'


@pytest.mark.slow
def test_stepping_through_a_game_of_a_stored_run():
    record = asc.read_run(SAMPLES / "run-v1").record(4)
    terminal = Terminal("replay", SAMPLES / "run-v1", "--game", 4)
    dialogue(
        terminal,
        ("quit: ", ""),
        (f"Move 1: {record.names[0]} bids", "b"),
        ("Move 0", "r"),
        ("Round 2 of", "t"),
    )
    dialogue(terminal, ("Move 6", "3 5"), (f"plays {record.rounds[2].moves[4]}", "q"))
    assert terminal.finish() == 0
    assert "no game 99" in refusal("replay", SAMPLES / "run-v1", "--game", 99)


def blunder():
    rules = asc.Rules(3, schedule=[2], trump="none")
    start = asc.Round.from_hands(rules, ["5H 4C", "6H 5C", "AH 2H"]).after([0, 0, 0])
    return asc.GameRecord(
        rules=rules, names=("a", "b", HOSTILE_NAME), rounds=(played(start, "5H 6H AH 2H 4C 5C"),)
    )


def test_a_replay_of_ones_own_game_is_in_the_second_person():
    asc.write_records("game.jsonl", [attrs.evolve(blunder(), names=("You", "b", "c"))])
    shown = ascenseur("replay", "game.jsonl").stdout
    assert re.findall(r"You \w+ \w+", shown)[:2] == ["You bid 0", "You play 5H"]
    assert ("b bids 0" in shown, "You and b share the win" in shown) == (True, True)
    assert result_line(["You"], 1) == "You win with 1 point."


def test_a_review_finds_the_blunder():
    first = worst(review(blunder(), "montecarlo", 100, lambda *_: None))[0]
    assert (first.seat, first.made, first.best) == (2, "AH", "2H")
    assert 7 < first.lost <= 10  # the ace, held back, still wins if hearts are led again
    asc.write_records("game.jsonl", [blunder()])
    shown = ascenseur("replay", "game.jsonl", "--review", "heuristic").stdout
    assert re.search(r"plays AH. Lost [789]\.\d points; better: 2H", shown)
    assert "\x1b" not in shown


@pytest.mark.slow
def test_the_replay_page_steps_through_the_game(open_page):
    marks = review(blunder(), "heuristic", 100, lambda *_: None)
    Path("replay.html").write_text(replay_page(blunder(), marks, "heuristic"), encoding="utf-8")
    page = open_page(Path("replay.html"), 360)
    in_hands = []
    for _ in range(10):
        in_hands.append(page.locator(".hand .card").count())
        page.click("#next")
    assert in_hands == [6, 6, 6, 6, 5, 4, 3, 2, 1, 0]
    assert "a and b share the win with 10" in page.inner_text("#caption")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#caption") == "a plays 4C."
    page.locator("#worst a").first.click()
    assert "</script>" in page.inner_text("#caption")
    assert "better: 2H" in page.inner_text("#caption")
    assert page.inner_text(".winner .rank") == "A"
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
