"""All that a fast bot needs. The built-in bots use nothing else, but for `ascenseur` itself."""

from .batch.bits import (
    ONE_SUIT,
    Floats,
    Ints,
    above,
    bit_matrix,
    byte,
    in_byte,
    lowest_bit,
    pick,
    popcount,
    suit_mask,
    suit_of,
)
from .batch.draws import any_bit, draw, fraction
from .batch.jit import helper, kernel
from .batch.layout import (
    Spot,
    cards_held,
    has_played,
    is_bidding,
    is_void,
    move_at,
    spot_at,
    still_needs,
    with_bid,
)
from .batch.player import BatchBot, as_batch_player, legal_moves_of
from .batch.rules import (
    KernelRules,
    beats,
    bidder_at,
    has_hook,
    is_blind,
    left_of,
    opening_leader,
    points_array,
)
from .engine.cards import FULL_DECK
from .errors import BadInput, import_extra, number_between, truth_value, unknown, whole_number
from .search.inference import Inference, bids_like
from .search.rollouts import Search, distinct_cards
from .search.sampling import sample_hands
from .storage.files import PathLike, file_errors, replacing
from .storage.formats import check_format

__all__ = [
    "FULL_DECK",
    "ONE_SUIT",
    "BadInput",
    "BatchBot",
    "Floats",
    "Inference",
    "Ints",
    "KernelRules",
    "PathLike",
    "Search",
    "Spot",
    "above",
    "any_bit",
    "as_batch_player",
    "beats",
    "bidder_at",
    "bids_like",
    "bit_matrix",
    "byte",
    "cards_held",
    "check_format",
    "distinct_cards",
    "draw",
    "file_errors",
    "fraction",
    "has_hook",
    "has_played",
    "helper",
    "import_extra",
    "in_byte",
    "is_bidding",
    "is_blind",
    "is_void",
    "kernel",
    "left_of",
    "legal_moves_of",
    "lowest_bit",
    "move_at",
    "number_between",
    "opening_leader",
    "pick",
    "points_array",
    "popcount",
    "replacing",
    "sample_hands",
    "spot_at",
    "still_needs",
    "suit_mask",
    "suit_of",
    "truth_value",
    "unknown",
    "whole_number",
    "with_bid",
]
