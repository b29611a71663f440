import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from . import options as o
from .output import as_json, progress_bar, results_only

if TYPE_CHECKING:
    from ..tournament.comparison import Comparison


@o.with_rule_flags
def command(
    a: Annotated[str, Argument(help="The bot on trial.")],
    b: Annotated[str, Argument(help="The bot to beat.")],
    field: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="The bot in the other seats. Repeat it for a mixed table. [default: heuristic]",
        ),
    ] = None,
    margin: Annotated[
        float, Option(help="A gap of fewer points a game counts as equivalent.")
    ] = 1.0,
    alpha: Annotated[float, Option(help="The chance of a wrong verdict.")] = 0.05,
    max_games: Annotated[
        int, Option(help="The most games to play, for both bots together.")
    ] = 100_000,
    seed: o.Seed = None,
    workers: o.Workers = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the games here. Run it again to resume.")
    ] = None,
    json: o.Json = False,
    move_timeout: o.MoveTimeout = None,
    memory_limit: o.MemoryLimit = None,
    on_fault: o.OnFault = None,
    scheduler: o.Scheduler = None,
    *,
    rules: o.RuleSettings,
) -> None:
    """Find whether one bot is better than another.

    A and B take the same seats and cards against the same opponents, and it stops as soon as A is
    clearly better, worse or equivalent, in points a game. It also stops if they keep making the
    same moves. If --max-games comes first, the verdict is undecided.
    """
    from ..engine.rules import Rules
    from ..stats import interval_text
    from ..tournament.comparison import compare

    with results_only() as show:
        with progress_bar("games", workers) as progress:

            def narrowing(so_far: "Comparison") -> None:
                reach = interval_text(so_far.low, so_far.high, "+.2f")
                interval = f"{so_far.difference:+.2f} a game ({reach})"
                if not so_far.differing_rounds:
                    interval = "the same moves so far"
                progress(so_far.games, max_games, interval)
                if workers == 0 or not sys.stderr.isatty():  # there is no bar
                    print(f"{so_far.games:,} games: {interval}", file=sys.stderr)

            chosen = o.given_only(
                field=field,
                move_timeout=move_timeout,
                memory_limit=memory_limit,
                on_fault=on_fault,
                scheduler=scheduler,
            )
            result = compare(
                a,
                b,
                rules=Rules(**rules),
                seed=seed,
                margin=margin,
                alpha=alpha,
                max_games=max_games,
                workers=workers,
                out=out,
                progress=narrowing,
                **chosen,
            )
        show(as_json(result.to_dict()) if json else str(result))
