"""A game being scored live, as the list of its entries. Undoing one is dropping the last."""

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
from ..identity import check_identity, date_now, new_id
from ..names import checked_names, tidy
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
from .counts import MISSED, OUT, Count, breaks_hook
from .counts import TricksDoNotAddUp as TricksDoNotAddUp
from .earlier_dealers import EarlierDealers
from .scored_game import BookRound, ScoredGame, replaced
from .sheet import Line, Sheet

FORMAT, VERSION = "ascenseur-score", 5
_SEVERAL = "ascenseur-scores"  # what the page exports all its games as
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
    rules: CardlessRules
    names: list[str]
    entries: list[Any] = attrs.Factory(list)
    id: str | None = None
    date: str | None = None


@attrs.define
class Scorebook:
    """Whatever changes it is checked first, and a refusal leaves it as it was."""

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
        """`names` go round the table, and end with the first to deal. `rules` are settings."""
        names = checked_names(names)
        chosen = CardlessRules(**{**(rules or {}), "players": len(names)})
        return cls(chosen, names, id=new_id(), date=date_now())

    @classmethod
    def load(cls, path: Path) -> Scorebook:
        data = read_json(path, _MOST_BYTES)
        try:
            if isinstance(data, dict) and data.get("format") == _SEVERAL:
                raise BadInput(
                    "it holds several games; open it in the score keeper, and export one"
                )
            check_format(data, FORMAT, VERSION)
            stored = structured(data, _StoredBook)
            check_identity(stored.id, stored.date)
        except BadInput as error:
            raise BadInput(f"cannot use {path}: {error}") from None
        book = cls(stored.rules, stored.names, id=stored.id, date=stored.date)
        earlier, is_earlier = EarlierDealers(book.game), float(data["version"]) < 4
        for number, entry in enumerate(stored.entries, 1):
            try:
                change = from_data(entry)
                for each in earlier.as_played(change) if is_earlier else [change]:
                    book._add(each)
            except BadInput as error:
                raise BadInput(
                    f"cannot use {path}: its entry {number} is impossible under its rules: {error}"
                ) from None
        try:
            book.game.check_names(book.names)
        except BadInput as error:
            raise BadInput(f"cannot use {path}: {error}") from None
        return book

    def save(self, path: Path) -> None:
        data = {"format": FORMAT, "version": VERSION}
        entries = [as_data(each) for each in self.entries]
        stored = _StoredBook(self.rules, self.names, entries, self.id, self.date)
        data |= {key: value for key, value in unstructured(stored).items() if value is not None}
        write_text(path, json.dumps(data) + "\n")

    def rounds(self) -> list[BookRound]:
        """The latest word on each round, up to and including the one in progress."""
        return self.game.rounds

    @property
    def is_over(self) -> bool:
        return self.game.now is None

    @property
    def turn(self) -> Turn:
        now = self._in_progress()
        awaited = now.bids if None in now.bids else now.tricks
        seat = next(seat for seat in self.game.bidding_order(now) if awaited[seat] is None)
        barred = self.game.barred_bid(now)
        return Turn(len(self.game.finished), now.cards, seat, now.bids[seat], barred)

    def enter(self, number: Count, *, was_played: bool = False) -> None:
        """Enter what `turn` asks for. Tricks may be MISSED, and a barred bid needs `was_played`."""
        turn, now = self.turn, self._in_progress()
        if turn.bid is None or number != MISSED:
            number = whole_number("the number", number, 0, turn.cards)
        if turn.bid is not None:
            self._add(Entry(turn.round_index, now.bids, replaced(now.tricks, turn.seat, number)))
        elif number != turn.barred or was_played:
            self._add(Entry(turn.round_index, replaced(now.bids, turn.seat, number), now.tricks))
        else:
            raise BarredBid(f"the hook forbids {number}: the bids would add up to {turn.cards}")

    def clear_tricks(self) -> None:
        """Start the count of the round in progress again."""
        bids = self._in_progress().bids
        self._add(Entry(self.turn.round_index, bids, [OUT if b == OUT else None for b in bids]))

    def correct(
        self, round_index: int, bids: list[Count], tricks: list[Count], cards: int | None = None
    ) -> None:
        """Replace the numbers entered in a round that has begun, and perhaps its `cards`."""
        rounds = self.rounds()
        old = rounds[whole_number("round_index", round_index, 0, len(rounds) - 1)]
        if [n is None for n in old.bids + old.tricks] != [n is None for n in [*bids, *tricks]]:
            raise BadInput("a correction needs a number for each that was entered, and no other")
        self._add(Entry(round_index, bids, tricks, None if cards == old.cards else cards))

    def adjust(self, seat: int, points: int, reason: str = "") -> None:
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
        """From the round in progress on, the deal goes round from `seat`."""
        self._add(Dealer(seat))

    def skip_round(self) -> None:
        self._add(Plan(self.turn.round_index, self.game.coming[:], "skip"))

    def resize_round(self, cards: int) -> None:
        """Deal the round in progress again, with other `cards`."""
        trump = self._in_progress().trump
        # A cut or the dealer's card only stood in for a turned card, which may now be there.
        deal = self.game.deal_of(cards, "turned" if trump in ("cut", "dealer-card") else trump)
        self._add(Plan(self.turn.round_index, [deal, *self.game.coming]))

    def add_round(self, cards: int) -> None:
        """Play one more before the next round that has no bids, or after the last."""
        index, rule = self.game.first_without_bids, self.rules.trump
        trump = rule if isinstance(rule, str) and rule != "rotating" else "none"
        self._add(Plan(index, [self.game.deal_of(cards, trump), *self.game.deals[index:]]))

    def lower_rounds(self) -> None:
        """Bring the rounds to come down to what the deck can deal."""
        if (plan := self.game.within_deck()) is None:
            raise BadInput("the deck is enough for every round to come")
        self._add(plan)

    def end(self) -> None:
        """Stop at the last finished round."""
        self._add(Plan(self.turn.round_index, [], "end"))

    def undo(self) -> Change:
        """Take back the last entry, correction or other change, and return it."""
        if not self.entries:
            raise BadInput("there is nothing to undo")
        self._undone.append((undone := self.entries.pop(), self.names[:]))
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
        if len(names := checked_names(names)) != len(self.names):
            raise BadInput(f"this game has {len(self.names)} players, not {len(names)}")
        if names != self.names:
            self._add(Rename(before=list(self.names)))
            self.names = names

    def breaks_hook(self, round_index: int) -> bool:
        played = self.rounds()[round_index]
        return breaks_hook(self.rules, played.cards, played.bids)

    def sheet(self) -> Sheet:
        game = self.game
        lines = tuple(Line(r.cards, tuple(r.bids), tuple(r.tricks)) for r in game.finished)
        return Sheet(game.rules, tuple(self.names), lines, adjustments=(*game.adjustments,))

    def _in_progress(self) -> BookRound:
        if self.game.now is None:
            raise BadInput("the game is over, so there is no round in progress")
        return self.game.now

    def _add(self, change: Change) -> None:
        try:
            self.game.apply(change)
        except BadInput:
            self._replay()
            raise
        self.entries.append(change)
        self._undone = []

    def _replay(self) -> None:
        self.game = ScoredGame(self.rules)
        for change in self.entries:
            self.game.apply(change)
