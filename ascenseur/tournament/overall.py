"""The result of an event: one tournament at each of several tables, and an overall standing.

An event's table is one set of rules, not to be confused with the printed `Table`. Games differ in
length from table to table, so overall scores are in points per round, and each table weighs the
same. The tables have deals of their own, so their errors are independent.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import attrs

from ..engine.game import GameRecord
from ..engine.rules import Rules
from ..errors import whole_number
from ..reporting.tables import Table
from ..stats import Average, Estimate, average_of
from .result import Ranking, TournamentResult, with_last_places
from .standings import Difference, Standing, in_order, tested_together
from .store.manifest import EarlierRound


@attrs.frozen(kw_only=True, repr=False)
class EventResult(Ranking):
    """An event's games, and its overall `Ranking` in points a round."""

    _results: tuple[TournamentResult, ...]

    SCORE_UNIT = "round"

    @property
    def rules(self) -> list[Rules]:
        """The rules of each table, as `run_tournament` takes them."""
        return list(self.by_rules)

    @property
    def by_rules(self) -> dict[Rules, TournamentResult]:
        """Each table's own result, by its rules, in the order given."""
        return {result.rules: result for result in self._results}

    @property
    def title(self) -> str:
        against = f", each against {self.field_name}" if self.field else ""
        return f"Overall at {len(self._results)} tables{against}, with scores in points a round"

    def record(self, game: int) -> GameRecord:
        """Give game number `game`, counting from 0 through the tables in order."""
        game = whole_number("the game", game, 0, self.games - 1)
        for result in self._results:
            if game < result.games:
                break
            game -= result.games
        return result.record(game)

    def records(self) -> Iterator[GameRecord]:
        """Yield every game, table by table."""
        for result in self._results:
            yield from result.records()

    def rounds(self) -> Any:
        """Give an Arrow table of every table's rounds, whose first column `rules` says which."""
        from .rounds import names_of_rules, numbered_on, with_rules_column

        played = [result for result in self._results if result.games] or self._results[:1]
        tables = []
        games_before = 0
        blocks_before = 0
        for result in played:
            tables.append(numbered_on(result.rounds(), games_before, blocks_before))
            games_before += result.games
            blocks_before += result.blocks
        return with_rules_column(tables, names_of_rules([result.rules for result in played]))

    def log(self, bot: str) -> str:
        """Give what an entrant printed at all the tables, if the event is stored."""
        return "".join(result.log(bot) for result in self._results)

    def tables(self) -> list[Table]:
        return [*super().tables(), *self.tables_by_rules()]

    def tables_by_rules(self) -> list[Table]:
        """Give each table's own standings, with their unit but not the overall notes."""
        tables = [result.standings_table(shows_seed=False) for result in self._results]
        return [attrs.evolve(table, notes=table.notes[:1]) for table in tables]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"by_rules": [result.to_dict() for result in self._results]}


def overall_result(
    results: Sequence[TournamentResult], seed: int, earlier: Sequence[EarlierRound] = ()
) -> EventResult:
    """Combine the tables of an event.

    Args:
        results: One for each table, all with the same entrants.
        seed: The event's seed, from which each table's seed was drawn.
        earlier: The overall standings of its league's earlier rounds.

    Returns:
        The event's result. An entrant that was withdrawn at any table has no overall rank.
    """
    first = results[0]
    by_name: dict[str, list[tuple[Standing, TournamentResult]]] = {}
    games_before = 0
    for result in results:
        for standing in result.standings:
            renumbered = _with_event_game_numbers(standing, games_before)
            by_name.setdefault(standing.name, []).append((renumbered, result))
        games_before += result.games
    names = [name for name in first.names if name in by_name]
    standings = in_order([_overall_standing(by_name[name]) for name in names], first.rank_by)
    ranked = [standing.name for standing in standings if not standing.withdrawn]
    digests = "".join(result.digest for result in results)
    return EventResult(
        seed=seed,
        games=sum(result.games for result in results),
        blocks=sum(result.blocks for result in results),
        digest=hashlib.sha256(digests.encode()).hexdigest(),
        repeatable=all(result.repeatable for result in results),
        standings=with_last_places(standings, earlier),
        differences=_overall_differences(ranked, results),
        names=first.names,
        field=first.field,
        rank_by=first.rank_by,
        set_aside=first.set_aside,
        passed_over=first.passed_over,
        unrepeatable={bot: why for each in results for bot, why in each.unrepeatable.items()},
        is_league=first.is_league,
        earlier=tuple(earlier),
        games_played=sum(result.games_played for result in results),
        results=tuple(results),
    )


def _with_event_game_numbers(standing: Standing, games_before: int) -> Standing:
    """Renumber the games in a standing's faults, to count through all the event's tables."""
    reports = [attrs.evolve(each, game=games_before + each.game) for each in standing.fault_reports]
    return attrs.evolve(standing, fault_reports=tuple(reports))


def _overall_standing(by_table: list[tuple[Standing, TournamentResult]]) -> Standing:
    standings = [standing for standing, _ in by_table]
    unranked = Standing(
        name=standings[0].name,
        faults=sum(standing.faults for standing in standings),
        withdrawn=any(standing.withdrawn for standing in standings),
        repeatable=all(standing.repeatable for standing in standings),
        fault_reports=tuple(report for each in standings for report in each.fault_reports),
    )
    if unranked.withdrawn:
        return unranked
    blocks = [result.blocks for _, result in by_table]
    scores = [
        Estimate(standing.mean_score, standing.low, standing.high).divided_by(_rounds_of(result))
        for standing, result in by_table
    ]
    score = average_of(scores, blocks).estimate
    shares = [Estimate(each.win_rate, each.win_low, each.win_high) for each in standings]
    wins = average_of(shares, blocks).estimate
    return attrs.evolve(
        unranked,
        mean_score=score.mean,
        low=score.low,
        high=score.high,
        win_rate=wins.mean,
        win_low=max(wins.low, 0.0),
        win_high=min(wins.high, 1.0),
        hit_rate=fmean(standing.hit_rate for standing in standings),
        seconds_a_move=fmean(standing.seconds_a_move for standing in standings),
    )


def _overall_differences(
    ranked: list[str], results: Sequence[TournamentResult]
) -> tuple[Difference, ...]:
    gaps_by_table = [_gaps_in(result) for result in results]
    blocks = [result.blocks for result in results]
    averages: dict[tuple[str, str], Average] = {
        pair: average_of([gaps[pair] for gaps in gaps_by_table], blocks)
        for pair in combinations(ranked, 2)
    }
    return tuple(tested_together(averages))


def _gaps_in(result: TournamentResult) -> dict[tuple[str, str], Estimate]:
    """Give one table's differences both ways round, in points a round or in the share of wins."""
    divisor = 1 if result.rank_by == "wins" else _rounds_of(result)
    gaps = {}
    for difference in result.differences:
        gap = Estimate(difference.mean, difference.low, difference.high).divided_by(divisor)
        gaps[difference.first, difference.second] = gap
        gaps[difference.second, difference.first] = gap.negated()
    return gaps


def _rounds_of(result: TournamentResult) -> int:
    return len(result.rules.hand_sizes)
