"""Many views at once, as read-only arrays."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, lru_cache
from operator import itemgetter
from struct import Struct
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ..engine.cards import SUIT_MASKS
from ..engine.rules import Rules
from ..engine.view import View
from ..engine.view_check import CheckedView, checked
from ..errors import BadInput
from . import layout as at
from .bits import Ints, read_only
from .kernels import gather, list_plays
from .packed import pickled_rules, with_rules
from .rules import KernelRules, kernel_rules

Bytes = NDArray[np.int8]


@attrs.frozen(eq=False)
class ViewBatch:
    """`View`'s names as arrays with a row a view: sets as masks, and −1 for None.

    Rows share their rules and nothing else. `words` is laid out as `layout.py` shows.
    """

    rules: Rules
    words: Ints = attrs.field(converter=read_only, repr=False)

    @classmethod
    def from_views(cls, views: Iterable[View]) -> ViewBatch:
        found = list(map(checked, views))
        if not found or (len(found) > 1 and len({each.view.rules for each in found}) > 1):
            raise BadInput("a ViewBatch needs at least one view, and the same rules in all")
        words = np.frombuffer(b"".join(map(_packed, found)), np.int64).reshape(len(found), -1)
        return cls(found[0].view.rules, words.T if len(found) == 1 else words.T.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, so that a copy is read-only too.
        return with_rules, (ViewBatch, pickled_rules(self.rules), self.words)

    def __len__(self) -> int:
        return int(self.words.shape[1])

    def __getitem__(self, rows: slice | NDArray[Any] | list[int]) -> ViewBatch:
        """Some of the rows, by slice, indexes or a boolean mask."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        return ViewBatch(self.rules, gather(self.words, chosen, len(self.words)))

    @property
    def kernel_rules(self) -> KernelRules:
        """The rules as a kernel takes them, beside `words`."""
        return kernel_rules(self.rules)

    @property
    def seat(self) -> Ints:
        return self._number(at.TURN, at.SEAT)

    @property
    def dealer(self) -> Ints:
        return self._number(at.SETUP, at.DEALER)

    @property
    def hand_size(self) -> Ints:
        return self._number(at.SETUP, at.HAND_SIZE)

    @property
    def hand(self) -> Ints:
        return self._word(at.HAND)

    @property
    def turned(self) -> Ints:
        return self._number(at.SETUP, at.TURNED)

    @property
    def trump(self) -> Ints:
        return self._number(at.SETUP, at.TRUMP)

    @property
    def bids(self) -> Ints:
        """`[row, seat]`"""
        return read_only(by_seat(self.words[at.BIDS], self.rules.players).astype(np.int64))

    @property
    def tricks_won(self) -> Ints:
        """`[row, seat]`"""
        return read_only(by_seat(self.words[at.WON], self.rules.players).astype(np.int64))

    @property
    def shown(self) -> Ints:
        """`[row, seat]`: masks of the cards seen in other hands, until they are played."""
        cards = by_seat(self.words[at.SHOWN], self.rules.players).astype(np.int64)
        return read_only(np.where(cards >= 0, 1 << np.maximum(cards, 0), 0))

    @property
    def totals(self) -> Ints:
        """`[row, seat]`"""
        return self.words[at.TOTALS : at.TOTALS + self.rules.players].T

    @property
    def plays(self) -> Ints:
        """`[row, play, (seat, card)]`, padded with −1 to the longest row."""
        players = self.rules.players
        width = int(self.moves_made.max(initial=players)) - players
        return read_only(list_plays(self.words, self.kernel_rules, width).astype(np.int64))

    @property
    def trick(self) -> Ints:
        """`[row, play, (seat, card)]` for the trick in progress, padded with −1."""
        size = self._number(at.TURN, at.TRICK_SIZE)[:, None]
        place = np.arange(size.max(initial=0))
        index = self.moves_made[:, None] - self.rules.players - size + place
        trick = np.take_along_axis(self.plays, np.where(place < size, index, 0)[..., None], axis=1)
        return read_only(np.where((place < size)[..., None], trick, -1))

    @property
    def legal(self) -> Ints:
        """The legal moves, as a mask of bids or of cards as the phase requires."""
        return self._word(at.LEGAL)

    @property
    def legal_bids(self) -> Ints:
        """A mask with bit n set if n may be bid."""
        return read_only(np.where(self.is_bidding, self.legal, 0))

    @property
    def legal_cards(self) -> Ints:
        return read_only(np.where(self.is_bidding, 0, self.legal))

    @property
    def is_bidding(self) -> NDArray[np.bool_]:
        return read_only(self.moves_made < self.rules.players)

    @property
    def moves_made(self) -> Ints:
        """How many bids and cards the seat has seen made: none while bids are sealed."""
        return self._number(at.TURN, at.STEP)

    @property
    def round_index(self) -> Ints:
        return read_only(self._word(at.SETUP) >> 8 * at.ROUND_INDEX)

    @property
    def key(self) -> Ints:
        return self._word(at.KEY)

    def _word(self, field: int) -> Ints:
        word: Ints = self.words[field]
        return word

    def _number(self, field: int, index: int) -> Ints:
        return read_only(self.words[field].view(np.int8)[index::8].astype(np.int64))


def without_hook(views: ViewBatch) -> ViewBatch:
    """Give the same positions as they would be if the rules had no hook."""
    words = views.words.copy()
    is_to_bid = views.legal_bids != 0
    words[at.LEGAL] = np.where(is_to_bid, (2 << views.hand_size) - 1, views.legal)
    return ViewBatch(_rules_without_hook(views.rules), words)


@lru_cache(maxsize=64)
def _rules_without_hook(rules: Rules) -> Rules:
    return attrs.evolve(rules, hook=False)


def by_seat(word: Ints, players: int) -> Bytes:
    """A field with a byte a seat, as `[row, seat]`."""
    return word.view(np.int8).reshape(-1, 8)[:, :players]


def moves_in(words: Ints, players: int) -> Bytes:
    """The moves so far as `[row, step]`, padded with zeros to a multiple of eight."""
    return np.ascontiguousarray(words[at.TOTALS + players :].T).view(np.int8)


def _packed(found: CheckedView) -> bytes:
    """One row's words."""
    view, (trick, winner, won, lacking, played, _), leader, hand, legal = found
    rules, seat, dealer, size, _, turned, trump, bids, _, plays, *_, index, totals, key, shown = (
        view
    )
    players = rules.players
    heard = [bid for by in rules.bidding_order(dealer) if (bid := bids[by]) is not None]
    moves = bytes(heard) + bytes(map(_card_of, plays))
    in_trick = (trick.led, trick.best, winner) if trick.best else (-1, -1, -1)
    return _layout(players).pack(
        *(hand, legal, key, dealer, size, turned or -1, trump or -1, index),
        *(seat, len(moves), len(plays) % players, *in_trick, sum(heard) & 255, leader),
        bytes([255 if bid is None else bid for bid in bids]).ljust(8, b"\xff"),
        *(bytes(won), played, bytes(map(_suits_within, lacking))),
        bytes([cards[0] if cards else 255 for cards in shown] * any(shown)).ljust(8, b"\xff"),
        *totals,
        moves,
    )


_card_of = itemgetter(1)


@cache
def _layout(players: int) -> Struct:
    return Struct(f"=3q4bi 6bBb 8s8s q 8s8s {players}q {at.MAX_MOVES}s")


@lru_cache(maxsize=4096)
def _suits_within(cards: int) -> int:
    """A bit for each suit that is wholly among `cards`."""
    return sum((cards & suit == suit) << number for number, suit in enumerate(SUIT_MASKS))
