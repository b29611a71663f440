"""The commands that rank bots: `tournament`, `compare`, `rate`, `edge` and `report`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..errors import BadInput
from . import options
from .output import (
    as_json,
    check_outside_run,
    check_writable,
    is_standard_output,
    progress_bar,
    results_only,
)

if TYPE_CHECKING:
    from ..tournament.comparison import Comparison
    from ..tournament.overall import EventResult
    from ..tournament.result import TournamentResult


@options.with_rule_flags
def tournament_command(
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
    seed: options.Seed = None,
    workers: options.Workers = None,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Save the games in this folder, or resume the run in it."),
    ] = None,
    update: Annotated[
        bool | None,
        Option("--update", help="With --out: play the league's next round, on new deals."),
    ] = None,
    trust: options.Trust = None,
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
    json: options.Json = False,
    csv: options.Csv = None,
    move_timeout: options.MoveTimeout = None,
    memory_limit: options.MemoryLimit = None,
    on_fault: options.OnFault = None,
    scheduler: options.Scheduler = None,
    *,
    rules: options.RuleSettings,
) -> None:
    """Rank bots, giving each the same cards.

    A BOT is heuristic, montecarlo:samples=500, my_bot.py:MyBot, package.module:Class or
    exec:COMMAND. NAME=BOT gives it a name, and a folder stands for all the bots in it.

    --players 3,4,5 plays at each of those tables, and ranks the bots over them all.
    """
    from ..storage.records import write_records
    from ..tournament.description_file import read_description
    from ..tournament.result import standings_csv
    from ..tournament.run import run_tournament

    check_writable(records, csv)
    check_outside_run(out, records, csv)
    # A tournament file changes the working folder, so resolve these against the original folder.
    out, records, csv = (path and path.absolute() for path in (out, records, csv))
    settings = options.given_only(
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
    settings_by_table = [rules]
    if _is_tournament_file(bots[0]):
        if len(bots) > 1:
            raise BadInput(f"{bots[0]} lists the bots, so do not name others with it")
        file = Path(bots[0]).expanduser()
        file_settings, file_rules = read_description(file)
        settings = file_settings | settings | {"bots": file_settings["bots"]}
        settings_by_table = [options.overridden(each, rules) for each in file_rules]
        os.chdir(file.parent)  # the paths in the file are relative to its folder

    with results_only() as show:
        try:
            with progress_bar("games", workers) as progress:
                result = run_tournament(
                    **settings,
                    rules=_rules_of(settings_by_table),
                    keep_games=bool(records),
                    progress=progress,
                )
        except KeyboardInterrupt:
            if "out" in settings:
                print("Stopped. The same command resumes the run.", file=sys.stderr)
            raise
        if result.is_league and "seed" not in settings and "out" not in settings:
            print(f"The seed was {result.seed}. Keep it from the authors.", file=sys.stderr)
        if json:
            text = as_json(result.to_dict() | {"games_played": result.games_played})
        else:
            text = _tournament_text(result, details)
        try:
            if is_standard_output(csv) or is_standard_output(records):
                print(text, file=sys.stderr)  # standard output must hold only the piped file
            else:
                show(text)
        finally:
            if csv:
                show.write(csv, standings_csv(result))
            if records:
                with show.path_for(records) as target:
                    write_records(target, result.records())


def _is_tournament_file(word: str) -> bool:
    """Tell a tournament's TOML file from a bot's spec that happens to end in `.toml`."""
    from ..players.specs import PROGRAM_FILE

    is_a_spec = word.startswith("exec:") or "=" in word or Path(word).name.lower() == PROGRAM_FILE
    return Path(word).suffix.lower() == ".toml" and not is_a_spec


def _tournament_text(result: "TournamentResult | EventResult", details: bool) -> str:
    from ..tournament.overall import EventResult
    from ..tournament.result import breakdown_tables, differences_table

    tables = result.tables()
    if result.differences:
        tables.insert(1, differences_table(result, every_pair=details))
    if details:
        by_table = result.by_rules.values() if isinstance(result, EventResult) else [result]
        for each in by_table:
            tables += breakdown_tables(each, names_rules=each is not result)
    return "\n\n".join([*(table.as_text() for table in tables), f"Digest {result.digest}"])


def _rules_of(tables: list[options.RuleSettings]) -> Any:
    """Give one `Rules`, or a list of them if there are several tables or several sizes of one."""
    from ..engine.rules import Rules
    from ..errors import as_meant

    all_rules = []
    for settings in tables:
        sizes = settings.get("players")
        if isinstance(sizes, list):
            for size in sizes:
                at_that_size: options.RuleSettings = settings | {"players": as_meant(size)}
                all_rules.append(Rules(**at_that_size))
        else:
            all_rules.append(Rules(**settings))
    return all_rules[0] if len(all_rules) == 1 else all_rules


@options.with_rule_flags
def compare_command(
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
    seed: options.Seed = None,
    workers: options.Workers = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Store the games here. Run it again to resume.")
    ] = None,
    json: options.Json = False,
    move_timeout: options.MoveTimeout = None,
    memory_limit: options.MemoryLimit = None,
    on_fault: options.OnFault = None,
    scheduler: options.Scheduler = None,
    *,
    rules: options.RuleSettings,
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

            def report_progress(so_far: "Comparison") -> None:
                bounds = interval_text(so_far.low, so_far.high, "+.2f")
                interval = f"{so_far.difference:+.2f} a game ({bounds})"
                if not so_far.differing_rounds:
                    interval = "the same moves so far"
                progress(so_far.games, max_games, interval)
                if workers == 0 or not sys.stderr.isatty():  # there is no bar
                    print(f"{so_far.games:,} games: {interval}", file=sys.stderr)

            run_options = options.given_only(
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
                progress=report_progress,
                **run_options,
            )
        show(as_json(result.to_dict()) if json else str(result))


@options.with_rule_flags
def rate_command(
    bots: Annotated[
        list[str],
        Argument(metavar="BOT...", help="Built-in names or files. NAME=BOT gives one a name."),
    ],
    field: options.Field = "expert",
    rounds: Annotated[int, Option(help="How many rounds each bot plays.")] = 500,
    samples: Annotated[int, Option(help="How many imagined deals a move is tried on.")] = 64,
    seed: options.Seed = None,
    json: options.Json = False,
    workers: options.Workers = None,
    move_timeout: options.BotTimeout = 60,
    *,
    rules: options.RuleSettings,
) -> None:
    """Rate bots in a few hundred rounds, with most of the luck removed.

    Each bot plays at a table of the --field bot. Its rating is the points a round that it scores,
    less what the field bot would score in its seat. Several bots get the same deals.
    """
    from ..analysis.rating import rate
    from ..engine.rules import Rules

    with results_only() as show:
        with progress_bar("rounds", workers) as progress:
            result = rate(
                bots,
                Rules(**rules),
                field,
                rounds,
                seed,
                samples=samples,
                workers=workers,
                move_timeout=move_timeout,
                progress=progress,
            )
        # With a single bot, the JSON also has that bot's figures at its top level.
        only_rating = result.ratings[0].to_dict() if len(bots) == 1 else {}
        show(as_json(only_rating | result.to_dict()) if json else str(result))


@options.with_rule_flags
def edge_command(
    bots: Annotated[
        list[str],
        Argument(metavar="A B [C]...", help="A takes one seat, and B every other."),
    ],
    games: Annotated[
        int, Option(help="Games to play, rounded up so that each bot holds each seat.")
    ] = 400,
    seed: options.Seed = None,
    workers: options.Workers = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the result as a web page.")
    ] = None,
    json: options.Json = False,
    move_timeout: options.MoveTimeout = None,
    memory_limit: options.MemoryLimit = None,
    on_fault: options.OnFault = None,
    scheduler: options.Scheduler = None,
    *,
    rules: options.RuleSettings,
) -> None:
    """Measure the points a round by which A beats a table of B.

    With three or more bots, it seats each at a table of each other, and shows a heat map.
    """
    from ..analysis.cross_table import cross_table
    from ..engine.rules import Rules
    from ..reporting.tables import Tabular
    from ..tournament.comparison import edge

    if len(bots) < 2:
        raise BadInput("name at least two bots: one for a seat, and one for the rest of the table")
    check_writable(html)
    run_options = options.given_only(
        move_timeout=move_timeout, memory_limit=memory_limit, on_fault=on_fault, scheduler=scheduler
    )
    settings = (Rules(**rules), games, seed, workers)
    result: Tabular
    with results_only() as show:
        with progress_bar("games", workers) as progress:
            if len(bots) == 2:
                result = edge(bots[0], bots[1], *settings, progress=progress, **run_options)
            else:
                result = cross_table(bots, *settings, progress=progress, **run_options)
        show(as_json(result.to_dict()) if json else result.as_text(in_colour=show.has_colour))
        if html:
            show.write(html, result.as_page("Edges"))


def report_command(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run stored with --out.")],
    html: Annotated[
        Path | None,
        Option(
            "--html", "--out", metavar="FILE", help="Where to write it. [default: DIR/report.html]"
        ),
    ] = None,
    bot: Annotated[
        str | None,
        Option(metavar="NAME", help="Write DIR/report-NAME.html, for that bot's author."),
    ] = None,
    authors: Annotated[
        bool, Option("--authors", help="Also write DIR/report-NAME.html for every entrant.")
    ] = False,
    json: options.Json = False,
    csv: options.Csv = None,
) -> None:
    """Write a stored tournament's results as one HTML page."""
    from ..reporting.text import printable
    from ..storage.files import write_text
    from ..tournament import report
    from ..tournament.reading import read_run
    from ..tournament.result import standings_csv

    result = read_run(folder)
    author_files = {name: folder / file for name, file in report.page_names(result).items()}
    if bot is None:
        page = report.report_page(result)
        html = html or folder / "report.html"
    else:
        page = report.author_page(result, bot)
        html = html or author_files[bot]
    check_writable(html, csv)
    check_outside_run(folder, html, csv)
    write_text(html, page)
    written = [str(html)]
    if authors:
        for name, path in author_files.items():
            write_text(path, report.author_page(result, name))
        written.append(f"each author's page (in {folder})")
    if csv:
        write_text(csv, standings_csv(result))
        written.append(str(csv))
    summary = f"{result}\n\nWrote {printable(' and '.join(written))}"
    print(as_json(result.to_dict()) if json else summary)
