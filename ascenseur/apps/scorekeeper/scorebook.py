"""A game being scored live, and the file in which it is kept.

A book is the list of all the changes that were made to it. Where the game stands is found by
applying them in order, so undoing one is just dropping the last.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from ...engine.rules import CardlessRules
from ...errors import BadInput, whole_number
from ...storage.files import read_json, write_text
from ...storage.formats import check_format, structured, unstructured
from ..names import checked_names, tidy
from ..saves import check_identity, date_now, new_id
from .changes import (
    Adjust,
    Amend,
    Change,
    Dealer,
    Entry,
    Join,
    Plan,
    Presence,
    Rename,
    as_data,
    from_data,
    parts_of,
)
from .earlier_dealers import EarlierDealers
from .scored_game import BookRound, ScoredGame, replaced
from .sheet import MISSED, OUT, Count, Line, Sheet, breaks_hook

FORMAT = "ascenseur-score"
VERSION = 5
_FIRST_VERSION_WITH_PRESENT_DEALERS = 4  # see `earlier_dealers.py`
_SEVERAL_GAMES_FORMAT = "ascenseur-scores"  # the format in which the page exports all its games
_MOST_BYTES = 20_000_000


@attrs.frozen
class Turn:
    """The number that a book is waiting for: the bid of `seat`, or else its tricks."""

    round_index: int
    cards: int
    seat: int
    bid: int | None  # None until it is entered
    barred: int | None  # the bid that the hook forbids


class BarredBid(BadInput):
    """A bid that the hook forbids, which can still be entered if it was played."""


@attrs.frozen
class _StoredBook:
    """A book as its file holds it."""

    rules: CardlessRules
    names: list[str]
    entries: list[Any] = attrs.Factory(list)
    id: str | None = None
    date: str | None = None


@attrs.define
class Scorebook:
    """A game being scored. Each change is checked, and a refusal leaves the book as it was."""

    rules: CardlessRules  # as the game began
    names: list[str]  # round the table, late players included
    entries: list[Change] = attrs.Factory(list)
    id: str | None = None
    date: str | None = None  # when it began
    game: ScoredGame = attrs.field(init=False, eq=False, repr=False)
    # What `redo` would put back, each with the names as they were.
    _undone: list[tuple[Change, list[str]]] = attrs.field(init=False, eq=False, factory=list)

    def __attrs_post_init__(self) -> None:
        self._replay()

    @classmethod
    def new(cls, names: Iterable[str], rules: Mapping[str, Any] | None = None) -> Scorebook:
        """Start a book. `names` end with the first to deal, and `rules` are settings."""
        names = checked_names(names)
        chosen = CardlessRules(**{**(rules or {}), "players": len(names)})
        return cls(chosen, names, id=new_id(), date=date_now())

    @classmethod
    def load(cls, path: Path) -> Scorebook:
        """Read and check the book at `path`, which may be of any version."""
        data = read_json(path, _MOST_BYTES)
        try:
            return cls._from_data(data)
        except BadInput as error:
            raise BadInput(f"cannot use {path}: {error}") from None

    @classmethod
    def _from_data(cls, data: Any) -> Scorebook:
        """Make a book from a file's data, checking each entry by applying it."""
        if isinstance(data, dict) and data.get("format") == _SEVERAL_GAMES_FORMAT:
            raise BadInput("it holds several games; open it in the score keeper, and export one")
        check_format(data, FORMAT, VERSION)
        stored = structured(data, _StoredBook)
        check_identity(stored.id, stored.date)
        book = cls(stored.rules, stored.names, id=stored.id, date=stored.date)
        has_earlier_dealers = float(data["version"]) < _FIRST_VERSION_WITH_PRESENT_DEALERS
        earlier_dealers = EarlierDealers(book.game)
        for number, entry in enumerate(stored.entries, 1):
            try:
                change = from_data(entry)
                changes = earlier_dealers.convert(change) if has_earlier_dealers else [change]
                for each in changes:
                    book._add(each)
            except BadInput as error:
                message = f"its entry {number} is impossible under its rules: {error}"
                raise BadInput(message) from None
        book.game.check_names(book.names)
        return book

    def save(self, path: Path) -> None:
        """Write the book to `path`."""
        data = {"format": FORMAT, "version": VERSION}
        entries = [as_data(each) for each in self.entries]
        stored = _StoredBook(self.rules, self.names, entries, self.id, self.date)
        data |= {key: value for key, value in unstructured(stored).items() if value is not None}
        write_text(path, json.dumps(data) + "\n")

    def rounds(self) -> list[BookRound]:
        """List the rounds that have begun, as last corrected."""
        return self.game.rounds

    @property
    def is_over(self) -> bool:
        """Whether no round is left to play."""
        return self.game.now is None

    @property
    def turn(self) -> Turn:
        """The number that is to be entered next."""
        now = self._in_progress()
        awaited = now.bids if None in now.bids else now.tricks
        seat = next(seat for seat in self.game.bidding_order(now) if awaited[seat] is None)
        barred = self.game.barred_bid(now)
        return Turn(len(self.game.finished), now.cards, seat, now.bids[seat], barred)

    def enter(self, number: Count, *, was_played: bool = False) -> None:
        """Enter what `turn` asks for. Tricks may be MISSED, and a barred bid needs `was_played`."""
        turn = self.turn
        now = self._in_progress()
        is_a_bid = turn.bid is None
        if is_a_bid or number != MISSED:
            number = whole_number("the number", number, 0, turn.cards)
        if is_a_bid and number == turn.barred and not was_played:
            raise BarredBid(f"the hook forbids {number}: the bids would add up to {turn.cards}")
        if is_a_bid:
            bids = replaced(now.bids, turn.seat, number)
            self._add(Entry(turn.round_index, bids, now.tricks))
        else:
            tricks = replaced(now.tricks, turn.seat, number)
            self._add(Entry(turn.round_index, now.bids, tricks))

    def clear_tricks(self) -> None:
        """Start the count of the round in progress again."""
        bids = self._in_progress().bids
        no_tricks = [OUT if bid == OUT else None for bid in bids]
        self._add(Entry(self.turn.round_index, bids, no_tricks))

    def correct(
        self, round_index: int, bids: list[Count], tricks: list[Count], cards: int | None = None
    ) -> None:
        """Replace the numbers entered in a round that has begun, and perhaps its `cards`."""
        rounds = self.rounds()
        old = rounds[whole_number("round_index", round_index, 0, len(rounds) - 1)]
        old_blanks = [count is None for count in old.bids + old.tricks]
        new_blanks = [count is None for count in [*bids, *tricks]]
        if new_blanks != old_blanks:
            raise BadInput("a correction needs a number for each that was entered, and no other")
        changed_cards = None if cards == old.cards else cards
        self._add(Entry(round_index, bids, tricks, changed_cards))

    def adjust(self, seat: int, points: int, reason: str = "") -> None:
        """Give a player some points, or take some away."""
        self._add(Adjust(seat, points, tidy(reason)))

    def amend(self, index: int, seat: int, points: int, reason: str = "") -> None:
        """Change an earlier adjustment, or strike it out with 0 points."""
        self._add(Amend(index, seat, points, tidy(reason)))

    def join(self, name: str, seat: int) -> None:
        """Seat a late player, who starts from no points."""
        names = checked_names([*self.names[:seat], name, *self.names[seat:]])
        self._add(Join(seat))
        self.names = names

    def set_presence(self, seat: int, *, plays: bool) -> None:
        """Have a player sit out until further notice, or come back."""
        self._add(Presence(seat, plays))

    def change_dealer(self, seat: int) -> None:
        """Have the deal go round from `seat`, from the round in progress on."""
        self._add(Dealer(seat))

    def skip_round(self) -> None:
        """Drop the round in progress, and go on to the next."""
        self._add(Plan(self.turn.round_index, self.game.coming[:], "skip"))

    def resize_round(self, cards: int) -> None:
        """Deal the round in progress again, with other `cards`."""
        trump = self._in_progress().trump
        # A cut or the dealer's card stands in for a turned card, which the new deal may allow.
        if trump in ("cut", "dealer-card"):
            trump = "turned"
        deal = self.game.deal_of(cards, trump)
        self._add(Plan(self.turn.round_index, [deal, *self.game.coming]))

    def add_round(self, cards: int) -> None:
        """Add a round before the first round that has no bids, or at the end of the game."""
        index = self.game.first_without_bids
        rule = self.rules.trump
        trump = rule if isinstance(rule, str) and rule != "rotating" else "none"
        self._add(Plan(index, [self.game.deal_of(cards, trump), *self.game.deals[index:]]))

    def lower_rounds(self) -> None:
        """Reduce the hands of the coming rounds to what the deck can deal."""
        plan = self.game.within_deck()
        if plan is None:
            raise BadInput("the deck is enough for every round to come")
        self._add(plan)

    def end(self) -> None:
        """Stop at the last finished round."""
        self._add(Plan(self.turn.round_index, [], "end"))

    def undo(self) -> Change:
        """Take back the last entry, correction or other change, and return it."""
        if not self.entries:
            raise BadInput("there is nothing to undo")
        undone = self.entries.pop()
        self._undone.append((undone, list(self.names)))
        for part in reversed(parts_of(undone)):
            if isinstance(part, Join):
                del self.names[part.seat]
            elif isinstance(part, Rename):
                self.names = list(part.before)
        self._replay()
        return undone

    def redo(self) -> Change:
        """Put back what was last undone, and return it."""
        if not self._undone:
            raise BadInput("there is nothing to redo")
        change, self.names = self._undone.pop()
        self.game.apply(change)
        self.entries.append(change)
        return change

    def rename(self, names: Iterable[str]) -> None:
        """Give the players other `names`, as a step that can be undone."""
        names = checked_names(names)
        if len(names) != len(self.names):
            raise BadInput(f"this game has {len(self.names)} players, not {len(names)}")
        if names != self.names:
            self._add(Rename(before=list(self.names)))
            self.names = names

    def breaks_hook(self, round_index: int) -> bool:
        """Say whether the bids of a round add up to what the hook forbids."""
        played = self.rounds()[round_index]
        return breaks_hook(self.rules, played.cards, played.bids)

    def sheet(self) -> Sheet:
        """Give the finished rounds as a sheet, which has the totals."""
        game = self.game
        lines = tuple(
            Line(each.cards, tuple(each.bids), tuple(each.tricks)) for each in game.finished
        )
        return Sheet(game.rules, tuple(self.names), lines, adjustments=tuple(game.adjustments))

    def _in_progress(self) -> BookRound:
        if self.game.now is None:
            raise BadInput("the game is over, so there is no round in progress")
        return self.game.now

    def _add(self, change: Change) -> None:
        try:
            self.game.apply(change)
        except BadInput:
            self._replay()  # the game may have been half changed
            raise
        self.entries.append(change)
        self._undone = []

    def _replay(self) -> None:
        self.game = ScoredGame(self.rules)
        for change in self.entries:
            self.game.apply(change)
