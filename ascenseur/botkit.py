"""All that a fast bot needs. The built-in bots use nothing else, but for `ascenseur` itself.

The manual's page on writing a bot lists the names that most bots need. The others, by purpose:

    array types         Ints, Floats, Float32s
    masks and words     FULL_DECK, ONE_SUIT, byte, in_byte; pick, a choice without a branch
    a position          KernelView, known_cards, move_at, with_bid, without_hook
    the rules           KernelRules, bidder_at, is_blind, duties, has_more_duties, ruled_out_by
    what is certain     fewest_tricks, sensible_bids, leads_with, choices_in
    search              moves_like, ismcts_visits
    asking another bot  as_batch_player, legal_moves_of
    any scoring         bid_worth, standard_scoring
    the game's win      chance_of_the_game, odds_behind, spreads_in, GOALS, SPREAD_A_ROUND,
                        LAST_SPREAD
    sixteen at once     Lanes, LANES, read_views, and the other names from batch/lanes.py
    a network in bytes  Layer, apply_layer, add_inputs, Signals, TILE_ROWS, TILE_UNITS
    training            RoundBatch: rounds with all their hands, which checks no move
    parameters          whole_number, number_between, truth_value, unknown, BadInput
    files of weights    PathLike, file_errors, replacing, check_format, import_extra
"""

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
from .batch.simd.dense import TILE_ROWS, TILE_UNITS, Layer, Signals, add_inputs, apply_layer
from .batch.draws import any_bit, draw, fraction
from .batch.simd.instructions import LANES
from .batch.jit import helper, kernel
from .batch.simd.lanes import (
    Float32s,
    Lanes,
    at_least,
    at_most,
    in_lanes,
    lanes_at,
    gather,
    masked,
    products_above,
    products_below,
    set_lanes,
    square_root,
    sum_of,
    sums_above,
)
from .batch.layout import (
    KernelView,
    cards_held,
    has_played,
    is_bidding,
    is_void,
    known_cards,
    move_at,
    read_view,
    read_views,
    still_needs,
    with_bid,
)
from .batch.player import BatchBot, as_batch_player, legal_moves_of
from .batch.rounds import RoundBatch
from .batch.rules import (
    KernelRules,
    beats,
    bidder_at,
    duties,
    has_hook,
    has_more_duties,
    is_blind,
    left_of,
    opening_leader,
    place_in_bidding,
    points_array,
    ruled_out_by,
)
from .batch.views import without_hook
from .engine.cards import FULL_DECK
from .errors import BadInput, import_extra, number_between, truth_value, unknown, whole_number
from .search.choices import (
    choices_in,
    distinct_cards,
    fewest_tricks,
    leads_with,
    sensible_bids,
    sensible_moves,
    sure_trumps,
)
from .search.inference import Inference, moves_like
from .search.ismcts import ismcts_visits
from .search.rollouts import Search
from .search.sampling import sample_hands
from .search.scale import bid_worth, standard_scoring
from .search.winning import (
    GOALS,
    LAST_SPREAD,
    SPREAD_A_ROUND,
    chance_of_the_game,
    odds_behind,
    spreads_in,
)
from .storage.files import PathLike, file_errors, replacing
from .storage.formats import check_format

__all__ = [
    "FULL_DECK",
    "GOALS",
    "LANES",
    "LAST_SPREAD",
    "ONE_SUIT",
    "SPREAD_A_ROUND",
    "TILE_ROWS",
    "TILE_UNITS",
    "BadInput",
    "BatchBot",
    "Float32s",
    "Floats",
    "Inference",
    "Ints",
    "KernelRules",
    "KernelView",
    "Lanes",
    "Layer",
    "PathLike",
    "RoundBatch",
    "Search",
    "Signals",
    "above",
    "add_inputs",
    "any_bit",
    "apply_layer",
    "as_batch_player",
    "at_least",
    "at_most",
    "beats",
    "bid_worth",
    "bidder_at",
    "bit_matrix",
    "byte",
    "cards_held",
    "chance_of_the_game",
    "check_format",
    "choices_in",
    "distinct_cards",
    "draw",
    "duties",
    "fewest_tricks",
    "file_errors",
    "fraction",
    "has_hook",
    "has_more_duties",
    "has_played",
    "helper",
    "import_extra",
    "in_byte",
    "in_lanes",
    "is_bidding",
    "is_blind",
    "is_void",
    "ismcts_visits",
    "kernel",
    "known_cards",
    "lanes_at",
    "leads_with",
    "left_of",
    "legal_moves_of",
    "gather",
    "lowest_bit",
    "move_at",
    "moves_like",
    "number_between",
    "odds_behind",
    "masked",
    "opening_leader",
    "pick",
    "place_in_bidding",
    "points_array",
    "popcount",
    "products_above",
    "products_below",
    "read_view",
    "read_views",
    "replacing",
    "ruled_out_by",
    "sample_hands",
    "sensible_bids",
    "sensible_moves",
    "set_lanes",
    "spreads_in",
    "square_root",
    "standard_scoring",
    "still_needs",
    "suit_mask",
    "suit_of",
    "sum_of",
    "sums_above",
    "sure_trumps",
    "truth_value",
    "unknown",
    "whole_number",
    "with_bid",
    "without_hook",
]
