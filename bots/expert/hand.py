"""The network's inputs about each card in hand.

No input names a suit, and a card is known by the cards still in play above and below it. So one
set of weights serves every card, suit and deck. A card's inputs describe its rank, its suit, its
fate if it were led later, and its fate if it is played now. The small factors only bring each
input near the range from 0 to 1.
"""

from typing import NamedTuple

from ascenseur.batch.bits import Floats, above, lowest_bit, pick, popcount, suit_mask, suit_of
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import KernelView, is_bidding, still_needs
from ascenseur.batch.rules import beats, steps_between
from ascenseur.batch.simd.dense import add_inputs
from ascenseur.engine.cards import SUIT_SIZE
from ascenseur.search.choices import sure_trumps

from .opponents import (
    CAN_RUFF,
    EAGERNESS,
    FED,
    LENGTH,
    PLACES,
    SPOILED,
    VOID,
    Outlook,
    place_of,
    threat,
)

CARD_INPUTS = 80
# The places of two inputs that other code reads.
IS_TRUMP = 0
KEEPS_BID_ALIVE = 73

_PAIRS_BY_PLACE = 2 * PLACES  # the width of a group that has two inputs for each opponent


class Fate(NamedTuple):
    """The chances of a card that heads a trick, which means that it is the best card so far."""

    wins: float
    safe: float  # nobody can beat it
    stuck: float  # nobody is forced to beat it
    spoils: float  # it is beaten by a rival who already had exactly its bid
    feeds: float  # it is beaten by a rival who needs the trick


class Prospects(NamedTuple):
    """The chances of the whole hand."""

    wins: float  # summed over its cards, each as a lead
    safe: float
    stuck: float
    least_now: float  # the extremes among the legal cards, of winning this trick
    most_now: float


@helper
def one_hot(inputs: Floats, at: int, value: int, lowest: int, highest: int) -> int:
    """Write `value`, clipped to its range, as a one-hot group. Give the index after the group."""
    inputs[at + min(max(value, lowest), highest) - lowest] = 1.0
    return at + highest - lowest + 1


@helper
def describe_hand(view: KernelView, outlook: Outlook, wants: Floats, inputs: Floats) -> Prospects:
    """Fill `CARD_INPUTS` of `inputs` for each card, from the lowest, and sum up their fates."""
    wins = safe = stuck = 0.0
    least_now = 1.0
    most_now = 0.0
    cards = view.hand
    first = 0
    while cards:
        card = lowest_bit(cards)
        cards &= cards - 1
        at = _describe_rank(view, card, inputs, first)
        at = _describe_suit(view, suit_of(card), outlook, inputs, at)
        as_lead = _fate(view, card, suit_of(card), view.players - 1, outlook, wants, inputs, at)
        at = add_inputs(inputs, at + _PAIRS_BY_PLACE, as_lead)
        if not is_bidding(view) and (view.legal >> card) & 1:
            wins_now = _describe_play(view, card, as_lead, outlook, wants, inputs, at)
            least_now = min(least_now, wins_now)
            most_now = max(most_now, wins_now)
        wins += as_lead.wins
        safe += as_lead.safe
        stuck += as_lead.stuck
        first += CARD_INPUTS
    return Prospects(wins, safe, stuck, least_now, most_now)


@helper
def _describe_rank(view: KernelView, card: int, inputs: Floats, at: int) -> int:
    """Describe where a card stands among its suit's unseen cards, and among those in hand."""
    suit = suit_of(card)
    rivals = view.unseen & suit_mask(suit)
    own = view.hand & suit_mask(suit)
    higher = popcount(rivals & above(card))
    lower = popcount(rivals & ~above(card))
    own_higher = own & above(card)
    backers = popcount(own_higher)  # the higher cards of its suit in hand
    guards = popcount(own & ((1 << card) - 1))  # and the lower cards
    next_own = own_higher & -own_higher  # this and the next are masks of one card
    lowest_own = own & -own
    rivals_before_next = popcount(rivals & above(card) & (next_own - 1))
    rivals_below_lowest = popcount(rivals & (lowest_own - 1))

    at = add_inputs(inputs, at, (suit == view.trump, view.trump < 0, suit == view.led))
    at = one_hot(inputs, at, higher, 0, 6)
    at = one_hot(inputs, at, lower, 0, 4)
    standing = (
        higher / 6,
        lower / 6,
        (lower + 0.5) / (higher + lower + 1),
        (card - SUIT_SIZE * suit) / (SUIT_SIZE - 1),
        backers > 0,
        backers / 2,
        guards > 0,
        guards > 1,
        guards / 3,
        backers + guards == 0,
        higher <= guards,
        2 / (1 + max(higher - guards, 0)),
        2 / (1 + max(higher - backers, 0)),
        pick(backers > 0, 2 / (1 + rivals_before_next), 0.0),
        2 / (1 + rivals_below_lowest),
        (lower - rivals_below_lowest) / 4,
    )
    return add_inputs(inputs, at, standing)


@helper
def _describe_suit(view: KernelView, suit: int, outlook: Outlook, inputs: Floats, at: int) -> int:
    """Describe how a suit is likely to lie among the opponents."""
    held = longest = ruffers = 0.0
    for steps in range(1, view.players):
        length = outlook.suits[steps, suit, LENGTH]
        held += length
        longest = max(longest, length)
        ruffers += outlook.suits[steps, suit, CAN_RUFF]
        place = at + 2 * place_of(steps, view.players)
        add_inputs(inputs, place, (outlook.suits[steps, suit, VOID], length / 3))
    return add_inputs(inputs, at + _PAIRS_BY_PLACE, (held / 5, longest / 3, ruffers))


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
    """Give a card's fate with `to_play` seats to come, and add their threats to the inputs."""
    wins = safe = stuck = 1.0
    takers = spoils = feeds = 0.0
    for steps in range(1, to_play + 1):
        can, must = threat(view, steps, card, led, outlook)
        add_inputs(inputs, at + 2 * place_of(steps, view.players), (can, must))
        takes = must + wants[steps, EAGERNESS] * (can - must)
        wins *= 1 - takes
        safe *= 1 - can
        stuck *= 1 - must
        takers += takes
        spoils += takes * wants[steps, SPOILED]
        feeds += takes * wants[steps, FED]
    share = (1 - wins) / max(takers, 1e-6)  # since only one of them can take the trick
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
    """Describe a legal card in the trick in progress, and give its chance of winning."""
    heads = True  # whether it would be the best card so far
    fate = as_lead  # the fate of whichever card would then be the best
    winners = 0
    if view.trick_size:
        winners = beats(view.best_card, view.trump)
        heads = (winners >> card) & 1 == 1
        best = pick(heads, card, view.best_card)
        to_play = view.players - 1 - view.trick_size
        fate = _fate(view, best, view.led, to_play, outlook, wants, inputs, at)
    wins = pick(heads, fate.wins, 0.0)
    other_wins = pick(heads, 0.0, fate.wins)
    # Where the card heads the trick `other_wins` is zero, so any opponent serves as the other.
    other = pick(heads, 1, steps_between(view.seat, view.best_seat, view.players))

    trumps = suit_mask(view.trump)
    needs = still_needs(view, view.seat)
    left = popcount(view.hand) - 1
    sure = sure_trumps(view.hand & trumps & ~(1 << card), view.unseen & trumps)
    alive_if_won = sure <= needs - 1 <= left
    alive_if_lost = sure <= needs <= left
    own_winners = view.legal & suit_mask(suit_of(card)) & winners
    if_played = (
        1.0,
        heads,
        wins,
        pick(heads, fate.safe, 0.0),
        pick(heads, fate.stuck, 0.0),
        other_wins,
        fate.spoils + other_wins * wants[other, SPOILED],
        fate.feeds + other_wins * wants[other, FED],
        alive_if_won,
        alive_if_lost,
        pick(alive_if_won, wins, 0.0) + pick(alive_if_lost, 1 - wins, 0.0),  # KEEPS_BID_ALIVE
        pick(sure == needs, 1 - wins, 0.0) + pick(sure == needs - 1, wins, 0.0),
        own_winners & above(card) != 0,
        own_winners & ((1 << card) - 1) != 0,
    )
    add_inputs(inputs, at + _PAIRS_BY_PLACE, if_played)
    return wins
