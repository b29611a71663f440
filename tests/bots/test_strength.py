"""That the bots play sensibly. How strong they are is measured in benchmarks/."""

import json
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from ascenseur.bots.heuristic import fit
from ascenseur.bots.heuristic.chances import misses
from ascenseur.bots.heuristic.weights import FITTED, NAMES
from ascenseur.bots.one_card import strategy
from support import SCORINGS, played

import ascenseur as asc
from ascenseur.engine.cards import DECK

THINKERS = ["heuristic", "montecarlo", "expert", "expert:samples=16"]


@pytest.mark.parametrize("spec", THINKERS)
def test_plain_cases(spec):
    bot, rules = asc.load_bot(spec), asc.Rules(3)
    start = asc.Round.from_hands(rules, ["AS KS QS", "2H 3C 2D", "AH 3H 4D"], turned="2S")
    assert (bot.bid(start.view(0)), bot.bid(start.bid(2).view(1))) == (3, 0)
    start = asc.Round.from_hands(rules, ["5H 4C", "6H 5C", "AH 2H"])
    assert str(bot.play(played(start.after([1, 0, 0]), "5H 6H").view(2))) == "2H"
    assert str(bot.play(played(start.after([0, 0, 1]), "5H 6H").view(2))) == "AH"


@pytest.mark.parametrize("spec", ["heuristic", "montecarlo"])
def test_it_plays_to_the_scoring_in_force(spec):
    def card_after_a_bust(scoring):
        hands = ["KC 5H 4D", "2C 6H 5D", "AC AH 2H"]
        first = asc.Round.from_hands(asc.Rules(3, scoring=scoring), hands).after([0, 1, 0])
        view = played(first, "KC 2C AC").view(2)
        return str(asc.load_bot(spec).play(view))

    def rewards(sign):
        return lambda bid, tricks: 20 if bid == tricks else 5 * sign * tricks

    assert (card_after_a_bust(rewards(1)), card_after_a_bust(rewards(-1))) == ("AH", "2H")


@pytest.mark.parametrize(("players", "scoring"), list(zip(range(3, 8), SCORINGS, strict=True)))
def test_expert_beats_heuristic_beats_random(players, scoring):
    rules = asc.Rules(players, schedule=[3, 5, 7], scoring=scoring)
    assert asc.edge("heuristic", "random", rules, games=200, seed=1, workers=0).low > 1
    assert asc.edge("expert", "heuristic", rules, games=3000, seed=1, workers=0).low > 0


def test_search_improves_on_its_rollout_bot():
    spec, rules = "montecarlo:samples=32,rollout=random,inference=false", asc.Rules(schedule=[4])
    assert asc.edge(spec, "random", rules, games=400, seed=1, workers=0).low > 2


def one_card_scores(players):
    """Every deal of a one-card round with a spade turned, each seat bidding by calculation."""
    rules, scores = asc.Rules(players, schedule=[1], scoring="tricks"), []
    deals = np.array(list(permutations(range(51), players)), np.int8)
    for turned in DECK[39:]:
        cards = deals + (deals >= turned)
        suits = cards // 13
        winner = (cards % 13 + 13 * (suits == suits[:, :1]) + 26 * (suits == 3)).argmax(axis=1)
        history, points = np.zeros(len(cards), np.int64), []
        for seat in range(players):
            earlier = [tuple(code >> n & 1 for n in range(seat)) for code in range(2**seat)]
            bids = np.array([strategy(rules, int(turned), 3, e) for e in earlier])[
                history, cards[:, seat]
            ]
            points.append((10 * (bids == (winner == seat)) + (winner == seat)).mean())
            history += bids << seat
        scores.append(points)
    return np.mean(scores, axis=0)


@pytest.mark.parametrize("published", [[7.58, 9.30, 3.69], [7.75, 9.41, 9.52, 3.81]])
def test_one_card_rounds_match_the_published_analysis(published):
    # The figures are from github.com/pjt33/oh_hell_analysis.
    assert one_card_scores(len(published)) == pytest.approx(published, abs=0.0051)


def test_the_chance_of_missing_is_close_to_the_exact_one():
    from scipy.stats import hypergeom

    for unseen, held, wanted in [
        (41, 10, 3),
        (41, 30, 2),
        (30, 5, 13),
        (50, 1, 25),
        (9, 3, 0),
        (6, 6, 1),
    ]:
        assert misses(unseen, held, wanted) == pytest.approx(
            hypergeom.pmf(0, unseen, wanted, held), abs=0.02
        )


def test_the_fit_improves_a_bad_weight_and_writes_every_name(monkeypatch):
    assert (
        fit.fit(FITTED | {"bid_duck": 1.5}, steps=3, rounds=128, rate=0.05, seed=0)["bid_duck"]
        < 1.5
    )
    monkeypatch.setattr(sys, "argv", ["fit", "out.json", "--steps", "1", "--rounds", "16"])
    fit.main()
    assert tuple(json.loads(Path("out.json").read_text())) == NAMES == tuple(FITTED)
