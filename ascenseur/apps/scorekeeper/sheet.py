"""The score sheet of a game that is played with real cards: its rounds, totals and winners.

A sheet comes from a `Scorebook` or from a spreadsheet. People write down more than numbers, so a
bid or a count of tricks is a `Count`, which may also be `OUT` or `MISSED`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import attrs

from ...engine.game import winning_seats
from ...engine.rules import Rules
from ...errors import BadInput
from ...reporting.tables import Table

LONGEST_REASON = 200
OUT = "out"  # the bid and the tricks of a player who did not play the round
MISSED = "missed"  # the tricks of a player of whom it is only known that they missed their bid

Count = Any  # a number, OUT, MISSED, or None until it is entered


@attrs.frozen
class Line:
    """A finished round. `bids` and `tricks` are by player."""

    cards: int
    bids: tuple[Count, ...]
    tricks: tuple[Count, ...]

    def breaks_hook(self, rules: Rules) -> bool:
        """Say whether the bids add up to what the hook forbids."""
        return breaks_hook(rules, self.cards, self.bids)


@attrs.frozen
class Adjustment:
    """Points that were given or taken away by hand."""

    line: int  # the index of its round, which may be one that was never finished
    player: int
    points: int
    reason: str = ""


@attrs.frozen
class Sheet:
    """The finished rounds of one game, with any adjustments."""

    rules: Rules
    names: tuple[str, ...]
    lines: tuple[Line, ...]
    warnings: tuple[str, ...] = ()
    adjustments: tuple[Adjustment, ...] = ()
    is_disputed: bool = False  # its own points show that it was played under another scoring

    def points(self, line: Line) -> list[int]:
        """Give each player's points for one round."""
        return [
            points_of(self.rules, line.cards, bid, won)
            for bid, won in zip(line.bids, line.tricks, strict=True)
        ]

    def running_totals(self) -> list[list[int]]:
        """Give the totals by round and player, with adjustments. There is at least one row."""
        gains = [self.points(line) for line in self.lines] or [[0] * len(self.names)]
        for each in self.adjustments:
            gains[self.row_of(each)][each.player] += each.points
        running = [gains[0]]
        for row in gains[1:]:
            running.append([total + gain for total, gain in zip(running[-1], row, strict=True)])
        return running

    def row_of(self, adjustment: Adjustment) -> int:
        """Give the row of an adjustment: its round's, or the last if that round is unfinished."""
        last_row = max(len(self.lines) - 1, 0)
        return min(adjustment.line, last_row)

    def totals(self) -> list[int]:
        """Give each player's total."""
        return self.running_totals()[-1]

    @property
    def is_plain(self) -> bool:
        """Whether it holds only numbers: nobody sat out, and nothing is marked or adjusted."""
        counts = {won for line in self.lines for won in line.tricks}
        return not self.adjustments and counts.isdisjoint((OUT, MISSED))

    @property
    def winners(self) -> list[str]:
        """The names with the highest total, or none if the sheet cannot tell."""
        if self.is_disputed or not self.lines:
            return []
        return [self.names[player] for player in winning_seats(self.totals())]

    @property
    def looks_finished(self) -> bool:
        """Whether the hands follow the whole schedule, or have come back to their first size."""
        sizes = tuple(line.cards for line in self.lines)
        return sizes == self.rules.hand_sizes or (len(set(sizes)) > 1 and sizes[0] == sizes[-1])

    @property
    def scoring(self) -> str:
        """The name of the scoring."""
        return self.rules.scoring_name

    def to_dict(self) -> dict[str, object]:
        """Give the sheet as data for JSON."""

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
        """Make a table of tricks, bids and running totals, for all rounds or the `last` few."""
        first = max(len(self.lines) - last, 0) if last else 0
        running = self.running_totals()
        rows = []
        for index, line in enumerate(self.lines[first:], first):
            cells = map(_cell, line.tricks, line.bids, running[index])
            rows.append([str(index + 1), str(line.cards), *cells])
        rows.append(["Total", "", *map(str, running[-1])])
        notes = []
        for each in self.adjustments:
            note = f"Round {each.line + 1}: {self.names[each.player]} {each.points:+}"
            notes.append(f"{note} ({each.reason})" if each.reason else note)
        return Table(
            title=f"Tricks/bid and running total ({self.scoring} scoring)",
            headings=["Round", "Cards", *self.names],
            rows=rows,
            notes=notes,
        )


def _cell(tricks: Count, bid: Count, total: int) -> str:
    played = OUT if bid == OUT else f"{'x' if tricks == MISSED else tricks}/{bid}"
    return f"{played}{total:4}"


class TricksDoNotAddUp(BadInput):
    """A round's tricks are more or fewer than its cards."""


def sum_of_numbers(counts: Sequence[Count]) -> int:
    """Add up the counts that are numbers."""
    return sum(count for count in counts if isinstance(count, int))


def most_cards(rules: Rules) -> int:
    """Give the largest hand that the rules can both deal and score."""
    return min(rules.largest_hand, rules.largest_scored_hand)


def breaks_hook(rules: Rules, cards: int, bids: Sequence[Count]) -> bool:
    """Say whether all have bid, and the bids add up to what the hook forbids."""
    # The sum is forbidden exactly when one more player would be forbidden to add 0 to it.
    return None not in bids and rules.forbidden_bid(cards, sum_of_numbers(bids)) == 0


def points_of(rules: Rules, cards: int, bid: Count, tricks: Count) -> int:
    """Score one player's round. `MISSED` is refused if the points depend on the tricks."""
    if bid == OUT:
        return 0
    if tricks != MISSED:
        return rules.points(bid, tricks, cards)
    points = {rules.points(bid, won, cards) for won in _misses(bid, cards)}
    if len(points) > 1:
        raise BadInput("this scoring needs the tricks of a missed bid, as a number")
    return points.pop()


def check_tricks(cards: int, bids: Sequence[Count], tricks: Sequence[Count]) -> None:
    """Refuse a finished round that cannot have been played."""
    total = sum_of_numbers(tricks)
    possible_totals = {total}
    for bid, won in zip(bids, tricks, strict=True):
        if won == MISSED:
            misses = _misses(bid, cards)
            possible_totals = {so_far + miss for so_far in possible_totals for miss in misses}
    if cards in possible_totals:
        return
    if MISSED in tricks:
        raise TricksDoNotAddUp(f"with those bids missed, the tricks cannot add up to {cards}")
    raise TricksDoNotAddUp(f"the tricks add up to {total}, but must add up to {cards}")


def _misses(bid: int, cards: int) -> list[int]:
    """List the counts of tricks that miss `bid`."""
    return [won for won in range(cards + 1) if won != bid]
