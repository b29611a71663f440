"""Each house rule in a small example, worked out by hand from its wording."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DIALS, house_rules, played, positions

import ascenseur as asc
from ascenseur import AscenseurError, IllegalMove, Round, Rules, ViewBatch, research
from ascenseur.batch.rounds import RoundBatch
from ascenseur.engine.cards import as_cards, cards_in, cards_text, mask_of
from ascenseur.players.positions import position_code, view_from_code


def after(cards, *hands, trump="spades", **rules):
    start = Round.from_hands(Rules(len(hands), **rules), hands, trump=trump)
    return played(start.after([0] * len(hands)), cards)


def legal_in_both_engines(position):
    start = ViewBatch.from_views([position.start.view(position.start.to_act)])
    hands = np.array([[mask_of(hand) for hand in position.start.hands]])
    batch = RoundBatch.from_views(start, np.zeros(1, np.int64), hands, np.zeros(1, np.int64))
    for move in position.moves:
        batch.advance(np.array([move], np.int64))
    assert cards_in(int(batch.legal[0])) == position.legal_cards
    return cards_text(position.legal_cards)


@pytest.mark.parametrize(
    ("settings", "peak"),
    [
        ({"players": 2}, 10),
        ({"players": 8}, 6),
        ({"players": 2, "peak": "max"}, 17),
        ({"players": 4, "deck": 32}, 8),
        ({"players": 3, "deck": 36}, 10),
        ({"players": 3, "deck": 36, "peak": "max"}, 12),
        ({"players": 8, "deck": 20}, 2),
        ({"players": 8, "deck": 8}, 1),
    ],
)
def test_peaks(settings, peak):
    assert max(Rules(**settings).hand_sizes) == peak


@pytest.mark.parametrize(("deck", "lowest"), [(8, "K"), (20, "T"), (32, "7"), (36, "6"), (48, "3")])
def test_a_short_deck_lacks_the_lowest_ranks_and_keeps_its_numbers(deck, lowest):
    dealt = Round.deal(Rules(4, deck=deck, schedule=[deck // 4]), seed=1)
    ranks = "23456789TJQKA"
    expected = [13 * suit + rank for suit in range(4) for rank in range(ranks.index(lowest), 13)]
    assert (sorted(sum(dealt.hands, ())), dealt.trump) == (expected, None)


def test_a_list_of_trumps_is_repeated():
    rules = Rules(peak=3, trump=["Hearts", "none", asc.Suit.CLUBS])
    trumps = [str(Round.deal(rules, round_index=n).trump) for n in range(5)]
    assert trumps == ["hearts", "None", "clubs", "hearts", "None"]


def test_sealed_bids_are_heard_together_and_have_no_hook():
    start = Round.from_hands(Rules(3, bidding="sealed"), ["AS KS", "2H 3H", "4C 5C"])
    dealer = start.after([2, 0])
    assert [dealer.view(seat).bids for seat in (0, 2)] == [(2, None, None), (None, None, None)]
    assert dealer.legal_bids == (0, 1, 2)
    assert dealer.bid(0).view(1).bids == (2, 0, 0)


def test_a_blind_bidder_sees_every_card_but_its_own():
    rules = Rules(3, blind=True)
    start, cards = Round.from_hands(rules, ["AS", "2H", "4C"]), as_cards("AS 2H 4C")
    assert (start.view(1).hand, start.view(1).shown) == ((), (cards[:1], (), cards[2:]))
    assert start.after([0, 0]).view(1).hand == ()
    leading = start.after([0, 0, 0]).view(0)
    assert (leading.hand, leading.shown) == (cards[:1], ((), cards[1:2], cards[2:]))
    longer = Round.from_hands(rules, ["AS KS", "2H 3H", "4C 5C"]).view(0)
    assert (len(longer.hand), longer.shown) == (2, ((), (), ()))


@pytest.mark.parametrize(
    ("trick", "hand", "follow", "trump", "beat"),
    [
        ("9H 2H", "3H KH AS", "3H KH", "3H KH", "KH"),
        ("9H 2H", "3H 4H AS", "3H 4H", "3H 4H", "3H 4H"),
        ("9H 2H", "3C 2S AS", "3C 2S AS", "2S AS", "2S AS"),
        ("9H 9S", "3H KH AS", "3H KH", "3H KH", "3H KH"),  # no heart beats a ruff
        ("9H 9S", "3C 2S AS", "3C 2S AS", "2S AS", "AS"),
        ("9H 9S", "3C 2S 3S", "3C 2S 3S", "2S 3S", "2S 3S"),
        ("9H 9S", "3C 4C AD", "3C 4C AD", "3C 4C AD", "3C 4C AD"),
        ("9S 2H", "3C 2S AS", "2S AS", "2S AS", "AS"),
    ],
)
def test_the_duty_to_trump_or_to_beat(trick, hand, follow, trump, beat):
    led, second = trick.split()
    hands = f"{led} 5D 6D", f"{second} 7D 8D", hand
    found = [
        legal_in_both_engines(after(trick, *hands, duty=d)) for d in ("follow", "trump", "beat")
    ]
    assert found == [follow, trump, beat]


@pytest.mark.parametrize(
    ("cards", "hands", "legal"),
    [
        ("", ["AH 2C AS", "2H 3C 4C"], "2C AH"),
        ("", ["QS KS AS", "2H 3C 4C"], "QS KS AS"),
        ("AH 2H", ["AH 2C AS", "2H 3C 4C"], "2C"),
        ("AH 2S", ["AH 2C AS", "2S 3S 4C"], "4C 3S"),
    ],
)
def test_trumps_are_led_only_once_broken(cards, hands, legal):
    assert legal_in_both_engines(after(cards, *hands, trump_lead="broken")) == legal


@pytest.mark.parametrize(
    ("rule", "cards", "cause"),
    [
        ({"trump_lead": "broken"}, "AS", "not lead a trump until"),
        ({"duty": "trump"}, "9H 3C", "must play a trump"),
        ({"duty": "beat"}, "9H 4S 3S", "must beat 4S"),
    ],
)
def test_a_refusal_names_the_duty(rule, cards, cause):
    with pytest.raises(IllegalMove, match=cause):
        after(cards, "9H AS", "3C 4S", "3S KS", **rule)


def test_dials_and_functions_of_the_hand_size():
    def function(bid, tricks, hand_size):
        return -abs(bid - tricks) if bid != tricks else 10 + tricks if bid else 5 + hand_size

    for rules in (Rules(scoring=DIALS), Rules(scoring=function)):
        assert [rules.points(*result, 7) for result in ((2, 2), (0, 0), (3, 1))] == [12, 12, -2]
        with pytest.raises(AscenseurError, match="needs the hand size"):
            rules.points(0, 0)
        assert Rules(scoring=rules.scoring) == rules != Rules()
    squares = Rules(scoring={"made": {"per_bid_squared": 2, "Per-Bid": 1.0}})
    assert (squares.points(3, 3), squares.points(3, 2)) == (21, 0)
    assert Rules(scoring=lambda bid, tricks, bonus=7: bonus).points(1, 1) == 7
    assert after("AS 2H KS 3H", "AS KS", "2H 3H", scoring=DIALS).scores == (-2, 7)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bidding": "sealed", "hook": True}, "hook cannot apply to sealed"),
        ({"bidding": "sealed", "hook": 3}, "hook cannot apply to sealed"),
        ({"deck": 30}, "8 to 52 cards, in fours"),
        ({"deck": 54}, "jokers are not played"),
        ({"jokers": 2}, "jokers are not played"),
        ({"deck": 104}, "two decks are not played"),
        ({"trump": "dealer"}, "dealer who chooses trumps"),
        ({"deck": 32, "peak": 9}, "does not fit 4 players and 32 cards"),
        ({"players": 2, "peak": 18}, "no hand has more than 17"),
        ({"players": 2, "schedule": [18]}, "from 1 to 17"),
        ({"trump": []}, "from 1 to 1,000 entries"),
        ({"trump": ["hearts", "cut"]}, "list of trumps 'cut'"),
        ({"no_stock_trump": "dealer"}, "did you mean dealer-card"),
        ({"first_bidder": "opposite"}, "known: left, dealer"),
        ({"duty": "overtrump"}, "known: follow, trump, beat"),
        ({"blind": "yes"}, "true or false"),
        ({"scoring": {"missed": {}}}, "what a made bid scores"),
        ({"scoring": {"made": {"per_trik": 1}}}, "did you mean per_trick"),
        ({"scoring": {"made": 10}}, "made must be terms"),
        ({"scoring": {"made": {"per_trick": 10**6}}}, "score for bid 2, tricks 2"),
        ({"scoring": lambda bid, tricks: 1 // bid}, "<lambda> failed for bid 0.*ZeroDivision"),
    ],
)
def test_what_cannot_be_played_is_refused_with_its_cause(settings, cause):
    with pytest.raises(AscenseurError, match=cause):
        Rules(**settings)


def all_that_is_seen(view):
    decisions = [asc.load_bot(spec).bid(view) for spec in ("heuristic", "montecarlo:samples=8")]
    arrays = research.encode(view), research.action_mask(view), asc.sample_deals(view, 5)
    return view, position_code(view), decisions, [array.tolist() for array in arrays]


@pytest.mark.parametrize("first_leader", ["left", "highest-bidder"])
def test_a_sealed_bid_changes_nothing_that_another_seat_gets(first_leader):
    start = Round.deal(Rules(bidding="sealed", first_leader=first_leader), 1, 3)
    first, second = (start.after(bids) for bids in ([0, 0], [1, 4]))
    assert all_that_is_seen(first.view(first.to_act)) == all_that_is_seen(second.view(first.to_act))
    assert first.view(start.dealer) == start.view(start.dealer)


def test_a_blind_card_changes_nothing_that_its_holder_gets():
    rules = Rules(3, blind=True)
    deals = [Round.from_hands(rules, ["9H", own, "4C"], turned="2S") for own in ("AS", "2D")]
    assert all_that_is_seen(deals[0].bid(0).view(1)) == all_that_is_seen(deals[1].bid(0).view(1))


@given(house_rules(), st.integers(0, 99))
def test_a_position_code_gives_its_view_back(rules, seed):
    for position in list(positions(Round.deal(rules, seed), seed))[seed % 2 : -1 : 3]:
        view = position.view(position.to_act, seed)
        assert view_from_code(position_code(view)) == view


def test_a_record_is_in_the_newest_version_and_leaves_out_the_rules_not_in_force():
    rules = Rules(peak=1, deck=52, duty="follow", first_bidder="dealer")
    asc.write_records("game.jsonl", [asc.play_game(["random"] * rules.players, rules)])
    written = json.loads(Path("game.jsonl").read_text())
    assert written["version"] == 3
    assert list(written["rules"])[6:] == ["scoring", "first_bidder"]
