"""What a learning agent sees and does: observations, actions, and names for information sets.

An observation is a row of whole numbers, and each version has the same size at every table. Seats
are counted from the observer's: 0 is itself, 1 its left-hand neighbour, and so on. The actions are
the 52 cards, and then the bids.
"""

from collections import namedtuple
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ..batch import layout as at
from ..batch.bits import Ints, bit_matrix, byte, lowest_bit
from ..batch.jit import helper, kernel
from ..batch.kernels import list_plays
from ..batch.layout import is_bidding, read_view
from ..batch.rules import KernelRules, has_hook, left_of
from ..batch.unpacking import view_at
from ..batch.views import Bytes, ViewBatch
from ..engine.cards import FULL_DECK, Card, Suit, cards_text
from ..engine.rules import MAX_ROUNDS, Rules
from ..engine.scoring import MAX_HAND, MAX_POINTS
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, IllegalMove, whole_number

FIRST_BID = FULL_DECK
ACTIONS = FIRST_BID + MAX_HAND + 1

_COUNTS = MAX_HAND + 1  # how many values a bid, a count of tricks or a hand size can take
_SUITS = len(Suit)


def _widths(seats: int) -> dict[str, int]:
    """Give the width of each field that all versions have, with room for so many `seats`."""
    return {
        **dict.fromkeys(("hand", "turned", "trick", "played_by", "played_in"), FULL_DECK),
        **dict.fromkeys(("trump", "led"), _SUITS),
        **dict.fromkeys(("seated", "dealer", "leader", "has_bid", "bids", "tricks_won"), seats),
        "voids": _SUITS * seats,
        **dict.fromkeys(("hand_size", "is_bidding", "hook"), 1),
    }


# The fields that are 1 where a house rule is in force, each with that rule and its values.
_FLAGS_2: dict[str, tuple[str, tuple[object, ...]]] = {
    "sealed": ("bidding", ("sealed",)),
    "blind": ("blind", (True,)),
    "dealer_leads": ("first_leader", ("dealer",)),
    "highest_bidder_leads": ("first_leader", ("highest-bidder",)),
    "must_trump": ("duty", ("trump", "beat")),
    "must_beat": ("duty", ("beat",)),
    "must_break": ("trump_lead", ("broken",)),
}
_ADDED_IN_3: dict[str, tuple[str, tuple[object, ...]]] = {
    "dealer_bids_first": ("first_bidder", ("dealer",)),
    "opposite_leads": ("first_leader", ("opposite",)),
    "leads_trumps_last": ("trump_lead", ("last",)),
    "cuts_for_trumps": ("no_stock_trump", ("cut",)),
    "shows_dealers_card": ("no_stock_trump", ("dealer-card",)),
}
_FLAGS = {2: _FLAGS_2, 3: _FLAGS_2 | _ADDED_IN_3}
_WIDTHS = {
    1: _widths(7),
    2: {
        **_widths(8),
        "shown_by": FULL_DECK,
        "deck": FULL_DECK,
        **dict.fromkeys(_FLAGS_2, 1),
        "points": _COUNTS * _COUNTS,
        "totals": 8,
        "rounds_left": 1,
    },
}
_WIDTHS[3] = _WIDTHS[2] | dict.fromkeys(_ADDED_IN_3, 1)
_NEWEST = max(_WIDTHS)


@attrs.frozen
class Encoding:
    """One version of the observations.

    Attributes:
        version: Its number.
        dtype: The numpy type of an observation's numbers.
        low: The least that one of them can be.
        high: The greatest.
        size: How many numbers an observation has.
        fields: The slice of an observation that each field takes, by name.
    """

    version: int
    dtype: type
    low: int
    high: int

    @cached_property
    def fields(self) -> dict[str, slice]:
        """Where each field lies in an observation."""
        widths = _WIDTHS[self.version]
        spans = pairwise(accumulate(widths.values(), initial=0))
        return {name: slice(*span) for name, span in zip(widths, spans, strict=True)}

    @cached_property
    def size(self) -> int:
        """The length of an observation."""
        return sum(_WIDTHS[self.version].values())


_ENCODINGS = {
    1: Encoding(1, np.int8, 0, MAX_HAND),
    2: Encoding(2, np.int32, -MAX_POINTS * MAX_ROUNDS, MAX_POINTS * MAX_ROUNDS),
    3: Encoding(3, np.int32, -MAX_POINTS * MAX_ROUNDS, MAX_POINTS * MAX_ROUNDS),
}
ENCODING_VERSION = 1
OBSERVATION_SIZE = _ENCODINGS[1].size
OBSERVATION_FIELDS = _ENCODINGS[1].fields


def encoding_for(rules: Rules, version: int | None = None) -> Encoding:
    """Give the encoding of observations under `rules`.

    Args:
        rules: The rules in force.
        version: The version wanted. By default it is the earliest that can express the rules.

    Returns:
        Its version, size, dtype and fields.

    Raises:
        BadInput: That version would show these rules as another game.
    """
    has_room = rules.players <= _WIDTHS[1]["seated"]
    if version is None:
        if has_room and not rules.variations:
            return _ENCODINGS[1]
        version = _NEWEST if _rules_without_a_field(rules, 2) else 2
    version = whole_number("the encoding's version", version, 1, _NEWEST)
    # Version 1 has no field for any rule, but is allowed under the rules that version 2 shows.
    missing = _rules_without_a_field(rules, max(version, 2))
    if missing:
        raise BadInput(
            f"version {version} of the encoding has no field for {missing[0]}; "
            f"use version {_NEWEST}"
        )
    if version == 1 and (rules.blind or not has_room):
        raise BadInput(
            "version 1 of the encoding has no room for 8 seats or a blind round; use version 2"
        )
    return _ENCODINGS[version]


@lru_cache(maxsize=256)
def _rules_without_a_field(rules: Rules, version: int) -> list[str]:
    """List the house rules in force that `version` cannot show, each as `name=value`."""
    shown = {(name, value) for name, values in _FLAGS[version].values() for value in values}
    return [
        f"{name}={value!r}"
        for name, value in rules.variations.items()
        if name != "deck" and (name, value) not in shown
    ]


def encode(views: ViewBatch | View, version: int | None = None) -> NDArray[Any]:
    """Turn views into observations.

    Args:
        views: A batch, or one view.
        version: The encoding's version: by default, the first that fits the views' rules.

    Returns:
        An array `[row, size]`, or one such row for a single view.
    """
    if isinstance(views, View):
        row: NDArray[Any] = _encode_batch(ViewBatch.from_views([views]), version, len(views.plays))[
            0
        ]
        return row
    players = views.rules.players
    return _encode_batch(views, version, int(views.moves_made.max(initial=players)) - players)


def _encode_batch(views: ViewBatch, version: int | None, width: int) -> NDArray[Any]:
    """Encode a batch in which no row has seen more than `width` cards played."""
    encoding = encoding_for(views.rules, version)
    plays = list_plays(views.words, views.kernel_rules, width)
    observations: NDArray[Any] = np.zeros((len(views), encoding.size), encoding.dtype)
    # Later versions only add fields after those of version 2.
    fill = _encode_version_1 if encoding.version == 1 else _encode_version_2
    fill(views.words, plays, views.kernel_rules, observations)
    if encoding.version > 1:
        for name, values in _fields_since_version_2(views, encoding.version).items():
            observations[:, encoding.fields[name]] = values
    return observations


def _fields_since_version_2(views: ViewBatch, version: int) -> dict[str, Any]:
    """Give the fields that `version` has, and version 1 lacks."""
    rules = views.rules
    flags = {
        flag: getattr(rules, name) in values for flag, (name, values) in _FLAGS[version].items()
    }
    seats = (views.seat[:, None] + np.arange(rules.players)) % rules.players
    shown = bit_matrix(np.take_along_axis(views.shown, seats, axis=1))
    totals = np.take_along_axis(views.totals, seats, axis=1)
    return {
        "shown_by": (shown * np.arange(1, rules.players + 1)[:, None]).sum(axis=1),
        "deck": bit_matrix(np.array([rules.deck_mask], np.int64)),
        **flags,
        "points": _points_by_hand_size(rules)[views.hand_size],
        "totals": np.pad(totals, ((0, 0), (0, _WIDTHS[2]["totals"] - rules.players))),
        "rounds_left": np.maximum(len(rules.hand_sizes) - 1 - views.round_index[:, None], 0),
    }


@lru_cache(maxsize=64)
def _points_by_hand_size(rules: Rules) -> NDArray[np.int32]:
    points = np.zeros((_COUNTS, _COUNTS, _COUNTS), np.int32)
    for size in range(1, rules.largest_scored_hand + 1):
        points[size, : size + 1, : size + 1] = rules.points_in_round(size)
    return points.reshape(_COUNTS, -1)


# Where the fields that all versions have begin. As constants they make the kernels a fifth faster.
_Starts = namedtuple("_Starts", _WIDTHS[1])  # type: ignore[misc]
_STARTS_1, _STARTS_2 = (
    _Starts(*(_ENCODINGS[version].fields[name].start for name in _WIDTHS[1])) for version in (1, 2)
)


@kernel
def _encode_version_1(words: Ints, plays: Bytes, rules: KernelRules, out: NDArray[Any]) -> None:
    _encode(words, plays, rules, _STARTS_1, out)


@kernel
def _encode_version_2(words: Ints, plays: Bytes, rules: KernelRules, out: NDArray[Any]) -> None:
    _encode(words, plays, rules, _STARTS_2, out)


@helper
def _encode(words: Ints, plays: Bytes, rules: KernelRules, starts: Any, out: NDArray[Any]) -> None:
    """Fill the fields that all versions have, which begin at `starts`."""
    players = rules.players
    for row in range(len(out)):
        view = read_view(words, row, rules)
        to_relative = players - view.seat  # added to a seat, gives its place from the observer

        hand = view.hand
        while hand:
            out[row, starts.hand + lowest_bit(hand)] = 1
            hand &= hand - 1
        turned = byte(words[at.SETUP, row], at.TURNED)
        if turned >= 0:
            out[row, starts.turned + turned] = 1

        cards_played = view.step - players
        trick = 1
        place = 0
        for index in range(cards_played):
            seat = int(plays[row, index, 0])
            card = int(plays[row, index, 1])
            out[row, starts.trick + card] = index >= cards_played - view.trick_size
            out[row, starts.played_by + card] = 1 + left_of(seat, to_relative, players)
            out[row, starts.played_in + card] = trick
            place += 1
            if place == players:
                trick += 1
                place = 0

        if view.trump >= 0:
            out[row, starts.trump + view.trump] = 1
        if view.led >= 0:
            out[row, starts.led + view.led] = 1
        out[row, starts.dealer + left_of(view.dealer, to_relative, players)] = 1
        out[row, starts.leader + left_of(view.leader, to_relative, players)] = 1

        for relative in range(players):
            seat = left_of(view.seat, relative, players)
            bid = byte(view.bids, seat)
            voids = byte(view.voids, seat)
            out[row, starts.seated + relative] = 1
            out[row, starts.has_bid + relative] = bid >= 0
            out[row, starts.bids + relative] = max(bid, 0)
            out[row, starts.tricks_won + relative] = byte(view.won, seat)
            for suit in range(_SUITS):
                out[row, starts.voids + _SUITS * relative + suit] = (voids >> suit) & 1
        out[row, starts.hand_size] = view.hand_size
        out[row, starts.is_bidding] = is_bidding(view)
        out[row, starts.hook] = has_hook(rules, view.hand_size)


def action_mask(views: ViewBatch | View) -> NDArray[np.bool_]:
    """Say which actions are legal.

    Args:
        views: A batch, or one view.

    Returns:
        An array `bool[row, ACTIONS]`, or one such row for a single view.
    """
    if isinstance(views, View):
        view = checked_view(views)
        row = np.zeros(ACTIONS, np.bool_)
        row.put(view.legal_cards or [FIRST_BID + bid for bid in view.legal_bids], True)
        return row
    cards = bit_matrix(views.legal_cards)
    bids = bit_matrix(views.legal_bids, MAX_HAND + 1)
    return np.concatenate([cards, bids], axis=1)


def to_actions(views: ViewBatch, moves: Ints) -> Ints:
    """Turn a vectorised bot's moves into actions.

    Args:
        views: The batch that it answered.
        moves: A bid or a card for each row.

    Returns:
        An action for each row.
    """
    return np.where(views.is_bidding, moves + FIRST_BID, moves)


def action_of(move: int) -> int:
    """Give the action for one move of the readable engine, whose cards are `Card`s."""
    return int(move) if isinstance(move, Card) else FIRST_BID + move


def to_moves(actions: Ints) -> Ints:
    """Turn actions into the moves that a vectorised bot returns.

    Args:
        actions: An action for each row.

    Returns:
        A bid or a card for each row.
    """
    return np.where(actions >= FIRST_BID, actions - FIRST_BID, actions)


def illegal_action(views: ViewBatch, action: Any, where: str = "") -> IllegalMove:
    """Make the error for an action that the one row of `views` does not allow."""
    view = view_at(views, 0)
    legal = tuple(np.flatnonzero(action_mask(views)[0]).tolist())
    rule = f"actions 0 to 51 are cards, and {FIRST_BID} + n bids n"
    if isinstance(action, int) and (action >= FIRST_BID) == bool(view.legal_bids):
        try:
            view.checked_move(action - FIRST_BID if view.legal_bids else action)
        except IllegalMove as error:
            rule = error.rule
    return IllegalMove(view.seat, action, where + rule, legal)


def information_state(view: View) -> str:
    """Name all that a seat knows of its round. Policies are stored under these names."""
    order = view.rules.bidding_order(view.dealer)  # the name then holds whichever seat deals
    is_cut = view.rules.no_stock_trump == "cut" and view.rules.deals_whole_deck(view.hand_size)
    parts = {
        "place": order.index(view.seat) + 1,
        "hand": cards_text(view.hand),
        "sees": cards_text(card for seat in order for card in view.shown[seat]),
        "turned": view.turned,
        "cut": view.trump if is_cut else None,
        "bids": " ".join(str(view.bids[seat]) for seat in order if view.bids[seat] is not None),
        "played": cards_text(card for _, card in view.plays),
    }
    return "; ".join(f"{name} {value}" for name, value in parts.items() if value)
