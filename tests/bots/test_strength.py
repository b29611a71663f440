"""That the bots play sensibly. How strong they are is measured in benchmarks/."""

import json
import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from ascenseur.bots.heuristic import fit
from ascenseur.bots.heuristic.bot import HeuristicBot
from ascenseur.bots.heuristic.count import chance_of_none
from ascenseur.bots.heuristic.weights import FITTED, NAMES
from support import DIALS, SCORINGS, played, positions

import ascenseur as asc
from ascenseur.analysis.make_view import view_of_hand
from ascenseur.batch.simd.lanes import as_lanes

THINKERS = ["heuristic", "montecarlo", "expert", "expert:samples=16"]


@pytest.mark.parametrize("spec", THINKERS)
def test_plain_cases(spec):
    bot, rules = asc.load_bot(spec), asc.Rules(3)
    start = asc.Round.from_hands(rules, ["AS KS QS", "2H 3C 2D", "AH 3H 4D"], turned="2S")
    assert (bot.bid(start.view(0)), bot.bid(start.bid(2).view(1))) == (3, 0)
    for bid, hand, best in ((0, "AH 2H", "2H"), (2, "AH KH", "KH"), (1, "7H 2H", "7H")):
        start = asc.Round.from_hands(rules, ["5H 4C", "6H 5C", hand]).after([1, 2, bid])
        assert str(bot.play(played(start, "5H 6H").view(2))) == best


@pytest.mark.parametrize("spec", THINKERS)
def test_a_strong_hand_is_bid_without_trumps_too(spec):
    view = view_of_hand(asc.Rules(), "AS KS 5S 4S KH QH AC QC 9C 3C", None, [])
    assert asc.load_bot(spec).bid(view) >= 3


@pytest.mark.parametrize("scoring", SCORINGS)
@pytest.mark.parametrize(("players", "cards"), [(3, 17), (3, 11), (4, 13), (3, 10)])
def test_the_heuristic_makes_its_bids_with_long_hands(players, cards, scoring):
    rules = asc.Rules(players, schedule=[cards], scoring=scoring)
    result = asc.run_tournament(["heuristic"] * 2, rules, games=1200, seed=1, workers=0)
    assert result.standings[0].hit_rate > 0.4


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


def test_the_chance_of_missing_is_close_to_hypergeometric():
    from scipy.stats import hypergeom

    cases = [
        (41, 10, 3),
        (41, 30, 2),
        (51, 1, 15),
        (9, 3, 0),
        (6, 6, 1),
        (42, 10, 11),
        (12, 3, 5),
        (3, 2, 2),
    ]
    unseen, held, wanted = np.transpose(cases * 2)
    found = np.asarray(chance_of_none(*map(as_lanes, (unseen, held, wanted))))
    assert found == pytest.approx(hypergeom.pmf(0, unseen, wanted, held), abs=0.05)


@pytest.mark.slow
def test_the_fit_improves_on_its_first_guess_and_writes_every_name(monkeypatch):
    guess = dict.fromkeys(NAMES, 0.0) | fit.GUESS
    fitted = fit.fit(guess, steps=5, rounds=128, rate=0.1, seed=0)
    after, before = (partial(HeuristicBot, correction=0, **weights) for weights in (fitted, guess))
    assert asc.edge(after, before, games=400, seed=1, workers=0).low > 0
    monkeypatch.setattr(sys, "argv", ["fit", "out.json", "--steps", "1", "--rounds", "16"])
    fit.main()
    assert tuple(json.loads(Path("out.json").read_text())) == NAMES == tuple(FITTED)


@pytest.mark.parametrize("spec", THINKERS[:3])
@pytest.mark.parametrize(("others", "bid"), [(["2H", "3H"], 1), (["AS", "3H"], 0)])
def test_a_blind_bid_reads_the_cards_it_sees(spec, others, bid):
    start = asc.Round.from_hands(asc.Rules(3, blind=True), ["2D", *others], turned="5S")
    assert asc.load_bot(spec).bid(start.view(0)) == bid


@pytest.mark.parametrize("first_leader", ["left", "dealer", "highest-bidder"])
def test_the_heuristics_blind_bid_is_the_best_over_every_card_it_may_hold(first_leader):
    rules = asc.Rules(4, blind=True, hook=False, schedule=[1], deck=24, first_leader=first_leader)
    for seed in range(25):
        view = asc.Round.deal(rules, seed).after([0, 0, 0]).view(3)
        seen, points = [cards[0] for cards in view.shown[:3]], [0, 0]
        for own, bid in product(set(rules.cards) - {*seen, view.turned}, (0, 1)):
            position = asc.Round.from_hands(rules, [[c] for c in (*seen, own)], 3, view.turned)
            points[bid] += list(positions(position.after([0, 0, 0, bid])))[-1].scores[3]
        assert points[asc.load_bot("heuristic").bid(view)] == max(points)


@pytest.mark.parametrize("spec", THINKERS[:3])
def test_it_bids_for_a_scoring_by_hand_size(spec):
    def bid(hand):
        rules = asc.Rules(
            scoring=lambda bid, won, cards: (bid == won) * (1 + 900 * (bid == cards % 2))
        )
        return asc.load_bot(spec).bid(view_of_hand(rules, hand, "2S", []))

    assert (bid("8S 7H"), bid("8S 7H 6D")) == (0, 1)


@pytest.mark.parametrize(
    "rule",
    [
        {"players": 2},
        {"players": 8},
        {"deck": 24},
        {"duty": "beat"},
        {"bidding": "sealed"},
        {"first_leader": "highest-bidder"},
        {"blind": True, "schedule": [1] * 4},
        {"scoring": DIALS},
        {"first_bidder": "dealer", "first_leader": "opposite", "trump_lead": "last"},
        {"deck": 24, "schedule": [6, 6], "no_stock_trump": "dealer-card"},
    ],
    ids=str,
)
@pytest.mark.slow
def test_the_expert_and_the_correction_know_the_house_rules(rule):
    rules = asc.Rules(**{"schedule": [2, 4, 6], **rule})
    for spec in ("expert", "heuristic")[: 2 - rules.blind]:
        assert (
            asc.edge(spec, "heuristic:correction=0", rules, games=1600, seed=1, workers=0).low > 0
        )


@pytest.mark.slow
def test_a_fitted_correction_improves_on_the_count(monkeypatch):
    monkeypatch.setattr(
        sys, "argv", ["fit", "out.npy", "--correction", "--steps", "60", "--rounds", "3"]
    )
    fit.main()
    bot = HeuristicBot()
    bot.correction = np.load("out.npy")
    assert asc.edge(bot, "heuristic:correction=0", games=400, seed=1, workers=0).low > 0
