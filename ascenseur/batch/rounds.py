"""Thousands of rounds at once.

Several loops step a `RoundBatch`, as each asks differently for its moves. The referee's blames and
times each call, a rollout has one bot in every seat, and `BatchEnv` stops for its caller.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

import attrs
import numpy as np
from numpy.typing import NDArray

from ..engine import seeds
from ..engine.cards import mask_of
from ..engine.round import Round
from ..engine.rules import Rules
from ..errors import BadInput
from . import kernels
from . import layout as at
from .bits import Ints, bit_matrix, in_byte
from .draws import draws
from .player import BatchPlayer, illegal_rows, legal_moves_of
from .rules import KernelRules, bidder_at, kernel_rules, points_of
from .views import Bytes, ViewBatch, by_seat, moves_in

# Once glibc has freed a block this large, it keeps smaller ones for reuse. Otherwise it returns
# every batch's arrays to the system, and page faults take a third of the engine's time.
np.empty(30_000_000, np.uint8)


@attrs.define(eq=False)
class RoundBatch:
    """Rounds under one set of rules, changed in place. Rows may be at different moves."""

    rules: Rules
    words: Ints  # [field, row], as in layout.py
    dealt: Ints  # [seat, row]: the hands, with or without the cards already played
    round_keys: Ints  # [row]: what the decisions' keys are drawn from
    most_moves: int = 0
    _kernel_rules: KernelRules = attrs.field(init=False)

    def __attrs_post_init__(self) -> None:
        self._kernel_rules = kernel_rules(self.rules)
        self._present_turn()

    @classmethod
    def deal(
        cls,
        rules: Rules,
        seed: int,
        round_index: int,
        blocks: Ints,
        replays: Ints | None = None,
        totals: Ints | None = None,
    ) -> RoundBatch:
        """One round of each block's game: a row for each of the block's `replays`, in order."""
        replays = np.zeros(1, np.int64) if replays is None else replays
        hand_size = rules.hand_sizes[round_index]
        deal_keys = draws(draws(seeds.stream(seed, "deal"), blocks), round_index)
        hands, stocks = kernels.deal(deal_keys, kernel_rules(rules), hand_size)
        piles = _piles_for_trumps(rules, round_index, hands, stocks)
        trump_cards = kernels.draw_cards(piles, deal_keys, rules.players * hand_size)
        game_keys = draws(draws(seeds.stream(seed, "decision"), blocks)[:, None], replays)
        return cls.start(
            rules,
            setups_of(rules, round_index, trump_cards).repeat(len(replays)),
            hands.repeat(len(replays), axis=1),
            draws(game_keys.ravel(), round_index),
            totals,
        )

    @classmethod
    def start(
        cls, rules: Rules, setups: Ints, dealt: Ints, round_keys: Ints, totals: Ints | None
    ) -> RoundBatch:
        """Rounds before their first bid. `totals` is `[row, seat]`."""
        words = np.zeros((at.word_count(rules.players, at.MAX_MOVES), len(setups)), np.int64)
        words[at.SETUP], words[at.TURN] = setups, _first_turns(kernel_rules(rules))[setups & 255]
        words[at.BIDS] = words[at.SHOWN] = -1
        if totals is not None:
            words[at.TOTALS : at.TOTALS + rules.players] = totals.T
        return cls(rules, words, np.ascontiguousarray(dealt), round_keys)

    @classmethod
    def from_hands(
        cls,
        rules: Rules,
        hands: Ints,
        turned: Ints,
        trump: Ints,
        round_keys: Ints,
        totals: Ints | None = None,
    ) -> RoundBatch:
        """A game's first round with `hands[row, seat]`, of any sizes. They are not checked."""
        sizes = bit_matrix(hands[:, 0]).sum(axis=1, dtype=np.int64)
        return cls.start(
            rules, _setups(rules, 0, sizes, turned, trump), hands.T, round_keys, totals
        )

    @classmethod
    def joined(cls, parts: Sequence[RoundBatch]) -> RoundBatch:
        columns = zip(*((each.words, each.dealt, each.round_keys) for each in parts), strict=True)
        words, dealt, round_keys = map(np.hstack, columns)
        return cls(parts[0].rules, words, dealt, round_keys, max(p.most_moves for p in parts))

    @classmethod
    def from_views(cls, views: ViewBatch, rows: Ints, hands: Ints, round_keys: Ints) -> RoundBatch:
        """The positions of the seats to act in `views[rows]`, if `hands[row, seat]` are held."""
        words = np.zeros((at.word_count(views.rules.players, at.MAX_MOVES), len(rows)), np.int64)
        words[: len(views.words)] = kernels.gather(views.words, rows, len(views.words))
        most_moves = int(views.moves_made.max(initial=0))
        return cls(views.rules, words, np.ascontiguousarray(hands.T), round_keys, most_moves)

    @classmethod
    def from_rounds(cls, positions: Sequence[Round], round_keys: Ints | None = None) -> RoundBatch:
        """Positions of the readable engine. Their moves are made again, and so checked."""
        starts = [each.start for each in positions]
        views = ViewBatch.from_views(each.view(each.dealer) for each in starts)
        dealt = np.array([[mask_of(hand) for hand in each.hands] for each in starts], np.int64)
        keys = np.zeros(len(starts), np.int64) if round_keys is None else round_keys
        rounds = cls.start(views.rules, views.words[at.SETUP], dealt.T, keys, views.totals)
        for step in zip_longest(*(each.moves for each in positions), fillvalue=kernels.WAIT):
            moves = np.array(step, np.int64)
            rows = np.flatnonzero(moves != kernels.WAIT)
            for row in rows[illegal_rows(rounds.legal[rows], moves[rows])]:
                raise BadInput(f"position {row} cannot be reached by legal moves")
            rounds.advance(moves)
        return rounds

    def only(self, rows: Ints) -> RoundBatch:
        words, dealt = (each.take(rows, axis=1) for each in (self.words, self.dealt))
        return RoundBatch(self.rules, words, dealt, self.round_keys[rows], self.most_moves)

    def __len__(self) -> int:
        return len(self.round_keys)

    @property
    def legal(self) -> Ints:
        """Each row's legal moves as a mask: 0 once its round is over."""
        legal: Ints = self.words[at.LEGAL]
        return legal

    @property
    def has_choice(self) -> NDArray[np.bool_]:
        """Whether each row has more than one legal move."""
        has_choice: NDArray[np.bool_] = self.legal & (self.legal - 1) != 0
        return has_choice

    @property
    def to_act(self) -> Bytes:
        turns: Ints = self.words[at.TURN]
        return turns.view(np.int8)[at.SEAT :: 8]

    @property
    def is_bidding(self) -> NDArray[np.bool_]:
        steps: Bytes = self.words[at.TURN].view(np.int8)[at.STEP :: 8]
        return steps < self.rules.players

    @property
    def bids(self) -> Bytes:
        return by_seat(self.words[at.BIDS], self.rules.players)

    @property
    def tricks_won(self) -> Bytes:
        return by_seat(self.words[at.WON], self.rules.players)

    @property
    def scores(self) -> Ints:
        """`[row, seat]`, for rounds that are over."""
        hand_sizes = self.words[at.SETUP].view(np.int8)[at.HAND_SIZE :: 8, None]
        return points_of(self.rules, hand_sizes, self.bids, self.tricks_won)

    @property
    def moves(self) -> Bytes:
        """`[row, step]`"""
        return moves_in(self.words, self.rules.players)[:, : self.most_moves]

    def views(self, rows: Ints | None = None) -> ViewBatch:
        """A copy of what the seat to act may know, in the given rows or in all."""
        fields = at.word_count(self.rules.players, self.most_moves)
        rules = self._kernel_rules
        chosen = slice(None) if rows is None else rows
        if rows is None:
            words = np.empty((fields, len(self)), np.int64)
            kernels.copy_into(words, self.words)
        else:
            words = kernels.gather(self.words, rows, fields)
        if rules.sealed:
            kernels.hide_bids(words, self.round_keys[chosen], rules)
        if rules.blind or rules.shows_dealers_card:
            kernels.show_cards(words, np.ascontiguousarray(self.dealt[:, chosen]), rules)
        return ViewBatch(self.rules, words)

    def lent_views(self) -> ViewBatch:
        """`views()` without the copy, for a bot that is known to keep nothing past its call."""
        rules = self._kernel_rules
        if rules.sealed or rules.blind or rules.shows_dealers_card:
            return self.views()
        return ViewBatch(
            self.rules, self.words[: at.word_count(self.rules.players, self.most_moves)]
        )

    def final_views(self, rows: Ints, seats: Ints) -> ViewBatch:
        """What `seats` know of rounds that are over."""
        words = self.views(rows).words.copy()
        words[at.TURN] = words[at.TURN] & ~255 | seats
        words[at.KEY] = draws(self.round_keys[rows], 8 * (words[at.TURN] >> 8 & 255) + seats)
        return ViewBatch(self.rules, words)

    def advance(self, moves: Ints) -> None:
        """Make a move, already checked, in each row; or none where it is `kernels.WAIT`."""
        self.most_moves = kernels.make_moves(self.words, moves, self._kernel_rules)
        self._present_turn()

    def advance_rows(self, rows: Ints, moves: Ints) -> None:
        """Make a move in some rows, while the others wait."""
        every_row = np.full(len(self), kernels.WAIT, np.int64)
        every_row[rows] = moves
        self.advance(every_row)

    def play_out(self, player: BatchPlayer, asks_last_trick: bool = True) -> Ints:
        """Let `player` finish every round from every seat, and return the scores."""
        to_ask = at.MAX_MOVES if asks_last_trick else self._moves_before_last_trick()
        while live := np.count_nonzero(self.legal):
            to_ask -= 1
            if to_ask < 0:
                self.advance(np.frexp(self.legal)[1].astype(np.int64) - 1)  # its card, or WAIT
            elif live == len(self):
                self.advance(legal_moves_of(player, self.views()))
            else:
                rows = np.flatnonzero(self.legal)
                self.advance_rows(rows, legal_moves_of(player, self.views(rows)))
        return self.scores

    def _moves_before_last_trick(self) -> int:
        """In the row that has the most."""
        hand_sizes = self.words[at.SETUP] >> 8 * at.HAND_SIZE & 255
        made = self.words[at.TURN] >> 8 * at.STEP & 255
        return int((self.rules.players * hand_sizes - made).max(initial=0))

    def _present_turn(self) -> None:
        kernels.present_turn(self.words, self.dealt, self.round_keys, self._kernel_rules)


def _piles_for_trumps(rules: Rules, round_index: int, hands: Ints, stocks: Ints) -> Ints:
    """Give each row's mask of the cards from which one is drawn to set trumps."""
    match rules.trump_in(round_index):
        case "turned":
            return stocks
        case "dealer-card":
            dealers_hands: Ints = hands[rules.dealer(round_index)]
            return dealers_hands
        case _:  # a cut; where trumps are fixed, the card goes unused
            return np.full_like(stocks, rules.deck_mask)


def setups_of(rules: Rules, round_index: int, trump_cards: Ints) -> Ints:
    """Give a round's `SETUP` words, by the card that was turned, shown or cut for trumps."""
    turned, trump = trump_cards, trump_cards // 13
    trump_rule = rules.trump_in(round_index)
    if trump_rule not in ("turned", "dealer-card"):
        turned = np.full_like(trump_cards, -1)
        if trump_rule != "cut":
            trump = np.full_like(trump_cards, rules.fixed_trump(round_index) or -1)
    return _setups(rules, round_index, rules.hand_sizes[round_index], turned, trump)


def _setups(rules: Rules, round_index: int, sizes: Ints | int, turned: Ints, trump: Ints) -> Ints:
    setups: Ints = (
        in_byte(rules.dealer(round_index), at.DEALER)
        | sizes << 8 * at.HAND_SIZE
        | (turned & 255) << 8 * at.TURNED
        | (trump & 255) << 8 * at.TRUMP
        | round_index << 8 * at.ROUND_INDEX
    )
    return setups


@cache
def _first_turns(rules: KernelRules) -> Ints:
    """The `TURN` word before the first bid, by dealer."""
    dealers = range(rules.players)
    turns = [kernels.bidding_turn(rules, d, -1, 0, bidder_at(rules, d, 0)) for d in dealers]
    return np.array(turns, np.int64)
