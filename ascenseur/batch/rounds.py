"""Thousands of rounds at once, with all their hands.

A `RoundBatch` is stepped by asking a bot about its `views()`, and passing the moves to `advance`.
Several loops do that, because they get their moves in different ways. The referee times each call
and blames a bot for its faults, a rollout has one bot in every seat, and `BatchEnv` waits for its
caller.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import zip_longest

import attrs
import numpy as np
from numpy.typing import NDArray

from ..engine import seeds
from ..engine.cards import SUIT_SIZE, mask_of
from ..engine.round import Round
from ..engine.rules import Rules
from ..errors import BadInput
from . import kernels, layout
from .bits import BYTE_BITS, BYTE_MASK, Ints, bit_matrix, in_byte
from .draws import draws
from .player import BatchPlayer, illegal_rows, legal_moves_of
from .rules import KernelRules, bidder_at, kernel_rules, points_of
from .views import Bytes, ViewBatch, by_seat, bytes_at, moves_in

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
    most_moves: int = 0  # the most moves that any row has made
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
        """Deal one round of each block's game, with a row for each of its `replays` in order."""
        replays = np.zeros(1, np.int64) if replays is None else replays
        hand_size = rules.hand_sizes[round_index]
        deal_keys = draws(draws(seeds.stream(seed, "deal"), blocks), round_index)
        hands, stocks = kernels.deal(deal_keys, kernel_rules(rules), hand_size)
        piles = _piles_for_trumps(rules, round_index, hands, stocks)
        trump_cards = kernels.draw_cards(piles, deal_keys, rules.players * hand_size)
        block_keys = draws(seeds.stream(seed, "decision"), blocks)
        game_keys = draws(block_keys[:, None], replays)
        setups = setups_of(rules, round_index, trump_cards).repeat(len(replays))
        dealt = hands.repeat(len(replays), axis=1)
        round_keys = draws(game_keys.ravel(), round_index)
        return cls.start(rules, setups, dealt, round_keys, totals)

    @classmethod
    def start(
        cls, rules: Rules, setups: Ints, dealt: Ints, round_keys: Ints, totals: Ints | None
    ) -> RoundBatch:
        """Set up rounds before their first bid. `totals` is by `[row, seat]`."""
        fields = layout.word_count(rules.players, layout.MAX_MOVES)
        words = np.zeros((fields, len(setups)), np.int64)
        dealers = setups & BYTE_MASK  # `DEALER` is the lowest byte
        words[layout.SETUP] = setups
        words[layout.TURN] = _first_turns(kernel_rules(rules))[dealers]
        words[layout.BIDS] = -1
        words[layout.SHOWN] = -1
        if totals is not None:
            words[layout.TOTALS : layout.TOTALS + rules.players] = totals.T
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
        """Set up a game's first round with `hands[row, seat]`, which are not checked."""
        sizes = bit_matrix(hands[:, 0]).sum(axis=1, dtype=np.int64)
        setups = _setups(rules, round_index=0, sizes=sizes, turned=turned, trump=trump)
        return cls.start(rules, setups, hands.T, round_keys, totals)

    @classmethod
    def joined(cls, parts: Sequence[RoundBatch]) -> RoundBatch:
        """Put the rows of several batches, which have the same rules, into one."""
        return cls(
            parts[0].rules,
            np.hstack([part.words for part in parts]),
            np.hstack([part.dealt for part in parts]),
            np.hstack([part.round_keys for part in parts]),
            max(part.most_moves for part in parts),
        )

    @classmethod
    def from_views(cls, views: ViewBatch, rows: Ints, hands: Ints, round_keys: Ints) -> RoundBatch:
        """Build the rounds behind `views[rows]`, supposing that `hands[row, seat]` are held."""
        fields = layout.word_count(views.rules.players, layout.MAX_MOVES)
        words = np.zeros((fields, len(rows)), np.int64)
        words[: len(views.words)] = kernels.copy_rows(views.words, rows, len(views.words))
        most_moves = int(views.moves_made.max(initial=0))
        return cls(views.rules, words, np.ascontiguousarray(hands.T), round_keys, most_moves)

    @classmethod
    def from_rounds(cls, positions: Sequence[Round], round_keys: Ints | None = None) -> RoundBatch:
        """Convert positions of the readable engine, by making and checking their moves again."""
        starts = [position.start for position in positions]
        views = ViewBatch.from_views(start.view(start.dealer) for start in starts)
        dealt = np.array([[mask_of(hand) for hand in start.hands] for start in starts], np.int64)
        keys = np.zeros(len(starts), np.int64) if round_keys is None else round_keys
        rounds = cls.start(views.rules, views.words[layout.SETUP], dealt.T, keys, views.totals)
        histories = [position.moves for position in positions]
        for step in zip_longest(*histories, fillvalue=kernels.WAIT):
            moves = np.array(step, np.int64)
            rows = np.flatnonzero(moves != kernels.WAIT)
            illegal = rows[illegal_rows(rounds.legal[rows], moves[rows])]
            if len(illegal):
                raise BadInput(f"position {illegal[0]} cannot be reached by legal moves")
            rounds.advance(moves)
        return rounds

    def only(self, rows: Ints) -> RoundBatch:
        """Copy some of the rows."""
        words = self.words.take(rows, axis=1)
        dealt = self.dealt.take(rows, axis=1)
        return RoundBatch(self.rules, words, dealt, self.round_keys[rows], self.most_moves)

    def __len__(self) -> int:
        return len(self.round_keys)

    @property
    def legal(self) -> Ints:
        """Each row's legal moves as a mask: 0 once its round is over."""
        legal: Ints = self.words[layout.LEGAL]
        return legal

    @property
    def has_choice(self) -> NDArray[np.bool_]:
        """Whether each row has more than one legal move."""
        without_lowest = self.legal & (self.legal - 1)
        has_choice: NDArray[np.bool_] = without_lowest != 0
        return has_choice

    @property
    def to_act(self) -> Bytes:
        """Each row's seat to act."""
        return bytes_at(self.words[layout.TURN], layout.SEAT)

    @property
    def is_bidding(self) -> NDArray[np.bool_]:
        """Whether each row's next move is a bid."""
        return bytes_at(self.words[layout.TURN], layout.STEP) < self.rules.players

    @property
    def bids(self) -> Bytes:
        """The bids by `[row, seat]`, with −1 for one that is yet to come."""
        return by_seat(self.words[layout.BIDS], self.rules.players)

    @property
    def tricks_won(self) -> Bytes:
        """The tricks so far, by `[row, seat]`."""
        return by_seat(self.words[layout.WON], self.rules.players)

    @property
    def scores(self) -> Ints:
        """The points by `[row, seat]`, for rounds that are over."""
        hand_sizes = bytes_at(self.words[layout.SETUP], layout.HAND_SIZE)[:, None]
        return points_of(self.rules, hand_sizes, self.bids, self.tricks_won)

    @property
    def moves(self) -> Bytes:
        """The moves so far, by `[row, step]`."""
        return moves_in(self.words, self.rules.players)[:, : self.most_moves]

    def views(self, rows: Ints | None = None) -> ViewBatch:
        """Copy what the seat to act may know, in the given rows or in all."""
        fields = layout.word_count(self.rules.players, self.most_moves)
        rules = self._kernel_rules
        chosen = slice(None) if rows is None else rows
        if rows is None:
            words = np.empty((fields, len(self)), np.int64)
            kernels.copy_into(words, self.words)
        else:
            words = kernels.copy_rows(self.words, rows, fields)
        if rules.sealed:
            kernels.hide_bids(words, self.round_keys[chosen], rules)
        if rules.blind or rules.shows_dealers_card:
            kernels.show_cards(words, np.ascontiguousarray(self.dealt[:, chosen]), rules)
        return ViewBatch(self.rules, words)

    def lent_views(self) -> ViewBatch:
        """Give `views()` without the copy, for a bot that keeps nothing past its call."""
        rules = self._kernel_rules
        if rules.sealed or rules.blind or rules.shows_dealers_card:
            return self.views()
        fields = layout.word_count(self.rules.players, self.most_moves)
        return ViewBatch(self.rules, self.words[:fields])

    def final_views(self, rows: Ints, seats: Ints) -> ViewBatch:
        """Give what `seats` know of the rounds in `rows`, which are over."""
        words = self.views(rows).words.copy()
        words[layout.TURN] = (words[layout.TURN] & ~BYTE_MASK) | seats  # `SEAT` is the lowest byte
        steps = _count_in(words[layout.TURN], layout.STEP)
        words[layout.KEY] = draws(self.round_keys[rows], seeds.KEYS_PER_MOVE * steps + seats)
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
        # Without `asks_last_trick`, the player is not asked once only forced last cards remain.
        to_ask = layout.MAX_MOVES if asks_last_trick else self._moves_before_last_trick()
        while True:
            unfinished = np.count_nonzero(self.legal)
            if not unfinished:
                return self.scores
            to_ask -= 1
            if to_ask < 0:
                self.advance(_only_moves(self.legal))
            elif unfinished == len(self):
                self.advance(legal_moves_of(player, self.views()))
            else:
                rows = np.flatnonzero(self.legal)
                self.advance_rows(rows, legal_moves_of(player, self.views(rows)))

    def _moves_before_last_trick(self) -> int:
        """Count the moves to come before the last trick, in the row that has the most."""
        hand_sizes = _count_in(self.words[layout.SETUP], layout.HAND_SIZE)
        made = _count_in(self.words[layout.TURN], layout.STEP)
        return int((self.rules.players * hand_sizes - made).max(initial=0))

    def _present_turn(self) -> None:
        kernels.present_turn(self.words, self.dealt, self.round_keys, self._kernel_rules)


def _count_in(words: Ints, index: int) -> Ints:
    """Read one byte, which is never negative, of each word."""
    return (words >> (BYTE_BITS * index)) & BYTE_MASK


def _only_moves(legal: Ints) -> Ints:
    """Give the move of each mask that has just one, and `kernels.WAIT` for an empty mask."""
    _, exponents = np.frexp(legal)  # n + 1 for bit n, and 0 for no bit
    moves: Ints = exponents.astype(np.int64) - 1
    return moves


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
    turned = trump_cards
    trump = trump_cards // SUIT_SIZE
    trump_rule = rules.trump_in(round_index)
    if trump_rule not in ("turned", "dealer-card"):
        turned = np.full_like(trump_cards, -1)
        if trump_rule != "cut":
            trump = np.full_like(trump_cards, rules.fixed_trump(round_index) or -1)
    return _setups(rules, round_index, rules.hand_sizes[round_index], turned, trump)


def _setups(rules: Rules, round_index: int, sizes: Ints | int, turned: Ints, trump: Ints) -> Ints:
    setups: Ints = (
        in_byte(rules.dealer(round_index), layout.DEALER)
        | (sizes << (BYTE_BITS * layout.HAND_SIZE))
        | ((turned & BYTE_MASK) << (BYTE_BITS * layout.TURNED))
        | ((trump & BYTE_MASK) << (BYTE_BITS * layout.TRUMP))
        | (round_index << (BYTE_BITS * layout.ROUND_INDEX))
    )
    return setups


@cache
def _first_turns(rules: KernelRules) -> Ints:
    """Give the `TURN` word before the first bid, by dealer."""
    turns = [
        kernels.bidding_turn(rules, dealer, bids=-1, step=0, bidder=bidder_at(rules, dealer, 0))
        for dealer in range(rules.players)
    ]
    return np.array(turns, np.int64)
