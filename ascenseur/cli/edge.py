from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import BadInput
from . import options as o
from .output import as_json, check_writable, progress_bar, results_only


@o.with_rule_flags
def command(
    bots: Annotated[
        list[str],
        Argument(metavar="A B [C]...", help="A takes one seat, and B every other."),
    ],
    games: Annotated[
        int, Option(help="Games to play, rounded up so that each bot holds each seat.")
    ] = 400,
    seed: o.Seed = None,
    workers: o.Workers = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the result as a web page.")
    ] = None,
    json: o.Json = False,
    move_timeout: o.MoveTimeout = None,
    memory_limit: o.MemoryLimit = None,
    on_fault: o.OnFault = None,
    scheduler: o.Scheduler = None,
    *,
    rules: o.RuleSettings,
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
    chosen = o.given_only(
        move_timeout=move_timeout, memory_limit=memory_limit, on_fault=on_fault, scheduler=scheduler
    )
    settings = (Rules(**rules), games, seed, workers)
    result: Tabular
    with results_only() as show:
        with progress_bar("games", workers) as progress:
            if len(bots) == 2:
                result = edge(bots[0], bots[1], *settings, progress=progress, **chosen)
            else:
                result = cross_table(bots, *settings, progress=progress, **chosen)
        show(as_json(result.to_dict()) if json else result.as_text(in_colour=show.has_colour))
        if html:
            show.write(html, result.as_page("Edges"))
