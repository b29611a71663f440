"""The questions that a view answers, and moves given as text."""

import pickle

import pytest
from hypothesis import given, settings
from support import house_rules, positions

import ascenseur as asc
from ascenseur import Card, Suit
from ascenseur.engine.tricks import trick_winner

HANDS = ["AH 3H 2C", "KH 9S 4S", "5D 6D 7C"]


def after(cards, turned="2S", hands=HANDS, **rules):
    start = asc.Round.from_hands(asc.Rules(3, **rules), hands, turned=turned)
    return start.after([1, 0, 1]).after(cards)


@settings(max_examples=40)
@given(rules=house_rules())
def test_the_answers_agree_with_the_whole_position_under_any_rules(rules):
    for position in positions(asc.Round.deal(rules, seed=1)):
        view = position.view(position.to_act or 0)
        seen = {*view.hand, view.turned, *sum(view.shown, ()), *(card for _, card in view.plays)}
        assert view.unseen == tuple(card for card in rules.cards if card not in seen)
        assert sum(map(view.in_suit, Suit), ()) == view.hand
        for voids, hand in zip(view.voids, position.hands, strict=True):
            assert not voids & {card.suit for card in hand}
        for card in view.legal_cards:
            winner = trick_winner([*view.trick, (view.seat, card)], view.trump)
            assert view.would_win(card) == (winner == view.seat)


@pytest.mark.parametrize(
    ("rules", "voids"),
    [
        ({}, {Suit.HEARTS}),
        ({"duty": "trump"}, {Suit.HEARTS, Suit.SPADES}),
        ({"duty": "beat"}, {Suit.HEARTS, Suit.SPADES}),
    ],
)
def test_a_discard_shows_the_voids_that_the_duty_implies(rules, voids):
    assert after("AH KH 5D", **rules).view(0).voids == (set(), set(), voids)


def test_an_early_trump_lead_shows_a_hand_of_trumps():
    hands = ["AS 3S 5S", "KH 9S 4S", "5D 6D 7C"]
    view = after("AS", hands=hands, trump_lead="broken").view(1)
    assert view.voids[0] == {Suit.CLUBS, Suit.DIAMONDS, Suit.HEARTS}


def test_a_blind_bidder_has_not_seen_its_own_card():
    view = asc.Round.from_hands(asc.Rules(3, blind=True), ["2D", "AS", "3H"], turned="5S").view(0)
    assert set(asc.Rules().cards) - set(view.unseen) == set(map(Card.parse, ["AS", "3H", "5S"]))


def test_tricks_needed_is_the_bid_less_the_tricks():
    view = after("3H KH 5D").view(1)
    assert view.tricks_needed == -1
    assert [view.tricks_needed_by(seat) for seat in range(3)] == [1, -1, 1]
    assert asc.Round.deal(asc.Rules()).view(0).tricks_needed == 0


def test_suits_and_cards_may_be_text_and_a_round_may_have_no_trumps():
    view = after("3H", turned=None).view(1)
    assert view.in_suit("spades") == (Card.parse("4S"), Card.parse("9S"))
    assert view.in_suit(view.trump) == ()
    assert [view.would_win(card) for card in ("KH", "2H", "9S")] == [True, False, False]
    with pytest.raises(asc.AscenseurError, match=r"write card\.suit"):
        view.in_suit(Card.parse("3C"))
    with pytest.raises(asc.AscenseurError, match="not a card"):
        view.would_win("1H")


def test_a_changed_view_does_not_keep_the_old_answers():
    view = after("3H").view(1)
    assert not view.would_win("2H")
    assert view._replace(plays=()).would_win("2H")
    assert pickle.loads(pickle.dumps(view)).unseen == view.unseen


def test_a_card_is_played_from_its_text():
    start = after("")
    expected = start.move(Card.parse("AH"))
    assert start.move("AH") == start.play("a♥") == start.after(["AH"]) == expected
    game = asc.Game(asc.Rules(3), seed=1).after([0, 0, 0])
    (card,) = game.round.legal_cards
    assert game.move(str(card)) == game.after(str(card)) == game.move(card)


@pytest.mark.parametrize(("text", "cause"), [("KH", "not in its hand"), ("ace", "not a card")])
def test_text_that_is_no_legal_card_is_an_illegal_move(text, cause):
    with pytest.raises(asc.IllegalMove, match=cause):
        after("").move(text)
