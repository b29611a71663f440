"""A game being scored live, as the list of its entries. Undoing one is dropping the last."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from ..engine.rules import CardlessRules
from ..errors import BadInput, whole_number
from ..storage.files import write_text
from ..storage.formats import read_versioned, versioned_json
from .names import checked_names, name_key
from .sheet import Line, Sheet

FORMAT, VERSION = "ascenseur-score", 2

Numbers = list[int | None]  # by seat, with None for what has not been entered


@attrs.frozen
class Entry:
    """All that is known of one round once something has been entered or corrected."""

    round_index: int
    bids: Numbers
    tricks: Numbers

    @property
    def is_complete(self) -> bool:
        return None not in self.bids + self.tricks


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


class TricksDoNotAddUp(BadInput):
    """A round's tricks, which are more or fewer than its cards."""


@attrs.define
class Scorebook:
    """Whatever changes it is checked first, and a refusal leaves it as it was."""

    rules: CardlessRules
    names: list[str]
    entries: list[Entry] = attrs.Factory(list)

    @classmethod
    def new(cls, names: Iterable[str], rules: Mapping[str, Any] | None = None) -> Scorebook:
        """`names` go from the first to bid to the first to deal. `rules` are settings."""
        names = checked_names(names)
        return cls(CardlessRules(**{**(rules or {}), "players": len(names)}), names)

    @classmethod
    def load(cls, path: Path) -> Scorebook:
        book = read_versioned(path, FORMAT, VERSION, cls)
        players = book.rules.players
        if len(book.names) != players or len(set(map(name_key, book.names))) != players:
            raise BadInput(f"cannot use {path}: it needs {players} different names")
        for number, entry in enumerate(book.entries, 1):
            try:
                book._check(entry)
            except BadInput as error:
                raise BadInput(
                    f"cannot use {path}: its entry {number} is impossible under its rules: {error}"
                ) from None
        return book

    def save(self, path: Path) -> None:
        write_text(path, versioned_json(FORMAT, self))

    def rounds(self) -> list[Entry]:
        """The latest word on each round, up to and including the one in progress."""
        latest, blank = {e.round_index: e for e in self.entries}, [None] * self.rules.players
        rounds: list[Entry] = []
        while len(rounds) < len(self.rules.hand_sizes) and (not rounds or rounds[-1].is_complete):
            rounds.append(latest.get(len(rounds), Entry(len(rounds), list(blank), list(blank))))
        return rounds

    @property
    def is_over(self) -> bool:
        return self.rounds()[-1].is_complete

    @property
    def turn(self) -> Turn:
        now = self.rounds()[-1]
        if now.is_complete:
            raise BadInput("the game is over, so there is no number to enter")
        index, awaited = now.round_index, now.bids if None in now.bids else now.tricks
        seat = next(seat for seat in self.bidding_order(index) if awaited[seat] is None)
        cards = self.rules.hand_sizes[index]
        barred = self.rules.barred_bid(cards, self.rules.dealer(index), now.bids)
        return Turn(index, cards, seat, now.bids[seat], barred)

    def bidding_order(self, round_index: int) -> tuple[int, ...]:
        return self.rules.bidding_order(self.rules.dealer(round_index))

    def enter(self, number: int, *, was_played: bool = False) -> None:
        """Enter the number that `turn` asks for. A barred bid needs `was_played`."""
        turn, now = self.turn, self.rounds()[-1]
        number = whole_number("the number", number, 0, turn.cards)
        if turn.bid is not None:
            self._add(attrs.evolve(now, tricks=_with(now.tricks, turn.seat, number)))
        elif number != turn.barred or was_played:
            self._add(attrs.evolve(now, bids=_with(now.bids, turn.seat, number)))
        else:
            raise BarredBid(f"the hook forbids {number}: the bids would add up to {turn.cards}")

    def clear_tricks(self) -> None:
        """Start the count of the round in progress again."""
        self._add(
            attrs.evolve(self.rounds()[self.turn.round_index], tricks=[None] * len(self.names))
        )

    def correct(self, round_index: int, bids: Numbers, tricks: Numbers) -> None:
        """Replace the numbers entered in a round that has begun."""
        rounds = self.rounds()
        old = rounds[whole_number("round_index", round_index, 0, len(rounds) - 1)]
        new = Entry(round_index, list(bids), list(tricks))
        if [n is None for n in old.bids + old.tricks] != [n is None for n in new.bids + new.tricks]:
            raise BadInput("a correction needs a number for each that was entered, and no other")
        self._add(new)

    def undo(self) -> Entry:
        """Take back the last entry or correction, and return it."""
        if not self.entries:
            raise BadInput("there is nothing to undo")
        return self.entries.pop()

    def rename(self, names: Iterable[str]) -> None:
        if len(names := checked_names(names)) != self.rules.players:
            raise BadInput(f"this game has {self.rules.players} players, not {len(names)}")
        self.names = names

    def breaks_hook(self, round_index: int) -> bool:
        bids, cards = self.rounds()[round_index].bids, self.rules.hand_sizes[round_index]
        return None not in bids and self.rules.forbidden_bid(cards, sum(filter(None, bids))) == 0

    def sheet(self) -> Sheet:
        lines = [
            Line(
                cards, tuple(bid or 0 for bid in each.bids), tuple(won or 0 for won in each.tricks)
            )
            for cards, each in zip(self.rules.hand_sizes, self.rounds(), strict=False)
            if each.is_complete
        ]
        return Sheet(self.rules, tuple(self.names), tuple(lines))

    def _add(self, entry: Entry) -> None:
        self._check(entry)
        self.entries.append(entry)

    def _check(self, entry: Entry) -> None:
        sizes, players = self.rules.hand_sizes, self.rules.players
        cards = sizes[whole_number("round_index", entry.round_index, 0, len(sizes) - 1)]
        if not len(entry.bids) == len(entry.tricks) == players:
            raise BadInput(
                f"a round needs a bid and a count of tricks for each of {players} players"
            )
        for number in entry.bids + entry.tricks:
            whole_number("each number", 0 if number is None else number, 0, cards)
        if entry.is_complete and (total := sum(filter(None, entry.tricks))) != cards:
            raise TricksDoNotAddUp(f"the tricks add up to {total}, but must add up to {cards}")


def _with(numbers: Numbers, seat: int, number: int) -> Numbers:
    return [*numbers[:seat], number, *numbers[seat + 1 :]]
