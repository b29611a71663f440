"""The tools for writing a fast bot, which answers a whole batch of views in compiled code.

The manual's page on writing a bot has an example, and lists these names by purpose. A bot's `act`
passes `views.words` and `views.kernel_rules` to a `kernel`. The kernel reads each row with
`read_view`, and asks the other helpers about the position. Cards are numbers from 0 to 51, and sets
of cards are bit masks.
"""

from .batch.bits import above, bit_matrix, lowest_bit, popcount, suit_mask, suit_of
from .batch.draws import any_bit, draw, fraction
from .batch.jit import helper, kernel
from .batch.layout import cards_held, has_played, is_bidding, is_void, read_view, still_needs
from .batch.player import BatchBot, as_batch_player
from .batch.rules import beats, has_hook, left_of, opening_leader, place_in_bidding, points_array
from .search.choices import distinct_cards, sensible_moves, sure_trumps
from .search.inference import Inference, moves_like
from .search.rollouts import Search
from .search.sampling import sample_hands

__all__ = [
    "BatchBot",
    "Inference",
    "Search",
    "above",
    "any_bit",
    "as_batch_player",
    "beats",
    "bit_matrix",
    "cards_held",
    "distinct_cards",
    "draw",
    "fraction",
    "has_hook",
    "has_played",
    "helper",
    "is_bidding",
    "is_void",
    "kernel",
    "left_of",
    "lowest_bit",
    "moves_like",
    "opening_leader",
    "place_in_bidding",
    "points_array",
    "popcount",
    "read_view",
    "sample_hands",
    "sensible_moves",
    "still_needs",
    "suit_mask",
    "suit_of",
    "sure_trumps",
]
