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
    authors: Annotated[
        bool, Option("--authors", help="Also write DIR/report-NAME.html for every entrant.")
    ] = False,
    json: o.Json = False,
    csv: o.Csv = None,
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
        written.append(f"a page for each of the {len(author_files)} authors in {folder}")
    if csv:
        write_text(csv, standings_csv(result))
        written.append(str(csv))
    summary = f"{result}\n\nWrote {printable(' and '.join(written))}"
    print(as_json(result.to_dict()) if json else summary)
