"""Plain rules that would have gained points in a bot's judged decisions.

Where a bot loses says little about what to do instead: a rule that mends its mistakes also changes
the moves that it got right. So each rule is valued over every decision that it would change.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import attrs

from ...engine.view import View
from ...search.judge import BID_KINDS
from ...stats import Estimate
from .decision_table import PLAIN_MOVES, Decision, Judged, later_seats, plain_moves_in

_MOST_SUGGESTED = 5
_FEWEST_ROUNDS = 10  # that a rule must change, for its interval to mean anything
_FEW_CARDS = 3

# Each condition is one line of a bot. Of two that gain alike, the earlier is suggested.
_CONDITIONS: dict[str, Callable[[View], bool]] = {
    "": lambda view: True,
    "with no trump in hand": lambda view: not view.in_suit(view.trump),
    "with a trump in hand": lambda view: bool(view.in_suit(view.trump)),
    "with 3 or more trumps": lambda view: len(view.in_suit(view.trump)) >= 3,
    f"with at most {_FEW_CARDS} cards": lambda view: len(view.hand) <= _FEW_CARDS,
    f"with over {_FEW_CARDS} cards": lambda view: len(view.hand) > _FEW_CARDS,
    "as the last to move": lambda view: not later_seats(view),
    "with a seat still to move": lambda view: bool(later_seats(view)),
    "one trick short": lambda view: view.tricks_needed == 1,
    "2 or more tricks short": lambda view: view.tricks_needed >= 2,
}


@attrs.frozen(kw_only=True)
class Suggestion:
    """A plain rule that seems to gain points.

    Attributes:
        situation: "bidding", or a kind of mistake in card play.
        condition: When the rule applies there. It is empty if the rule always does.
        move: What to do, in words.
        gain: An `Estimate` of the points a game that it would gain.
    """

    situation: str
    condition: str
    move: str
    gain: Estimate


class _Rule(NamedTuple):
    situation: str
    condition: str
    move: str


@attrs.define
class _Sums:
    """These are the sums of a rule's gains, over the rounds that it would change."""

    rounds: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, gain: float) -> None:
        self.rounds += 1
        self.total += gain
        self.squares += gain * gain


def suggestions_from(
    parts: Iterable[Judged], rounds: int, rounds_per_game: int
) -> tuple[Suggestion, ...]:
    """Find the rules whose gain is clear of its noise.

    Args:
        parts: The judged decisions. All those of one round are in one part.
        rounds: How many rounds were played, including those with no decision.
        rounds_per_game: How many rounds a game has.

    Returns:
        The best few, best first, with only the best condition for each move in each situation.
        They are chosen from hundreds, so their gains are somewhat too high.
    """
    sums: dict[_Rule, _Sums] = defaultdict(_Sums)
    for part in parts:
        for (rule, _), gain in _gains_by_round(part).items():
            sums[rule].add(gain)

    clear = []
    for rule, each in sums.items():
        per_round = Estimate.from_sums(rounds, each.total, each.squares)
        if each.rounds >= _FEWEST_ROUNDS and per_round.low > 0:
            per_game = per_round.divided_by(1 / rounds_per_game)
            clear.append(Suggestion(**rule._asdict(), gain=per_game))

    best: dict[tuple[str, str], Suggestion] = {}
    for suggestion in sorted(clear, key=lambda each: -each.gain.mean):
        best.setdefault((suggestion.situation, suggestion.move), suggestion)
    return tuple(best.values())[:_MOST_SUGGESTED]


def _gains_by_round(part: Judged) -> dict[tuple[_Rule, int], float]:
    gains: dict[tuple[_Rule, int], float] = defaultdict(float)
    for decision in part.decisions():
        for rule, gain in _rules_that_change(decision):
            gains[rule, decision.round_number] += gain
    return gains


def _rules_that_change(decision: Decision) -> Iterator[tuple[_Rule, float]]:
    """Yield each rule that would make another move here, with what that move gains."""
    situation = "bidding" if decision.kind in BID_KINDS else decision.kind
    conditions = [words for words, holds in _CONDITIONS.items() if holds(decision.view)]
    for name, move in plain_moves_in(decision.view, decision.chosen).items():
        if move != decision.chosen:
            for condition in conditions:
                yield _Rule(situation, condition, PLAIN_MOVES[name]), decision.gains[move]
