import pytest
from support import played

import ascenseur as asc
from ascenseur.engine.cards import as_cards

START = asc.Round.from_hands(asc.Rules(3), ["AS 2C 3C", "3H 4H 5D", "KS 6D 7D"], turned="9C")
VIEW = played(START.after([1, 0, 0]), "AS 3H KS 2C").view(1)
AS, KS, QS, CLUB, HEART = as_cards("AS KS QS 2C 4H")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seat": -1}, "seat must be a whole number from 0 to 2"),
        ({"dealer": 3}, "dealer must be"),
        ({"hand_size": 40}, "hand_size must be"),
        ({"hand": (HEART, AS)}, "AS is in two places"),
        ({"hand": (HEART,)}, "the hand has 1 cards"),
        ({"hand": (HEART, QS)}, "holds QS, but an earlier play"),
        ({"hand": (HEART, 99)}, "a card must be"),
        ({"trump": asc.Suit.HEARTS}, "9C is turned"),
        ({"bids": (1, 0)}, "an entry for each of 3 seats"),
        ({"bids": (1, 0, 2)}, "hook"),
        ({"bids": (1, 0, None)}, "before every seat has bid"),
        ({"bids": (9, 0, 0)}, "each bid must be"),
        ({"tricks_won": (0, 1, 0)}, "the plays give"),
        ({"plays": VIEW.plays[::-1]}, "out of turn"),
        ({"plays": (AS,)}, "pairs"),
        ({"legal_cards": (QS,)}, "the rules allow"),
        ({"legal_bids": (0,)}, "the rules allow"),
        ({"key": -1}, "key must be"),
        ({"shown": ((QS,), (), ())}, "shows 1 cards of seat 0"),
        ({"rules": asc.Rules(3, deck=32)}, "not in a deck of 32"),
        ({"rules": None}, "must be a Rules"),
    ],
    ids=str,
)
def test_a_view_that_no_deal_fits_is_refused_wherever_it_enters(change, cause):
    for enter in (
        asc.evaluate_moves,
        lambda view: asc.sample_deals(view, 1),
        asc.load_bot("heuristic").play,
        asc.research.encode,
    ):
        with pytest.raises(asc.AscenseurError, match=f"no deal fits this view: .*{cause}"):
            enter(VIEW._replace(**change))


def test_voids_that_leave_too_few_cards():
    rules = asc.Rules(2, deck=20)
    hands = ["AS AH AD KS KH KD QS QH QD", "AC KC QC JC TC JS JH JD TS"]
    start = asc.Round.from_hands(rules, hands).after([0, 0])
    plays = tuple(zip([0, 1] * 3, as_cards("AS AC AH KC AD QC"), strict=True))
    hand = start.hands[0]
    hand = tuple(card for card in hand if card.rank != asc.Rank.ACE)
    view = start.view(0)._replace(plays=plays, hand=hand, legal_cards=hand, tricks_won=(3, 0))
    with pytest.raises(asc.AscenseurError, match=r"seat 1 must hold 6 cards.* leave 2"):
        asc.load_bot("heuristic").play(view)


def test_a_view_may_narrow_its_moves_and_give_its_cards_as_numbers():
    narrowed = VIEW._replace(hand=[int(card) for card in VIEW.hand], legal_cards=(int(HEART),))
    assert list(asc.evaluate_moves(narrowed, 4)) == [HEART]


@pytest.mark.parametrize("spec", ["heuristic", "random", "heuristic:bidder=zero"])
def test_a_bot_refuses_the_other_phase(spec):
    with pytest.raises(asc.AscenseurError, match="bidding is not over"):
        asc.load_bot(spec).play(START.view(0))
    with pytest.raises(asc.AscenseurError, match="bidding is over"):
        asc.load_bot(spec).bid(VIEW)
