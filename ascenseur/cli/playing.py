"""The commands for people at a table: `play`, `web`, `score` and `replay`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import BadInput, import_extra
from . import options
from .output import as_json, check_outside_run, check_writable, progress_bar

_REVIEWER = "heuristic"


@options.with_rule_flags
def play_command(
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
    move_timeout: options.BotTimeout = 60,
    *,
    rules: options.RuleSettings,
) -> None:
    """Play a game against bots. The same command resumes it."""
    from ..apps.play.match import Match
    from ..apps.saves import locked
    from ..apps.terminal.play import play
    from ..apps.terminal.prompts import Quit, ask_to_run, say

    check_writable(save)
    with locked(save):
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


@options.with_rule_flags
def web_command(
    bots: Annotated[
        list[str] | None, Argument(metavar="[BOT]...", help="Your own bots, to offer as opponents.")
    ] = None,
    port: Annotated[int, Option(help="The port to serve on. 0 takes any that is free.")] = 8152,
    lan: Annotated[
        bool, Option("--lan", help="Let friends' phones on this network in, by a QR code.")
    ] = False,
    browser: Annotated[bool, Option(help="Open the table in a browser.")] = True,
    seed: Annotated[int | None, Option(help="Fixes the deals of the next new game.")] = None,
    save: Annotated[Path, Option(metavar="FILE", help="Where the game is kept.")] = Path(
        "ascenseur-web.json"
    ),
    new: Annotated[bool, Option("--new", help="Set a saved game aside.")] = False,
    move_timeout: options.BotTimeout = 60,
    *,
    rules: options.RuleSettings,
) -> None:
    """Play with friends and bots in a browser.

    House rules given here fill in the page's form.
    """
    for module in ("fastapi", "uvicorn", "segno"):
        import_extra(module, "web")
    from ..apps.play.saved_game import put_away
    from ..apps.saves import locked
    from ..apps.terminal.prompts import ask_to_run
    from ..apps.web.hosts import Hosts
    from ..apps.web.server import listening, serve
    from ..apps.web.session import Session
    from ..engine.seeds import checked_seed

    check_writable(save)
    seed = None if seed is None else checked_seed(seed)
    with listening(port, lan) as listener, locked(save):
        kept = put_away(save) if new else None
        if kept:
            print(f"The earlier game is kept as {kept}.")
        hosts = Hosts(save) if lan else None
        with closing(Session(save, bots or (), rules, seed, move_timeout, ask_to_run)) as session:
            session.warm_up()
            serve(session, listener, hosts, opens_browser=browser)


@options.with_rule_flags
def score_command(
    file: Annotated[
        Path | None,
        Argument(metavar="[SHEET]", help="CSV, TSV or xlsx, or a game saved by this command."),
    ] = None,
    export: Annotated[
        Path | None, Option(metavar="FILE", help="Write a .csv, .tsv or .xlsx sheet.")
    ] = None,
    tab: Annotated[
        str | None, Option(metavar="NAME", help="Which tab of a workbook to read.")
    ] = None,
    save: Annotated[Path, Option(metavar="FILE", help="Where a live game is kept.")] = Path(
        "ascenseur-score.json"
    ),
    new: Annotated[bool, Option("--new", help="Set a saved game aside and start another.")] = False,
    page: Annotated[
        Path | None, Option(metavar="DIR", help="Write the score keeper for a phone, as files.")
    ] = None,
    json: options.Json = False,
    *,
    rules: options.RuleSettings,
) -> None:
    """Keep score live, or total a sheet from a spreadsheet."""
    from ..apps.names import result_line
    from ..apps.saves import check_same_rules, locked
    from ..apps.scorekeeper.scorebook import Scorebook
    from ..apps.scorekeeper.spreadsheets.export import checked_export, export_sheet
    from ..apps.scorekeeper.spreadsheets.reading import read_sheet
    from ..apps.terminal.keeper import keep_score
    from ..reporting.text import printable

    if page:
        from ..apps.web.pages import write_keeper

        if file or export or tab or new or json or rules:
            raise BadInput(
                "--page takes no other option; the players and the rules are chosen in the page"
            )
        index = printable(str(write_keeper(page)))
        print(f"Wrote {index}. Open it in a browser, or put the folder on any web host.")
        return
    if export:
        checked_export(export)
    live_game_file = None if file else save
    check_writable(export, live_game_file)
    if export and file and export.resolve() == file.resolve():
        raise BadInput(f"exporting to {export} would replace the sheet itself; give another name")
    if file is None:
        if json:
            raise BadInput(f"--json needs a file; for a live game that is {save}")
        with locked(save):
            book = keep_score(save, rules, new)
        if book and export:
            export_sheet(book.sheet(), export)
        return
    if file.suffix.lower() == ".json":
        book = Scorebook.load(file)
        check_same_rules(file, book.rules, rules)
        sheet = book.sheet()
        is_over = book.is_over
    else:
        sheet = read_sheet(file, rules, tab)
        is_over = sheet.looks_finished
    for warning in sheet.warnings:
        print(f"Warning: {printable(warning)}", file=sys.stderr)
    if export:
        export_sheet(sheet, export)
    if json:
        print(as_json(sheet.to_dict()))
        return
    print(sheet.table().as_text())
    if sheet.is_disputed:
        print("\nNo winner is named, as the sheet's own points follow another scoring.")
    elif sheet.lines:
        result = result_line(sheet.winners, max(sheet.totals()), is_over)
        print("\n" + printable(result))


def replay_command(
    source: Annotated[
        Path, Argument(metavar="RECORDS|DIR", help="A file of records, or a stored run.")
    ],
    game: Annotated[int, Option(help="Which game, counting from 0.")] = 0,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write the replay as a web page.")
    ] = None,
    review: Annotated[
        str | None,
        Option(
            metavar="[BOT]",
            help="Mark the mistakes, and rate each person. BOT finishes the imagined deals. "
            "[default: heuristic]",
        ),
    ] = None,
    samples: Annotated[int, Option(help="How many imagined deals a move is tried on.")] = 128,
    json: Annotated[bool, Option("--json", help="Print the review as one JSON object.")] = False,
    move_timeout: options.BotTimeout = 60,
) -> None:
    """Step through a recorded game, or review it."""
    from ..apps.play.replay import find_game
    from ..apps.play.review import review as review_game
    from ..apps.play.review import worst_table
    from ..apps.play.seat_rating import people_in, rate_seat, ratings_table
    from ..apps.terminal import replay
    from ..apps.terminal.prompts import say
    from ..errors import BadInput
    from ..reporting.tables import plain_data
    from ..storage.files import write_text

    check_writable(html)
    check_outside_run(source, html)
    if html and html.resolve() == source.resolve():
        raise BadInput(f"the page would replace {source}; give it another name")
    record = find_game(source, game)
    marks = []
    ratings = []
    if json and not review:
        review = _REVIEWER
    if review:
        with progress_bar("rounds") as progress:
            marks = review_game(record, review, samples, progress, move_timeout)
            for seat in people_in(record.names):
                ratings.append(rate_seat(record.rounds, record.names, seat))
    if html:
        from ..apps.play.replay import replay_page

        write_text(html, replay_page(record, marks, review, ratings))
    if json:
        mistakes = [mark for mark in marks if mark.lost]
        summary = {"names": record.names, "totals": record.totals, "reviewer": review}
        print(as_json(plain_data(summary | {"mistakes": mistakes, "ratings": ratings})))
        return
    if html:
        say(f"Wrote {html}")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        replay.step_through(record, marks)
    else:
        replay.print_all(record, marks)
    if review:
        say("\n" + worst_table(record, marks).as_text())
    if ratings:
        say("\n" + ratings_table(ratings).as_text())


def with_reviewer(words: list[str]) -> list[str]:
    """Give a command line in which a `--review` that names no bot names the default reviewer."""
    following = [*words[1:], "--"]
    return [
        f"--review={_REVIEWER}" if word == "--review" and after.startswith("--") else word
        for word, after in zip(words, following, strict=False)
    ]
