"""The bot that can be read, and the command that copies it."""

import inspect
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from ascenseur.bots import textbook
from hypothesis import given, settings
from support import ROOT, SHORT, ascenseur, house_rules, played, refusal

import ascenseur as asc
from ascenseur.analysis.make_view import view_of_hand

SOURCE = Path(inspect.getfile(textbook)).read_text()


def card_of(hand, bid, trick="", others=(1, 1, 1), turned="2S", **house_rules):
    """Its card after `trick`, at a table of four where it has the bid `bid`."""
    rules, place = asc.Rules(hook=False, **house_rules), len(trick.split())
    used = {*hand.split(), *trick.split(), turned}
    spare = (card for card in rules.cards if str(card) not in used and card.suit == asc.Suit.CLUBS)
    hands = [[card] for card in trick.split()] + [[] for _ in range(3 - place)]
    for each in hands:
        each += [next(spare) for _ in range(len(hand.split()) - len(each))]
    hands.insert(place, hand)
    bids = [*others[:place], bid, *others[place:]]
    position = played(asc.Round.from_hands(rules, hands, turned=turned).after(bids), trick)
    return str(textbook.TextbookBot().play(position.view(place)))


@pytest.mark.parametrize(
    ("hand", "bid", "trick", "right"),
    [
        ("AH JH 3H", 2, "9H 4H 5H", "JH"),
        ("KH 8H 3H", 0, "9H 4H 5H", "8H"),
        ("KD 3D 4D", 0, "9H 4H 5H", "KD"),
        ("AH JH 3H", 1, "9H 4H 5H", "AH"),
        ("9S 3S 4D", 1, "9H 4H 5H", "9S"),
        ("AS AD 3D", 1, "9H 4H 5H", "AD"),
        ("KH 3H 9D", 0, "", "3H"),
        ("AH 3H 4D", 1, "", "AH"),
    ],
    ids=[
        "win-cheaply",
        "duck-high",
        "shed-danger",
        "keep-an-exit",
        "ruff-high-to-make-the-bid",
        "shed-a-winner-too-many",
        "lead-low",
        "cash-an-ace",
    ],
)
def test_each_rule_on_a_plain_hand(hand, bid, trick, right):
    assert card_of(hand, bid, trick) == right


def test_it_counts_its_tricks_and_minds_the_earlier_bids():
    bot, rules = textbook.TextbookBot(), asc.Rules()
    assert bot.bid(view_of_hand(rules, "AS KS QS 2H 3D", "2S", [])) == 3
    assert bot.bid(view_of_hand(rules, "2C 3C 2H 3H 2D", "2S", [])) == 0
    modest, greedy = (view_of_hand(rules, "9S 7S KH 4H AD", "2S", [n, n]) for n in (0, 3))
    assert bot.bid(modest) > bot.bid(greedy)


def test_it_follows_a_scoring_that_rewards_a_miss():
    misses = {"made": {"points": 0}, "missed": {"per_off": 5}}
    bot = textbook.TextbookBot()
    assert bot.bid(view_of_hand(asc.Rules(scoring=misses), "AS KS QS", "2S", [])) == 0
    assert card_of("KH 8H 3H", 0, "9H 4H 5H", scoring=misses) == "KH"


@pytest.mark.parametrize(("others", "bid"), [(["2H", "3H"], 1), (["AS", "3H"], 0)])
def test_a_blind_bid_reads_the_cards_it_sees(others, bid):
    start = asc.Round.from_hands(asc.Rules(3, blind=True), ["2D", *others], turned="5S")
    assert textbook.TextbookBot().bid(start.view(0)) == bid


def test_a_blind_bid_with_no_card_unseen_is_on_the_card_shown_for_trumps():
    rules = asc.Rules(8, deck=8, blind=True, hook=False, no_stock_trump="dealer-card")
    *others, ace = rules.cards
    dealers_view = asc.make_view(shown=others, turned=ace, bids=[0] * 7, rules=rules)
    assert textbook.TextbookBot().bid(dealers_view) == 1


@settings(max_examples=60)
@given(rules=house_rules())
def test_it_is_legal_under_any_rules(rules):
    game = asc.play_game(["textbook"] * rules.players, rules, seed=1)
    assert len(game.rounds) == len(rules.hand_sizes)


def test_it_stands_between_random_and_the_heuristic():
    rules = asc.Rules(schedule=[3, 5, 7])
    assert asc.edge("textbook", "random", rules, 80, seed=1, workers=0).low > 2
    assert -1.5 < asc.edge("textbook", "heuristic", rules, 200, seed=1, workers=0).mean < 0


def test_it_needs_only_the_public_names():
    assert [line for line in SOURCE.splitlines() if "ascenseur" in line] == [
        "from ascenseur import Card, Suit, View"
    ]


def test_a_new_bot_is_a_copy_that_plays_the_same_and_takes_parameters():
    said = json.loads(ascenseur("new-bot", "my bot.py", "--json").stdout)
    assert Path(said["file"]).read_text() == SOURCE
    assert shlex.split(said["next"][0]) == ["ascenseur", "check", "my bot.py"]
    copy, original, eager = (
        asc.play_game([spec] * 4, SHORT, seed=1).rounds
        for spec in ("my bot.py", "textbook", "my bot.py:TextbookBot:ruff=3")
    )
    assert copy == original != eager


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mine.py", "exists already"),
        ("link.py", "exists already"),
        ("mine.txt", "must end in .py"),
        ("missing/mine.py", "cannot write"),
    ],
)
def test_a_new_bot_replaces_nothing(name, cause):
    Path("mine.py").write_text("mine")
    Path("link.py").symlink_to("nowhere.py")
    assert cause in refusal("new-bot", name)
    assert sorted(path.name for path in Path().iterdir()) == ["link.py", "mine.py"]
    assert Path("mine.py").read_text() == "mine"


@pytest.mark.slow
def test_the_steps_that_it_suggests_run(monkeypatch):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    steps = ascenseur("new-bot", "~/mine.py").stdout.splitlines()[1:]
    assert len(steps) == 3
    assert Path("mine.py").exists()
    for step in steps:
        assert ascenseur(*shlex.split(step)[1:]).stdout


@pytest.mark.slow
def test_the_example_gains_by_learning_habits():
    example = ROOT / "examples/learning_bot.py"
    printed = subprocess.check_output([sys.executable, example], text=True)
    plain, learner = map(float, re.findall(r"(\S+)  \S+ to \S+$", printed, re.MULTILINE))
    assert learner > plain + 0.5
