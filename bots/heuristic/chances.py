"""Counting cards: how likely each card is to take a trick, now or later.

Each function is about one card in one position. None branches or loops on its arguments, so the
loops over rows in `choice.py` vectorise.
"""

from typing import NamedTuple

from ascenseur.batch.bits import Floats, above, pick, popcount, suit_mask, suit_of
from ascenseur.batch.jit import helper
from ascenseur.batch.layout import Spot, beats, is_void, still_needs

from . import weights as w

_EVERY_SEAT = 0x0101010101010101


class Chances(NamedTuple):
    ducking: float  # of a later trick, even if its holder ducks
    trying: float  # of a later trick, if its holder tries
    leading: float  # how much better it would stand with its holder on lead


class Threats(NamedTuple):
    """What a seat that is still to play may hold, as chances."""

    lacks_suit: float
    can_follow_higher: float
    must_follow_higher: float
    can_ruff: float


@helper
def clipped(chance: float) -> float:
    return pick(chance < 0.0, 0.0, pick(chance > 1.0, 1.0, chance))


@helper
def misses(unseen: int, held: int, wanted: int) -> float:
    """Nearly the chance that `held` of the `unseen` cards include none of up to 31 `wanted`."""
    each = clipped(1.0 - held / (max(unseen, wanted, 1) - 0.5 * (wanted - 1)))
    power = 1.0
    for bit in range(5):
        power, each = pick(wanted >> bit & 1 == 1, power * each, power), each * each
    return power


@helper
def later_chances(spot: Spot, card: int, tricks: int, surplus: float, weights: Floats) -> Chances:
    """Looking ahead to `tricks` tricks, of which the opponents want `surplus` over their share."""
    suit, trumps = suit_of(card), suit_mask(spot.trump)
    own, rivals = spot.hand & suit_mask(suit), spot.unseen & suit_mask(suit)
    unseen, higher = popcount(spot.unseen), popcount(rivals & above(card))
    held, ending, is_trump = (spot.players - 1) * tricks, 1.0 / tricks, suit == spot.trump
    guards = popcount(own & ~above(card)) - 1

    shown_out = popcount(spot.voids >> suit & _EVERY_SEAT & ~(255 << 8 * spot.seat))
    voids = shown_out + (spot.players - 1 - shown_out) * misses(unseen, tricks, popcount(rivals))
    ruffers = voids * (1.0 - misses(unseen, tricks, popcount(spot.unseen & trumps)))
    ruffed, per_unseen = ruffers / (1.0 + ruffers), 1.0 / max(unseen, 1)
    master, height = misses(unseen, held, higher), 1.0 - higher / max(popcount(rivals), 1)
    card_terms = (
        1.0,
        master,
        misses(unseen, held, max(higher - guards, 0)),
        height,
        pick(guards == 0, height, 0.0),
        pick(own & above(card) != 0, 1.0, 0.0),
        (popcount(own) - 1) * ending,
        0.25
        * pick(is_trump, _shortness(spot) * (1.0 - ending), 1.0 * popcount(spot.hand & trumps)),
        1.0 / spot.players,
    )
    table_terms = (
        pick(is_trump, 1.0 - held * per_unseen, ruffed),
        surplus * ending,
        ending,
        0.25 * popcount(rivals) * tricks * per_unseen,
    )
    kind = pick(is_trump, 1, pick(spot.trump < 0, 2, 0))
    return Chances(
        _weighed(card_terms, table_terms, weights, kind, w.DUCK),
        _weighed(card_terms, table_terms, weights, kind, w.TRY),
        pick(is_trump, 0.0, master * (1.0 - ruffed) * ending),
    )


@helper
def _shortness(spot: Spot) -> int:
    """Two for each void in a plain suit, and one for each singleton."""
    shortness = 0
    for suit in range(4):
        shortness += pick(suit == spot.trump, 0, max(2 - popcount(spot.hand & suit_mask(suit)), 0))
    return shortness


@helper
def _weighed(
    card_terms: tuple[float, ...],
    table_terms: tuple[float, ...],
    weights: Floats,
    kind: int,
    intent: int,
) -> float:
    chance, scale = 0.0, 1.0
    for term in range(len(card_terms)):
        chance += card_terms[term] * _weight(weights, kind, intent + term)
    for term in range(len(table_terms)):
        scale += table_terms[term] * _weight(weights, kind, intent + w.FIRST_TABLE_TERM + term)
    return clipped(chance * pick(scale > 0.0, scale, 0.0))


@helper
def _weight(weights: Floats, kind: int, index: int) -> float:
    plain = weights[index]
    trump = weights[index + w.KIND_WIDTH]
    no_trump = weights[index + 2 * w.KIND_WIDTH]
    weight: float = pick(kind == 0, plain, pick(kind == 1, trump, no_trump))
    return weight


@helper
def suit_led(spot: Spot, card: int) -> int:
    return pick(spot.trick_size > 0, spot.led, suit_of(card))


@helper
def takes_the_lead(spot: Spot, card: int) -> bool:
    """Whether `card` beats what is on the table."""
    return (spot.trick_size == 0) | (beats(spot.best_card, spot.trump) >> card & 1 == 1)


@helper
def threats_to(spot: Spot, card: int) -> Threats:
    unseen, held = popcount(spot.unseen), popcount(spot.hand)
    following = spot.unseen & suit_mask(suit_led(spot, card))
    winners = spot.unseen & beats(card, spot.trump)
    lacks_suit = misses(unseen, held, popcount(following))
    return Threats(
        lacks_suit,
        1.0 - misses(unseen, held, popcount(following & winners)),
        misses(unseen, held, popcount(following & ~winners)) - lacks_suit,
        1.0 - misses(unseen - popcount(following), held, popcount(winners & ~following)),
    )


@helper
def overtakes(spot: Spot, card: int, seat: int, threats: Threats, weights: Floats) -> float:
    """The chance that `seat` beats `card` in this trick, given whether it still wants tricks."""
    needs = still_needs(spot, seat)
    will = pick(
        needs > 0, weights[w.EAGER], pick(needs == 0, weights[w.RELUCTANT], weights[w.BUSTED])
    )
    ruffs = pick(
        is_void(spot, seat, spot.trump & 3), 0.0, threats.can_ruff * will * weights[w.RUFFS]
    )
    follows = (
        will * threats.can_follow_higher
        + (1.0 - will) * weights[w.FORCED] * threats.must_follow_higher
    )
    shown_out = is_void(spot, seat, suit_led(spot, card))
    return clipped(pick(shown_out, ruffs, follows + threats.lacks_suit * ruffs))
