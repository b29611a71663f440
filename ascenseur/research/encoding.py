"""The observation encodings. Each is the same size at every table.

Seats are counted from the observer's: 0 is itself, 1 its left-hand neighbour, and so on.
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
from ..batch.views import Bytes, ViewBatch
from ..engine.cards import FULL_DECK
from ..engine.rules import MAX_ROUNDS, Rules
from ..engine.scoring import MAX_HAND, MAX_POINTS
from ..engine.view import View
from ..errors import BadInput, whole_number

_SIDE = MAX_HAND + 1


def _widths(seats: int) -> dict[str, int]:
    return {
        **dict.fromkeys(("hand", "turned", "trick", "played_by", "played_in"), FULL_DECK),
        **dict.fromkeys(("trump", "led"), 4),
        **dict.fromkeys(("seated", "dealer", "leader", "has_bid", "bids", "tricks_won"), seats),
        "voids": 4 * seats,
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
        "points": _SIDE * _SIDE,
        "totals": 8,
        "rounds_left": 1,
    },
}
_WIDTHS[3] = _WIDTHS[2] | dict.fromkeys(_ADDED_IN_3, 1)
_NEWEST = max(_WIDTHS)


@attrs.frozen
class Encoding:
    version: int
    dtype: type
    low: int
    high: int

    @cached_property
    def fields(self) -> dict[str, slice]:
        widths = _WIDTHS[self.version]
        spans = pairwise(accumulate(widths.values(), initial=0))
        return {name: slice(*span) for name, span in zip(widths, spans, strict=True)}

    @cached_property
    def size(self) -> int:
        return sum(_WIDTHS[self.version].values())


_ENCODINGS = {
    1: Encoding(1, np.int8, 0, MAX_HAND),
    2: Encoding(2, np.int32, -MAX_POINTS * MAX_ROUNDS, MAX_POINTS * MAX_ROUNDS),
    3: Encoding(3, np.int32, -MAX_POINTS * MAX_ROUNDS, MAX_POINTS * MAX_ROUNDS),
}
ENCODING_VERSION, OBSERVATION_SIZE, OBSERVATION_FIELDS = 1, _ENCODINGS[1].size, _ENCODINGS[1].fields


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
        version = _NEWEST if _without_a_field(rules, 2) else 2
    version = whole_number("the encoding's version", version, 1, _NEWEST)
    # Version 1 has no field for any rule, and may still be asked for under those of version 2.
    if missing := _without_a_field(rules, max(version, 2)):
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
def _without_a_field(rules: Rules, version: int) -> list[str]:
    """List the house rules in force that `version` cannot show, each as `name=value`."""
    shown = {(name, value) for name, values in _FLAGS[version].values() for value in values}
    return [
        f"{name}={value!r}"
        for name, value in rules.variations.items()
        if name != "deck" and (name, value) not in shown
    ]


def encode(views: ViewBatch | View, version: int | None = None) -> NDArray[Any]:
    """`[row, size]`, or one such row for a `View`, as `encoding_for` the views' rules says."""
    if isinstance(views, View):
        row: NDArray[Any] = _encoded(ViewBatch.from_views([views]), version, len(views.plays))[0]
        return row
    players = views.rules.players
    return _encoded(views, version, int(views.moves_made.max(initial=players)) - players)


def _encoded(views: ViewBatch, version: int | None, width: int) -> NDArray[Any]:
    """`width` is the most cards that any row has seen played."""
    encoding = encoding_for(views.rules, version)
    plays = list_plays(views.words, views.kernel_rules, width)
    observations: NDArray[Any] = np.zeros((len(views), encoding.size), encoding.dtype)
    # Later versions only add fields after those of version 2.
    fill = _encode_version_1 if encoding.version == 1 else _encode_version_2
    fill(views.words, plays, views.kernel_rules, observations)
    if encoding.version > 1:
        for name, values in _game_around(views, encoding.version).items():
            observations[:, encoding.fields[name]] = values
    return observations


def _game_around(views: ViewBatch, version: int) -> dict[str, Any]:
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
    points = np.zeros((_SIDE, _SIDE, _SIDE), np.int32)
    for size in range(1, rules.largest_scored_hand + 1):
        points[size, : size + 1, : size + 1] = rules.points_in_round(size)
    return points.reshape(_SIDE, -1)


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
def _encode(
    words: Ints, plays: NDArray[np.int8], rules: KernelRules, starts: Any, out: NDArray[Any]
) -> None:
    players = rules.players
    for row in range(len(out)):
        view = read_view(words, row, rules)
        own_turn = players - view.seat  # added to a seat, it counts from the observer
        hand = view.hand
        while hand:
            out[row, starts.hand + lowest_bit(hand)] = 1
            hand &= hand - 1
        turned = byte(words[at.SETUP, row], at.TURNED)
        if turned >= 0:
            out[row, starts.turned + turned] = 1
        played, trick, place = view.step - players, 1, 0
        for index in range(played):
            seat, card = int(plays[row, index, 0]), int(plays[row, index, 1])
            out[row, starts.trick + card] = index >= played - view.trick_size
            out[row, starts.played_by + card] = 1 + left_of(seat, own_turn, players)
            out[row, starts.played_in + card] = trick
            trick, place = (trick + 1, 0) if place == players - 1 else (trick, place + 1)
        if view.trump >= 0:
            out[row, starts.trump + view.trump] = 1
        if view.led >= 0:
            out[row, starts.led + view.led] = 1
        out[row, starts.dealer + left_of(view.dealer, own_turn, players)] = 1
        out[row, starts.leader + left_of(view.leader, own_turn, players)] = 1
        for offset in range(players):
            seat = left_of(view.seat, offset, players)
            out[row, starts.seated + offset] = 1
            out[row, starts.has_bid + offset] = byte(view.bids, seat) >= 0
            out[row, starts.bids + offset] = max(byte(view.bids, seat), 0)
            out[row, starts.tricks_won + offset] = byte(view.won, seat)
            for suit in range(4):
                out[row, starts.voids + 4 * offset + suit] = byte(view.voids, seat) >> suit & 1
        out[row, starts.hand_size] = view.hand_size
        out[row, starts.is_bidding] = is_bidding(view)
        out[row, starts.hook] = has_hook(rules, view.hand_size)
