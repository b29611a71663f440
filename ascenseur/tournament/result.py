"""A tournament's result."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import attrs

from ..engine.game import GameRecord
from ..engine.rules import Rules
from ..errors import BadInput, whole_number
from ..players.failures import STRIKES
from ..reporting.logs import read_log
from ..reporting.tables import Table, Tabular, duration
from ..stats import interval_text
from .folders import SetAside, passed_over_note
from .games import GameBatch
from .repeating import CAUSES, SAYS_SO
from .standings import Difference, Standing, differences, ranked
from .store.manifest import EarlierRound, Manifest
from .tally import Tally

COLUMNS = (
    "rank", "name", "mean_score", "low", "high", "win_rate", "hit_rate", "seconds_a_move", "faults",
    "withdrawn", "win_low", "win_high", "repeatable", "previous_rank", "previous_score",
)  # fmt: skip
_UNREPEATABLE = "A bot hung, died or has chances of its own, so this run may not repeat exactly."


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
    repeatable: bool  # false if any bot hung or died, or is `unrepeatable`
    standings: tuple[Standing, ...]
    differences: tuple[Difference, ...]
    names: tuple[str, ...]  # as entered, and then the field's
    field: tuple[str, ...] = ()
    rank_by: str = "points"
    set_aside: tuple[SetAside, ...] = ()
    passed_over: tuple[str, ...] = ()  # what else the entrants' folders hold
    unrepeatable: dict[str, str] = attrs.Factory(dict)  # by bot: why
    is_league: bool = False  # its entrants came from a folder, so its tables leave out the seed
    earlier: tuple[EarlierRound, ...] = ()  # the standings of its league's earlier rounds
    games_played: int = attrs.field(default=0, eq=False)  # by the call that returned this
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

    def log(self, bot: str) -> str:
        """What an entrant printed, if the run is stored."""
        folder: Path | None = getattr(self._kept, "folder", None)
        return read_log(folder, bot) if folder else ""

    def tables(self) -> list[Table]:
        return [standings_table(self, shows_seed=not self.is_league)]

    def to_dict(self) -> dict[str, Any]:
        """Without `games_played`, so that a run is the same data however it was reached."""
        return {key: value for key, value in super().to_dict().items() if key != "games_played"}

    def rows(self) -> list[dict[str, Any]]:
        return [{name: getattr(each, name) for name in COLUMNS} for each in self.standings]


def standings_table(result: TournamentResult, shows_seed: bool) -> Table:
    """Give the standings, with notes on whoever is not ranked or not repeatable."""
    notes = [
        f"{each.name} was withdrawn after it hung or died {STRIKES} times; "
        "the others played without it."
        for each in result.standings
        if each.withdrawn
    ]
    notes += map(str, result.set_aside)
    notes += [passed_over_note(result.passed_over)] * bool(result.passed_over)
    notes += repeatability_notes(result.repeatable, result.unrepeatable)
    games, by_wins = f"{result.games:,} games", result.rank_by == "wins"
    if result.field:
        against = ", ".join(name.removesuffix(" (field)") for name in result.field)
        games = f"{result.blocks * result.rules.players:,} games each against {against}"
    first, other = ("Wins", "Score") if by_wins else ("Score", "Wins")
    title = f"{games}: {result.rules}"
    if shows_seed:
        title += f"; seed {result.seed}"
    headings = ["#", "Bot", first, "95% interval", other, "Bids made", "A move", "Faults"]
    rows = [_standing_row(each, by_wins) for each in result.standings]
    if result.earlier:
        title = f"League round {len(result.earlier) + 1}, {title}"
        headings += ["Last score", "Moved"]
        for row, standing in zip(rows, result.standings, strict=True):
            row += _movement_cells(standing)
    return Table(title=title, headings=headings, rows=rows, notes=notes, text_columns=2)


def _movement_cells(standing: Standing) -> list[str]:
    if standing.previous_rank is None:
        return ["-", "new" if standing.rank else "-"]
    last_score = f"{standing.previous_score:.1f}"
    if standing.rank is None:
        return [last_score, "-"]
    places = standing.previous_rank - standing.rank
    if places == 0:
        return [last_score, "same"]
    return [last_score, f"up {places}" if places > 0 else f"down {-places}"]


def repeatability_notes(is_repeatable: bool, unrepeatable: dict[str, str]) -> list[str]:
    notes = [f"{name} is not repeatable: {why}." for name, why in unrepeatable.items()]
    notes += [CAUSES] * any(why != SAYS_SO for why in unrepeatable.values())
    if unrepeatable:
        return [*notes, "So this run may not repeat exactly."]
    return [] if is_repeatable else [_UNREPEATABLE]


def _standing_row(each: Standing, by_wins: bool) -> list[str]:
    if each.withdrawn:
        return ["-", each.name, "-", "withdrawn", "-", "-", "-", f"{each.faults:,}"]
    score, wins = f"{each.mean_score:.1f}", f"{each.win_rate:.1%}"
    by_points = score, interval_text(each.low, each.high, ".1f"), wins
    return [
        str(each.rank),
        each.name,
        *((wins, f"{each.win_low:.1%} to {each.win_high:.1%}", score) if by_wins else by_points),
        f"{each.hit_rate:.1%}",
        duration(each.seconds_a_move),
        f"{each.faults:,}",
    ]


def result_of(
    manifest: Manifest, tally: Tally, kept: Games | None, games_played: int = 0
) -> TournamentResult:
    seating, names = manifest.seating, manifest.names
    standings = ranked(tally, names, manifest.ranked, manifest.rank_by) if tally.blocks else []
    standings = [
        attrs.evolve(each, repeatable=each.name not in manifest.unrepeatable) for each in standings
    ]
    unranked = [
        Standing(
            name=each.name,
            faults=each.faults,
            withdrawn=True,
            repeatable=False,
            fault_reports=tuple(each.reports),
        )
        for each in manifest.withdrawn
    ]
    return TournamentResult(
        rules=manifest.rules,
        seed=manifest.seed,
        games=tally.blocks * len(seating.replays),
        blocks=tally.blocks,
        digest=tally.digest,
        repeatable=tally.is_repeatable and not unranked and not manifest.unrepeatable,
        standings=tuple(_with_last_place(each, manifest) for each in (*standings, *unranked)),
        differences=tuple(differences(tally, manifest.bots, standings, manifest.rank_by)),
        names=names,
        field=names[len(names) - manifest.field :],
        rank_by=manifest.rank_by,
        set_aside=tuple(manifest.set_aside),
        passed_over=tuple(manifest.passed_over),
        unrepeatable=manifest.unrepeatable,
        is_league=manifest.is_league,
        earlier=tuple(manifest.earlier),
        games_played=games_played,
        kept=kept,
    )


def _with_last_place(standing: Standing, manifest: Manifest) -> Standing:
    places = manifest.earlier[-1].places if manifest.earlier else []
    for place in places:
        if place.name == standing.name:
            return attrs.evolve(standing, previous_rank=place.rank, previous_score=place.mean_score)
    return standing
