import os
import sys
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import BadInput
from . import options as o
from .output import (
    as_json,
    check_outside_run,
    check_writable,
    is_standard_output,
    progress_bar,
    results_only,
)


@o.with_rule_flags
def command(
    bots: Annotated[
        list[str],
        Argument(
            metavar="BOT...", help="The bots, folders of bots, or a TOML file that lists them."
        ),
    ],
    games: Annotated[
        int | None,
        Option(help="Games to play, rounded up so that each bot holds each seat. [default: 400]"),
    ] = None,
    seed: o.Seed = None,
    workers: o.Workers = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Save the games in this folder, or resume the run in it."),
    ] = None,
    update: Annotated[
        bool | None,
        Option("--update", help="With --out: play the league's next round, on new deals."),
    ] = None,
    trust: o.Trust = None,
    field: Annotated[
        list[str] | None, Option(metavar="BOT", help="Seat each bot alone at a table of this one.")
    ] = None,
    rank_by: Annotated[
        str | None,
        Option(
            metavar="points|wins", help="Rank by mean score, or by games won. [default: points]"
        ),
    ] = None,
    records: Annotated[
        Path | None, Option(metavar="FILE", help="Write every game as JSON Lines.")
    ] = None,
    details: Annotated[
        bool, Option("--details", help="Also show every pair, hand size and place in the bidding.")
    ] = False,
    json: o.Json = False,
    csv: o.Csv = None,
    move_timeout: o.MoveTimeout = None,
    memory_limit: o.MemoryLimit = None,
    on_fault: o.OnFault = None,
    scheduler: o.Scheduler = None,
    *,
    rules: o.RuleSettings,
) -> None:
    """Rank bots, giving each the same cards.

    A BOT is heuristic, montecarlo:samples=500, my_bot.py:MyBot, package.module:Class or
    exec:COMMAND. NAME=BOT gives it a name, and a folder stands for all the bots in it.

    --players 3,4,5 plays at each of those tables, and ranks the bots over them all.
    """
    from ..players.specs import PROGRAM_FILE
    from ..storage.records import write_records
    from ..tournament.description import read_description
    from ..tournament.overall import EventResult
    from ..tournament.result import breakdown_tables, differences_table, standings_csv
    from ..tournament.run import run_tournament

    check_writable(records, csv)
    check_outside_run(out, records, csv)
    out, records, csv = (path and path.absolute() for path in (out, records, csv))
    settings = o.given_only(
        bots=bots,
        games=games,
        seed=seed,
        workers=workers,
        out=out,
        update=update,
        trust=trust,
        field=field,
        rank_by=rank_by,
        move_timeout=move_timeout,
        memory_limit=memory_limit,
        on_fault=on_fault,
        scheduler=scheduler,
    )
    tables = [rules]
    if (
        Path(bots[0]).suffix.lower() == ".toml"
        and not bots[0].startswith("exec:")
        and "=" not in bots[0]
        and Path(bots[0]).name.lower() != PROGRAM_FILE
    ):
        if len(bots) > 1:
            raise BadInput(f"{bots[0]} lists the bots, so do not name others with it")
        described, described_rules = read_description(file := Path(bots[0]).expanduser())
        settings = described | settings | {"bots": described["bots"]}
        tables = [o.overridden(each, rules) for each in described_rules]
        os.chdir(file.parent)  # its paths are relative to it

    with results_only() as show:
        try:
            with progress_bar("games", workers) as progress:
                result = run_tournament(
                    **settings, rules=_rules_of(tables), keep_games=bool(records), progress=progress
                )
        except KeyboardInterrupt:
            if "out" in settings:
                print("Stopped. The same command resumes the run.", file=sys.stderr)
            raise
        if result.is_league and "seed" not in settings and "out" not in settings:
            print(f"The seed was {result.seed}. Keep it from the authors.", file=sys.stderr)
        shown = result.tables()
        if result.differences:
            shown.insert(1, differences_table(result, every_pair=details))
        by_table = result.by_rules.values() if isinstance(result, EventResult) else [result]
        for each in by_table if details else ():
            shown += breakdown_tables(each, names_rules=each is not result)
        text = "\n\n".join(table.as_text() for table in shown)
        text = (
            as_json(result.to_dict() | {"games_played": result.games_played})
            if json
            else f"{text}\n\nDigest {result.digest}"
        )
        try:
            if is_standard_output(csv) or is_standard_output(records):
                print(text, file=sys.stderr)  # so that what is piped on is one whole file
            else:
                show(text)
        finally:
            if csv:
                show.write(csv, standings_csv(result))
            if records:
                with show.path_for(records) as target:
                    write_records(target, result.records())


def _rules_of(tables: list[o.RuleSettings]) -> Any:
    """Give one `Rules`, or a list of them if there are several tables or several sizes of one."""
    from ..engine.rules import Rules
    from ..errors import as_meant

    all_rules = []
    for settings in tables:
        sizes = settings.get("players")
        if isinstance(sizes, list):
            for size in sizes:
                at_that_size: o.RuleSettings = settings | {"players": as_meant(size)}
                all_rules.append(Rules(**at_that_size))
        else:
            all_rules.append(Rules(**settings))
    return all_rules[0] if len(all_rules) == 1 else all_rules
