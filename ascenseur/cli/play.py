from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import BadInput
from . import options as o
from .output import check_writable


@o.with_rule_flags
def command(
    bots: Annotated[
        list[str] | None,
        Argument(
            metavar="[BOT]...", help="One for all the other seats, or one each. [default: expert]"
        ),
    ] = None,
    seat: Annotated[int | None, Option(help="Yours; seat 0 bids first. [default: 0]")] = None,
    seed: Annotated[int | None, Option(help="For the deals. By default one is drawn.")] = None,
    save: Annotated[Path, Option(metavar="FILE", help="Where the game is kept.")] = Path(
        "ascenseur-game.json"
    ),
    new: Annotated[bool, Option("--new", help="Set a saved game aside and start another.")] = False,
    *,
    rules: o.RuleSettings,
) -> None:
    """Play a game against bots. The same command resumes it."""
    from ..engine.rules import Rules
    from ..engine.seeds import checked_seed
    from ..table import saves
    from ..table.saved_game import SavedGame
    from ..terminal.play import Match
    from ..terminal.prompts import Quit, say

    def seated(specs: list[str], players: int) -> list[str]:
        return specs * (players - 1) if len(specs) == 1 else specs

    check_writable(save)
    is_resumed = save.exists() and not new
    if is_resumed:
        game = SavedGame.load(save)
        saves.check_same_rules(save, game.rules, rules)
        same_bots = not bots or seated(bots, game.rules.players) == game.bots
        if not same_bots or seat not in (None, game.seat) or seed not in (None, game.seed):
            raise BadInput(
                f"{save} holds a game with other bots, seat or seed; drop those, or add --new"
            )
    else:
        chosen = Rules(**{"players": len(bots) + 1 if bots and len(bots) > 1 else 4, **rules})
        game = SavedGame(
            chosen, checked_seed(seed), seat or 0, seated(bots or ["expert"], chosen.players)
        )
        game.check()
    match = Match(game)
    if save.exists() and not is_resumed:
        say(f"The earlier game is kept as {saves.set_aside(save)}.")
    try:
        match.play(save)
    except (Quit, KeyboardInterrupt) as stop:
        say(f"\nThe game (seed {game.seed}) is saved in {save}.")
        say("The same command, without --new, resumes it.")
        if isinstance(stop, KeyboardInterrupt):
            raise
