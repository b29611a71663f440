from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import as_json, progress_bar, results_only


@o.with_rule_flags
def command(
    bots: Annotated[
        list[str],
        Argument(metavar="BOT...", help="Built-in names or files. NAME=BOT gives one a name."),
    ],
    field: o.Field = "expert",
    rounds: Annotated[int, Option(help="How many rounds each bot plays.")] = 400,
    samples: Annotated[int, Option(help="How many imagined deals a move is tried on.")] = 128,
    seed: o.Seed = None,
    json: o.Json = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Rate bots in a few hundred rounds, with most of the luck removed.

    Each bot plays at a table of the --field bot. Its rating is the points a round that it scores,
    less what the field bot would score in its seat. Several bots get the same deals.
    """
    from ..analysis.rating import rate
    from ..engine.rules import Rules

    with results_only() as show:
        with progress_bar("rounds") as progress:
            result = rate(
                bots,
                Rules(**rules),
                field,
                rounds,
                seed,
                samples=samples,
                move_timeout=move_timeout,
                progress=progress,
            )
        alone = result.ratings[0].to_dict() if len(bots) == 1 else {}
        show(as_json(alone | result.to_dict()) if json else str(result))
