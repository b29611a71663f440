"""Playing one game between bots, on the readable engine and in this process."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..engine.game import Game, GameRecord
from ..engine.player import legal_move_of
from ..engine.rules import Rules, rules_or_classic
from ..errors import BadInput
from .bot_folder import BotFolder
from .loading import load_bot
from .names import Bot, by_name


def play_game(
    players: Iterable[Bot] | Mapping[str, Bot],
    rules: Rules | None = None,
    seed: int | None = None,
    *,
    block: int = 0,
    replay: int = 0,
) -> GameRecord:
    """Play one game. An exception in a bot comes straight out, so a debugger can catch it.

    Args:
        players: A bot for each seat, as a list or as a dict by name.
        rules: By default, the classic game for that many.
        seed: Fixes the deals. By default one is drawn.
        block: Which deals to play, of those that a tournament with this seed has.
        replay: Which game of that block to take the bots' keys from.

    Returns:
        The game's record.

    Raises:
        BadInput: A bot does not load, or the rules need another number of players.
        IllegalMove: A bot broke the rules.
    """
    named = by_name(players)
    rules = rules_or_classic(rules, len(named))
    if len(named) != rules.players:
        raise BadInput(f"these rules need {rules.players} players, not {len(named)}")
    game = Game(rules, seed, named, block=block, replay=replay)
    with BotFolder():
        seated = {seat: load_bot(bot) for seat, bot in enumerate(named.values())}
        return play_on(game, seated).record()


def play_on(game: Game, players: Mapping[int, Any]) -> Game:
    """Let `players`, by seat, move until the game ends or it is the turn of another seat."""
    while (seat := game.to_act) is not None and seat in players:
        player = players[seat]
        legal = game.round.legal_moves
        if len(legal) == 1 and getattr(player, "skips_forced_moves", False):
            move = legal[0]
        else:
            move = legal_move_of(player, game.view(seat))
        game = move_among(game, move, players)
    return game


def move_among(game: Game, move: int, players: Mapping[int, Any]) -> Game:
    """Make a move. If it ends a round, show that to the `players` that learn."""
    after = game.move(move)
    if len(after.rounds) > len(game.rounds):
        for seat, player in players.items():
            if hasattr(player, "round_over"):
                player.round_over(after.view_of_last_round(seat))
    return after
