"""For a search written in Python: positions that fit a view, and bots that finish one."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ..engine import seeds
from ..engine.player import legal_move_of
from ..engine.round import Round, rounds_behind
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, shown, whole_number
from ..players.loading import is_built_in, load_bot
from ..players.names import Bot
from ..players.values import sample_deals

MAX_ROUNDS = 1_000_000


def sample_rounds(
    view: View,
    n: int,
    seed: "seeds.Seed | None" = None,
    inference: bool | Bot | Sequence[Bot] = False,
) -> list[Round]:
    """`n` positions that fit `view`, with hands from `sample_deals`. The seed is `view.key`'s."""
    view = checked_view(view)
    n = whole_number("n", n, 0, MAX_ROUNDS)
    deals = sample_deals(view, n, view.key if seed is None else seed, inference=inference)
    return rounds_behind(view, deals.tolist())


def play_out(
    position: Round, bots: Bot | Sequence[Bot] = "random", seed: seeds.Seed = 0
) -> tuple[int, ...]:
    """The points by seat, once `bots` have finished the round: one bot, or one for each seat.

    They get the keys that they would have in a game with this seed.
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
    """The `random` bot's own moves, without the views that it would hardly read."""
    step = len(position.moves)
    while moves := position.legal_moves:
        choice = 0
        if len(moves) > 1:
            choice = seeds.below(
                seeds.draw(round_key, 8 * step + (position.to_act or 0)), len(moves)
            )
        position = position.move(moves[choice])
        step = step + 1
    return position.scores


def player_for_a_game(bot: Bot) -> Any:
    """A built-in bot remembers nothing, so one serves all games, unless it reads a file."""
    return (isinstance(bot, str) and _built_in(bot)) or load_bot(bot)


@lru_cache(maxsize=64)
def _built_in(spec: str) -> Any:
    return is_built_in(spec) and "weights" not in spec and load_bot(spec)
