import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import check_outside_run, check_writable, progress_bar


def command(
    source: Annotated[
        Path, Argument(metavar="RECORDS|DIR", help="A file of records, or a stored run.")
    ],
    game: Annotated[int, Option(help="Which game, from 0.")] = 0,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page in place of stepping.")
    ] = None,
    review: Annotated[
        str | None, Option(metavar="BOT", help="Mark the points each decision lost.")
    ] = None,
    samples: Annotated[int, Option(help="Deals for each decision of a review.")] = 300,
    move_timeout: o.BotTimeout = 60,
) -> None:
    """Step through a recorded game."""
    from ..errors import BadInput
    from ..storage.files import write_text
    from ..table.review import review as marks_of
    from ..table.review import worst_table
    from ..table.story import find_game
    from ..terminal import replay
    from ..terminal.prompts import say

    check_writable(html)
    check_outside_run(source, html)
    if html and html.resolve() == source.resolve():
        raise BadInput(f"the page would replace {source}; give it another name")
    record, marks = find_game(source, game), []
    if review:
        with progress_bar("rounds") as progress:
            marks = marks_of(record, review, samples, progress, move_timeout)
    if html:
        from ..table.replay_page import replay_page

        write_text(html, replay_page(record, marks, review))
        say(f"Wrote {html}")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        replay.step_through(record, marks)
    else:
        replay.print_all(record, marks)
    if review:
        say("\n" + worst_table(record, marks).as_text())
