"""The tables that go with a tournament's standings."""

from itertools import pairwise

from ..engine.rules import Rules
from ..reporting.tables import Table, csv_text
from ..stats import Estimate
from .result import COLUMNS, Ranking, TournamentResult
from .standings import Difference, Standing


def ranked_only(result: Ranking) -> list[Standing]:
    return [each for each in result.standings if not each.withdrawn]


def differences_table(result: Ranking, every_pair: bool) -> Table:
    neighbours = set(pairwise(each.name for each in ranked_only(result)))
    shown = [d for d in result.differences if every_pair or (d.first, d.second) in neighbours]
    unit, spec = (
        ("the share of wins", "+.1%")
        if result.rank_by == "wins"
        else (f"points a {result.SCORE_UNIT}", "+.2f")
    )
    return Table(
        title=f"Paired differences in {unit}" + ", each bot over the next" * (not every_pair),
        headings=["Bot", "Over", "Difference", "Significant"],
        rows=[
            [d.first, d.second, format(gap(d), spec), "yes" if d.significant else "no"]
            for d in shown
        ],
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
    return Estimate(difference.mean, difference.low, difference.high)


def position_name(position: int, rules: Rules) -> str:
    """Name a place in the bidding, counted from 1: "dealer" for the dealer's, or else as "2nd"."""
    is_dealers = rules.bidding_order(dealer=0)[position - 1] == 0
    return "dealer" if is_dealers else ordinal(position)


def ordinal(position: int) -> str:
    return f"{position}{['st', 'nd', 'rd', 'th'][min(position, 4) - 1]}"


def breakdown_tables(result: TournamentResult, names_rules: bool = False) -> list[Table]:
    """Give the figures by hand size and by position, with the rules in their titles if wanted."""
    standings = ranked_only(result)
    if not standings:
        return []
    tables = []
    under = f": {result.rules}" if names_rules else ""
    for field, by in (("by_hand_size", "hand size"), ("by_position", "bidding position")):
        groups = [getattr(each, field) for each in standings]
        keys = list(groups[0]) if groups else []
        labels = [
            str(k) if field == "by_hand_size" else position_name(k, result.rules) for k in keys
        ]
        for figure, title, spec in (
            ("points", "Points a round", ".2f"),
            ("hit_rate", "Bids made", ".0%"),
        ):
            rows = [
                [each.name, *(format(getattr(group[key], figure).mean, spec) for key in keys)]
                for each, group in zip(standings, groups, strict=True)
            ]
            tables.append(
                Table(title=f"{title} by {by}{under}", headings=["Bot", *labels], rows=rows)
            )
    return tables


def standings_csv(result: Ranking) -> str:
    """Give the standings as CSV. Each entrant that was set aside has a row, so none is missed."""
    # A spreadsheet may find a column by its place, so the later ones stay after the reason.
    columns = list(COLUMNS)
    columns.insert(columns.index("repeatable"), "set_aside")
    entrants = result.rows()
    entrants += [{"name": each.name, "set_aside": each.reason} for each in result.set_aside]
    return csv_text(columns, [[entrant.get(column) for column in columns] for entrant in entrants])
