"""A game being scored live, as the list of its entries. Undoing one is dropping the last."""

from __future__ import annotations

from pathlib import Path

import attrs

from ..engine.rules import Rules
from ..errors import BadInput
from ..storage.files import write_text
from ..storage.formats import read_versioned, versioned_json
from .names import name_key
from .sheet import Line, Sheet

FORMAT, VERSION = "ascenseur-score", 1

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


@attrs.define
class Scorebook:
    rules: Rules
    names: list[str]
    entries: list[Entry] = attrs.Factory(list)

    @classmethod
    def load(cls, path: Path) -> Scorebook:
        book = read_versioned(path, FORMAT, VERSION, cls)
        sizes, players = book.rules.hand_sizes, book.rules.players
        if len(book.names) != players or len(set(map(name_key, book.names))) != players:
            raise BadInput(f"cannot use {path}: it needs {players} different names")
        for number, entry in enumerate(book.entries, 1):
            cards = sizes[entry.round_index] if 0 <= entry.round_index < len(sizes) else -1
            fits = all(0 <= (value or 0) <= cards for value in entry.bids + entry.tricks)
            adds_up = not entry.is_complete or sum(filter(None, entry.tricks)) == cards
            if not (fits and adds_up and len(entry.bids) == len(entry.tricks) == players):
                raise BadInput(
                    f"cannot use {path}: its entry {number} is impossible under its rules"
                )
        return book

    def save(self, path: Path) -> None:
        write_text(path, versioned_json(FORMAT, VERSION, self))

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

    def bidding_order(self, round_index: int) -> list[int]:
        first = self.rules.dealer(round_index) + 1
        return [(first + place) % self.rules.players for place in range(self.rules.players)]

    def sheet(self) -> Sheet:
        lines = [
            Line(
                cards, tuple(bid or 0 for bid in each.bids), tuple(won or 0 for won in each.tricks)
            )
            for cards, each in zip(self.rules.hand_sizes, self.rounds(), strict=False)
            if each.is_complete
        ]
        return Sheet(self.rules, tuple(self.names), tuple(lines))
