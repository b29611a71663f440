"""Many views at once, as read-only arrays."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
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
from . import layout
from .bits import BYTE_BITS, BYTE_MASK, WORD_BYTES, Ints, read_only
from .kernels import copy_rows, list_plays
from .packed import pickled_rules, with_rules
from .rules import KernelRules, every_bid, kernel_rules

Bytes = NDArray[np.int8]

_NONE = 0xFF  # −1, as a byte
_NONE_FOR_ALL = bytes([_NONE] * WORD_BYTES)
_card_of = itemgetter(1)  # gives the card of a `(seat, card)` play


@attrs.frozen(eq=False)
class ViewBatch:
    """Many views, with each of `View`'s names as an array that has a row for each view.

    Sets of cards or bids are masks, and None is −1. Rows share their rules and nothing else.

    Args:
        rules: The rules of every row.
        words: The rows, laid out as `layout.py` shows.
    """

    rules: Rules
    words: Ints = attrs.field(converter=read_only, repr=False)

    @classmethod
    def from_views(cls, views: Iterable[View]) -> ViewBatch:
        """Put some views into a batch.

        Args:
            views: One or more, which have the same rules.

        Returns:
            A batch with a row for each, in order.

        Raises:
            BadInput: There are no views, their rules differ, or a view cannot occur.
        """
        rows = list(map(checked, views))
        if not rows or (len(rows) > 1 and len({row.view.rules for row in rows}) > 1):
            raise BadInput("a ViewBatch needs at least one view, and the same rules in all")
        words = np.frombuffer(b"".join(map(_pack_row, rows)), np.int64).reshape(len(rows), -1)
        by_field = words.T if len(rows) == 1 else words.T.copy()  # one row is contiguous already
        return cls(rows[0].view.rules, by_field)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, so that a copy is read-only too.
        return with_rules, (ViewBatch, pickled_rules(self.rules), self.words)

    def __len__(self) -> int:
        return int(self.words.shape[1])

    def __getitem__(self, rows: slice | NDArray[Any] | list[int]) -> ViewBatch:
        """Copy some of the rows, by slice, indexes or a boolean mask."""
        chosen = np.atleast_1d(np.arange(len(self))[rows])
        return ViewBatch(self.rules, copy_rows(self.words, chosen, len(self.words)))

    @property
    def kernel_rules(self) -> KernelRules:
        """The rules as a kernel takes them, beside `words`."""
        return kernel_rules(self.rules)

    @property
    def seat(self) -> Ints:
        """The seat whose view each row is."""
        return self._number(layout.TURN, layout.SEAT)

    @property
    def dealer(self) -> Ints:
        """The dealer's seat."""
        return self._number(layout.SETUP, layout.DEALER)

    @property
    def hand_size(self) -> Ints:
        """How many cards each seat was dealt."""
        return self._number(layout.SETUP, layout.HAND_SIZE)

    @property
    def hand(self) -> Ints:
        """The mask of the seat's cards."""
        return self._word(layout.HAND)

    @property
    def turned(self) -> Ints:
        """The card that was turned for trumps, or −1."""
        return self._number(layout.SETUP, layout.TURNED)

    @property
    def trump(self) -> Ints:
        """The suit of trumps, or −1."""
        return self._number(layout.SETUP, layout.TRUMP)

    @property
    def bids(self) -> Ints:
        """The bids by `[row, seat]`, with −1 for one that has not been heard."""
        return read_only(by_seat(self.words[layout.BIDS], self.rules.players).astype(np.int64))

    @property
    def tricks_won(self) -> Ints:
        """The tricks so far, by `[row, seat]`."""
        return read_only(by_seat(self.words[layout.WON], self.rules.players).astype(np.int64))

    @property
    def shown(self) -> Ints:
        """Masks by `[row, seat]` of the cards seen in other hands, until they are played."""
        cards = by_seat(self.words[layout.SHOWN], self.rules.players).astype(np.int64)
        return read_only(np.where(cards >= 0, 1 << np.maximum(cards, 0), 0))

    @property
    def totals(self) -> Ints:
        """The points from earlier rounds, by `[row, seat]`."""
        return self.words[layout.TOTALS : layout.TOTALS + self.rules.players].T

    @property
    def plays(self) -> Ints:
        """The round's plays as `[row, play, (seat, card)]`, padded with −1 to the longest row."""
        players = self.rules.players
        width = int(self.moves_made.max(initial=players)) - players
        return read_only(list_plays(self.words, self.kernel_rules, width).astype(np.int64))

    @property
    def trick(self) -> Ints:
        """The trick in progress as `[row, play, (seat, card)]`, padded with −1."""
        size = self._number(layout.TURN, layout.TRICK_SIZE)[:, None]
        place = np.arange(size.max(initial=0))
        index = self.moves_made[:, None] - self.rules.players - size + place
        is_played = (place < size)[..., None]
        trick = np.take_along_axis(self.plays, np.where(is_played, index[..., None], 0), axis=1)
        return read_only(np.where(is_played, trick, -1))

    @property
    def legal(self) -> Ints:
        """The legal moves, as a mask of bids or of cards as the phase requires."""
        return self._word(layout.LEGAL)

    @property
    def legal_bids(self) -> Ints:
        """A mask with bit n set if n may be bid."""
        return read_only(np.where(self.is_bidding, self.legal, 0))

    @property
    def legal_cards(self) -> Ints:
        """The mask of the cards that may be played."""
        return read_only(np.where(self.is_bidding, 0, self.legal))

    @property
    def is_bidding(self) -> NDArray[np.bool_]:
        """Whether each row's round is still in its bidding."""
        return read_only(self.moves_made < self.rules.players)

    @property
    def moves_made(self) -> Ints:
        """How many bids and cards the seat has seen made, which is none while bids are sealed."""
        return self._number(layout.TURN, layout.STEP)

    @property
    def round_index(self) -> Ints:
        """The round's place in the game, from 0."""
        return read_only(self._word(layout.SETUP) >> (BYTE_BITS * layout.ROUND_INDEX))

    @property
    def key(self) -> Ints:
        """A random number that belongs to each decision."""
        return self._word(layout.KEY)

    def _word(self, field: int) -> Ints:
        word: Ints = self.words[field]
        return word

    def _number(self, field: int, index: int) -> Ints:
        return read_only(bytes_at(self.words[field], index).astype(np.int64))


def without_hook(views: ViewBatch) -> ViewBatch:
    """Give the same positions as they would be if the rules had no hook."""
    words = views.words.copy()
    is_to_bid = views.legal_bids != 0
    words[layout.LEGAL] = np.where(is_to_bid, every_bid(views.hand_size), views.legal)
    return ViewBatch(_rules_without_hook(views.rules), words)


@lru_cache(maxsize=64)
def _rules_without_hook(rules: Rules) -> Rules:
    return attrs.evolve(rules, hook=False)


def bytes_at(words: Ints, index: int) -> Bytes:
    """Give one byte of each row's word, without a copy."""
    return words.view(np.int8)[index::WORD_BYTES]


def by_seat(word: Ints, players: int) -> Bytes:
    """Give a field that has a byte for each seat as `[row, seat]`, without a copy."""
    return word.view(np.int8).reshape(-1, WORD_BYTES)[:, :players]


def moves_in(words: Ints, players: int) -> Bytes:
    """Give the moves so far as `[row, step]`, padded with zeros to a multiple of eight."""
    return np.ascontiguousarray(words[layout.TOTALS + players :].T).view(np.int8)


def _pack_row(checked_view: CheckedView) -> bytes:
    """Give the words of one view's row."""
    view, tricks, leader, hand, legal = checked_view
    rules = view.rules
    players = rules.players
    bids = view.bids
    heard = [bid for seat in rules.bidding_order(view.dealer) if (bid := bids[seat]) is not None]
    moves = bytes(heard) + bytes(map(_card_of, view.plays))
    trick = tricks.trick
    led_best_and_winner = (trick.led, trick.best, tricks.winner) if trick.best else (-1, -1, -1)
    bid_sum = sum(heard) & BYTE_MASK
    return _row_format(players).pack(
        hand,
        legal,
        view.key,
        *(view.dealer, view.hand_size, view.turned or -1, view.trump or -1, view.round_index),
        *(view.seat, len(moves), len(view.plays) % players, *led_best_and_winner, bid_sum, leader),
        _word_by_seat(bids),
        bytes(tricks.won),
        tricks.played,
        bytes(map(_suits_within, tricks.lacking)),
        _word_of_shown(view.shown),
        *view.totals,
        moves,
    )


def _word_by_seat(numbers: Iterable[int | None]) -> bytes:
    """Give a word with a byte for each seat, and −1 for None or for no seat."""
    by_seat = bytes([_NONE if number is None else number for number in numbers])
    return by_seat + _NONE_FOR_ALL[len(by_seat) :]


def _word_of_shown(shown: Sequence[Sequence[int]]) -> bytes:
    if not any(shown):
        return _NONE_FOR_ALL
    return _word_by_seat(cards[0] if cards else None for cards in shown)


@cache
def _row_format(players: int) -> Struct:
    parts = (
        "3q",  # HAND, LEGAL and KEY
        "4b i",  # SETUP
        "6b B b",  # TURN
        "8s 8s",  # BIDS and WON
        "q",  # PLAYED
        "8s 8s",  # VOIDS and SHOWN
        f"{players}q",  # TOTALS
        f"{layout.MAX_MOVES}s",
    )
    return Struct("=" + " ".join(parts))


@lru_cache(maxsize=4096)
def _suits_within(cards: int) -> int:
    """Give a bit for each suit that is wholly among `cards`."""
    return sum((cards & suit == suit) << number for number, suit in enumerate(SUIT_MASKS))
