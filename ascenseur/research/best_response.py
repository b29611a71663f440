"""The exact best response to a bot, in a round that is small enough to enumerate.

It walks the public tree, whose nodes are the moves that all have seen. Each node carries the hands
that each seat may hold there, so the bot is asked about views, and no deal is listed. The responder
makes one choice for each of its own views.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import combinations, islice, permutations
from typing import NamedTuple

import numpy as np

from ..batch import layout as at
from ..batch.bits import Floats, Ints
from ..batch.draws import draws
from ..batch.rounds import RoundBatch, setups_of
from ..batch.rules import points_of
from ..batch.unpacking import view_at
from ..engine.cards import Suit, mask_of
from ..engine.rules import Rules
from .last_trick import last_trick_values, weakest_first
from .leaks import Leak, Leaks
from .objectives import payoffs_of
from .strategy import Strategy

MOST_LINES = 100_000_000
_HOLDINGS_AT_ONCE = 30_000  # a move can multiply them by the size of the deck
_BLIND_VIEWS_AT_ONCE = 500
_ROUNDING = 1e-9  # points


def lines_in(rules: Rules, round_index: int) -> int:
    """The round's size: the sets of bids, times the orders in which a seat can see the cards."""
    size, players = rules.hand_sizes[round_index], rules.players
    seen = players if rules.is_blind(size) else players * (size - 1) + 1
    sights = math.perm(rules.deck, seen) * _ways_to_set_trumps(rules, round_index, seen)
    return int((size + 1) ** players) * sights


def _ways_to_set_trumps(rules: Rules, round_index: int, cards_out: int) -> int:
    """Count the equally likely ways to set trumps, once `cards_out` cards have left the deck."""
    ways = {
        "turned": rules.deck - cards_out,
        "cut": len(Suit),
        "dealer-card": rules.hand_sizes[round_index],
    }
    return ways.get(rules.trump_in(round_index), 1)


class Holdings(NamedTuple):
    """The cards that a seat may still hold at a node, in the order of the nodes."""

    nodes: Ints
    seats: Ints
    hands: Ints
    reach: Floats  # the chance that the bot, with that hand, makes the seat's moves so far

    def only(self, rows: Ints | slice) -> "Holdings":
        return Holdings(self.nodes[rows], self.seats[rows], self.hands[rows], self.reach[rows])


class BestResponse:
    """`gain` is the mean over the seats, and the sum of all the leaks' shares."""

    def __init__(
        self, strategy: Strategy, rules: Rules, round_index: int, objective: str, leaks: Leaks
    ) -> None:
        self._strategy, self._rules, self._round_index = strategy, rules, round_index
        self._objective, self._leaks = objective, leaks
        self._size = size = rules.hand_sizes[round_index]
        self._is_blind = rules.is_blind(size)
        self._hides_nodes = self._is_blind or rules.bidding == "sealed"  # from a bidder
        self._trump_rule = rules.trump_in(round_index)
        cards = rules.players * size
        deals = math.perm(rules.deck, cards) // math.factorial(size) ** rules.players
        deals *= _ways_to_set_trumps(rules, round_index, cards)
        self._weight = 1 / (deals * rules.players)
        self.gain = 0.0
        strategy.try_out(rules, round_index)
        for self._seat in range(rules.players):
            for nodes, holdings in self._blind_deals() if self._is_blind else [self._roots()]:
                self._values(nodes, holdings, 0)

    def _roots(self) -> tuple[RoundBatch, Holdings]:
        """Give a node for each card that may set trumps, with the hands that each seat may hold."""
        rules, tops = self._rules, self._trump_cards()
        hands = _hands_of(rules.cards, self._size)
        is_seen = self._trump_rule in ("turned", "dealer-card")
        holds_top = is_seen & (hands >> tops[:, None, None] & 1 == 1)  # [node, 1, hand]
        is_dealer = np.arange(rules.players) == rules.dealer(self._round_index)
        must_hold_top = is_dealer & (self._trump_rule == "dealer-card")
        fits = holds_top == must_hold_top[:, None]
        nodes, seats, which = np.nonzero(fits)
        start = self._start(tops, np.zeros((rules.players, len(tops)), np.int64))
        return start, Holdings(nodes, seats, hands[which], np.ones(len(nodes)))

    def _trump_cards(self) -> Ints:
        """Give a card for each way of setting trumps that the players can tell apart."""
        cards = np.array(self._rules.cards, np.int64)
        if self._trump_rule == "cut":
            return cards[:: len(cards) // len(Suit)]
        return cards if self._trump_rule in ("turned", "dealer-card") else cards[:1]

    def _blind_deals(self) -> Iterator[tuple[RoundBatch, Holdings]]:
        """A node for each deal, since there every bid depends on all the other hands."""
        rules, players = self._rules, self._rules.players
        deck = np.array(rules.cards, np.int64)
        sights = permutations(deck, players - 1 + rules.turns_card(self._round_index))
        while some := list(islice(sights, _BLIND_VIEWS_AT_ONCE)):
            seen = np.array(some)
            sight, own = np.nonzero((seen[..., None] != deck).all(axis=1))
            cards = np.insert(seen[sight, : players - 1], self._seat, deck[own], axis=1)
            dealt = 1 << cards
            nodes, seats = np.divmod(np.arange(dealt.size), players)
            holdings = Holdings(nodes, seats, dealt.ravel(), np.ones(dealt.size))
            if self._trump_rule == "cut":
                for top in self._trump_cards():
                    yield self._start(np.full(len(dealt), top), dealt.T), holdings
            elif self._trump_rule == "dealer-card":
                yield self._start(cards[:, rules.dealer(self._round_index)], dealt.T), holdings
            else:
                yield self._start(seen[sight, -1], dealt.T), holdings

    def _start(self, tops: Ints, dealt: Ints) -> RoundBatch:
        setups = setups_of(self._rules, self._round_index, tops)
        return RoundBatch.start(self._rules, setups, dealt, np.zeros_like(tops), None)

    def _values(self, nodes: RoundBatch, holdings: Holdings, step: int) -> Floats:
        """`[(payoff, deals), holding]` under best play, for those of the responder.

        Both are sums over the deals in which the others make their moves so far.
        """
        players = self._rules.players
        if step == players * self._size:
            return self._last_trick(nodes, holdings)
        splits_a_view = self._hides_nodes and step < players and (step or self._is_blind)
        if len(holdings.nodes) > _HOLDINGS_AT_ONCE and len(nodes) > 1 and not splits_a_view:
            return np.hstack([self._values(*part, step) for part in _parts(nodes, holdings)])

        movers = np.flatnonzero(holdings.seats == nodes.to_act[holdings.nodes])
        moving = holdings.only(movers)
        positions = _with_hands(nodes, moving)
        options = _listed(positions.legal, self._size + 1)
        chances = self._chances(positions, options, moving.reach)
        is_own = moving.seats == self._seat
        mover, slot = np.nonzero((chances > 0) | (options >= 0) & is_own[:, None])
        moved = moving.only(mover)._replace(reach=moving.reach[mover] * chances[mover, slot])
        children, after, sources = _after(nodes, holdings, moved, options[mover, slot])

        later = self._values(children, after, step + 1)
        count = len(holdings.nodes)
        sums = np.array([np.bincount(sources, each, count + len(mover)) for each in later], float)
        values, by_option = sums[:, :count], np.zeros((2, *options.shape))
        by_option[:, mover, slot] = sums[:, count:]
        if len(own := np.flatnonzero(is_own)):
            choice = positions.only(own), options[own], chances[own], moving.reach[own]
            best = self._choose(*choice, by_option[:, own])
            values[:, movers[own]] = by_option[:, own, best]
        return values

    def _chances(self, positions: RoundBatch, options: Ints, reach: Floats) -> Floats:
        """The bot is not asked about a forced move, or a view that it would never have."""
        chances = np.zeros(options.shape)
        chances[:, 0] = 1
        if len(rows := np.flatnonzero((options[:, 1] >= 0) & (reach > 0))):
            chances[rows] = self._strategy.chances(positions.views(rows), options[rows])
        return chances

    def _choose(
        self, positions: RoundBatch, options: Ints, chances: Floats, reach: Floats, values: Floats
    ) -> Ints:
        """Each row's best slot. What the bot's own choice gives away is added to the gain."""
        firsts = alike = np.arange(len(positions))
        if self._hides_nodes and positions.is_bidding[0]:
            firsts, alike = _same_views(positions)
            by_view = np.zeros((len(firsts), 2, options.shape[1]))
            np.add.at(by_view, alike, values.swapaxes(0, 1))
            values = by_view.swapaxes(0, 1)
            options, chances, reach = options[firsts], chances[firsts], reach[firsts]
        payoffs, deals = values[0], values[1].max(axis=1)
        best: Ints = np.where(options >= 0, payoffs, -np.inf).argmax(axis=1)
        behind = chances * (payoffs[np.arange(len(best)), best, None] - payoffs)
        behind[behind < _ROUNDING * deals[:, None]] = 0
        shares = behind.sum(axis=1) * reach * self._weight
        self.gain += float(shares.sum())

        rows = np.flatnonzero(shares > self._leaks.threshold)
        for row in rows[np.argsort(-shares[rows], kind="stable")]:
            if shares[row] <= self._leaks.threshold:
                break
            view = view_at(positions.views(firsts[row : row + 1]), 0)
            moves, chance = view.legal_bids or view.legal_cards, deals[row] * reach[row]
            worse, better = moves[behind[row].argmax()], moves[best[row]]
            self._leaks.add(
                Leak(float(shares[row]), float(chance * self._weight), view, worse, better)
            )
        return best[alike]

    def _last_trick(self, nodes: RoundBatch, holdings: Holdings) -> Floats:
        players = self._rules.players
        takes = np.roll(np.eye(players, dtype=np.int8), self._seat, axis=1)  # [place, seat]
        tricks = nodes.tricks_won[:, None] + takes
        scores = points_of(self._rules, self._size, nodes.bids[:, None], tricks)
        return last_trick_values(
            weakest_first(),
            nodes.lent_views().trump.copy(),
            (nodes.to_act.astype(np.int64) - self._seat) % players,
            payoffs_of(scores, self._objective)[..., self._seat].copy(),
            holdings.nodes,
            (holdings.seats - self._seat) % players,
            holdings.hands,
            holdings.reach,
        )


@cache
def _hands_of(deck: tuple[int, ...], size: int) -> Ints:
    return np.array([mask_of(hand) for hand in combinations(deck, size)], np.int64)


def _parts(nodes: RoundBatch, holdings: Holdings) -> Iterator[tuple[RoundBatch, Holdings]]:
    count = min(len(holdings.nodes) // _HOLDINGS_AT_ONCE + 1, len(nodes))
    for rows in np.array_split(np.arange(len(nodes)), count):
        part = holdings.only(slice(*np.searchsorted(holdings.nodes, [rows[0], rows[-1] + 1])))
        yield nodes.only(rows), part._replace(nodes=part.nodes - rows[0])


def _with_hands(nodes: RoundBatch, moving: Holdings) -> RoundBatch:
    """A position for each holding of a seat to act, with a key of its own."""
    words, dealt = (each.take(moving.nodes, axis=1) for each in (nodes.words, nodes.dealt))
    dealt[moving.seats, np.arange(len(moving.seats))] = moving.hands
    return RoundBatch(
        nodes.rules, words, dealt, draws(moving.hands, moving.nodes), nodes.most_moves
    )


def _listed(masks: Ints, width: int) -> Ints:
    """`[row, slot]`: the bits of each mask from the lowest, and then −1."""
    listed = np.empty((len(masks), width), np.int64)
    for slot in range(width):
        listed[:, slot], masks = np.frexp(masks & -masks)[1] - 1, masks & masks - 1
    return listed


def _after(
    nodes: RoundBatch, holdings: Holdings, moved: Holdings, moves: Ints
) -> tuple[RoundBatch, Holdings, Ints]:
    """The nodes and holdings after `moves`, one for each of `moved`.

    Last comes each new holding's source, as a row of `holdings` and `moved` end to end.
    """
    edges, child = np.unique(moved.nodes * 64 + moves, return_inverse=True)
    parents, made = np.divmod(edges, 64)
    played = 0 * made if nodes.is_bidding[0] else 1 << made

    # A seat that waits keeps each holding at every child, unless it has the card that was played.
    waiting = np.flatnonzero(holdings.seats != nodes.to_act[holdings.nodes])
    counts = np.bincount(holdings.nodes[waiting], minlength=len(nodes))
    starts, counts = (counts.cumsum() - counts)[parents], counts[parents]
    at_child = np.arange(len(edges)).repeat(counts)
    kept = waiting[np.arange(len(at_child)) + (starts - counts.cumsum() + counts)[at_child]]
    fits = holdings.hands[kept] & played[at_child] == 0
    at_child, kept = at_child[fits], kept[fits]

    moved = moved._replace(nodes=child, hands=moved.hands & ~played[child])
    waited = holdings.only(kept)._replace(nodes=at_child)
    after = Holdings._make(np.hstack(each) for each in zip(waited, moved, strict=True))
    sources = np.append(kept, len(holdings.nodes) + np.arange(len(moves)))
    order = np.argsort(after.nodes, kind="stable")
    children = nodes.only(parents)
    children.advance(made)
    return children, after.only(order), sources[order]


def _same_views(positions: RoundBatch) -> tuple[Ints, Ints]:
    """Among bidders: a row with each view, and which of these views each row has."""
    seen = positions.views().words[[at.SETUP, at.HAND, at.SHOWN, at.BIDS]]
    order = np.lexsort(seen)
    is_new = np.append(True, np.diff(seen[:, order]).any(axis=0))
    alike = np.empty_like(order)
    alike[order] = is_new.cumsum() - 1
    return order[is_new], alike
