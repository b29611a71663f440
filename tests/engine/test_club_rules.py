"""The rules that clubs publish, each in a small example that is worked out from its wording."""

import pickle
from collections import Counter

import numpy as np
import pytest
from support import OVER, ROOT, SAMPLES, positions

import ascenseur as asc
from ascenseur import AscenseurError, Card, IllegalMove, Round, Rules, Suit, ViewBatch, research
from ascenseur.batch.rounds import RoundBatch
from ascenseur.engine.cards import as_cards, mask_of
from ascenseur.engine.view_check import checked
from ascenseur.players.external import view_to_json
from ascenseur.players.positions import position_code, view_from_code
from ascenseur.reporting.views import describe
from ascenseur.storage.settings import read_rule_settings

SHOWING = Rules(3, deck=12, schedule=[4], no_stock_trump="dealer-card")
HANDS = ["QC KC QD QS", "AC KD QH AS", "AD KH AH KS"]


def dealer_shows(card="KS"):
    return Round.from_hands(SHOWING, HANDS, dealer=2, turned=card)


def trump_rules(rules):
    return [rules.trump_in(index) for index in range(len(rules.hand_sizes))]


def test_a_list_of_trumps_may_turn_a_card_in_some_rounds():
    rules = Rules(4, schedule=[1, 2, 3, 13], trump=["turned", "none", "hearts"])
    assert trump_rules(rules) == ["turned", "none", "hearts", "none"]
    rounds = [Round.deal(rules, 1, index) for index in range(4)]
    assert [each.turned is not None for each in rounds] == [True, False, False, False]
    assert rounds[0].turned == Round.deal(Rules(4, schedule=[1]), 1).turned
    cutting = Rules(4, schedule=[13, 13], trump=["turned", "none"], no_stock_trump="cut")
    assert trump_rules(cutting) == ["cut", "none"]


@pytest.mark.parametrize("rule", ["cut", "dealer-card"])
def test_asking_for_trumps_without_a_stock_gives_the_peak_trumps_unless_told_otherwise(rule):
    assert trump_rules(Rules(4, deck=8, no_stock_trump=rule)) == ["turned", rule, "turned"]
    assert trump_rules(Rules(4, peak=2, no_stock_trump=rule)) == ["turned"] * 3
    bare = Rules(4, deck=8, no_stock_trump=rule, no_trump_peak=True)
    assert trump_rules(bare) == ["turned", "none", "turned"]
    assert "no trumps at the peak" in str(bare)


def test_a_cut_draws_each_suit_alike_and_shows_no_card():
    rules = Rules(4, schedule=[13], no_stock_trump="cut")
    views = RoundBatch.deal(rules, 1, 0, np.arange(4000)).views()
    assert set(views.turned) == {-1}
    assert np.bincount(views.trump).tolist() == pytest.approx([1000] * 4, abs=100)
    assert len(Round.deal(rules, 1).view(0).unseen) == 39


def test_the_dealers_card_is_any_of_that_hand_and_changes_no_deal():
    places = Counter()
    for seed in range(400):
        start = Round.deal(SHOWING, seed)
        assert start.hands == Round.deal(Rules(3, deck=12, schedule=[4]), seed).hands
        assert start.trump == start.turned.suit
        places[start.hands[start.dealer].index(start.turned)] += 1
    assert [places[place] for place in range(4)] == pytest.approx([100] * 4, abs=30)


def test_the_others_see_the_dealers_card_until_it_is_played():
    king = Card.parse("KS")
    before = dealer_shows().after([0, 0, 0]).after("QS AS")
    assert before.legal_cards == (king,)
    assert before.view(0).shown == ((), (), (king,))
    assert before.view(2).shown == ((), (), ())
    assert before.view(0).unseen == as_cards("AC KD AD QH KH AH")
    assert before.view(2).would_win(king) is False
    after = before.play(king).view(0)
    assert (after.turned, after.shown) == (king, ((), (), ()))
    assert after.unseen == before.view(0).unseen


def test_every_sampled_deal_has_the_shown_card_with_the_dealer():
    position = dealer_shows().after([1, 1, 1]).after("QC AC")
    for seat in (0, 1):
        for inference in (False, True):
            deals = asc.sample_deals(position.view(seat), 300, 1, inference=inference)
            assert (deals[:, 2] & mask_of(as_cards("KS"))).all()
            assert len(np.unique(deals, axis=0)) > 1


def test_a_program_and_a_person_are_told_whose_card_it_is():
    view = dealer_shows().view(0)
    sent = view_to_json(view)
    assert (sent["turned"], sent["shown"]) == ("KS", [[], [], ["KS"]])
    assert sent["rules"]["no_stock_trump"] == "dealer-card"
    assert describe(view) == (
        "Hand QS QD KC QC; trumps spades (KS shown by the dealer); 3 players; bids so far none"
    )
    assert view_from_code(position_code(view)) == view


def test_a_shown_card_in_another_hand_is_refused():
    with pytest.raises(AscenseurError, match="the dealer, seat 2, must hold it"):
        dealer_shows("AS")
    with pytest.raises(AscenseurError, match="KS is dealt twice"):
        Round.from_hands(Rules(3, deck=12), HANDS, dealer=2, turned="KS")


@pytest.mark.parametrize(
    ("cards", "seat", "change", "cause"),
    [
        ("", 0, {"shown": ((), (), ())}, "must be among the dealer's cards"),
        ("", 2, {"turned": Card.parse("AS")}, "must be among the dealer's cards"),
        ("QS AS", 0, {"turned": Card.parse("AS")}, "another seat played it"),
        ("", 0, {"shown": ((), as_cards("AS"), as_cards("KS"))}, "1 cards of seat 1"),
        (
            "QS AS",
            0,
            {"plays": tuple(enumerate(as_cards("QS AS AD"))), "tricks_won": (0, 1, 0)},
            "the plays show that it lacks it",
        ),
    ],
)
def test_a_view_that_misplaces_the_dealers_card_fits_no_deal(cards, seat, change, cause):
    view = dealer_shows().after([0, 0, 0]).after(cards).view(seat)
    with pytest.raises(AscenseurError, match=cause):
        checked(view._replace(**change))


def test_a_blind_dealer_who_shows_the_only_card_knows_it():
    rules = Rules(8, deck=8, schedule=[1], blind=True, no_stock_trump="dealer-card")
    start = Round.deal(rules, 1)
    for position in positions(start):
        for seat in range(8):
            view = position.view(seat)._replace(key=0)
            (hands,) = asc.sample_deals(view, 1)
            assert hands.tolist() == [mask_of(hand) for hand in position.hands]


def test_when_the_dealer_bids_first_the_hook_binds_the_last_bidder_and_the_lead_stays():
    hands = ["AS KS", "2H 3H", "4C 5C"]
    start = Round.from_hands(Rules(3, first_bidder="dealer"), hands, dealer=1)
    assert (start.to_act, start.legal_bids) == (1, (0, 1, 2))
    last = start.after([1, 0])
    assert (last.to_act, last.legal_bids) == (0, (0, 2))
    with pytest.raises(IllegalMove, match="forbids the last bidder"):
        last.bid(1)
    assert last.bid(2).bids == (2, 1, 0)
    assert last.bid(2).to_act == 2


def test_among_equal_bids_the_dealer_who_bid_first_leads():
    rules = Rules(3, first_bidder="dealer", first_leader="highest-bidder")
    start = Round.from_hands(rules, ["AS KS", "2H 3H", "4C 5C"], dealer=1)
    assert start.after([1, 1, 1]).to_act == 1
    assert start.after([0, 2, 2]).to_act == 2


@pytest.mark.parametrize(("players", "leader"), [(2, 0), (3, 2), (4, 3), (5, 3), (6, 4), (8, 5)])
def test_the_seat_opposite_the_dealer_leads(players, leader):
    rules = Rules(players, schedule=[1, 1, 1], first_leader="opposite", hook=False)
    start = Round.deal(rules, 1, round_index=2)
    assert (start.dealer, start.to_act) == (1, 2 % players)
    assert start.after([0] * players).to_act == leader


def test_under_last_a_trump_may_not_be_led_even_once_one_has_been_played():
    def after(cards, trump_lead):
        rules = Rules(2, trump_lead=trump_lead, hook=False)
        start = Round.from_hands(rules, ["2H 3C 4D 5D", "2S 3S 4S 5C"], trump="spades")
        return start.after([0, 0]).after(cards)

    assert after("2H 2S", "broken").legal_cards == as_cards("5C 3S 4S")
    assert after("2H 2S", "last").legal_cards == as_cards("5C")
    with pytest.raises(IllegalMove, match="not lead a trump while it holds another suit"):
        after("2H 2S", "last").play("3S")
    only_trumps = after("2H 2S 5C 3C 3S", "last")
    assert only_trumps.view(0).voids[1] == {Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS}


def test_the_dial_over_replaces_missed_for_too_many_tricks():
    rules = Rules(scoring=OVER)
    assert [rules.points(2, tricks) for tricks in range(5)] == [-20, -10, 20, 3, 4]
    assert rules.points(0, 1) == 1
    nothing = Rules(scoring=OVER | {"over": {}})
    assert nothing.points(2, 3) == Rules(scoring=nothing.scoring.to_dict()).points(2, 3) == 0
    by_size = Rules(scoring=OVER | {"over": {"per_card": -1}})
    assert [by_size.points(0, 1, size) for size in (3, 7)] == [-3, -7]


@pytest.mark.parametrize(
    ("rule", "field"),
    [
        ({"first_bidder": "dealer"}, "dealer_bids_first"),
        ({"first_leader": "opposite"}, "opposite_leads"),
        ({"trump_lead": "last"}, "leads_trumps_last"),
        ({"no_stock_trump": "cut"}, "cuts_for_trumps"),
        ({"no_stock_trump": "dealer-card"}, "shows_dealers_card"),
    ],
)
def test_an_earlier_encoding_never_shows_a_later_rule_as_the_classic_game(rule, field):
    rules = Rules(**rule)
    encoding = research.encoding_for(rules)
    observation = research.encode(Round.deal(rules, 1).view(0))
    added = list(encoding.fields)[-5:]
    assert (encoding.version, observation.shape) == (3, (800,))
    assert [name for name in added if observation[encoding.fields[name]]] == [field]
    for version in (1, 2):
        with pytest.raises(AscenseurError, match=f"no field for {next(iter(rule))}.*version 3"):
            research.BatchEnv(rules, encoding=version)


def test_version_3_of_the_encoding_starts_with_version_2_and_shows_the_dealers_card():
    views = ViewBatch.from_views([Round.deal(Rules(duty="beat"), 1, 4).view(0)])
    assert research.encode(views, 3)[:, :795].tolist() == research.encode(views, 2).tolist()
    shown_by = research.encode(dealer_shows().view(1))[
        research.encoding_for(SHOWING).fields["shown_by"]
    ]
    assert {card: seat for card, seat in enumerate(shown_by) if seat} == {Card.parse("KS"): 2}


def test_the_example_of_thirteen_cards_shows_the_dealers_last_card():
    rules = Rules(**read_rule_settings(ROOT / "examples" / "rules" / "thirteen-cards.toml"))
    game = asc.play_game(["random"] * 4, rules, seed=1)
    held = [each.turned in each.start.hands[each.dealer] for each in game.rounds]
    assert held == [each.hand_size == 13 for each in game.rounds]
    assert sum(held) == 2
    assert all(each.trump for each in game.rounds)


def test_rules_that_the_last_release_pickled_have_the_classic_value_of_each_newer_rule():
    released = pickle.loads((SAMPLES / "rules.pickle").read_bytes())
    assert released == Rules(
        5, duty="beat", scoring={"made": {"points": 3}, "missed": {"per_off": -1}}
    )
    assert released.points(1, 3) == -2


def test_the_samples_of_the_formats_that_hold_these_rules_open():
    (record,) = asc.read_records(SAMPLES / "game-v3.jsonl")
    assert record.rules.variations.keys() >= {"no_stock_trump", "first_bidder", "trump_lead"}
    assert [each.turned in each.start.hands[each.dealer] for each in record.rounds] == [True, False]
