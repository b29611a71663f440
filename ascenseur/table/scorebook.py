"""A game being scored live, as the list of its entries. Undoing one is dropping the last."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from ..engine.rules import CardlessRules
from ..errors import BadInput, whole_number
from ..storage.files import write_text
from ..storage.formats import marking, read_versioned, unstructured
from .changes import (
    Adjust,
    Change,
    Deal,
    Dealer,
    Entry,
    Join,
    Plan,
    Presence,
    as_data,
    from_data,
    is_tidy,
)
from .counts import MISSED, OUT, Count, breaks_hook
from .counts import TricksDoNotAddUp as TricksDoNotAddUp
from .evening import BookRound, Evening, replaced
from .names import checked_names, name_key, tidy
from .sheet import Line, Sheet

FORMAT, VERSION = "ascenseur-score", 3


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


@attrs.define
class Scorebook:
    """Whatever changes it is checked first, and a refusal leaves it as it was."""

    rules: CardlessRules  # as the game began
    names: list[str]  # round the table, late players included
    entries: list[Change] = attrs.Factory(list)
    evening: Evening = attrs.field(init=False, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        self._replay()

    @classmethod
    def new(cls, names: Iterable[str], rules: Mapping[str, Any] | None = None) -> Scorebook:
        """`names` go from the first to bid to the first to deal. `rules` are settings."""
        names = checked_names(names)
        return cls(CardlessRules(**{**(rules or {}), "players": len(names)}), names)

    @classmethod
    def load(cls, path: Path) -> Scorebook:
        stored = read_versioned(path, FORMAT, VERSION, _StoredBook)
        book = cls(stored.rules, stored.names)
        for number, data in enumerate(stored.entries, 1):
            try:
                book._add(from_data(data))
            except BadInput as error:
                raise BadInput(
                    f"cannot use {path}: its entry {number} is impossible under its rules: {error}"
                ) from None
        players = book.evening.rules.players
        if len(book.names) != players or len(set(map(name_key, book.names))) != players:
            raise BadInput(f"cannot use {path}: it needs {players} different names")
        return book

    def save(self, path: Path) -> None:
        data = marking(FORMAT, self.rules)
        if not all(map(is_tidy, self.entries)):
            data["version"] = VERSION
        stored = _StoredBook(self.rules, self.names, [as_data(each) for each in self.entries])
        write_text(path, json.dumps(data | unstructured(stored)) + "\n")

    def rounds(self) -> list[BookRound]:
        """The latest word on each round, up to and including the one in progress."""
        return self.evening.rounds

    @property
    def is_over(self) -> bool:
        return self.evening.now is None

    @property
    def turn(self) -> Turn:
        now = self._in_progress()
        awaited = now.bids if None in now.bids else now.tricks
        seat = next(seat for seat in self.evening.bidding_order(now) if awaited[seat] is None)
        heard = [0 if bid == OUT else bid for bid in now.bids]
        barred = self.rules.barred_bid(now.cards, now.dealer, heard)
        return Turn(len(self.evening.finished), now.cards, seat, now.bids[seat], barred)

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
        self._add(Plan(self.turn.round_index, self.evening.coming[:]))

    def resize_round(self, cards: int) -> None:
        """Deal the round in progress again, with other `cards`."""
        deal = Deal(cards, self._in_progress().trump)
        self._add(Plan(self.turn.round_index, [deal, *self.evening.coming]))

    def add_round(self, cards: int) -> None:
        """Play one more before the next round that has no bids, or after the last."""
        now = self.evening.now
        index = len(self.evening.finished) + bool(now and set(now.bids) - {None, OUT})
        rule = self.rules.trump
        trump = rule if isinstance(rule, str) and rule != "rotating" else "none"
        self._add(Plan(index, [Deal(cards, trump), *self.evening.deals[index:]]))

    def end(self) -> None:
        """Stop at the last finished round."""
        self._add(Plan(self.turn.round_index, []))

    def undo(self) -> Change:
        """Take back the last entry, correction or other change, and return it."""
        if not self.entries:
            raise BadInput("there is nothing to undo")
        if isinstance(undone := self.entries.pop(), Join):
            del self.names[undone.seat]
        self._replay()
        return undone

    def rename(self, names: Iterable[str]) -> None:
        if len(names := checked_names(names)) != len(self.names):
            raise BadInput(f"this game has {len(self.names)} players, not {len(names)}")
        self.names = names

    def breaks_hook(self, round_index: int) -> bool:
        played = self.rounds()[round_index]
        return breaks_hook(self.rules, played.cards, played.bids)

    def sheet(self) -> Sheet:
        evening = self.evening
        lines = tuple(Line(r.cards, tuple(r.bids), tuple(r.tricks)) for r in evening.finished)
        return Sheet(evening.rules, tuple(self.names), lines, adjustments=(*evening.adjustments,))

    def _in_progress(self) -> BookRound:
        if self.evening.now is None:
            raise BadInput("the game is over, so there is no round in progress")
        return self.evening.now

    def _add(self, change: Change) -> None:
        self.evening.apply(change)
        self.entries.append(change)

    def _replay(self) -> None:
        self.evening = Evening(self.rules)
        for change in self.entries:
            self.evening.apply(change)
