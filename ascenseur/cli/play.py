from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import check_writable


@o.with_rule_flags
def command(
    bots: Annotated[
        list[str] | None,
        Argument(
            metavar="[BOT]...",
            help="One bot for all the other seats, or one for each. [default: expert]",
        ),
    ] = None,
    seat: Annotated[int | None, Option(help="Your seat. Seat 0 bids first. [default: 0]")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same deals.")] = None,
    save: Annotated[Path, Option(metavar="FILE", help="Where the game is kept.")] = Path(
        "ascenseur-game.json"
    ),
    new: Annotated[bool, Option("--new", help="Set a saved game aside and start another.")] = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Play a game against bots. The same command resumes it."""
    from ..table.match import Match
    from ..table.saves import held
    from ..terminal.consent import ask_to_run
    from ..terminal.play import play
    from ..terminal.prompts import Quit, say

    check_writable(save)
    with held(save):
        match = Match.open(
            save,
            bots or (),
            rules,
            seat,
            seed,
            new=new,
            move_timeout=move_timeout,
            consent=ask_to_run,
        )
        if match.earlier_game:
            say(f"The earlier game is kept as {match.earlier_game}.")
        try:
            play(match)
        except (Quit, KeyboardInterrupt) as stop:
            say(f"\nThe game (seed {match.game.seed}) is saved in {save}.")
            say("The same command, without --new, resumes it.")
            if isinstance(stop, KeyboardInterrupt):
                raise
        finally:
            match.close()
