import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options as o
from .output import as_json, check_outside_run, check_writable


def command(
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
    json: o.Json = False,
    csv: o.Csv = None,
) -> None:
    """Write a stored tournament's results as one HTML page."""
    from ..reporting.text import printable
    from ..storage.files import write_text
    from ..tournament.display import standings_csv
    from ..tournament.reading import read_run
    from ..tournament.report import author_page, report_page

    stem = "report" if bot is None else "report-" + re.sub(r"[^\w#-]+", "_", bot)[:100]
    result, html = read_run(folder), html or folder / f"{stem}.html"
    check_writable(html, csv)
    check_outside_run(folder, html, csv)
    write_text(html, report_page(result) if bot is None else author_page(result, bot))
    if csv:
        write_text(csv, standings_csv(result))
    written = " and ".join(printable(str(path)) for path in (html, csv) if path)
    print(as_json(result.to_dict()) if json else f"{result}\n\nWrote {written}")
