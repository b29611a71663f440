"""Choosing which of a bot's mistakes a diagnosis shows."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import attrs
import numpy as np

from ...batch.draws import draws
from ...batch.unpacking import view_at
from ...players.positions import position_code
from ...reporting.views import describe, move_text
from ...search.judge import KINDS, Judge, Suspect, kinds_of
from .decision_table import Judged

_COSTLIEST_SHOWN = 10
_SUSPECTS_PER_COSTLIEST = 3
_SUSPECTS_PER_EXAMPLE = 8
# The counter of our draw under a decision's key. The judge's deals use the lowest counters.
_EXAMPLES_STREAM = 100
_DRAW_LIMIT = 2.0**63  # a draw is a whole number below this


@attrs.frozen(kw_only=True)
class CostlyMove:
    """A mistake that stood up to a second look.

    Attributes:
        position: A code for `advise --position` or `make_view(code=)`.
        description: The position in words.
        cards_left: How many cards the bot held.
        made: Its move, as text.
        better: The best move that was found.
        points_lost: The gap between those, in points for that round.
        kind: The kind of mistake.
    """

    position: str
    description: str
    cards_left: int
    made: str
    better: str
    points_lost: float
    kind: str


@attrs.frozen
class Shortlist:
    """Some suspects, of which `count` are wanted: the largest mistakes, or else the first."""

    suspects: list[Suspect]
    count: int
    wants_largest: bool = False

    def confirmed_by(self, judge: Judge) -> tuple[CostlyMove, ...]:
        """Have `judge` value the suspects again, and give the mistakes that are wanted."""
        mistakes: Iterable[Suspect]
        if self.wants_largest:
            mistakes = judge.mistakes_among(self.suspects)
        else:  # judged one at a time, and only until there are enough
            mistakes = chain.from_iterable(judge.mistakes_among([each]) for each in self.suspects)
        return tuple(map(_described, islice(mistakes, self.count)))


class Suspects:
    """The decisions that seemed to lose points."""

    def __init__(self, parts: Sequence[Judged]) -> None:
        self._places = [(part, row) for part in parts for row in np.flatnonzero(part.lost > 0)]
        self._lost = np.array([part.lost[row] for part, row in self._places], np.float64)
        self._kinds = np.array([part.kinds[row] for part, row in self._places], np.int64)
        self._keys = np.array([part.views.key[row] for part, row in self._places], np.int64)

    def costliest(self) -> Shortlist:
        """List the largest losses. Most are endings, where one card decides the round."""
        largest_first = np.argsort(-self._lost, kind="stable")
        likeliest = largest_first[: _SUSPECTS_PER_COSTLIEST * _COSTLIEST_SHOWN]
        return Shortlist(list(map(self._suspect, likeliest)), _COSTLIEST_SHOWN, wants_largest=True)

    def typical(self, kind: str, count: int) -> Shortlist:
        """Draw suspects for `count` mistakes of a kind, each in proportion to its loss."""
        # This is weighted sampling without replacement (Efraimidis and Spirakis): sort by an
        # exponential random number divided by the weight.
        uniform = (draws(self._keys, _EXAMPLES_STREAM) + 0.5) / _DRAW_LIMIT
        order = np.argsort(-np.log(uniform) / self._lost, kind="stable")
        of_the_kind = order[self._kinds[order] == KINDS.index(kind)]
        drawn = of_the_kind[: _SUSPECTS_PER_EXAMPLE * count]
        return Shortlist(list(map(self._suspect, drawn)), count)

    def _suspect(self, index: int) -> Suspect:
        part, row = self._places[index]
        views = part.views[row : row + 1]
        return Suspect(float(part.lost[row]), views, int(part.chosen[row]), int(part.better[row]))


def _described(mistake: Suspect) -> CostlyMove:
    view = view_at(mistake.views, 0)
    (kind,) = kinds_of(mistake.views, np.array([mistake.made]), np.array([mistake.better]))
    return CostlyMove(
        position=position_code(view),
        description=describe(view),
        cards_left=len(view.hand) or view.hand_size,
        made=move_text(view.checked_move(mistake.made)),
        better=move_text(view.checked_move(mistake.better)),
        points_lost=mistake.lost,
        kind=KINDS[kind],
    )
