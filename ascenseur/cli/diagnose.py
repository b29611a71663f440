from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import as_json, check_writable, progress_bar, results_only


@o.with_rule_flags
def command(
    bot: Annotated[str, Argument(help="A built-in name or a file, such as my_bot.py.")],
    field: o.Field = "heuristic",
    rounds: Annotated[int, Option(help="How many rounds the bot plays.")] = 1_000,
    samples: Annotated[int, Option(help="How many imagined deals a move is tried on.")] = 64,
    examples: Annotated[int, Option(help="How many mistakes of each kind to show.")] = 3,
    decisions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write every judged decision to this .csv or .parquet file."),
    ] = None,
    seed: o.Seed = None,
    json: o.Json = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Show which kinds of mistake cost a bot points a round, with examples."""
    from ..engine.rules import Rules
    from ..tournament.decision_table import check_decisions_file
    from ..tournament.diagnosis import diagnose

    if decisions:
        check_decisions_file(decisions)
        check_writable(decisions)
    with results_only() as show:
        with progress_bar("rounds") as progress:
            result = diagnose(
                bot,
                Rules(**rules),
                field,
                rounds,
                seed,
                samples=samples,
                examples=examples,
                move_timeout=move_timeout,
                progress=progress,
            )
        show(as_json(result.to_dict()) if json else str(result))
        if decisions:
            result.write_decisions(decisions)
