"""The score of a game played with real cards."""

from collections.abc import Sequence
from itertools import accumulate
from operator import add

import attrs

from ...engine.game import winning_seats
from ...engine.rules import Rules
from ...reporting.tables import Table
from ..names import does
from .counts import MISSED, OUT, Count, breaks_hook, points_of

LONGEST_REASON = 200


@attrs.frozen
class Line:
    """A finished round. `bids` and `tricks` are by player."""

    cards: int
    bids: tuple[Count, ...]
    tricks: tuple[Count, ...]

    def breaks_hook(self, rules: Rules) -> bool:
        return breaks_hook(rules, self.cards, self.bids)


@attrs.frozen
class Adjustment:
    line: int  # the index of its round, which may be one that was never finished
    player: int
    points: int
    reason: str = ""


@attrs.frozen
class Sheet:
    rules: Rules
    names: tuple[str, ...]
    lines: tuple[Line, ...]
    warnings: tuple[str, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    is_disputed: bool = False  # its own points show that it was played under another scoring

    def points(self, line: Line) -> list[int]:
        return [
            points_of(self.rules, line.cards, bid, won)
            for bid, won in zip(line.bids, line.tricks, strict=True)
        ]

    def running_totals(self) -> list[list[int]]:
        """By round and by player, adjustments included. With no round, there is still one row."""
        gains = [self.points(line) for line in self.lines] or [[0] * len(self.names)]
        for each in self.adjustments:
            gains[self.row_of(each)][each.player] += each.points
        return list(accumulate(gains, lambda totals, more: list(map(add, totals, more))))

    def row_of(self, adjustment: Adjustment) -> int:
        """Give the row of an adjustment: its round's, or the last while that is unfinished."""
        last_row = max(len(self.lines) - 1, 0)
        return min(adjustment.line, last_row)

    def totals(self) -> list[int]:
        return self.running_totals()[-1]

    @property
    def is_tidy(self) -> bool:
        """Whether it is all bids and tricks, as numbers."""
        counts = {won for line in self.lines for won in line.tricks}
        return not self.adjustments and counts.isdisjoint((OUT, MISSED))

    @property
    def winners(self) -> list[str]:
        if self.is_disputed or not self.lines:
            return []
        return [self.names[player] for player in winning_seats(self.totals())]

    @property
    def looks_finished(self) -> bool:
        """Whether the hands follow the whole schedule, or a lift comes back to its start."""
        sizes = tuple(line.cards for line in self.lines)
        return sizes == self.rules.hand_sizes or (len(set(sizes)) > 1 and sizes[0] == sizes[-1])

    @property
    def scoring(self) -> str:
        return self.rules.scoring_name

    def to_dict(self) -> dict[str, object]:
        def by_name(values: Sequence[Count]) -> dict[str, Count]:
            return dict(zip(self.names, values, strict=True))

        return {
            "totals": by_name(self.totals()),
            "winners": self.winners,
            "scoring": self.scoring,
            "rounds": [
                {
                    "cards": line.cards,
                    "bids": by_name(line.bids),
                    "tricks": by_name(line.tricks),
                    "points": by_name(self.points(line)),
                }
                for line in self.lines
            ],
            "adjustments": [
                {
                    "round": each.line + 1,
                    "player": self.names[each.player],
                    "points": each.points,
                    "reason": each.reason,
                }
                for each in self.adjustments
            ],
            "warnings": list(self.warnings),
        }

    def table(self, last: int | None = None) -> Table:
        """Tricks out of tricks bid, and the running total, for all rounds or the `last` few."""
        first = max(len(self.lines) - (last or len(self.lines)), 0)
        running = self.running_totals()
        rows = [
            [str(index + 1), str(line.cards), *map(_cell, line.tricks, line.bids, running[index])]
            for index, line in enumerate(self.lines[first:], first)
        ]
        return Table(
            title=f"Tricks/bid and running total ({self.scoring} scoring)",
            headings=["Round", "Cards", *self.names],
            rows=[*rows, ["Total", "", *map(str, running[-1])]],
            notes=[
                f"Round {each.line + 1}: {self.names[each.player]} {each.points:+}"
                + (f" ({each.reason})" if each.reason else "")
                for each in self.adjustments
            ],
        )


def _cell(tricks: Count, bid: Count, total: int) -> str:
    played = OUT if bid == OUT else f"{'x' if tricks == MISSED else tricks}/{bid}"
    return f"{played}{total:4}"


def result_line(winners: Sequence[str], points: int, is_over: bool = True) -> str:
    verb = "win" if is_over else "lead"
    who = (
        does(winners[0], verb) if len(winners) == 1 else f"{' and '.join(winners)} share the {verb}"
    )
    return f"{who} with {points} point{'s' * (abs(points) != 1)}."
