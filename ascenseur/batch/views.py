"""Many views at once, as read-only arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from ..engine.cards import mask_of
from ..engine.round import leader_of, moves_of
from ..engine.rules import Rules
from ..engine.tricks import cannot_hold, suits_within, trick_winner
from ..engine.view import View
from ..engine.view_check import checked_view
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
        views = [checked_view(view) for view in views]
        if len({view.rules for view in views}) != 1:
            raise BadInput("a ViewBatch needs at least one view, and the same rules in all")
        return cls(views[0].rules, np.array([_packed(view) for view in views], np.int64).T.copy())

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
        """`[row, seat]`: masks of the cards seen in other hands, in a blind round."""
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


def by_seat(word: Ints, players: int) -> Bytes:
    """A field with a byte a seat, as `[row, seat]`."""
    return word.view(np.int8).reshape(-1, 8)[:, :players]


def moves_in(words: Ints, players: int) -> Bytes:
    """The moves so far as `[row, step]`, padded with zeros to a multiple of eight."""
    return np.ascontiguousarray(words[at.TOTALS + players :].T).view(np.int8)


def _word_of(*values: int | None, fill: int = 0) -> int:
    as_bytes = bytes((-1 if value is None else value) & 255 for value in values)
    return int.from_bytes(as_bytes.ljust(8, bytes([fill])), "little", signed=True)


def _packed(view: View) -> list[int]:
    plays, trick = view.plays, view.trick
    moves = moves_of(view)
    voids = [mask_of(suits_within(mask)) for mask in cannot_hold(view.rules, plays, view.trump)]
    trick_state: tuple[int | None, ...] = None, None, None
    if trick:
        best_seat = trick_winner(trick, view.trump)
        trick_state = trick[0][1].suit, dict(trick)[best_seat], best_seat
    bid_sum = sum(bid or 0 for bid in view.bids)
    setup = _word_of(view.dealer, view.hand_size, view.turned, view.trump)
    return [
        mask_of(view.hand),
        mask_of(view.legal_bids or view.legal_cards),
        view.key,
        setup | view.round_index << 8 * at.ROUND_INDEX,
        _word_of(view.seat, len(moves), len(trick), *trick_state, bid_sum, leader_of(view)),
        _word_of(*view.bids, fill=255),
        _word_of(*view.tricks_won),
        mask_of(card for _, card in plays),
        _word_of(*voids),
        _word_of(*(cards[0] if cards else None for cards in view.shown), fill=255),
        *view.totals,
        *(_word_of(*moves[first : first + 8]) for first in range(0, at.MAX_MOVES, 8)),
    ]
