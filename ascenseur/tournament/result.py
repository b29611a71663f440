"""A tournament's result."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

import attrs

from ..engine.game import GameRecord
from ..engine.rules import Rules
from ..errors import BadInput, whole_number
from ..reporting.tables import Table, Tabular, duration
from .faults import STRIKES
from .games import GameBatch
from .standings import Difference, Standing

UNREPEATABLE = "A bot hung, died or has chances of its own, so this run may not repeat exactly."


class Games(Protocol):
    """Where a tournament's games are kept."""

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        """The games in order, from the part that holds `from_block`."""


@attrs.frozen(kw_only=True, repr=False)
class TournamentResult(Tabular):
    rules: Rules
    seed: int
    games: int
    blocks: int
    digest: str
    repeatable: bool  # false if any bot hung or died, or says that it does not repeat
    standings: tuple[Standing, ...]
    differences: tuple[Difference, ...]
    names: tuple[str, ...]  # as entered
    _kept: Games | None = attrs.field(eq=False)

    def record(self, game: int) -> GameRecord:
        """Game number `game`, from 0."""
        game = whole_number("the game", game, 0, self.games - 1)
        return next(self.parts(game // (self.games // self.blocks))).record(game, self.names)

    def records(self) -> Iterator[GameRecord]:
        return (part.record(game, self.names) for part in self.parts() for game in part.games)

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        if self._kept is None:
            raise BadInput("this tournament was run without keeping its games")
        for part in self._kept.parts(from_block):
            if part.blocks.start >= self.blocks:
                return
            yield part.before(self.blocks)

    def tables(self) -> list[Table]:
        return [standings_table(self)]


def standings_table(result: TournamentResult) -> Table:
    notes = [
        f"{each.name} was withdrawn after it hung or died {STRIKES} times; "
        "the others batch without it."
        for each in result.standings
        if each.withdrawn
    ]
    if not result.repeatable:
        notes.append(UNREPEATABLE)
    return Table(
        title=f"{result.games:,} games: {result.rules}; seed {result.seed}",
        headings=["#", "Bot", "Score", "95% interval", "Wins", "Bids made", "A move", "Faults"],
        rows=[_standing_row(each) for each in result.standings],
        notes=notes,
        text_columns=2,
    )


def _standing_row(each: Standing) -> list[str]:
    if each.withdrawn:
        return ["-", each.name, "-", "withdrawn", "-", "-", "-", f"{each.faults:,}"]
    return [
        str(each.rank),
        each.name,
        f"{each.mean_score:.1f}",
        f"{each.low:.1f} to {each.high:.1f}",
        f"{each.win_rate:.1%}",
        f"{each.hit_rate:.1%}",
        duration(each.seconds_a_move),
        f"{each.faults:,}",
    ]
