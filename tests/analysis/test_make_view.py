"""A position for a bot's unit test."""

import pytest
from hypothesis import given, settings
from support import ascenseur, house_rules, positions

import ascenseur as asc
from ascenseur.players.positions import position_code
from ascenseur.reporting.views import describe


def typed_facts(position):
    """What the seat to act knows, as the arguments of `make_view`."""
    rules = position.rules
    view = position.view(position.to_act)
    order = rules.bidding_order(position.dealer)
    facts = {
        "hand": view.hand,
        "turned": view.turned,
        "trump": None if view.turned else view.trump or "none",
        "bids": [view.bids[seat] for seat in order if view.bids[seat] is not None],
        "played": [card for _, card in view.plays],
        "place": order.index(view.seat) + 1,
        "rules": rules,
    }
    if not view.hand:
        facts["shown"] = [card for seat in order for card in view.shown[seat]]
    return facts


def check_every_view_of(start):
    for position in list(positions(start))[:-1]:
        if start.rules.is_blind(start.hand_size) and not position.is_bidding:
            return
        view = position.view(position.to_act)
        made = asc.make_view(**typed_facts(position))
        assert made._replace(rules=view.rules, key=view.key) == view


@settings(max_examples=25)
@given(house_rules())
def test_it_gives_the_seats_own_view_under_any_rules(rules):
    check_every_view_of(asc.Round.deal(rules, seed=1))


@pytest.mark.parametrize(
    "rules",
    [
        asc.Rules(4, deck=12, schedule=[3], no_stock_trump="dealer-card"),
        asc.Rules(4, deck=12, schedule=[3], no_stock_trump="dealer-card", first_bidder="dealer"),
        asc.Rules(8, deck=8, blind=True, no_stock_trump="dealer-card"),
        asc.Rules(4, deck=12, schedule=[3], no_stock_trump="cut"),
        asc.Rules(3, schedule=[2, 2], trump=["turned", "hearts"]),
    ],
    ids=str,
)
def test_it_knows_each_way_to_set_trumps(rules):
    check_every_view_of(asc.Round.deal(rules, seed=1))


def test_it_is_the_view_that_advise_uses():
    view = asc.make_view(hand="AKxS 7h", trump="hearts", bids=[1], rules=asc.Rules(3))
    flags = "--hand", "AKxS 7h", "--trump", "hearts", "--bids", 1, "--players", 3
    assert ascenseur("advise", *flags, "--samples", 8).stdout.startswith(describe(view))
    assert view.rules == asc.Rules(3, trump="hearts")


def test_a_code_gives_its_view():
    view = asc.Round.deal(asc.Rules(), 1, round_index=4).after([1, 1, 1, 1]).view(0, seed=3)
    assert asc.make_view(code=position_code(view)) == view


@pytest.mark.parametrize(
    ("facts", "cause"),
    [
        ({}, "the hand is empty"),
        ({"hand": "AH 3H", "bids": [0, 1, 0, 0], "played": "5H"}, "yours with `place`"),
        ({"hand": "AH", "bids": "1,0"}, "list of numbers"),
        ({"hand": "AH", "bids": [1.5]}, "each bid"),
        ({"hand": "AH", "trump": "stars"}, "not a suit"),
        ({"hand": "AH", "trump": "clubs", "turned": "2S"}, "trumps are spades, not clubs"),
        ({"hand": 7}, "not a collection of cards"),
        ({"shown": "AH KH QH"}, r"Rules\(blind=True\)"),
        ({"code": "eNpN"}, "cut off"),
        ({"code": 7}, "is text"),
        ({"code": "eNpN", "hand": "AH"}, "leave those out"),
    ],
)
def test_facts_that_fit_no_position_are_refused(facts, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.make_view(**facts)
