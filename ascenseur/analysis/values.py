"""Tools for a search in plain Python: deals that fit a view, playouts, and the values of moves."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from ..batch.bits import Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer, as_batch_player
from ..batch.views import ViewBatch
from ..engine import seeds
from ..engine.cards import Card
from ..engine.player import legal_move_of
from ..engine.round import Round, rounds_behind
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, one_of, shown, whole_number
from ..players.adapters import BySeat
from ..players.loading import is_built_in, load_bot
from ..players.names import Bot, is_list_like
from ..search.inference import Inference, moves_like
from ..search.judge import Judge, Outcomes, standard_errors
from ..search.rollouts import MAX_SAMPLES, OBJECTIVES
from ..search.sampling import uniform_deals

_CANDIDATES_PER_DEAL = 16  # deals that are weighed for each deal that is kept
_DEALS_AT_ONCE = 1_024


class MoveValue(NamedTuple):
    """What one move is worth, over some sampled deals.

    Attributes:
        points: The points to expect in this round. Under another objective, it is the margin, or
            the percent of games won.
        standard_error: The standard error of `points`.
        made: The chance of making the bid.
    """

    points: float
    standard_error: float
    made: float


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
    """Guess at the hidden cards.

    Args:
        view: What the seat knows.
        count: How many deals.
        seed: Fixes them. It may be a numpy `Generator`.
        inference: Without it, all the deals that fit `view` are equally likely. `True` favours
            those in which `heuristic` would have made the others' bids. It may also be another bot,
            or a list with one for each seat.

    Returns:
        An array `int64[count, players]`, with a mask of the cards that each seat still holds.
    """
    seed = seeds.seed_from(seed)
    is_uniform = inference is False or inference is None
    if is_uniform or whole_number("count", count, 0, MAX_SAMPLES) == 0:
        return uniform_deals(view, count, seed)
    views = ViewBatch.from_views([view])
    model = _bots_by_seat("heuristic" if inference is True else inference, view)
    weighing = Inference(moves_like(model), _CANDIDATES_PER_DEAL)
    key = np.array([seeds.stream(seed, "infer")])
    parts = []
    for first in range(0, count, _DEALS_AT_ONCE):
        hands_by_row, _ = weighing.deals(views, draws(key, first), _DEALS_AT_ONCE)
        parts.append(hands_by_row[0])
    # Resampling leaves the copies of one deal side by side, so they are shuffled.
    shuffle_key = draws(key, -1)  # the deals above took their keys from the counters 0 and up
    order = draws(shuffle_key, np.arange(len(parts) * _DEALS_AT_ONCE)).argsort(kind="stable")
    return np.concatenate(parts)[order[:count]]


def _bots_by_seat(bots: Bot | Sequence[Bot], view: View) -> BatchPlayer:
    """Load one bot for all the seats, or a bot for each seat, as a single batch player."""
    if not is_list_like(bots):
        return as_batch_player(load_bot(bots))
    players = checked_view(view).rules.players
    if len(bots) != players:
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
        view: The view of the seat to move.
        samples: How many deals to play each move out on.
        rollout: The bot that plays on in every seat, or a list with one for each seat.
        seed: Fixes the deals.
        objective: "points" for this round's, "margin" over the others', or "win" for the game.
        inference: Whether the deals lean towards those in which `rollout` would have made the
            opponents' bids and played their cards.

    Returns:
        A dict of each legal move's `MoveValue`.
    """
    model = _bots_by_seat(rollout, view)
    judge = Judge.trusting(model, checked_samples(samples), bool(inference))
    moves, outcomes = outcomes_of(view, judge, seeds.seed_from(seed))
    values = values_of(moves, outcomes, one_of("objective", objective, OBJECTIVES))
    return cast(MoveValues, values)


def outcomes_of(view: View, judge: Judge, seed: int) -> tuple[Sequence[int], Outcomes]:
    """List the legal moves in `view`, and give what `judge` finds when it plays each out."""
    view = checked_view(view)
    legal = view.legal_bids or view.legal_cards
    if not legal:
        raise BadInput(f"seat {view.seat} has no move to make in this view")
    views = ViewBatch.from_views([view])
    return sorted(legal), judge.outcomes(views, evaluation_key(seed), bit_matrix(views.legal))


def values_of(moves: Sequence[int], outcomes: Outcomes, objective: str) -> dict[int, MoveValue]:
    """Sum up each move's outcomes, in terms of `objective`."""
    worth = outcomes.worth(objective)
    means = worth.mean(axis=1).tolist()
    errors = standard_errors(worth, outcomes.labels).tolist()
    made = outcomes.is_made.mean(axis=1).tolist()
    return dict(zip(moves, map(MoveValue, means, errors, made), strict=True))


def evaluation_key(seed: int) -> Ints:
    """Give the key from which a seed's sampled deals are drawn."""
    return np.array([seeds.stream(seed, "evaluate")])


def checked_samples(samples: int) -> int:
    """Give the number of samples back, or raise `BadInput`."""
    return whole_number("samples", samples, 1, MAX_SAMPLES)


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
    listed = list(bots) if is_list_like(bots) else [bots] * players
    if len(listed) != players:
        raise BadInput(f"give one bot, or one for each of the {players} seats, not {len(listed)}")
    if listed == ["random"] * players:
        block = replay = 0  # those of a game that is played outside a tournament
        round_key = seeds.round_key(seed, block, replay, position.round_index)
        return _play_out_at_random(position, round_key)
    seated = [player_for_a_game(bot) for bot in listed]
    while (seat := position.to_act) is not None:
        position = position.move(legal_move_of(seated[seat], position.view(seat, seed)))
    return position.scores


def _play_out_at_random(position: Round, round_key: int) -> tuple[int, ...]:
    """Make the `random` bot's own moves, without building the views that it would hardly read."""
    step = len(position.moves)
    while moves := position.legal_moves:
        choice = 0
        if len(moves) > 1:
            key = seeds.draw(round_key, seeds.KEYS_PER_MOVE * step + (position.to_act or 0))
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
    """Load a built-in bot once. Give None for a user's bot, or if a weights file may change."""
    return load_bot(spec) if is_built_in(spec) and "weights" not in spec else None
