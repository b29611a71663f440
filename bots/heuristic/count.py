"""Counting cards: how likely each card is to take a later trick, and what that adds up to.

A card is described by a few terms, such as the chance that it is the master (the highest card in
play) of its suit. The card has two chances of a trick: if its holder ducks, and if its holder
tries. Each is a weighted sum of the card's terms, scaled by a weighted sum of the table's terms.
`weights.py` explains every term.
"""

from typing import NamedTuple

from ascenseur.batch.bits import (
    SUIT_COUNT,
    above,
    byte,
    in_byte,
    lowest_bit,
    pick,
    popcount,
    suit_mask,
    suit_of,
)
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import KernelView, still_needs
from ascenseur.batch.simd.lanes import (
    Float32s,
    Lanes,
    at_least,
    at_most,
    in_lanes,
    lanes_at,
    set_lanes,
)

from . import weights as w

_EVERY_SEAT = 0x0101010101010101  # the lowest bit of each seat's byte
_CARD_BITS = 6


class Outlook(NamedTuple):
    """What all of a hand's cards have in common."""

    tricks: int  # the tricks to count: all of them for a bid, and the later tricks for a card
    per_trick: float  # 1 / tricks
    plain_at: int  # where the weights for plain suits start
    unseen: Lanes  # how many cards are unseen
    share_held: Lanes  # the share of the unseen cards that one opponent holds
    has_trumps: Lanes  # the chance that one opponent holds a trump
    surplus: Lanes  # how many more tricks the opponents want than is their share
    trumps: Lanes  # how many are in hand
    shortness: Lanes  # two for each void in a plain suit, and one for each singleton


class Chances(NamedTuple):
    """One card's chances."""

    ducking: Lanes  # of a later trick, even if its holder ducks
    trying: Lanes  # of a later trick, if its holder tries
    leading: Lanes  # how much better it would stand with its holder on lead
    master: Lanes  # that no opponent holds a higher card of its suit
    height: Lanes  # the share of the suit's unseen cards that it beats
    ruffed: Lanes  # that an opponent would trump it


ROWS_PER_CARD = len(Chances._fields)


class Count(NamedTuple):
    """The sums of some cards' chances."""

    least: Lanes  # the tricks that cannot be avoided
    least_variance: Lanes
    most: Lanes  # the tricks that can be taken
    most_variance: Lanes
    on_lead: Lanes  # what being on lead would add


class Hand(NamedTuple):
    """The count of a whole hand."""

    tricks: Count
    sure: Lanes  # the tricks that its trumps must take
    sure_from: Lanes  # the lowest trump that those tricks all need
    masters: Lanes  # this and the next are summed over its cards
    height: Lanes


@helper
def chance_of_none(unseen: Lanes, held: Lanes, wanted: Lanes) -> Lanes:
    """Give the chance that `held` of the `unseen` cards include none of the `wanted` ones."""
    # Each wanted card is taken to be as likely to be missed as the middle one. That is close, and
    # much quicker in lanes than a table.
    missed = at_least(1.0 - held / at_least(unseen + 0.5 - 0.5 * wanted, 0.5), 0.0)
    # Raise that to the power of `wanted` by squaring, with four bits of the exponent.
    wanted = at_most(wanted, 15)
    chance = pick(wanted & 1 != 0, missed, 1.0)
    for bit in (2, 4, 8):
        missed = missed * missed
        chance = pick(wanted & bit != 0, chance * missed, chance)
    return chance


@helper
def clipped(chance: Lanes) -> Lanes:
    """Bring an estimate of a chance into the range from 0 to 1."""
    return at_most(at_least(chance, 0.0), 1.0)


@helper
def surplus_wanted(view: KernelView, cards: int) -> Lanes:
    """Say how many more tricks the opponents who have bid want than is their share."""
    wanted = in_lanes(0)
    bidders = in_lanes(0)
    for seat in range(view.players):
        has_bid = (view.seat != seat) & (byte(view.bids, seat) >= 0)
        wanted += pick(has_bid, at_least(still_needs(view, seat), 0), 0)
        bidders += has_bid
    return wanted - bidders * (cards / view.players)


@helper
def outlook_of(view: KernelView, tricks: int, has_trumps: bool, surplus: Lanes) -> Outlook:
    """Work out what all the cards in hand have in common, over so many `tricks`."""
    unseen = popcount(view.unseen)
    trumps = suit_mask(view.trump)
    shortness = in_lanes(0)
    for suit in range(SUIT_COUNT):
        length = popcount(view.hand & suit_mask(suit))
        shortness += pick(view.trump == suit, 0, at_least(2 - length, 0))
    return Outlook(
        tricks=tricks,
        per_trick=1.0 / tricks,
        plain_at=w.start_of(pick(has_trumps, w.PLAIN, w.NO_TRUMP), w.DUCK),
        unseen=unseen,
        share_held=tricks / unseen,
        has_trumps=1.0 - chance_of_none(unseen, tricks, popcount(view.unseen & trumps)),
        surplus=surplus,
        trumps=popcount(view.hand & trumps),
        shortness=shortness,
    )


@helper
def weigh_card(view: KernelView, card: Lanes, outlook: Outlook, weights: Float32s) -> Chances:
    """Work out one card's chances."""
    suit = suit_of(card)
    is_trump = suit == view.trump
    opponents = view.players - 1
    unseen = outlook.unseen
    per_trick = outlook.per_trick
    own = view.hand & suit_mask(suit)
    others = view.unseen & suit_mask(suit)
    rivals = popcount(others)
    higher = popcount(others & above(card))
    guards = popcount(own & ~above(card)) - 1  # the lower cards of its suit in hand
    held = opponents * outlook.tricks

    known_voids = popcount((view.voids >> suit) & _EVERY_SEAT & ~in_byte(-1, view.seat))
    voids = known_voids + (opponents - known_voids) * chance_of_none(unseen, outlook.tricks, rivals)
    ruffers = voids * outlook.has_trumps
    ruffed = ruffers / (1.0 + ruffers)

    master = chance_of_none(unseen, held, higher)
    guarded = chance_of_none(unseen, held, at_least(higher - guards, 0))
    height = 1.0 - higher / at_least(rivals, 1)
    bare = pick(guards == 0, height, 0.0)
    backed = pick(own & above(card) != 0, 1.0, 0.0)
    long = (popcount(own) - 1) * per_trick
    support = 0.25 * pick(is_trump, outlook.shortness * (1.0 - per_trick), outlook.trumps)
    card_terms = (master, guarded, height, bare, backed, long, support)

    ruff = pick(is_trump, 1.0 - opponents * outlook.share_held, ruffed)
    hunger = outlook.surplus * per_trick
    depth = 0.25 * rivals * outlook.share_held
    table_terms = (ruff, hunger, depth)

    crowd = 1.0 / view.players
    return Chances(
        ducking=_chance(w.DUCK, is_trump, card_terms, table_terms, crowd, outlook, weights),
        trying=_chance(w.TRY, is_trump, card_terms, table_terms, crowd, outlook, weights),
        leading=pick(is_trump, 0.0, master * (1.0 - ruffed) * per_trick),
        master=master,
        height=height,
        ruffed=ruffed,
    )


@helper
def _chance(
    intent: int,
    is_trump: Lanes,
    card_terms: tuple[Lanes, ...],
    table_terms: tuple[Lanes, ...],
    crowd: float,
    outlook: Outlook,
    weights: Float32s,
) -> Lanes:
    """Give a weighted sum of the card's terms, scaled by a weighted sum of the table's terms."""
    trump = weights[w.start_of(w.TRUMP, intent) :]
    plain = weights[outlook.plain_at + intent * w.TERM_COUNT :]
    base = pick(is_trump, trump[w.BASE], plain[w.BASE])
    total = base + crowd * pick(is_trump, trump[w.CROWD], plain[w.CROWD])
    for index in range(len(card_terms)):
        total += card_terms[index] * pick(
            is_trump, trump[w.MASTER + index], plain[w.MASTER + index]
        )

    ruff, hunger, depth = table_terms
    scale = 1.0 + outlook.per_trick * pick(is_trump, trump[w.ENDING], plain[w.ENDING])
    for term, weight in ((ruff, w.RUFF), (hunger, w.HUNGER), (depth, w.DEPTH)):
        scale += term * pick(is_trump, trump[weight], plain[weight])
    return clipped(total * at_least(scale, 0.0))


@helper
def counted(count: Count, card: Chances, times: float) -> Count:
    """Give `count` with a card added, or taken out if `times` is −1."""
    return Count(
        count.least + times * card.ducking,
        count.least_variance + times * card.ducking * (1.0 - card.ducking),
        count.most + times * card.trying,
        count.most_variance + times * card.trying * (1.0 - card.trying),
        count.on_lead + times * card.leading,
    )


@helper
def shifted(count: Count, least: Lanes, most: Lanes) -> Count:
    """Give `count` with so many tricks added to its least and to its most."""
    return Count(
        count.least + least,
        count.least_variance,
        count.most + most,
        count.most_variance,
        count.on_lead,
    )


@helper
def count_hand(
    view: KernelView,
    size: int,
    first: Lanes,
    outlook: Outlook,
    weights: Float32s,
    weighed: Float32s,
) -> Hand:
    """Weigh every card in hand.

    Args:
        view: Sixteen positions.
        size: How many cards each has in hand.
        first: Masks of the cards to weigh before the rest. Both sets are weighed lowest card first.
        outlook: What the cards have in common.
        weights: The count's weights.
        weighed: An output: each card's chances in that order, for `chances_of`.

    Returns:
        The count of the whole hand.
    """
    zero = in_lanes(0.0)
    masters = zero
    height = zero
    count = Count(zero, zero, zero, zero, zero)
    trumps = suit_mask(view.trump)
    surest = in_lanes(0)  # high bits: a count of sure tricks. Low bits: the card they count from
    cards = first
    at = 0
    for _ in range(size):
        cards = pick(cards == 0, view.hand ^ first, cards)
        card = lowest_bit(cards)
        cards = cards & (cards - 1)
        chances = weigh_card(view, card, outlook, weights)
        at = set_lanes(weighed, at, chances)
        count = counted(count, chances, 1.0)
        masters += chances.master
        height += chances.height
        from_here_up = trumps & (-1 << card)
        sure = popcount(view.hand & from_here_up) - popcount(view.unseen & from_here_up)
        surest = at_least(surest, (sure << _CARD_BITS) | card)
    return Hand(count, surest >> _CARD_BITS, surest & ((1 << _CARD_BITS) - 1), masters, height)


@helper
def chances_of(weighed: Float32s, index: int) -> Chances:
    """Give the chances of the card that `count_hand` weighed in that place."""
    at = ROWS_PER_CARD * index
    return Chances(
        lanes_at(weighed, at),
        lanes_at(weighed, at + 1),
        lanes_at(weighed, at + 2),
        lanes_at(weighed, at + 3),
        lanes_at(weighed, at + 4),
        lanes_at(weighed, at + 5),
    )
