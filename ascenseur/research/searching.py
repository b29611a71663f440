"""For a search written in Python: positions that fit a view, and bots that finish one."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from ..engine import seeds
from ..engine.player import legal_move_of
from ..engine.round import Round, rounds_behind
from ..engine.rules import MAX_PLAYERS
from ..engine.view import View
from ..engine.view_check import checked_view
from ..errors import BadInput, shown, whole_number
from ..players.loading import is_built_in, load_bot
from ..players.names import Bot
from ..players.values import sample_deals
from ..search.rollouts import MAX_SAMPLES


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
