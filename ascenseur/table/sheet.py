"""The score of a game played with real cards."""

from collections.abc import Sequence

import attrs

from ..engine.game import winning_seats
from ..engine.rules import Rules
from ..reporting.tables import Table


@attrs.frozen
class Line:
    """A finished round. `bids` and `tricks` are by player."""

    cards: int
    bids: tuple[int, ...]
    tricks: tuple[int, ...]

    def breaks_hook(self, rules: Rules) -> bool:
        return rules.forbidden_bid(self.cards, sum(self.bids[:-1])) == self.bids[-1]


@attrs.frozen
class Sheet:
    rules: Rules
    names: tuple[str, ...]
    lines: tuple[Line, ...]
    warnings: tuple[str, ...] = ()

    def points(self, line: Line) -> list[int]:
        return [
            self.rules.points(bid, won, line.cards)
            for bid, won in zip(line.bids, line.tricks, strict=True)
        ]

    def totals(self, rounds: int | None = None) -> list[int]:
        """By player, after the first `rounds` rounds or after all."""
        points = [self.points(line) for line in self.lines[:rounds]]
        return [sum(each[player] for each in points) for player in range(len(self.names))]

    @property
    def winners(self) -> list[str]:
        return [self.names[player] for player in winning_seats(self.totals())] if self.lines else []

    @property
    def looks_finished(self) -> bool:
        """Whether the hands follow the whole schedule, or a lift comes back to its start."""
        sizes = tuple(line.cards for line in self.lines)
        return sizes == self.rules.hand_sizes or (len(set(sizes)) > 1 and sizes[0] == sizes[-1])

    @property
    def scoring(self) -> str:
        return self.rules.scoring_name

    def to_dict(self) -> dict[str, object]:
        def by_name(values: Sequence[int]) -> dict[str, int]:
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
            "warnings": list(self.warnings),
        }

    def table(self, last: int | None = None) -> Table:
        """Tricks out of tricks bid, and the running total, for all rounds or the `last` few."""
        first, width = max(len(self.lines) - (last or len(self.lines)), 0), 4
        running, rows = self.totals(first), []
        for number, line in enumerate(self.lines[first:], first + 1):
            running = [sum(pair) for pair in zip(running, self.points(line), strict=True)]
            cells = zip(line.tricks, line.bids, running, strict=True)
            rows.append(
                [
                    str(number),
                    str(line.cards),
                    *(f"{t}/{b}{total:{width}}" for t, b, total in cells),
                ]
            )
        return Table(
            title=f"Tricks/bid and running total ({self.scoring} scoring)",
            headings=["Round", "Cards", *self.names],
            rows=[*rows, ["Total", "", *map(str, running)]],
        )


def result_line(winners: Sequence[str], points: int, is_over: bool = True) -> str:
    one, several = ("wins", "share the win") if is_over else ("leads", "share the lead")
    return f"{' and '.join(winners)} {one if len(winners) == 1 else several} with {points} points."
