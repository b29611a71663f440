"""Every bot's edge at a table of every other. A ranking can change with the table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import permutations
from typing import Any

import attrs

from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import BadInput, whole_number
from ..players.names import Bot, by_name
from ..reporting.tables import Table, Tabular
from ..runtime.watchdog import Limits
from ..stats import Estimate
from ..tournament.comparison import Edge, edge_between, notes_on
from ..tournament.run import MAX_GAMES

MAX_BOTS = 20  # which makes 380 cells, each a run of its own


@attrs.frozen(kw_only=True, repr=False)
class CrossTable(Tabular):
    """The edges of some bots at each other's tables, all on the same deals.

    Attributes:
        names: The bots' names.
        edges: An `Edge` for each bot at a table of each other.
        unbeaten: The bots against which no other has a clearly positive edge.
        rules: The game.
        seed: The seed that fixed the deals.
    """

    names: tuple[str, ...]
    rules: Rules
    seed: int
    edges: tuple[Edge, ...]
    unbeaten: tuple[str, ...]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"bot": each.a, "field": each.b, "mean": each.mean, "low": each.low, "high": each.high}
            for each in self.edges
        ]

    def tables(self) -> list[Table]:
        largest = max(abs(each.mean) for each in self.edges) or 1.0
        by_pair = {(each.a, each.b): each for each in self.edges}
        rows = []
        shades = {}
        for row, bot in enumerate(self.names):
            rows.append([bot])
            for column, field in enumerate(self.names, 1):
                edge = by_pair.get((bot, field))
                rows[row].append(f"{Estimate(edge.mean, edge.low, edge.high):+.2f}" if edge else "")
                if edge:
                    shades[row, column] = edge.mean / largest
        notes = [
            "Each row's bot takes one seat, and the column's bot all the others. A cell is that "
            "seat's points a round less the others' mean, with its 95% interval.",
            f"No other bot clearly beats these at their own table: {', '.join(self.unbeaten)}."
            if self.unbeaten
            else "Every bot is clearly beaten at its own table by some other.",
        ]
        notes += dict.fromkeys(note for edge in self.edges for note in notes_on(edge))
        title = f"{self.edges[0].games:,} games a cell: {self.rules}; seed {self.seed}"
        headings = ["Bot", *self.names]
        return [Table(title=title, headings=headings, rows=rows, notes=notes, shades=shades)]


def cross_table(
    bots: Iterable[Bot] | Mapping[str, Bot],
    rules: Rules | None = None,
    games: int = 400,
    seed: int | None = None,
    workers: int | None = None,
    *,
    move_timeout: float | None = None,
    memory_limit: float | None = None,
    on_fault: str = "forfeit",
    scheduler: Any = None,
    progress: Callable[[int, int], object] | None = None,
) -> CrossTable:
    """Measure each bot's edge at a table of each other bot, as `edge` does for one pair.

    Args:
        bots: A list of 2 to 20 bots, or a dict by name.
        rules: The classic game for four, by default.
        games: How many to play for each cell, rounded up so that the bot holds each seat.
        seed: Fixes the deals, which are the same for every cell. By default one is drawn.
        workers: One for each core by default. 0 plays in this process.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        memory_limit: The megabytes that a user's bot may hold: by default, what is free.
        on_fault: "forfeit" gives a failing bot the round's lowest score, and "stop" ends the run.
        scheduler: The address of a Dask scheduler, or a Dask client, to play on.
        progress: Called with the games played and the games wanted.

    Returns:
        The table, which prints as a heat map. Its `to_arrow()` has a row for each cell.

    Raises:
        BadInput: An argument cannot be used, or a bot does not load.
        BotFault: A bot hung or died three times, or failed under `on_fault="stop"`.
    """
    named = by_name(bots)
    if not 2 <= len(named) <= MAX_BOTS:
        raise BadInput(f"a cross-table needs from 2 to {MAX_BOTS} bots, not {len(named)}")
    rules = rules_or_classic(rules)
    games = whole_number("games", games, 1, MAX_GAMES)
    seed = checked_seed(seed)
    limits = Limits(move_timeout, memory_limit)
    pairs = list(permutations(named, 2))
    edges: list[Edge] = []

    def note_progress(played: int, wanted: int) -> None:
        if progress:
            progress(len(edges) * wanted + played, len(pairs) * wanted)

    for bot, field in pairs:
        pair = {bot: named[bot], field: named[field]}
        edges.append(
            edge_between(
                pair, rules, games, seed, workers, limits, on_fault, scheduler, note_progress
            )
        )
    beaten = {edge.b for edge in edges if edge.low > 0}
    unbeaten = tuple(name for name in named if name not in beaten)
    return CrossTable(
        names=tuple(named), rules=rules, seed=seed, edges=tuple(edges), unbeaten=unbeaten
    )
