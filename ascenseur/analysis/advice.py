"""Advice on one position, as tables and as data."""

import math
from collections.abc import Mapping
from typing import Any

from ..engine.view import View
from ..reporting.tables import Table, plain_data
from ..reporting.views import describe
from .values import Advice, Explanation, MoveValue

Why = Mapping[int, Explanation]

_ERRORS_IN_95 = 1.96  # standard errors, in half of a 95% interval


def advice_tables(view: View, found: Advice, why: Why, method: str) -> list[Table]:
    kind, verb = ("Bid", "Bid") if view.legal_bids else ("Card", "Play")
    barred = [bid for bid in range(view.hand_size + 1) if view.legal_bids and bid not in found]
    intervals = "95% intervals"
    if any(math.isnan(value.standard_error) for value in found.values()):
        intervals = "too few for an interval, so raise --samples"
    values = Table(
        title=describe(view),
        headings=[
            kind,
            "Chance made",
            "Games won, %" if found.goal == "win" else "Expected points, this round",
        ],
        rows=[
            [str(move), f"{value.made:.0%}", _with_interval(value)]
            for move, value in sorted(found.items())
        ],
        notes=[
            *(f"The hook forbids {bid}." for bid in barred),
            *filter(None, [found.remark]),
            f"{verb} {found.best[0]}. ({method}; {intervals}.)",
        ],
    )
    if not why:
        return [values]
    takes = Table(
        title="The chance that each of your cards takes a trick",
        headings=[verb, *map(str, reversed(view.hand))],
        rows=[[str(move), *map(_percent, each.takes.values())] for move, each in why.items()],
        notes=["The cards are played to make the bid. A dash means that it never happened."],
    )
    won = view.tricks_won[view.seat]
    totals = range(won, won + (len(view.hand) or 1) + 1)
    ends = Table(
        title="The chance that you end with so many tricks",
        headings=[verb, *map(str, totals)],
        rows=[
            [str(move), *(_percent(each.totals[n]) for n in totals)] for move, each in why.items()
        ],
    )
    return [values, *([takes] if view.hand else []), ends]


def advice_data(view: View, found: Advice, why: Why) -> dict[str, Any]:
    kind, written = ("bid", int) if view.legal_bids else ("card", str)
    listed = {move: {kind: written(move), **found[move]._asdict()} for move in sorted(found)}
    for move, (takes, totals) in why.items():
        listed[move] |= {"takes": {str(c): chance for c, chance in takes.items()}, "totals": totals}
    data = {"best": written(found.best[0]), "goal": found.goal, f"{kind}s": list(listed.values())}
    return dict(plain_data(data))


def _with_interval(value: MoveValue) -> str:
    if math.isnan(value.standard_error):
        return f"{value.points:.2f}"
    return f"{value.points:.2f} ± {_ERRORS_IN_95 * value.standard_error:.2f}"


def _percent(chance: float) -> str:
    return f"{chance:.0%}" if chance else "-"
