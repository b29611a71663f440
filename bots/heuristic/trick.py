"""How likely a card is to take the trick in progress."""

from ascenseur.botkit import (
    Floats,
    Spot,
    beats,
    helper,
    is_void,
    left_of,
    pick,
    popcount,
    still_needs,
    suit_mask,
    suit_of,
)

from . import weights as w
from .odds import clipped, misses


@helper
def takes_the_lead(spot: Spot, card: int) -> bool:
    """Whether `card` beats what is on the table."""
    return (spot.trick_size == 0) | (beats(spot.best_card, spot.trump) >> card & 1 == 1)


@helper
def chance_of_holding(spot: Spot, card: int, weights: Floats) -> float:
    """The chance that each seat still to play is unable or unwilling to beat `card`."""
    led = pick(spot.trick_size > 0, spot.led, suit_of(card))
    unseen, held = popcount(spot.unseen), popcount(spot.hand)
    following, winners = spot.unseen & suit_mask(led), spot.unseen & beats(card, spot.trump)

    lacks_suit = misses(unseen, held, popcount(following))
    can_follow_higher = 1.0 - misses(unseen, held, popcount(following & winners))
    must_follow_higher = misses(unseen, held, popcount(following & ~winners)) - lacks_suit
    can_ruff = 1.0 - misses(unseen - popcount(following), held, popcount(winners & ~following))

    wins = 1.0
    for steps in range(1, spot.players - spot.trick_size):
        seat = left_of(spot.seat, steps, spot.players)
        will = _will_to_win(still_needs(spot, seat), weights)
        ruffs = pick(is_void(spot, seat, spot.trump & 3), 0.0, can_ruff * will * weights[w.RUFFS])
        follows = will * can_follow_higher + (1.0 - will) * weights[w.FORCED] * must_follow_higher
        wins *= 1.0 - clipped(pick(is_void(spot, seat, led), ruffs, follows + lacks_suit * ruffs))
    return wins


@helper
def _will_to_win(needs: int, weights: Floats) -> float:
    will: float = weights[pick(needs > 0, w.EAGER, pick(needs == 0, w.RELUCTANT, w.BUSTED))]
    return will
