from typing import Annotated, Any

from typer import Argument, Option

from ..errors import BadInput, shown
from . import options as o
from .output import as_json, progress_bar, results_only


@o.with_rule_flags
def command(
    bidder: Annotated[
        str, Argument(metavar="BOT", help="A bot, or a bidder such as my_file.py:function.")
    ],
    ranges: Annotated[
        list[str],
        Argument(
            metavar="NAME=LOW:HIGH...",
            help="A parameter and its range. Add :STEP for whole numbers.",
        ),
    ],
    field: o.Field = "heuristic",
    player: Annotated[
        str | None,
        Option(metavar="BOT", help="Who plays the cards. [default: the bot itself, or heuristic]"),
    ] = None,
    rounds: Annotated[
        int | None,
        Option(help="Rounds for each trial. [default: 20000; 4000 for a bot in plain Python]"),
    ] = None,
    trials: Annotated[int, Option(help="How many settings to try.")] = 200,
    seed: o.Seed = None,
    json: o.Json = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Search the parameters of a bot or a bidder, and measure the gain on fresh deals."""
    from ..analysis.tuning import tune
    from ..engine.rules import Rules

    spans = dict(map(_range, ranges))
    if len(spans) < len(ranges):
        raise BadInput("a parameter has two ranges; give each one")
    with results_only() as show:
        with progress_bar("trials") as progress:
            result = tune(
                bidder,
                spans,
                Rules(**rules),
                seed,
                field=field,
                player=player,
                rounds=rounds,
                trials=trials,
                move_timeout=move_timeout,
                progress=progress,
            )
        show(as_json(result.to_dict()) if json else str(result))


def _range(text: str) -> tuple[str, Any]:
    name, _, span = text.partition("=")
    try:
        low, high, *step = span.split(":", 2)
        if step:
            return name, range(int(low), int(high) + 1, int(step[0]))
        return name, (float(low), float(high))
    except ValueError:
        raise BadInput(
            f"write a range as in weight=0:1.5, or high=9:14:1 for whole numbers, not {shown(text)}"
        ) from None
