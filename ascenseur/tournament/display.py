"""A tournament's result as tables."""

from itertools import pairwise

from .faults import STRIKES
from .standings import Difference, Standing, TournamentResult
from .statistics import Estimate
from .tables import Table, csv_text

_CSV_FIELDS = (
    "rank", "name", "mean_score", "low", "high", "win_rate", "hit_rate", "seconds_a_move", "faults",
    "withdrawn",
)  # fmt: skip


def duration(seconds: float) -> str:
    for unit, size in (("s", 1.0), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.{1 if seconds < 10 * size else 0}f} {unit}"
    return f"{seconds * 1e9:.0f} ns"


def standings_table(result: TournamentResult) -> Table:
    notes = [
        f"{each.name} was withdrawn after it hung or died {STRIKES} times; "
        "the others played without it."
        for each in result.standings
        if each.withdrawn
    ]
    if not result.repeatable:
        notes.append("A bot hung or died, so this run may not repeat exactly.")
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


def ranked_only(result: TournamentResult) -> list[Standing]:
    return [each for each in result.standings if not each.withdrawn]


def differences_table(result: TournamentResult, every_pair: bool) -> Table:
    neighbours = set(pairwise(each.name for each in ranked_only(result)))
    shown = [d for d in result.differences if every_pair or (d.first, d.second) in neighbours]
    return Table(
        title="Paired differences in points a game (Holm's correction, over all pairs)",
        headings=["Bot", "Over", "Difference", "Significant"],
        rows=[
            [d.first, d.second, f"{gap(d):+.2f}", "yes" if d.significant else "no"] for d in shown
        ],
        text_columns=2,
    )


def gap(difference: Difference) -> Estimate:
    return Estimate(difference.mean, difference.low, difference.high)


def position_name(position: int, players: int) -> str:
    return (
        "dealer"
        if position == players
        else f"{position}{['st', 'nd', 'rd', 'th'][min(position, 4) - 1]}"
    )


def breakdown_tables(result: TournamentResult) -> list[Table]:
    standings, tables = ranked_only(result), []
    for field, by in (("by_hand_size", "hand size"), ("by_position", "bidding position")):
        groups = [getattr(each, field) for each in standings]
        keys = list(groups[0]) if groups else []
        labels = [str(k) if field == "by_hand_size" else position_name(k, len(keys)) for k in keys]
        for figure, title, spec in (
            ("points", "Points a round", ".2f"),
            ("hit_rate", "Bids made", ".0%"),
        ):
            rows = [
                [each.name, *(format(getattr(group[key], figure).mean, spec) for key in keys)]
                for each, group in zip(standings, groups, strict=True)
            ]
            tables.append(Table(title=f"{title} by {by}", headings=["Bot", *labels], rows=rows))
    return tables


def standings_csv(result: TournamentResult) -> str:
    return csv_text(
        _CSV_FIELDS, [[getattr(s, field) for field in _CSV_FIELDS] for s in result.standings]
    )
