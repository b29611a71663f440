import copy
import pickle

import pytest

from ascenseur import AscenseurError, Card, Rank, Suit


def test_a_card_is_an_int_with_a_suit_and_a_rank():
    card = Card(49)
    assert (card, card.suit, card.rank) == (13 * 3 + 10, Suit.SPADES, Rank.QUEEN)
    assert (str(card), f"{card:>3}", repr([card])) == ("QS", " QS", "[QS]")


@pytest.mark.parametrize(
    ("text", "number"),
    [("QS", 49), ("qs", 49), ("Q♠", 49), (" Q♠\ufe0f ", 49), ("10h", 34), ("Th", 34)],
)
def test_parse(text, number):
    assert Card.parse(text) is Card(number)


@pytest.mark.parametrize("text", ["", "Q", "1S", "11h", "QX", "QS KS", 49])
def test_what_is_not_a_card_is_refused_with_an_example(text):
    with pytest.raises(AscenseurError, match="such as QS"):
        Card.parse(text)


def test_zeros_are_truthy():
    assert all([Card(0), Suit.CLUBS, Rank.TWO])


def test_cards_survive_copying_and_cannot_be_changed():
    assert pickle.loads(pickle.dumps(Card(7))) is copy.deepcopy(Card(7)) is Card(7)
    with pytest.raises(AttributeError):
        Card(7).rank = Rank.ACE
