"""The network's inputs about each card in hand.

No input names a suit, and a card is known by the cards still in play above and below it. So one
set of weights serves every card, suit and deck.
"""

from typing import NamedTuple

from ascenseur.botkit import (
    Floats,
    KernelView,
    above,
    add_inputs,
    beats,
    helper,
    is_bidding,
    left_of,
    lowest_bit,
    pick,
    popcount,
    still_needs,
    suit_mask,
    suit_of,
    sure_trumps,
)

from .opponents import EAGERNESS, FED, PLACES, SPOILED, place_of
from .threats import CAN_RUFF, LENGTH, VOID, Outlook, threat

CARD_INPUTS = 80
IS_TRUMP, KEEPS_BID_ALIVE = 0, 73  # two of them, which other code reads


class Fate(NamedTuple):
    """The chances of a card that heads a trick."""

    wins: float
    safe: float  # nobody can beat it
    stuck: float  # nobody has to
    spoils: float  # it is beaten by a rival whose bid was full
    feeds: float  # or by one who needs the trick


class Prospects(NamedTuple):
    """The whole hand's."""

    wins: float  # summed over its cards, each as a lead
    safe: float
    stuck: float
    least_now: float  # the extremes among the legal cards, of winning this trick
    most_now: float


@helper
def describe_hand(view: KernelView, outlook: Outlook, wants: Floats, inputs: Floats) -> Prospects:
    """Fill `CARD_INPUTS` of `inputs` for each card, from the lowest."""
    total, cards, first = Prospects(0.0, 0.0, 0.0, 1.0, 0.0), view.hand, 0
    while cards:
        card, cards = lowest_bit(cards), cards & cards - 1
        at = _describe_rank(view, card, inputs, first)
        at = _describe_suit(view, suit_of(card), outlook, inputs, at)
        later = _fate(view, card, suit_of(card), view.players - 1, outlook, wants, inputs, at)
        at = add_inputs(inputs, at + 2 * PLACES, later)
        least, most = total.least_now, total.most_now
        if not is_bidding(view) and view.legal >> card & 1:
            now = _describe_play(view, card, later, outlook, wants, inputs, at)
            least, most = min(least, now), max(most, now)
        total = Prospects(
            total.wins + later.wins, total.safe + later.safe, total.stuck + later.stuck, least, most
        )
        first += CARD_INPUTS
    return total


@helper
def _describe_rank(view: KernelView, card: int, inputs: Floats, at: int) -> int:
    suit = suit_of(card)
    rivals, own = view.unseen & suit_mask(suit), view.hand & suit_mask(suit)
    higher, lower = popcount(rivals & above(card)), popcount(rivals & ~above(card))
    backers, guards = own & above(card), own & (1 << card) - 1
    next_up, lowest = backers & -backers, own & -own
    backed, guarded = popcount(backers), popcount(guards)
    at = add_inputs(inputs, at, (suit == view.trump, view.trump < 0, suit == view.led))
    inputs[at + min(higher, 6)] = inputs[at + 7 + min(lower, 4)] = 1.0
    return add_inputs(
        inputs,
        at + 12,
        (
            higher / 6,
            lower / 6,
            (lower + 0.5) / (higher + lower + 1),
            (card - 13 * suit) / 12,
            backed > 0,
            backed / 2,
            guarded > 0,
            guarded > 1,
            guarded / 3,
            backed + guarded == 0,
            higher <= guarded,
            2 / (1 + max(higher - guarded, 0)),
            2 / (1 + max(higher - backed, 0)),
            (backed > 0) * 2 / (1 + popcount(rivals & above(card) & next_up - 1)),
            2 / (1 + popcount(rivals & lowest - 1)),
            popcount(rivals & ~above(card) & -lowest) / 4,
        ),
    )


@helper
def _describe_suit(view: KernelView, suit: int, outlook: Outlook, inputs: Floats, at: int) -> int:
    held = longest = ruffers = 0.0
    for steps in range(1, view.players):
        length = outlook.suits[steps, suit, LENGTH]
        held, longest = held + length, max(longest, length)
        ruffers += outlook.suits[steps, suit, CAN_RUFF]
        place = at + 2 * place_of(steps, view.players)
        add_inputs(inputs, place, (outlook.suits[steps, suit, VOID], length / 3))
    return add_inputs(inputs, at + 2 * PLACES, (held / 5, longest / 3, ruffers))


@helper
def _fate(
    view: KernelView,
    card: int,
    led: int,
    to_play: int,
    outlook: Outlook,
    wants: Floats,
    inputs: Floats,
    at: int,
) -> Fate:
    """With `to_play` seats to come, whose threats go into `inputs` from `at`."""
    wins = safe = stuck = 1.0
    takers = spoils = feeds = 0.0
    for steps in range(1, to_play + 1):
        can, must = threat(view, steps, card, led, outlook)
        add_inputs(inputs, at + 2 * place_of(steps, view.players), (can, must))
        takes = must + wants[steps, EAGERNESS] * (can - must)
        wins, safe, stuck = wins * (1 - takes), safe * (1 - can), stuck * (1 - must)
        takers += takes
        spoils, feeds = spoils + takes * wants[steps, SPOILED], feeds + takes * wants[steps, FED]
    share = (1 - wins) / max(takers, 1e-6)
    return Fate(wins, safe, stuck, spoils * share, feeds * share)


@helper
def _describe_play(
    view: KernelView,
    card: int,
    as_lead: Fate,
    outlook: Outlook,
    wants: Floats,
    inputs: Floats,
    at: int,
) -> float:
    """A legal card in the trick in progress. Returns its chance of winning."""
    heads, fate = True, as_lead
    if view.trick_size:
        heads, to_play = (
            beats(view.best_card, view.trump) >> card & 1 == 1,
            view.players - 1 - view.trick_size,
        )
        best = pick(heads, card, view.best_card)
        fate = _fate(view, best, view.led, to_play, outlook, wants, inputs, at)
    stands, wins = (not heads) * fate.wins, heads * fate.wins
    winner = pick(heads, 1, left_of(view.best_seat, view.players - view.seat, view.players))
    trumps, needs = suit_mask(view.trump), still_needs(view, view.seat)
    left, sure = (
        popcount(view.hand) - 1,
        sure_trumps(view.hand & trumps & ~(1 << card), view.unseen & trumps),
    )
    winners = (
        view.legal
        & suit_mask(suit_of(card))
        & pick(view.trick_size > 0, beats(view.best_card, view.trump), 0)
    )
    alive_if_won, alive_if_lost = sure <= needs - 1 <= left, sure <= needs <= left
    add_inputs(
        inputs,
        at + 2 * PLACES,
        (
            1.0,
            heads,
            wins,
            heads * fate.safe,
            heads * fate.stuck,
            stands,
            fate.spoils + stands * wants[winner, SPOILED],
            fate.feeds + stands * wants[winner, FED],
            alive_if_won,
            alive_if_lost,
            wins * alive_if_won + (1 - wins) * alive_if_lost,
            (sure == needs) * (1 - wins) + (sure == needs - 1) * wins,
            winners & above(card) != 0,
            winners & (1 << card) - 1 != 0,
        ),
    )
    return wins
