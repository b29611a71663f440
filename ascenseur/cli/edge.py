from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import as_json, progress_bar, results_only


@o.with_rule_flags
def command(
    a: Annotated[str, Argument(help="The bot that takes one seat.")],
    b: Annotated[str, Argument(help="The bot in every other seat.")],
    games: Annotated[
        int, Option(help="Games to play, rounded up so that each bot holds each seat.")
    ] = 400,
    seed: o.Seed = None,
    workers: o.Workers = None,
    json: o.Json = False,
    move_timeout: o.MoveTimeout = None,
    memory_limit: o.MemoryLimit = None,
    on_fault: o.OnFault = None,
    scheduler: o.Scheduler = None,
    *,
    rules: o.RuleSettings,
) -> None:
    """Measure the points a round by which A beats a table of B."""
    from ..engine.rules import Rules
    from ..tournament.comparison import edge

    chosen = o.given_only(
        move_timeout=move_timeout, memory_limit=memory_limit, on_fault=on_fault, scheduler=scheduler
    )
    with results_only() as show:
        with progress_bar("games") as progress:
            result = edge(a, b, Rules(**rules), games, seed, workers, progress=progress, **chosen)
        show(as_json(result.to_dict()) if json else str(result))
