"""A tournament's result, and the tables that show it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import attrs

from ..engine.game import GameRecord
from ..engine.rules import Rules
from ..errors import BadInput, whole_number
from ..players.failures import STRIKES
from ..reporting.logs import read_log
from ..reporting.tables import Table, Tabular, csv_text, duration
from ..stats import Estimate, interval_text
from .folders import SetAside, passed_over_note
from .games import GameBatch
from .repeating import CAUSES, SAYS_SO
from .standings import Difference, Figures, Standing, differences, ranked
from .store.manifest import EarlierRound, Manifest
from .tally import Tally

if TYPE_CHECKING:
    from .store.folder import Store

COLUMNS = (
    "rank", "name", "mean_score", "low", "high", "win_rate", "hit_rate", "seconds_a_move", "faults",
    "withdrawn", "win_low", "win_high", "repeatable", "previous_rank", "previous_score",
)  # fmt: skip
_UNREPEATABLE = "A bot hung, died or has chances of its own, so this run may not repeat exactly."


class Games(Protocol):
    """Where a tournament's games are kept."""

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        """Yield the games in order, from the part that holds `from_block`."""


@attrs.frozen(kw_only=True, repr=False)
class Ranking(Tabular):
    """What the results of a tournament and of an event over several tables have in common.

    Attributes:
        standings: A `Standing` for each entrant, the best first.
        differences: A `Difference` for each pair of entrants.
        names: The entrants' names as they were entered, and then the field's.
        seed: The seed that fixed the deals.
        games: How many games the run holds.
        blocks: How many blocks those make.
        games_played: How many were played by this call, and not read from a stored run.
        digest: A hash of every move and forfeit.
        repeatable: False if any bot hung or died, or is `unrepeatable`.
        unrepeatable: By name, why a bot was found not to repeat its moves.
        set_aside: The entrants that could not be loaded, each with its `name` and the `reason`.
        passed_over: The files of a league's folder that are not entrants.
    """

    seed: int
    games: int
    blocks: int
    digest: str
    repeatable: bool
    standings: tuple[Standing, ...]
    differences: tuple[Difference, ...]
    names: tuple[str, ...]
    field: tuple[str, ...] = ()
    rank_by: str = "points"
    set_aside: tuple[SetAside, ...] = ()
    passed_over: tuple[str, ...] = ()
    unrepeatable: dict[str, str] = attrs.Factory(dict)
    is_league: bool = False  # its entrants came from a folder, so its tables leave out the seed
    earlier: tuple[EarlierRound, ...] = ()  # the standings of its league's earlier rounds
    games_played: int = attrs.field(default=0, eq=False)

    SCORE_UNIT: ClassVar[str] = "game"  # scores are in points per "game" or per "round"

    @property
    def title(self) -> str:
        """What was played, in a line."""
        raise NotImplementedError

    @property
    def field_name(self) -> str:
        """The field's bots, in words."""
        return ", ".join(name.removesuffix(" (field)") for name in self.field)

    @property
    def score_format(self) -> str:
        """The format in which scores are shown."""
        return ".1f" if self.SCORE_UNIT == "game" else ".2f"

    def log(self, bot: str) -> str:
        """Give what an entrant printed, if the run is stored."""
        raise NotImplementedError

    def tables(self) -> list[Table]:
        return [self.standings_table(shows_seed=not self.is_league)]

    def to_dict(self) -> dict[str, Any]:
        """Give the data without `games_played`, so that it is the same however it was reached."""
        return {key: value for key, value in super().to_dict().items() if key != "games_played"}

    def rows(self) -> list[dict[str, Any]]:
        return [{name: getattr(each, name) for name in COLUMNS} for each in self.standings]

    def standings_table(self, shows_seed: bool) -> Table:
        """Give the standings, with notes on whoever is not ranked or not repeatable."""
        title = f"{self.title}; seed {self.seed}" if shows_seed else self.title
        by_wins = self.rank_by == "wins"
        first, other = ("Wins", "Score") if by_wins else ("Score", "Wins")
        headings = ["#", "Bot", first, "95% interval", other, "Bids made", "A move", "Faults"]
        rows = [_standing_row(each, by_wins, self.score_format) for each in self.standings]
        if self.earlier:
            title = f"League round {len(self.earlier) + 1}. {title}"
            headings += ["Last score", "Moved"]
            for row, standing in zip(rows, self.standings, strict=True):
                row += _movement_cells(standing, self.score_format)
        notes = [f"Score is in points a {self.SCORE_UNIT}.", *self._notes()]
        return Table(title=title, headings=headings, rows=rows, notes=notes, text_columns=2)

    def _notes(self) -> list[str]:
        notes = [
            f"{each.name} was withdrawn after it hung or died {STRIKES} times; "
            "the others at that table played without it."
            for each in self.standings
            if each.withdrawn
        ]
        notes += map(str, self.set_aside)
        if self.passed_over:
            notes.append(passed_over_note(self.passed_over))
        return notes + repeatability_notes(self.repeatable, self.unrepeatable)


@attrs.frozen(kw_only=True, repr=False)
class TournamentResult(Ranking):
    """A tournament's games, and its `Ranking` in points a game.

    Attributes:
        rules: The game.
    """

    rules: Rules
    _game_store: Games | None = attrs.field(eq=False)

    @property
    def title(self) -> str:
        if self.field:
            games_each = self.blocks * self.rules.players
            return f"{games_each:,} games each against {self.field_name}: {self.rules}"
        return f"{self.games:,} games: {self.rules}"

    def record(self, game: int) -> GameRecord:
        """Give game number `game`, counting from 0."""
        game = whole_number("the game", game, 0, self.games - 1)
        games_per_block = self.games // self.blocks
        return next(self.parts(game // games_per_block)).record(game, self.names)

    def records(self) -> Iterator[GameRecord]:
        """Yield every game."""
        return (part.record(game, self.names) for part in self.parts() for game in part.games)

    def rounds(self) -> Any:
        """Give an Arrow table with a row for each seat of each round, as `simulate` does.

        Returns:
            The table, in the order played. `mean_by` takes it.

        Raises:
            BadInput: The games were not kept, there are none, or they would not fit in memory.
        """
        import pyarrow as pa

        from .rounds import bytes_per_game, check_room, rounds_table

        if not self.games:
            raise BadInput("this tournament has no games")
        check_room(self.games * bytes_per_game(self.rules))
        return pa.concat_tables(rounds_table(part, self.names) for part in self.parts())

    def parts(self, from_block: int = 0) -> Iterator[GameBatch]:
        """Yield the games in batches, from the one that holds `from_block`."""
        if self._game_store is None:
            raise BadInput("this tournament was run without keeping its games")
        for part in self._game_store.parts(from_block):
            if part.blocks.start >= self.blocks:
                return
            yield part.before(self.blocks)

    def log(self, bot: str) -> str:
        folder: Path | None = getattr(self._game_store, "folder", None)
        return read_log(folder, bot) if folder else ""


def _movement_cells(standing: Standing, score_format: str) -> list[str]:
    if standing.previous_rank is None:
        return ["-", "new" if standing.rank else "-"]
    last_score = format(standing.previous_score, score_format)
    if standing.rank is None:
        return [last_score, "-"]
    places = standing.previous_rank - standing.rank
    if places == 0:
        return [last_score, "same"]
    return [last_score, f"up {places}" if places > 0 else f"down {-places}"]


def repeatability_notes(is_repeatable: bool, unrepeatable: dict[str, str]) -> list[str]:
    """Say which bots are not repeatable, and what that means for the run."""
    notes = [f"{name} is not repeatable: {why}." for name, why in unrepeatable.items()]
    if any(why != SAYS_SO for why in unrepeatable.values()):
        notes.append(CAUSES)
    if unrepeatable:
        return [*notes, "So this run may not repeat exactly."]
    return [] if is_repeatable else [_UNREPEATABLE]


def _standing_row(each: Standing, by_wins: bool, score_format: str) -> list[str]:
    if each.withdrawn:
        return ["-", each.name, "-", "withdrawn", "-", "-", "-", f"{each.faults:,}"]
    score = format(each.mean_score, score_format)
    wins = f"{each.win_rate:.1%}"
    if by_wins:
        figures = [wins, f"{each.win_low:.1%} to {each.win_high:.1%}", score]
    else:
        figures = [score, interval_text(each.low, each.high, score_format), wins]
    return [
        str(each.rank),
        each.name,
        *figures,
        f"{each.hit_rate:.1%}",
        duration(each.seconds_a_move),
        f"{each.faults:,}",
    ]


def result_of(
    manifest: Manifest, tally: Tally, kept: Games | None, games_played: int = 0
) -> TournamentResult:
    """Make the result of the run that `manifest` describes, from its tally and its games."""
    seating = manifest.seating
    names = manifest.names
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
        standings=with_last_places([*standings, *unranked], manifest.earlier),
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
        game_store=kept,
    )


def with_last_places(
    standings: Sequence[Standing], earlier: Sequence[EarlierRound]
) -> tuple[Standing, ...]:
    """Give `standings` with each entrant's place in the last of a league's `earlier` rounds."""
    places = {place.name: place for place in earlier[-1].places} if earlier else {}

    def with_place(standing: Standing) -> Standing:
        place = places.get(standing.name)
        if place is None:
            return standing
        return attrs.evolve(standing, previous_rank=place.rank, previous_score=place.mean_score)

    return tuple(map(with_place, standings))


def result_so_far(store: Store) -> TournamentResult:
    """Give the result of the games in `store`, up to the first that is missing."""
    tally = Tally(store.manifest.rules, len(store.manifest.bots))
    for batch in store.parts():
        if batch.blocks.start != tally.blocks:
            break
        tally.add(batch)
    return result_of(store.manifest, tally, store)


def whole_result(store: Store) -> TournamentResult:
    """Give the result of all the games in `store`, or raise `BadInput` if some are missing."""
    result = result_so_far(store)
    if result.blocks < store.blocks:
        raise BadInput(
            f"{store.folder} lacks the part with block {result.blocks}; the command that made the "
            "run will play it again"
        )
    return result


def ranked_only(result: Ranking) -> list[Standing]:
    """List the standings of the entrants that were not withdrawn."""
    return [each for each in result.standings if not each.withdrawn]


def differences_table(result: Ranking, every_pair: bool) -> Table:
    """Give the paired differences: of every pair, or else of each bot over the next."""
    if result.rank_by == "wins":
        title = "Paired differences in the share of wins"
        number_format = "+.1%"
    else:
        title = f"Paired differences in points a {result.SCORE_UNIT}"
        number_format = "+.2f"
    shown = list(result.differences)
    if not every_pair:
        title += ", each bot over the next"
        neighbours = set(pairwise(each.name for each in ranked_only(result)))
        shown = [each for each in shown if (each.first, each.second) in neighbours]
    rows = [
        [
            each.first,
            each.second,
            format(gap(each), number_format),
            "yes" if each.significant else "no",
        ]
        for each in shown
    ]
    return Table(
        title=title,
        headings=["Bot", "Over", "Difference", "Significant"],
        rows=rows,
        notes=_why_not_significant(shown, len(result.differences)),
        text_columns=2,
    )


def _why_not_significant(shown: list[Difference], pairs: int) -> list[str]:
    """Explain a "no" that stands beside an interval which leaves out zero."""
    if all(each.significant or each.low <= 0 <= each.high for each in shown):
        return []
    if pairs == 1:
        return ["Too few deals have differed for that gap to be significant."]
    return [
        f"Significant tests all {pairs:,} pairs at once, so it asks more than one pair's interval."
    ]


def gap(difference: Difference) -> Estimate:
    """Give a difference's mean and interval as an estimate."""
    return Estimate(difference.mean, difference.low, difference.high)


def position_name(position: int, rules: Rules) -> str:
    """Name a place in the bidding, counted from 1: "dealer" for the dealer's, or else as "2nd"."""
    is_dealers = rules.bidding_order(dealer=0)[position - 1] == 0
    return "dealer" if is_dealers else ordinal(position)


def ordinal(position: int) -> str:
    """Write a place at a table as "1st", "2nd" and so on."""
    suffix = {1: "st", 2: "nd", 3: "rd"}.get(position, "th")
    return f"{position}{suffix}"


def breakdown_tables(result: TournamentResult, names_rules: bool = False) -> list[Table]:
    """Give the figures by hand size and by position, with the rules in their titles if wanted."""
    standings = ranked_only(result)
    if not standings:
        return []
    under = f": {result.rules}" if names_rules else ""
    sizes = [str(size) for size in standings[0].by_hand_size]
    positions = [position_name(position, result.rules) for position in standings[0].by_position]
    by_size = {each.name: each.by_hand_size for each in standings}
    by_position = {each.name: each.by_position for each in standings}
    return [
        *_figures_tables(f"by hand size{under}", sizes, by_size),
        *_figures_tables(f"by bidding position{under}", positions, by_position),
    ]


def _figures_tables(
    by: str, labels: list[str], figures: dict[str, dict[int, Figures]]
) -> list[Table]:
    """Give a table of points and one of bids made, with a row for each bot in `figures`."""
    points = []
    made = []
    for name, groups in figures.items():
        points.append([name, *(f"{group.points.mean:.2f}" for group in groups.values())])
        made.append([name, *(f"{group.hit_rate.mean:.0%}" for group in groups.values())])
    headings = ["Bot", *labels]
    return [
        Table(title=f"Points a round {by}", headings=headings, rows=points),
        Table(title=f"Bids made {by}", headings=headings, rows=made),
    ]


def standings_csv(result: Ranking) -> str:
    """Give the standings as CSV. Each entrant that was set aside has a row, so none is missed."""
    # A spreadsheet may find a column by its position, so `set_aside` keeps this fixed place.
    columns = list(COLUMNS)
    columns.insert(columns.index("repeatable"), "set_aside")
    entrants = result.rows()
    entrants += [{"name": each.name, "set_aside": each.reason} for each in result.set_aside]
    return csv_text(columns, [[entrant.get(column) for column in columns] for entrant in entrants])
