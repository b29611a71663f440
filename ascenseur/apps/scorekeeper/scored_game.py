"""Where a game with real cards stands, once the changes in its score book have been applied.

The game is three runs of rounds: those `finished`, the one being played `now`, and those `coming`.
`ScoredGame.apply` checks a change and makes it. When a round has all its numbers it is finished,
and the next is dealt. Its twin is `web/keeper/scored-game.js`, and a test holds the two equal.
"""

from functools import lru_cache
from typing import Any

import attrs

from ...engine.house_rules import ROUNDS_TRUMPS
from ...engine.rules import MAX_ROUNDS, MIN_PLAYERS, CardlessRules
from ...engine.scoring import MAX_POINTS
from ...errors import BadInput, unknown, whole_number
from ...storage.settings import rules_to_dict
from ..names import name_key
from .changes import (
    Adjust,
    Amend,
    Change,
    Deal,
    Dealer,
    Entry,
    Join,
    Plan,
    Presence,
    Rename,
    Together,
)
from .sheet import (
    LONGEST_REASON,
    MISSED,
    OUT,
    Adjustment,
    Count,
    check_tricks,
    most_cards,
    points_of,
)


@attrs.frozen
class BookRound:
    """A round that has begun. Its `bids` and `tricks` are by seat."""

    cards: int
    trump: str
    dealer: int
    bids: list[Count]
    tricks: list[Count]

    @property
    def is_complete(self) -> bool:
        """Whether all its bids and tricks have been entered."""
        return None not in self.bids + self.tricks

    @property
    def has_bids(self) -> bool:
        """Whether anyone has bid."""
        return any(bid not in (None, OUT) for bid in self.bids)


class ScoredGame:
    """The state of a game. A refused change may be half made, so start afresh after one."""

    def __init__(self, rules: CardlessRules) -> None:
        self.rules = rules  # for all who have joined
        self.finished: list[BookRound] = []
        self.now: BookRound | None = None  # None once the game is over
        self.coming = [scheduled_deal(rules, index) for index in range(len(rules.hand_sizes))]
        self.is_present = [True] * rules.players
        self.adjustments: list[Adjustment] = []
        self._due_to_deal = rules.dealer(0)  # whether or not that seat plays
        self._is_newcomer = [False] * rules.players  # until they have played a round
        self._deal_next()

    @property
    def rounds(self) -> list[BookRound]:
        """The rounds that have begun."""
        return [*self.finished, self.now] if self.now else self.finished

    @property
    def deals(self) -> list[Deal]:
        """The deal of every round, played or to come."""
        return [Deal(each.cards, each.trump) for each in self.rounds] + self.coming

    def bidding_order(self, played: BookRound) -> list[int]:
        """List the seats that play a round, in the order in which they bid."""
        order = self.rules.bidding_order(played.dealer)
        return [seat for seat in order if played.bids[seat] != OUT]

    def opening_leader(self, played: BookRound) -> int:
        """Give the seat that leads to the first trick, once all have bid."""
        order = self.bidding_order(played)
        bids = [played.bids[seat] for seat in order]
        # Some may sit out, so ask the rules of a smaller table, whose seat 0 is the first bidder.
        rules = _for_players(self.rules, len(order))
        dealer = -rules.steps_to_first_bidder % len(order)
        return order[rules.opening_leader(dealer, bids)]

    def barred_bid(self, played: BookRound) -> int | None:
        """Give the bid that the hook bars, once only the last of those who play is yet to bid."""
        *earlier, last = (played.bids[seat] for seat in self.bidding_order(played))
        if last is not None or None in earlier:
            return None
        return self.rules.forbidden_bid(played.cards, sum(bid or 0 for bid in earlier))

    def within_deck(self) -> Plan | None:
        """Give a plan that shrinks unbid rounds to fit the deck, or None if they all fit."""
        most = self.rules.deck // sum(self.is_present)
        index = self.first_without_bids
        deals = self.deals[index:]
        if not most or all(deal.cards <= most for deal in deals):
            return None
        lowered = [self.deal_of(most, deal.trump) if deal.cards > most else deal for deal in deals]
        return Plan(index, lowered)

    def deal_of(self, cards: int, trump: str) -> Deal:
        """Give a deal of `cards` each. If that leaves no card to turn, `no_stock_trump` applies."""
        if trump == "turned" and cards * sum(self.is_present) == self.rules.deck:
            return Deal(cards, self.rules.no_stock_trump)
        return Deal(cards, trump)

    @property
    def first_without_bids(self) -> int:
        """The index of the first round in which nobody has bid."""
        if self.now and self.now.has_bids:
            return len(self.finished) + 1
        return len(self.finished)

    def apply(self, change: Change) -> None:
        """Make a change, or refuse it with `BadInput`."""
        match change:
            case Entry():
                self._write(change)
            case Adjust():
                latest_round = max(len(self.rounds) - 1, 0)
                self.adjustments.append(self._adjustment(latest_round, change))
            case Amend():
                self._amend(change)
            case Together():
                for part in change.changes:
                    self.apply(part)
            case Join():
                self._join(change.seat)
            case Presence():
                self._set_presence(self._checked_seat(change.seat), change.plays)
            case Dealer():
                self._change_dealer(self._checked_seat(change.seat))
            case Plan():
                self._plan(change)
            case Rename():
                self.check_names(change.before)

    def check_names(self, names: list[str]) -> None:
        """Refuse `names` unless each player has one, and no two are alike."""
        players = self.rules.players
        different = {name_key(name) for name in names}
        if len(names) != players or len(different) != players:
            raise BadInput(f"it needs {players} different names")

    def _write(self, entry: Entry) -> None:
        """Enter or correct a round's numbers, and deal the next round if that finishes it."""
        rounds = self.rounds
        if not rounds:
            raise BadInput("no round has begun")
        index = whole_number("round_index", entry.round_index, 0, len(rounds) - 1)
        cards = rounds[index].cards if entry.cards is None else self._checked_cards(entry.cards)
        new = attrs.evolve(rounds[index], cards=cards, bids=entry.bids, tricks=entry.tricks)
        self._check(new)
        if index < len(self.finished):
            if not new.is_complete:
                raise BadInput("a finished round needs all its bids and tricks")
            self.finished[index] = new
        elif new.is_complete:
            self.finished.append(new)
            self._due_to_deal = (new.dealer + 1) % self.rules.players
            seats = zip(self._is_newcomer, new.bids, strict=True)
            self._is_newcomer = [is_new and bid == OUT for is_new, bid in seats]
            self._deal_next()
        else:
            self.now = new

    def _check(self, played: BookRound) -> None:
        """Refuse a round whose numbers cannot have been played."""
        players = self.rules.players
        cards = played.cards
        if not len(played.bids) == len(played.tricks) == players:
            raise BadInput(
                f"a round needs a bid and a count of tricks for each of {players} players"
            )
        seated = [
            pair for pair in zip(played.bids, played.tricks, strict=True) if pair != (OUT, OUT)
        ]
        if len(seated) < MIN_PLAYERS:
            raise BadInput(f"a round needs at least {MIN_PLAYERS} players")
        for bid, won in seated:
            if bid is not None or won == MISSED:
                whole_number("each number", bid, 0, cards)
            if won == MISSED:
                points_of(self.rules, cards, bid, won)  # raises if the scoring needs a count
            elif won is not None:
                whole_number("each number", won, 0, cards)
        if played.is_complete:
            check_tricks(cards, played.bids, played.tricks)

    def _adjustment(self, line: int, change: Adjust | Amend) -> Adjustment:
        points = whole_number("an adjustment", change.points, -MAX_POINTS, MAX_POINTS)
        if len(change.reason) > LONGEST_REASON:
            raise BadInput(f"a reason may have up to {LONGEST_REASON} characters")
        return Adjustment(line, self._checked_seat(change.seat), points, change.reason)

    def _amend(self, change: Amend) -> None:
        if not self.adjustments:
            raise BadInput("there is no adjustment to change")
        index = whole_number("index", change.index, 0, len(self.adjustments) - 1)
        amended = self._adjustment(self.adjustments[index].line, change)
        if amended.points:
            self.adjustments[index] = amended
        else:
            del self.adjustments[index]

    def _join(self, seat: int) -> None:
        """Make room for a late player in `seat`, who was out of every round so far."""
        whole_number("seat", seat, 0, self.rules.players)
        if self.rules.players == CardlessRules.MOST_PLAYERS:
            raise BadInput(f"a game has at most {CardlessRules.MOST_PLAYERS} players")

        def renumber(other: int) -> int:
            return other + 1 if other >= seat else other

        def add_seat(played: BookRound) -> BookRound:
            bids = [*played.bids[:seat], OUT, *played.bids[seat:]]
            tricks = [*played.tricks[:seat], OUT, *played.tricks[seat:]]
            return attrs.evolve(played, dealer=renumber(played.dealer), bids=bids, tricks=tricks)

        self.rules = _for_players(self.rules, self.rules.players + 1)
        self.finished = [add_seat(each) for each in self.finished]
        self.now = self.now and add_seat(self.now)
        self.adjustments = [
            attrs.evolve(each, player=renumber(each.player)) for each in self.adjustments
        ]
        self._due_to_deal = renumber(self._due_to_deal)
        self._is_newcomer.insert(seat, True)
        self.is_present.insert(seat, False)
        self._set_presence(seat, plays=True)

    def _set_presence(self, seat: int, plays: bool) -> None:
        """Seat a player or sit them out: in this round if the bidding allows, else the next."""
        self.is_present[seat] = plays
        if sum(self.is_present) < MIN_PLAYERS:
            raise BadInput(f"a round needs at least {MIN_PLAYERS} players")
        # None is a bid that is awaited. Joining turns OUT into None, and leaving does the reverse.
        old_count = OUT if plays else None
        new_count = None if plays else OUT
        now = self.now
        if now and None in now.bids and now.bids[seat] == old_count:
            bids = replaced(now.bids, seat, new_count)
            tricks = replaced(now.tricks, seat, new_count)
            self._write(Entry(len(self.finished), bids, tricks))
        now = self.now
        if now and not now.has_bids:  # the first bid settles who dealt
            self.now = attrs.evolve(now, dealer=self._dealer_among(now.bids))

    def _change_dealer(self, seat: int) -> None:
        if self.now is None or self.now.bids[seat] == OUT:
            raise BadInput("the dealer must be a player of the round in progress")
        self._due_to_deal = seat
        self._is_newcomer[seat] = False
        self.now = attrs.evolve(self.now, dealer=seat)

    def _plan(self, plan: Plan) -> None:
        """Replace the rounds from some round on. If that round is in progress, deal it anew."""
        played = len(self.finished)
        index = whole_number("round_index", plan.round_index, played, len(self.deals))
        if index + len(plan.deals) > MAX_ROUNDS:
            raise BadInput(f"a game has at most {MAX_ROUNDS:,} rounds")
        for deal in plan.deals:
            self._checked_cards(deal.cards)
            if deal.trump not in ROUNDS_TRUMPS:
                raise unknown("trumps", deal.trump, ROUNDS_TRUMPS)
        if index > played:
            self.coming[index - played - 1 :] = plan.deals
        else:
            self.coming = list(plan.deals)
            self._deal_next()

    def _deal_next(self) -> None:
        self.now = None
        if self.coming:
            deal = self.coming.pop(0)
            blank = [None if here else OUT for here in self.is_present]
            self.now = BookRound(deal.cards, deal.trump, self._dealer_among(blank), blank, blank[:])

    def _dealer_among(self, bids: list[Count]) -> int:
        """Give the next seat due to deal, passing over whoever sits out or is new."""
        seats = [(self._due_to_deal + steps) % len(bids) for steps in range(len(bids))]
        return min(seats, key=lambda seat: (bids[seat] == OUT, self._is_newcomer[seat]))

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.rules.players - 1)

    def _checked_cards(self, cards: int) -> int:
        return whole_number("the cards in a hand", cards, 1, most_cards(self.rules))


def scheduled_deal(rules: CardlessRules, index: int) -> Deal:
    """Give the deal that the rules set for the round at `index`."""
    return Deal(rules.hand_sizes[index], rules.trump_in(index))


def replaced(values: list[Any], index: int, value: object) -> list[Any]:
    """Copy a list, with `value` at `index`."""
    return [*values[:index], value, *values[index + 1 :]]


@lru_cache(maxsize=64)
def _for_players(rules: CardlessRules, players: int) -> CardlessRules:
    """Give the same rules for another number of players."""
    settings = rules_to_dict(rules)
    del settings["players"]
    return CardlessRules(players, **settings)
