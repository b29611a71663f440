"""`make_view`, `advise` and `simulate` under the rules that move the dealer or the trumps."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ascenseur, house_rules, positions

import ascenseur as asc
from ascenseur.engine.round import moves_of

SHOWING = asc.Rules(3, deck=12, no_stock_trump="dealer-card")


@settings(max_examples=30)
@given(house_rules(), st.integers(0, 1000))
def test_a_seats_own_facts_give_its_view_back_under_any_rules(rules, seed):
    players = rules.players
    for position in list(positions(asc.Round.deal(rules, seed), seed))[seed % 3 : -1 : 3]:
        view = position.view(position.to_act)
        is_blind = rules.is_blind(view.hand_size)
        if is_blind and view.legal_cards:
            continue
        order = rules.bidding_order(view.dealer)
        made = asc.make_view(
            hand=view.hand,
            turned=view.turned,
            trump=None if view.turned else view.trump or "none",
            bids=moves_of(view)[:players],
            played=[card for _, card in view.plays],
            place=order.index(view.seat) + 1,
            shown=[card for seat in order for card in view.shown[seat]] if is_blind else (),
            rules=rules,
        )
        assert made._replace(rules=rules, key=view.key) == view


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({"turned": "QS"}, "QS is shown for trumps, so the dealer, seat 2, must hold it"),
        ({"turned": "KS", "bids": [1, 1]}, "the dealer, seat 2, must hold it"),
        ({"turned": "KS", "bids": [1, 1, 1], "place": 3, "played": "QH KH"}, "dealer's cards"),
        ({}, "give it with `turned`"),
        ({"bids": [1, 1, 1], "place": 1}, "give it with `turned`"),
        ({"rules": asc.Rules(3, deck=12, no_stock_trump="cut")}, "give the suit with `trump`"),
    ],
)
def test_trumps_that_do_not_fit_a_whole_deck_are_refused(facts, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.make_view(**{"hand": "QC KC QD QS", "rules": SHOWING} | facts)


def test_advice_knows_that_the_dealer_holds_the_shown_card():
    """The dealer's ace must take a trick, so the leader cannot take all four."""
    flags = "--players=3", "--deck=12", "--no-stock-trump=dealer-card", "--samples=50"
    shown = ascenseur("advise", "--hand=KS QS AH AD", "--turned=AS", *flags).stdout
    assert "AS shown by the dealer" in shown
    view = asc.make_view(hand="KS QS AH AD", turned="AS", rules=SHOWING)
    assert asc.evaluate_moves(view, 200)[4].made == 0


def test_simulate_says_who_dealt_and_what_trumps_were_held():
    rules = asc.Rules(
        3, deck=12, schedule=[4, 4], no_stock_trump="dealer-card", first_bidder="dealer"
    )
    rows = asc.simulate("random", rules, games=5, seed=1, workers=0).to_pylist()
    assert len(rows) == 30
    for row in rows:
        turned, hand = asc.Card(row["turned"]), list(map(asc.Card.parse, row["hand"].split()))
        assert row["is_dealer"] == (row["position"] == 1) == (turned in hand)
        assert row["trumps_held"] == sum(card.suit == turned.suit for card in hand)
