"""Who deals, as people come and go."""

from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from support import SAMPLES

from ascenseur import AscenseurError
from ascenseur.apps.scorekeeper.scorebook import BarredBid, Scorebook

NAMES = ["Ann", "Bo", "Cy", "Di"]


def new_book():
    return Scorebook.new(NAMES, {"schedule": [1] * 20})


def play(book, rounds=1, leaving=0):
    """All bid 0, and the first takes the tricks. The last few numbers may be left to enter."""
    for _ in range(rounds):
        now = book.game.now
        order = book.game.bidding_order(now)
        numbers = [0] * len(order) + [now.cards] + [0] * (len(order) - 1)
        for number in numbers[: len(numbers) - leaving]:
            book.enter(number)


def dealers(book):
    return [book.names[each.dealer] for each in book.rounds()]


def do(book, action, name):
    seat = book.names.index(name)
    match action:
        case "join":
            book.join(f"After {name}", seat + 1)
        case "deal":
            book.change_dealer(seat)
        case "out" | "in":
            book.set_presence(seat, plays=action == "in")
        case "away and back":
            was_present = book.game.is_present[seat]
            book.set_presence(seat, plays=not was_present)
            book.set_presence(seat, plays=was_present)
        case "skip":
            book.skip_round()
        case "add":
            book.add_round(1)


@pytest.mark.parametrize("leaving", [0, 1])
def test_the_deal_waits_for_who_is_back_before_the_first_bid(leaving):
    """Each change is entered just after the round before, or just before that round's end."""
    book = new_book()
    play(book, 2)
    for change in (("join", "Bo"), ("out", "Ann"), ("in", "Ann")):
        play(book, leaving=leaving)
        do(book, *change)
        for _ in range(leaving):
            book.enter(0)
    play(book, 3)
    assert dealers(book) == ["Di", "Ann", "Bo", "Cy", "Di", "Ann", "Bo", "After Bo", "Cy"]


@st.composite
def pauses(draw):
    """Changes that do not contradict each other, in two orders."""
    some = st.lists(st.sampled_from(NAMES), unique=True, max_size=2)
    changes = [(draw(st.sampled_from(["out", "in"])), name) for name in draw(some)]
    changes += [("away and back", name) for name in draw(some)]
    changes += [("deal", name) for name in draw(some)[:1]]
    changes += [(action, "Ann") for action in ("skip", "add") if draw(st.booleans())]
    changes += [("join", name) for name in draw(some)]
    return changes, draw(st.permutations(changes))


@settings(max_examples=150)
@given(
    st.lists(st.tuples(st.sampled_from(["out", "in", "in"]), st.sampled_from(NAMES)), max_size=4),
    pauses(),
)
def test_the_order_of_changes_within_a_pause_never_changes_the_dealer(earlier, orders):
    book, found = new_book(), []
    try:
        for change in earlier:
            do(book, *change)
            play(book)
        for order in orders:
            copy = deepcopy(book)
            for change in order:
                do(copy, *change)
            play(copy, 2)
            found.append(dealers(copy))
    except AscenseurError:  # too few players on the way, or a dealer who is out
        assume(False)
    assert found[0] == found[1]


def test_a_dealer_who_leaves_during_the_bidding_leaves_the_hook_to_the_last_bidder():
    book = new_book()
    book.enter(0)
    do(book, "out", "Di")
    book.enter(0)
    assert (book.names[book.turn.seat], book.turn.barred) == ("Cy", 1)
    with pytest.raises(BarredBid):
        book.enter(1)
    for number in (0, 1, 0, 0):
        book.enter(number)
    assert dealers(book) == ["Di", "Ann"]


def test_a_game_of_version_3_keeps_the_dealers_that_it_was_played_with():
    book = Scorebook.load(SAMPLES / "score-v3-dealers.json")
    assert dealers(book) == ["Di", "Ann", "Bo", "Cy", "Di", "Bo", "Ed"]
    book.save(Path("book.json"))
    assert Scorebook.load(Path("book.json")) == book
