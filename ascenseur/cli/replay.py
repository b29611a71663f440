import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import as_json, check_outside_run, check_writable, progress_bar

_REVIEWER = "heuristic"


def command(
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
    move_timeout: o.BotTimeout = 60,
) -> None:
    """Step through a recorded game, or review it."""
    from ..errors import BadInput
    from ..reporting.tables import plain_data
    from ..storage.files import write_text
    from ..table.review import review as marks_of
    from ..table.review import worst_table
    from ..table.seat_rating import people_in, rate_seat, ratings_table
    from ..table.story import find_game
    from ..terminal import replay
    from ..terminal.prompts import say

    check_writable(html)
    check_outside_run(source, html)
    if html and html.resolve() == source.resolve():
        raise BadInput(f"the page would replace {source}; give it another name")
    record, marks, ratings = find_game(source, game), [], []
    if review := review or _REVIEWER * json:
        with progress_bar("rounds") as progress:
            marks = marks_of(record, review, samples, progress, move_timeout)
            ratings = [rate_seat(record.rounds, record.names, s) for s in people_in(record.names)]
    if html:
        from ..table.replay_page import replay_page

        write_text(html, replay_page(record, marks, review, ratings))
    if json:
        mistakes = [mark for mark in marks if mark.lost]
        found = {"names": record.names, "totals": record.totals, "reviewer": review}
        print(as_json(plain_data(found | {"mistakes": mistakes, "ratings": ratings})))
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
    """A command line, with the usual bot after a `--review` that names none."""
    following = [*words[1:], "--"]
    return [
        f"--review={_REVIEWER}" if word == "--review" and after.startswith("--") else word
        for word, after in zip(words, following, strict=False)
    ]
