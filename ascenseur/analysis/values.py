"""What the other hands may be, and what each legal move is worth."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import attrs
import numpy as np

from ..batch.bits import Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer, as_batch_player
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.cards import Card
from ..engine.player import legal_move_of
from ..engine.round import Round, rounds_behind
from ..engine.rules import MAX_PLAYERS
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, one_of, shown, whole_number
from ..players.adapters import BySeat
from ..players.loading import is_built_in, load_bot
from ..players.names import Bot
from ..search.choices import sensible_moves
from ..search.inference import Inference, bids_like
from ..search.judge import Judge, Outcomes, standard_errors
from ..search.prospects import prospects
from ..search.rollouts import MAX_SAMPLES, OBJECTIVES
from ..search.sampling import uniform_deals
from ..search.scale import bid_worth
from ..search.winning import GOALS

Move = TypeVar("Move", bound=int)

_POOL = 16
_DEALS_AT_ONCE = 1_024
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
    weighing = Inference(bids_like(model), _POOL)
    key = np.array([seeds.stream(seed, "infer")])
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
            values = points
            goal = "points"
            settled = max(chances)
    # Equal values go by points, and equal points by the chance of making the bid.
    by_points = sorted(moves, key=lambda move: (-points[move].points, -points[move].made))
    values = ranked(view, {move: values[move] for move in by_points})
    first = next(iter(values))
    trifle = _SAME_POINTS * bid_worth(view.rules)[view.hand_size]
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
    moves = view.legal_bids or view.legal_cards
    judge = Judge.trusting(model, samples)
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


# MERGED searching.py: For a search written in Python: positions that fit a view, and bots that finish one.


def sample_rounds(
    view: View,
    n: int,
    seed: "seeds.Seed | None" = None,
    inference: bool | Bot | Sequence[Bot] = False,
) -> list[Round]:
    """Guess at the hidden cards, and give whole positions that a search can play on from.

    Args:
        view: What the seat knows.
        n: How many positions.
        seed: Fixes them. By default it is `view.key`.
        inference: As for `sample_deals`.

    Returns:
        The positions, each of which gives that seat this view.
    """
    view = checked_view(view)
    n = whole_number("n", n, 0, MAX_SAMPLES)
    deals = sample_deals(view, n, view.key if seed is None else seed, inference=inference)
    return rounds_behind(view, deals.tolist())


def play_out(
    position: Round, bots: Bot | Sequence[Bot] = "random", seed: seeds.Seed = 0
) -> tuple[int, ...]:
    """Let bots finish a round. They get the keys that they would have in a game with this seed.

    Args:
        position: The round so far.
        bots: One bot for all the seats, or a list with one for each.
        seed: Fixes the bots' random choices.

    Returns:
        Each seat's points for the round.

    Raises:
        BadInput: `position` is no round, or the list has the wrong length.
    """
    if not isinstance(position, Round):
        raise BadInput(f"expected a Round, such as one from sample_rounds, not {shown(position)}")
    players = position.rules.players
    seed = seeds.seed_from(seed)
    listed = list(bots) if isinstance(bots, list | tuple) else [bots] * players
    if len(listed) != players:
        raise BadInput(f"give one bot, or one for each of the {players} seats, not {len(listed)}")
    if listed == ["random"] * players:
        return _at_random(position, seeds.round_key(seed, 0, 0, position.round_index))
    seated = [player_for_a_game(bot) for bot in listed]
    while (seat := position.to_act) is not None:
        position = position.move(legal_move_of(seated[seat], position.view(seat, seed)))
    return position.scores


def _at_random(position: Round, round_key: int) -> tuple[int, ...]:
    """Make the `random` bot's own moves, without building the views that it would hardly read."""
    step = len(position.moves)
    while moves := position.legal_moves:
        choice = 0
        if len(moves) > 1:
            key = seeds.draw(round_key, MAX_PLAYERS * step + (position.to_act or 0))
            choice = seeds.below(key, len(moves))
        position = position.move(moves[choice])
        step += 1
    return position.scores


def player_for_a_game(bot: Bot) -> Any:
    """Give a player that remembers no earlier game, without loading a built-in bot every time."""
    shared = _shared_player(bot) if isinstance(bot, str) else None
    return load_bot(bot) if shared is None else shared


@lru_cache(maxsize=64)
def _shared_player(spec: str) -> Any:
    """Load a built-in bot once, or give None for any other, or one whose file may change."""
    return load_bot(spec) if is_built_in(spec) and "weights" not in spec else None
