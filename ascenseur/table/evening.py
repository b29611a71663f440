"""Where a game with real cards stands after its changes. The page's twin is `keeper/evening.js`."""

from functools import lru_cache
from typing import Any

import attrs

from ..engine.rules import MAX_ROUNDS, MIN_PLAYERS, ROTATION, CardlessRules
from ..engine.scoring import MAX_POINTS
from ..errors import BadInput, unknown, whole_number
from ..storage.settings import rules_to_dict
from .changes import Adjust, Change, Deal, Dealer, Entry, Join, Plan, Presence
from .counts import MISSED, OUT, Count, check_tricks, most_cards, points_of
from .sheet import LONGEST_REASON, Adjustment

_TRUMPS = ("turned", *ROTATION)


@attrs.frozen
class BookRound:
    cards: int
    trump: str
    dealer: int
    bids: list[Count]
    tricks: list[Count]

    @property
    def is_complete(self) -> bool:
        return None not in self.bids + self.tricks


class Evening:
    """A change is checked first, and a refusal leaves all as it was."""

    def __init__(self, rules: CardlessRules) -> None:
        self.rules = rules  # for all who have joined
        self.finished: list[BookRound] = []
        self.now: BookRound | None = None  # None once the game is over
        self.coming = [scheduled_deal(rules, index) for index in range(len(rules.hand_sizes))]
        self.is_present = [True] * rules.players
        self.adjustments: list[Adjustment] = []
        self._dealer = rules.dealer(0)  # of `now`, or of a round added after the end
        self._deal_next()

    @property
    def rounds(self) -> list[BookRound]:
        """Those that have begun."""
        return [*self.finished, self.now] if self.now else self.finished

    @property
    def deals(self) -> list[Deal]:
        """Of every round, played or to come."""
        return [Deal(each.cards, each.trump) for each in self.rounds] + self.coming

    def bidding_order(self, played: BookRound) -> list[int]:
        order = self.rules.bidding_order(played.dealer)
        return [seat for seat in order if played.bids[seat] != OUT]

    def opening_leader(self, played: BookRound) -> int:
        order = self.bidding_order(played)
        bids = [played.bids[seat] for seat in order]
        return order[_for_players(self.rules, len(order)).opening_leader(len(order) - 1, bids)]

    def apply(self, change: Change) -> None:
        match change:
            case Entry():
                self._write(change)
            case Adjust():
                self._adjust(change)
            case Join():
                self._join(change.seat)
            case Presence():
                self._attend(self._checked_seat(change.seat), change.plays)
            case Dealer():
                self._change_dealer(self._checked_seat(change.seat))
            case Plan():
                self._plan(change)

    def _write(self, entry: Entry) -> None:
        if not (rounds := self.rounds):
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
            self._dealer = self.rules.bidding_order(new.dealer)[0]
            self._deal_next()
        else:
            self._begin(new)

    def _check(self, played: BookRound) -> None:
        players, cards = self.rules.players, played.cards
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
            for number in (bid,) if won == MISSED else (n for n in (bid, won) if n is not None):
                whole_number("each number", number, 0, cards)
            if won == MISSED:
                points_of(self.rules, cards, bid, won)
        if played.is_complete:
            check_tricks(cards, played.bids, played.tricks)

    def _adjust(self, change: Adjust) -> None:
        points = whole_number("an adjustment", change.points, -MAX_POINTS, MAX_POINTS)
        if len(change.reason) > LONGEST_REASON:
            raise BadInput(f"a reason may have up to {LONGEST_REASON} characters")
        line, seat = max(len(self.finished) - 1, 0), self._checked_seat(change.seat)
        self.adjustments.append(Adjustment(line, seat, points, change.reason))

    def _join(self, seat: int) -> None:
        whole_number("seat", seat, 0, self.rules.players)
        if self.rules.players == CardlessRules.MOST_PLAYERS:
            raise BadInput(f"a game has at most {CardlessRules.MOST_PLAYERS} players")

        def moved(other: int) -> int:
            return other + (other >= seat)

        def widened(played: BookRound) -> BookRound:
            bids, tricks = ([*old[:seat], OUT, *old[seat:]] for old in (played.bids, played.tricks))
            return attrs.evolve(played, dealer=moved(played.dealer), bids=bids, tricks=tricks)

        self.rules = _for_players(self.rules, self.rules.players + 1)
        self.finished = [widened(each) for each in self.finished]
        self.now = self.now and widened(self.now)
        self.adjustments = [attrs.evolve(a, player=moved(a.player)) for a in self.adjustments]
        self._dealer = moved(self._dealer)
        self.is_present.insert(seat, False)
        self._attend(seat, plays=True)

    def _attend(self, seat: int, plays: bool) -> None:
        """It counts from this round while the bidding allows, and otherwise from the next."""
        is_present = replaced(self.is_present, seat, plays)
        if sum(is_present) < MIN_PLAYERS:
            raise BadInput(f"a round needs at least {MIN_PLAYERS} players")
        old, new = (OUT, None) if plays else (None, OUT)
        before, self.is_present = self.is_present, is_present
        if (now := self.now) and None in now.bids and now.bids[seat] == old:
            bids, tricks = (replaced(counts, seat, new) for counts in (now.bids, now.tricks))
            try:
                self._write(Entry(len(self.finished), bids, tricks))
            except BadInput:
                self.is_present = before
                raise

    def _change_dealer(self, seat: int) -> None:
        if self.now is None or self.now.bids[seat] == OUT:
            raise BadInput("the dealer must be a player of the round in progress")
        self._dealer = seat
        self._begin(self.now)

    def _plan(self, plan: Plan) -> None:
        played = len(self.finished)
        index = whole_number("round_index", plan.round_index, played, len(self.deals))
        if index + len(plan.deals) > MAX_ROUNDS:
            raise BadInput(f"a game has at most {MAX_ROUNDS:,} rounds")
        for deal in plan.deals:
            self._checked_cards(deal.cards)
            if deal.trump not in _TRUMPS:
                raise unknown("trumps", deal.trump, _TRUMPS)
        if index > played:
            self.coming[index - played - 1 :] = plan.deals
        else:
            self.coming = list(plan.deals)
            self._deal_next()

    def _deal_next(self) -> None:
        self.now = None
        if self.coming:
            deal, blank = self.coming.pop(0), [None if here else OUT for here in self.is_present]
            self._begin(BookRound(deal.cards, deal.trump, self._dealer, blank, list(blank)))

    def _begin(self, now: BookRound) -> None:
        """The deal passes over whoever sits out."""
        seats = (self._dealer, *self.rules.bidding_order(self._dealer))
        self._dealer = next(seat for seat in seats if now.bids[seat] != OUT)
        self.now = attrs.evolve(now, dealer=self._dealer)

    def _checked_seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.rules.players - 1)

    def _checked_cards(self, cards: int) -> int:
        return whole_number("the cards in a hand", cards, 1, most_cards(self.rules))


def scheduled_deal(rules: CardlessRules, index: int) -> Deal:
    trump = "turned" if rules.turns_card(index) else str(rules.fixed_trump(index) or "none")
    return Deal(rules.hand_sizes[index], trump)


def replaced(values: list[Any], index: int, value: object) -> list[Any]:
    return [*values[:index], value, *values[index + 1 :]]


@lru_cache(maxsize=64)
def _for_players(rules: CardlessRules, players: int) -> CardlessRules:
    settings = rules_to_dict(rules)
    del settings["players"]
    return CardlessRules(players, **settings)
