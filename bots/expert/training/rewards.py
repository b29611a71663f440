"""What the expert plays for: its margin over the table, or the game's win."""

import numpy as np

from ascenseur.botkit import Floats, Ints, chance_of_the_game, kernel

_MARGINS_SHARE = 0.1  # so that it still plays well when the game is as good as decided
_WIDEST_SWING = 2.5


@kernel
def rewards(scores: Ints, totals: Ints, bid_worths: Floats, seat_spreads: Floats) -> Floats:
    """`[row, seat]`: what finished rounds were worth, on a scale where a made bid is about 1.

    A seat whose spread is 0 plays for its margin.
    """
    rows, players = scores.shape
    worth = np.empty((rows, players))
    for row in range(rows):
        before, after, a_bid = totals[row], totals[row] + scores[row], bid_worths[row]
        for seat in range(players):
            margin = (players * scores[row, seat] - scores[row].sum()) / (players - 1) / a_bid
            worth[row, seat], spread = margin, seat_spreads[row, seat]
            if spread:
                up = chance_of_the_game(before, seat, a_bid, spread)
                bids_swing = (up - chance_of_the_game(before, seat, -a_bid, spread)) / 2 + 0.002
                gain = chance_of_the_game(after, seat, 0.0, spread)
                gain -= chance_of_the_game(before, seat, 0.0, spread)
                swing = min(max(gain / bids_swing, -_WIDEST_SWING), _WIDEST_SWING)
                worth[row, seat] = swing + _MARGINS_SHARE * (margin - swing)
    return worth
