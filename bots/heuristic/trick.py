"""How likely a card is to take the trick in progress."""

from ascenseur.botkit import (
    Float32s,
    KernelView,
    Lanes,
    beats,
    helper,
    in_lanes,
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
def chance_of_holding(
    view: KernelView, card: Lanes, held: int, to_play: int, weights: Float32s
) -> tuple[Lanes, Lanes, Lanes]:
    """The chances that the seats still to play are unable or unwilling to beat `card`; that they
    are unable; and that one whose bid is full is forced to."""
    led, unseen = pick(view.trick_size > 0, view.led, suit_of(card)), popcount(view.unseen)
    following, winners = view.unseen & suit_mask(led), view.unseen & beats(card, view.trump)
    wins = safe = spared = in_lanes(1.0)
    if to_play:
        lacks_suit = misses(unseen, held, popcount(following))
        can_follow_higher = 1.0 - misses(unseen, held, popcount(following & winners))
        must_follow_higher = misses(unseen, held, popcount(following & ~winners)) - lacks_suit
        can_ruff = 1.0 - misses(unseen - popcount(following), held, popcount(winners & ~following))
        for steps in range(1, to_play + 1):
            seat = left_of(view.seat, steps, view.players)
            needs, has_shown_out = still_needs(view, seat), is_void(view, seat, led)
            will = pick(
                needs > 0,
                weights[w.EAGER],
                pick(needs == 0, weights[w.RELUCTANT], weights[w.BUSTED]),
            )
            may_ruff = pick(is_void(view, seat, view.trump & 3), 0.0, can_ruff)
            ruffs = may_ruff * will * weights[w.RUFFS]
            follows = (
                will * can_follow_higher + (1.0 - will) * weights[w.FORCED] * must_follow_higher
            )
            wins *= 1.0 - clipped(pick(has_shown_out, ruffs, follows + lacks_suit * ruffs))
            safe *= 1.0 - pick(has_shown_out, may_ruff, can_follow_higher + lacks_suit * may_ruff)
            spared *= pick(has_shown_out | (needs != 0), 1.0, 1.0 - must_follow_higher)
    return wins, safe, 1.0 - spared
