import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import BadInput
from . import options as o
from .output import as_json, check_writable


@o.with_rule_flags
def command(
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
    json: o.Json = False,
    *,
    rules: o.RuleSettings,
) -> None:
    """Keep score live, or total a sheet from a spreadsheet."""
    from ..reporting.text import printable
    from ..table.saves import check_same_rules, held
    from ..table.scorebook import Scorebook
    from ..table.sheet import result_line
    from ..table.sheets.export import checked_export, export_sheet
    from ..table.sheets.reading import read_sheet
    from ..terminal.keeper import keep_score

    if page:
        from ..web.pages import write_keeper

        if file or export or tab or new or json or rules:
            raise BadInput(
                "--page takes no other option; the players and the rules are chosen in the page"
            )
        index = printable(str(write_keeper(page)))
        print(f"Wrote {index}. Open it in a browser, or put the folder on any web host.")
        return
    check_writable(export and checked_export(export), None if file else save)
    if export and file and export.resolve() == file.resolve():
        raise BadInput(f"exporting to {export} would replace the sheet itself; give another name")
    if file is None:
        if json:
            raise BadInput(f"--json needs a file; for a live game that is {save}")
        with held(save):
            book = keep_score(save, rules, new)
        if book and export:
            export_sheet(book.sheet(), export)
        return
    if file.suffix.lower() == ".json":
        book = Scorebook.load(file)
        check_same_rules(file, book.rules, rules)
        sheet, is_over = book.sheet(), book.is_over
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
        print("\n" + printable(result_line(sheet.winners, max(sheet.totals()), is_over)))
