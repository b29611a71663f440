"""What the other hands may be, and what each legal move is worth."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

import attrs
import numpy as np

from ..batch.bits import Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer, as_batch_player
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.cards import Card
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, one_of, whole_number
from ..search.choices import sensible_moves
from ..search.inference import Inference, bids_like
from ..search.judge import Judge, Outcomes, standard_errors
from ..search.prospects import prospects
from ..search.rollouts import MAX_SAMPLES, OBJECTIVES
from ..search.sampling import uniform_deals
from ..search.scale import bid_worth
from ..search.winning import GOALS
from .by_seat import BySeat
from .loading import load_bot
from .names import Bot

Move = TypeVar("Move", bound=int)

_POOL, _DEALS_AT_ONCE = 16, 1_024
_SAME_CHANCE = 0.05  # percent, which a hint would not show
_SAME_POINTS = 0.005  # of what a bid is worth


class MoveValue(NamedTuple):
    points: float  # expected for the round, or else the objective: a margin, or percent of wins
    standard_error: float
    made: float  # the chance of making the bid


if TYPE_CHECKING:

    class MoveValues(dict[Card, MoveValue]):
        """This is a plain dict by bid or by card, as a type checker sees it.

        A `Card` is an int, so keys of that type may be returned both from `play` and from `bid`.
        """

        def __getitem__(self, move: int, /) -> MoveValue: ...

else:
    MoveValues = dict


def sample_deals(
    view: View, count: int, seed: seeds.Seed = 0, *, inference: bool | Bot | Sequence[Bot] = False
) -> Ints:
    """`int64[count, players]`: masks of the cards that each seat still holds.

    The rows are uniform over all the deals that fit `view`. With `inference` they lean towards
    those in which a bot would have made the others' bids: `heuristic`, or that bot, or one a seat.
    """
    seed = seeds.seed_from(seed)
    if inference is False or inference is None or not whole_number("count", count, 0, MAX_SAMPLES):
        return uniform_deals(view, count, seed)
    views = ViewBatch.from_views([view])
    model = _table_of("heuristic" if inference is True else inference, view)
    weighing, key = Inference(bids_like(model), _POOL), np.array([seeds.stream(seed, "infer")])
    parts = [
        weighing.deals(views, draws(key, first), _DEALS_AT_ONCE)[0][0]
        for first in range(0, count, _DEALS_AT_ONCE)
    ]
    # Resampling leaves the copies of one deal side by side.
    order = draws(draws(key, -1), np.arange(len(parts) * _DEALS_AT_ONCE)).argsort(kind="stable")
    return np.concatenate(parts)[order[:count]]


def _table_of(bots: Bot | Sequence[Bot], view: View) -> BatchPlayer:
    if not isinstance(bots, list | tuple):
        return as_batch_player(load_bot(bots))
    if len(bots) != (players := checked_view(view).rules.players):
        raise BadInput(f"give one bot, or one for each of the {players} seats, not {len(bots)}")
    return BySeat([as_batch_player(load_bot(bot)) for bot in bots])


def evaluate_moves(
    view: View,
    samples: int = 400,
    rollout: Bot | Sequence[Bot] = "heuristic",
    seed: seeds.Seed = 0,
    *,
    objective: str = "points",
    inference: bool = True,
) -> MoveValues:
    """Value each legal bid or card, by playing them all out on the same sampled deals.

    Args:
        view: That of the seat to move.
        samples: How many deals to play each move out on.
        rollout: The bot that plays on in every seat, or a list with one for each seat.
        seed: Fixes the deals.
        objective: "points" for this round's, "margin" over the others', or "win" for the game.
        inference: Whether the deals lean towards those in which `rollout` would have made the
            opponents' bids and played their cards.

    Returns:
        A dict of each legal move's `MoveValue`.
    """
    judge = Judge.trusting(_table_of(rollout, view), _checked(samples), bool(inference))
    moves, outcomes = _outcomes(view, judge, seeds.seed_from(seed))
    values = _values(moves, outcomes, one_of("objective", objective, OBJECTIVES))
    return cast(MoveValues, values)


@attrs.frozen
class Advice(Mapping[int, MoveValue]):
    """The legal moves and their values, best first."""

    by_move: dict[int, MoveValue]
    best: tuple[int, ...]  # the first, and any that is as good
    goal: str  # what the values are in
    settled_chance: float | None = None  # of the game, in percent, if no move changes it

    def __getitem__(self, move: int) -> MoveValue:
        return self.by_move[move]

    def __iter__(self) -> Iterator[int]:
        return iter(self.by_move)

    def __len__(self) -> int:
        return len(self.by_move)

    @property
    def remark(self) -> str:
        if self.settled_chance is None:
            return ""
        return (
            f"Your chance of the game is {self.settled_chance:.0f}% whatever you do, "
            "so these are points."
        )


def advice(view: View, model: BatchPlayer, samples: int, seed: int, goal: str) -> Advice:
    """Where no move changes the chance of the game, the goal "win" falls back on points."""
    goal = one_of("goal", goal, GOALS)
    moves, outcomes = _outcomes(view, Judge.trusting(model, _checked(samples)), seed)
    points = values = _values(moves, outcomes, "points")
    settled = None
    if goal == "win":
        values = _values(moves, outcomes, "win")
        chances = [value.points for value in values.values()]
        if max(chances) - min(chances) < _SAME_CHANCE:
            values, goal, settled = points, "points", max(chances)
    # Equal values go by points, and equal points by the chance of making the bid.
    by_points = sorted(moves, key=lambda move: (-points[move].points, -points[move].made))
    values = ranked(view, {move: values[move] for move in by_points})
    first, trifle = next(iter(values)), _SAME_POINTS * bid_worth(view.rules)[view.hand_size]
    best = (
        move
        for move in values
        if abs(points[first].points - points[move].points) < trifle
        and (goal == "points" or abs(values[first].points - values[move].points) < _SAME_CHANCE)
    )
    return Advice(values, tuple(best), goal, settled)


class Explanation(NamedTuple):
    takes: dict[Card, float]  # each card's chance of taking a trick, from the highest
    totals: list[float]  # the chances of ending with 0, 1, 2... tricks


def explanations(view: View, model: BatchPlayer, samples: int, seed: int) -> dict[int, Explanation]:
    """For each legal move, on the deals of `advice`."""
    moves, judge = view.legal_bids or view.legal_cards, Judge.trusting(model, samples)
    found = prospects(judge, ViewBatch.from_views([view]), _key(seed), np.array(moves, np.int64))
    return {
        move: Explanation({c: float(takes[c]) for c in reversed(view.hand)}, totals.tolist())
        for move, takes, totals in zip(moves, *found, strict=True)
    }


def ranked(view: View, values: Mapping[Move, MoveValue]) -> dict[Move, MoveValue]:
    """Best first. A bid that cannot be made comes after any that can and never pays less."""
    sensible = int(sensible_moves(ViewBatch.from_views([view]))[0])
    order = sorted(values, key=lambda move: (-(sensible >> move & 1), -values[move].points))
    return {move: values[move] for move in order}


def _outcomes(view: View, judge: Judge, seed: int) -> tuple[Sequence[int], Outcomes]:
    view = checked_view(view)
    if not (legal := view.legal_bids or view.legal_cards):
        raise BadInput(f"seat {view.seat} has no move to make in this view")
    views = ViewBatch.from_views([view])
    return sorted(legal), judge.outcomes(views, _key(seed), bit_matrix(views.legal))


def _values(moves: Sequence[int], outcomes: Outcomes, objective: str) -> dict[int, MoveValue]:
    worth = outcomes.worth(objective)
    figures = worth.mean(axis=1), standard_errors(worth, outcomes.labels), outcomes.is_made.mean(1)
    return {move: MoveValue(*map(float, each)) for move, *each in zip(moves, *figures, strict=True)}


def _key(seed: int) -> Ints:
    return np.array([seeds.stream(seed, "evaluate")])


def _checked(samples: int) -> int:
    return whole_number("samples", samples, 1, MAX_SAMPLES)
