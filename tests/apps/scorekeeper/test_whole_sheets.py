"""A sheet is read whole, or refused."""

import re
import zipfile
from pathlib import Path

import attrs
import openpyxl
import pytest

from ascenseur import AscenseurError
from ascenseur.apps.scorekeeper.spreadsheets.export import export_sheet
from ascenseur.apps.scorekeeper.spreadsheets.grids import text_readings
from ascenseur.apps.scorekeeper.spreadsheets.headings import find_layout
from ascenseur.apps.scorekeeper.spreadsheets.reading import read_sheet
from ascenseur.apps.scorekeeper.spreadsheets.rounds import written_game

NAMES, TOTALS = ("Ann", "Bo", "Cy"), [32, 21, 11]
ROUNDS = ["1,1,1,1,0,0,1,0", "2,2,0,0,2,1,1,1", "3,3,1,1,1,1,0,1"]


def wide(names=NAMES, heading="{0} bid,{0} tricks"):
    return ["Round,Cards," + ",".join(map(heading.format, names)), *ROUNDS]


def label_first(names=NAMES):
    return wide(names, "Bid {0},Tricks {0}")


def two_rows(names=NAMES):
    return [wide(names, "{},")[0], "," + ",Bid,Won" * len(names), *ROUNDS]


def long(names=NAMES):
    return ["Round,Cards,Player,Bid,Tricks"] + [
        ",".join([*cells[:2], name, *cells[2 + 2 * seat : 4 + 2 * seat]])
        for cells in (line.split(",") for line in ROUNDS)
        for seat, name in enumerate(names)
    ]


def unnumbered(lines):
    return [line.partition(",")[2] for line in lines]


def with_column(lines, at, *cells):
    rows = [line.split(",") for line in lines]
    for row, cell in zip(rows, [*cells, *[""] * len(rows)], strict=False):
        row.insert(at, cell)
    return [",".join(row) for row in rows]


def read(lines):
    Path("sheet.csv").write_text("\n".join(lines), encoding="utf-8")
    return read_sheet(Path("sheet.csv"))


def assert_clean(sheet, names=NAMES):
    assert (sheet.names, sheet.totals(), sheet.warnings) == (names, TOTALS, ())


SHAPES = [wide, label_first, two_rows, long]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "name",
    [
        *("Total", "Sum", "Somme", "Итого", "Total Recall", "Bid", "Tricks", "Round", "Cards"),
        *("Player", "De Niro", "de Niro", "Of Mice", "For", "Ann's", "Ann-", "(Bo)", "7", "Points"),
    ],
)
def test_a_name_stays_as_written(shape, name):
    for names in ((name, "Bo", "Cy"), ("Ann", "Bo", name)):
        assert_clean(read(shape(names)), names)
        assert_clean(read(unnumbered(shape(names))), names)


@pytest.mark.parametrize(
    "heading",
    [
        "{0}'s bid,{0}'s tricks",
        "{0} (bid),{0} (tricks)",
        "{0} - bid,{0} - tricks won",
        "{0}: bid,{0}: tricks",
        "[{0}] bid,[{0}] tricks",
        "Bid For {0},Tricks For {0}",
        "Bid: {0},Tricks: {0}",
        "Tricks bid {0},Tricks won {0}",
    ],
)
def test_what_all_the_headings_share_is_no_part_of_a_name(heading):
    assert_clean(read(wide(heading=heading)))


@pytest.mark.parametrize("names", [("Ann", "Bo"), ("Sum", "Bid")])
@pytest.mark.parametrize("shape", SHAPES)
def test_two_players_are_found(shape, names):
    lines = [line.rsplit(",", 2)[0] if line in ROUNDS else line for line in shape(names)]
    grid = next(text_readings("\n".join(lines).encode()))
    game = written_game(grid, find_layout(grid))
    assert (tuple(game.names), len(game.rounds)) == (names, 3)


@pytest.mark.parametrize("note", ['"lucky', '"Big" win', "total disaster", "Total", "well, well"])
@pytest.mark.parametrize("at", [0, 2, 99])
@pytest.mark.parametrize("lines", [wide(), long(), unnumbered(wide()), unnumbered(long())])
def test_a_note_changes_nothing(lines, at, note):
    for row in range(len(lines) - 1):
        assert_clean(read(with_column(lines, at, "Notes", *[""] * row, note)))


@pytest.mark.parametrize(
    "lines",
    [
        with_column(wide(), 99, "Notes", '"two\nlines, 2, 3"'),
        with_column(long(), 2, "Notes", '"two\nlines"'),
        ["Played on,2024", *wide(), "Thanks, all, see you, soon"],
        [*wide(), "Total,6,2,2,3,2,2,2", "Score,,32,,21,,11,"],
        [*wide(), ",6,2,2,3,2,2,2"],
        [*wide(), "Winner,Ann,32", "Ann won with 32 points, Bo had 21, Cy had 11"],
        [*unnumbered(wide()), "6,2,2,3,2,2,2"],
        with_column([*unnumbered(wide()), ",32,,21,,11,"], 0, "", "", "", "", "Total"),
        [*long(), ",,Total,7,6"],
        [*long(), ",,Ann total,2,2", "Total,,Bo,3,2"],
        [*long()[:4], "1,1,Total,2,1", *long()[4:7], "2,2,Total,3,2", *long()[7:]],
        [*wide()[:3], wide()[0].upper(), ROUNDS[2]],
        unnumbered([*wide()[:3], wide()[0], ROUNDS[2]]),
        unnumbered([*two_rows()[:4], *two_rows()[:2], ROUNDS[2]]),
        unnumbered([*long()[:6], long()[0], *long()[6:]]),
        [two_rows()[0], "", *two_rows()[1:]],
        with_column(wide(), 99, "Total bid,Total tricks", "2,1", "3,2", "2,3"),
        with_column(wide(), 99, "Tricks bid,Tricks won", "2,1", "3,2", "2,3"),
        with_column(two_rows(), 99, "Sum,", "Bid,Won", "2,1", "3,2", "2,3"),
        with_column(wide(), 4, "Ann points,Ann's running total", "11,11", "10,21", "11,32"),
        with_column(two_rows(), 4, "", "Score", "11", "21", "32"),
        with_column(two_rows(), 99, "", "Dealer", "Ann", "Bo", "Cy"),
        with_column(wide(), 99, "Ann adjustment"),
        with_column(unnumbered(wide()), 0, "Round", "3rd", "Round 4", "5.0"),
        [line + "," * 1000 for line in wide()],
    ],
)
def test_an_ordinary_sheet_needs_no_warning(lines):
    assert_clean(read(lines))


def test_round_labels_give_the_order_and_show_a_gap():
    sheet = read(with_column(unnumbered(wide()), 0, "Round", "4th", "2.0", "1re"))
    assert [line.cards for line in sheet.lines] == [3, 2, 1]
    assert sheet.warnings == ("round 3 is missing",)


def test_a_round_that_happens_to_equal_the_sums_is_counted():
    lines = [*wide()[:3], "3,3,1,1,2,1,2,1"]
    assert read(lines).totals() == read(unnumbered(lines)).totals() == [32, 10, 11]


@pytest.mark.parametrize(
    ("lines", "warning"),
    [
        (with_column(wide(), 99, "Ann bonus", "", "5"), "column I ('Ann bonus')"),
        (with_column(wide(), 99, "Bo's excuse", "tired"), "column I"),
        (with_column(two_rows(), 4, "", "Extra", "5"), "column E ('Ann Extra')"),
        (with_column(wide(), 99, "Adjustment", "-5"), "column I ('Adjustment')"),
        (with_column(wide(), 99, "", "-5"), "column I has numbers but no heading"),
    ],
)
def test_a_column_that_is_not_counted_gives_a_warning(lines, warning):
    sheet = read(lines)
    assert sheet.totals() == TOTALS
    assert [warning in each for each in sheet.warnings] == [True]


@pytest.mark.parametrize(
    "lines",
    [
        with_column(wide(), 99, "Di guess,Di got", *["0,0"] * 3),
        with_column(two_rows(), 99, "Di,", "guess,got", *["0,0"] * 3),
    ],
)
def test_a_player_under_unknown_headings_gives_a_warning(lines):
    assert read(lines).warnings == (
        "column I ('Di guess') is not counted",
        "column J ('Di got') is not counted",
    )


OTHERS = ("Di", "Ed", "Flo")


@pytest.mark.parametrize("names", [NAMES, OTHERS])
@pytest.mark.parametrize("written", [list, unnumbered])
@pytest.mark.parametrize("second", SHAPES)
@pytest.mark.parametrize("first", SHAPES)
def test_a_second_game_is_refused(first, second, written, names):
    one, other = written(first()), written(second(names))
    gap = "," * one[0].count(",")
    beside = [f"{a},,{b}" for a, b in zip(one + [gap] * 9, other + [""] * 9, strict=False)]
    for lines in (one + other, beside):
        with pytest.raises(AscenseurError, match=r"row \d+"):
            read(lines)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (unnumbered(wide() + wide()), "row 6 may start a second game"),
        (unnumbered([*wide(), ",Game two", *ROUNDS]), "row 6 may start a second game"),
        (unnumbered([*wide(), ",Total,2,2,3,2,2,2", *ROUNDS]), "row 6 may start a second game"),
        (with_column(unnumbered(wide() + ROUNDS), 0, "Game", *"111222"), "row 5 starts a second"),
        (wide() + [line.replace(",", ";") for line in wide()], "row [56]"),
        (unnumbered([*wide(), "", ROUNDS[0], ROUNDS[0]]), "row 6 may start a second game"),
        (
            [re.sub(",[^,]*", "", line, count=1) for line in long() + long(OTHERS)],
            "row 12 may start a second game",
        ),
        (with_column(wide(), 99, "Sum bid,Sum trucks", *["0,0"] * 3), "'Sum' has no tricks"),
        (
            ["Cards,Notes,Player,Notes,Bid,Tricks", "1,,Ann,,0,0", "1,,Bo,,0,0", '1,"a,Cy,b",1,1'],
            "row 4: quotes seem to join several cells",
        ),
        ([ROUNDS[0], wide()[0], *ROUNDS[1:]], "row 1 looks like scores, but is above"),
        (with_column(wide(), 99, "Notes", '"lucky', 'he said"'), "row 2: .*stray quote"),
        (with_column(wide(), 0, "Notes", "a, 1"), "row 2 has more cells than the headings"),
        ([*wide()[:3], ROUNDS[2] + "," * 300 + "5"], "row 4 goes past the limit of 256 columns"),
        (["," * 300 + line for line in wide()], "past the limit of 256 columns"),
        (
            unnumbered([wide()[0], *[ROUNDS[0]] * 3, ",3,3,3,0,0,3,0"]),
            "row 5 could be a round or the sum",
        ),
        pytest.param(
            [wide()[0], *(f"{number},1,1,1,0,0,1,0" for number in range(1, 19_999))],
            "limit of 1,000 rounds",
            marks=pytest.mark.slow,
        ),
        (wide() + [ROUNDS[0]] * 20_000, "limit of 20,000 rows"),
    ],
)
def test_a_refusal_names_the_row_and_the_cause(lines, message):
    with pytest.raises(AscenseurError, match=message):
        read(lines)


@pytest.mark.parametrize("file", ["out.csv", "out.tsv", "out.xlsx"])
@pytest.mark.parametrize("rounds", [0, 1, 3])
@pytest.mark.parametrize(
    "names", [("Sum", "Ann total", "Total"), ("Player", "Bid", "Tricks"), ("1,2,3,4", '"Al', "7")]
)
def test_an_export_with_odd_names_reads_back(file, rounds, names):
    sheet = read(wide())
    sheet = attrs.evolve(sheet, names=names, lines=sheet.lines[:rounds])
    export_sheet(sheet, Path(file))
    assert read_sheet(Path(file)) == sheet


def workbook(lines, **cells):
    book = openpyxl.Workbook()
    for line in lines:
        book.active.append([int(c) if c.isdigit() else c or None for c in line.split(",")])
    for address, value in cells.items():
        book.active[address] = value
    book.save("sheet.xlsx")
    return Path("sheet.xlsx")


@pytest.mark.parametrize(
    ("lines", "cell"),
    [(wide(), "A4"), (wide(), "H4"), (wide(), "C1"), (two_rows(), "E1"), (long(), "C10")],
)
def test_a_formula_without_a_value_is_refused_by_its_cell(lines, cell):
    with pytest.raises(AscenseurError, match=f"cell {cell} is a formula with no stored value"):
        read_sheet(workbook(lines, **{cell: "=1+1"}))


def test_a_round_of_formulas_is_not_dropped():
    with pytest.raises(AscenseurError, match="cell A4 is a formula"):
        read_sheet(workbook([*wide()[:3], ",".join(["=1"] * 8)]))


def test_formulas_that_only_add_up_need_no_value():
    lines = with_column([*wide(), "Total" + ",=SUM(B2:B4)" * 7], 99, "Ann points", "=C2+10")
    assert_clean(read_sheet(workbook(lines)))


def test_stored_values_are_read_even_when_empty():
    with zipfile.ZipFile(workbook(wide(), H4="=1", A5='=""')) as file:
        parts = {name: file.read(name).decode() for name in file.namelist()}
    with zipfile.ZipFile("stored.xlsx", "w") as file:
        for name, text in parts.items():
            text = text.replace("<f>1</f>", "<f>1</f><v>1</v>")
            file.writestr(name, text.replace('<c r="A5"', '<c r="A5" t="str"'))
    assert_clean(read_sheet(Path("stored.xlsx")))


def test_a_workbook_past_the_column_limit_is_refused():
    with pytest.raises(AscenseurError, match="row 3 goes past the limit"):
        read_sheet(workbook(wide(), ZZ3=5))
