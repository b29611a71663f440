import csv
import zipfile
from pathlib import Path

import attrs
import openpyxl
import pytest
from support import DIALS, SAMPLES

from ascenseur import AscenseurError
from ascenseur.apps.scorekeeper.spreadsheets.export import export_sheet
from ascenseur.apps.scorekeeper.spreadsheets.reading import read_sheet

LONG, WIDE = ((SAMPLES / name).read_text(encoding="utf-8") for name in ("long.csv", "wide.csv"))
TOTALS = [42, 22, 31]


def sheet_of(text, encoding="utf-8", **rules):
    Path("sheet.csv").write_bytes(text.encode(encoding, errors="replace"))
    return read_sheet(Path("sheet.csv"), rules)


def with_heading(text, heading):
    return heading + "\n" + text.partition("\n")[2]


def by_line(text, change):
    return "\n".join(change(line) for line in text.splitlines())


@pytest.mark.parametrize("name", ["long.csv", "wide.csv", "french-excel.csv"])
def test_the_samples(name):
    found = read_sheet(SAMPLES / name).to_dict()
    assert (found["totals"], found["winners"]) == ({"Zoé": 42, "Marc": 22, "Ирина": 31}, ["Zoé"])
    assert read_sheet(SAMPLES / name, {"scoring": "penalty"}).totals() == [41, 18, 29]


@pytest.mark.parametrize("text", [LONG, WIDE], ids=["long", "wide"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r\n,,,\r\n\r\n"),
        lambda text: "Friday, at Marc's; bid well\n\n" + text + "\nNext time at Zoé's\n",
        lambda text: text.replace(",", " ,\xa0"),
        lambda text: text.upper(),
        lambda text: text.replace(",2", ",2.0"),
        lambda text: text.replace(",2", ",2.00E+00").replace(",1", ",１"),
        lambda text: text.replace(",", ";").replace(";1", ";1,00"),
        lambda text: by_line(text, lambda line: f",{line},{'notes' if 'bid' in line else 'ha'}"),
        lambda text: by_line(
            text, lambda line: ",".join(f'"{c}"' for c in reversed(line.split(",")))
        ),
        lambda text: text + "Total,9,,12,9,4,4\n",
        lambda text: text + text.partition("\n")[0],
        lambda text: (
            text.replace("bid", "Заказ")
            .replace("tricks", "взятки")
            .replace("cards", "Карты")
            .replace("player", "Игрок")
            .replace("round", "Раунд")
        ),
        lambda text: (
            text.replace("bid", "Enchère").replace("tricks", "Levées").replace("cards", "Cartes")
        ),
    ],
)
def test_a_sheet_as_people_save_it_totals_the_same(text, saved):
    sheet = sheet_of(saved(text))
    assert (sorted(sheet.totals()), sheet.warnings) == (sorted(TOTALS), ())


@pytest.mark.parametrize(
    "text",
    [
        with_heading(
            WIDE, "Cards,Bid (Zoé),Tricks (Zoé),bid_Marc,tricks_Marc,Annonce de Ирина,Plis de Ирина"
        ),
        with_heading(WIDE, "Cards,Zoé,,Marc,,Ирина,\n,Bid,Won,Bid,Won,Bid,Won"),
        WIDE + "9,4,3,3,5,3,1\n",
        WIDE + "1,,,,,,\n2,,,,,,\n",
        by_line(LONG, lambda line: line if "Zoé" in line or "bid" in line else ",," + line[4:]),
        by_line(LONG, lambda line: line.partition(",")[2]),
        "\n".join(
            [
                LONG.splitlines()[0],
                *sorted(LONG.splitlines()[1:], key=lambda r: ("Zoé" not in r, r[4:])),
            ]
        ),
        "№ раунда," + LONG.partition(",")[2],
        LONG.replace("3,3,Zoé", "3,3,zoe\u0301"),
    ],
)
def test_other_layouts(text):
    assert sheet_of(text).to_dict()["totals"] == {"Zoé": 42, "Marc": 22, "Ирина": 31}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    assert sheet_of(LONG, encoding).to_dict()["totals"]["Zoé"] == 42


def test_russian_windows():
    russian = with_heading(LONG, "раунд,карты,игрок,заказ,взятки")
    assert sheet_of(russian, "cp1251").to_dict()["totals"]["Ирина"] == 31


def test_a_workbook_with_other_tabs():
    book = openpyxl.Workbook()
    book.active.append(["Shopping"])
    for title in ("Friday", "Saturday"):
        tab = book.create_sheet(title)
        for row in csv.reader(WIDE.splitlines()):
            tab.append([float(cell) if cell.isdigit() else cell for cell in row])
        book.save(f"{title}.xlsx")
    assert (
        read_sheet(Path("Friday.xlsx")).totals()
        == read_sheet(Path("Saturday.xlsx"), tab="Friday").totals()
        == TOTALS
    )
    with pytest.raises(AscenseurError, match=r"Friday, Saturday.*--tab"):
        read_sheet(Path("Saturday.xlsx"))


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (WIDE + "2,1,,0,,0,\n", r"row 7 (round 6) is not finished"),
        (LONG + "6,2,Zoé,1,1\n", "(round 6) is not finished"),
        (WIDE.replace("2,0,0,2,2,1,0", "2,0,0,2,2,0,0"), "hook forbids"),
    ],
)
def test_warnings(text, warning):
    sheet = sheet_of(text)
    assert len(sheet.lines) == 5
    assert [warning in each for each in sheet.warnings] == [True]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            (SAMPLES / "tricks-do-not-add-up.csv").read_text(encoding="utf-8"),
            r"row 4 \(round 3\).*add up to 4",
        ),
        (
            LONG.replace("2,2,Marc,2,2", "2,2,Marc,2.5,2"),
            "row 6: the bid of Marc must be a whole number",
        ),
        (LONG.replace("2,2,Marc,2,2", "2,2,Marc,3,2"), "row 6: Marc bids 3 with only 2"),
        (LONG.replace("2,2,Marc,2,2", "2,3,Marc,2,2"), "row 6: round 2 has 3 cards here"),
        (LONG.replace("2,2,Marc", "2,2,Zoé"), "row 6: Zoé is already in round 2"),
        (LONG.replace("2,2,Marc", "2,2,Mark"), "no row for Mark"),
        (LONG.replace("2,2,Marc", "2,2,"), "row 6: .*no player's name"),
        (WIDE.replace("1,0,0,0,1,0,0", "1,0,,0,1,0,0"), "row 6: the tricks cell of Zoé is blank"),
        (WIDE.replace("2,0,0,2,2,1,0", "2,,,,,,"), "row 3: the bid cell of Zoé is blank"),
        (WIDE.replace("Marc tricks", "Marc trucks"), "Marc' has no tricks column"),
        (LONG.replace("tricks", "tricks,bid"), "two columns could be the bid"),
        (
            by_line(LONG, lambda line: line if "Marc" in line or "bid" in line else ""),
            "2 to 12 players, not 1",
        ),
        (by_line(LONG, lambda line: "" if "Marc" in line else line), "the tricks add up to"),
        ("a,b\n1,2\n", "no row of headings"),
        ("", "no row of headings"),
        (LONG + "x" * 2_000_000, "larger than the limit"),
        ("PK\x03\x04 damaged", "not a readable .xlsx"),
    ],
    ids=lambda value: value[:30] if "\n" not in value else "",
)
def test_an_ambiguous_or_impossible_sheet_names_the_row_and_the_cause(text, message):
    with pytest.raises(AscenseurError, match=message):
        sheet_of(text)


def test_a_workbook_that_unpacks_too_large_is_refused():
    with zipfile.ZipFile("large.xlsx", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("xl/sharedStrings.xml", " " * 21_000_000)
    with pytest.raises(AscenseurError, match="unpacks to more"):
        read_sheet(Path("large.xlsx"))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
@pytest.mark.parametrize("names", [("=1+1", "Total", 'A, "B"'), ("@SUM(A1)", "'=x", "-007")])
def test_an_export_reads_back_and_holds_no_formula(name, names):
    sheet = attrs.evolve(sheet_of(LONG, scoring="rikiki"), names=names)
    export_sheet(sheet, Path(name))
    assert read_sheet(Path(name)) == sheet
    if name.endswith("xlsx"):
        assert {cell.data_type for cell in openpyxl.load_workbook(name).active["C"]} == {"s"}
    else:
        rows = csv.reader(
            Path(name).read_text(encoding="utf-8").splitlines(), delimiter=",\t"["tsv" in name]
        )
        assert not any(row[2].startswith(("=", "@", "-")) for row in rows)


def test_the_version_1_export_opens():
    assert read_sheet(SAMPLES / "sheet-v1.csv").totals() == [41, 18, 29]


def test_a_short_text_in_utf_8_keeps_its_names():
    text = "Cards\tPlayer\tBid\tTricks\r\n1\tИрина\t0\t1\r\n1\tFor\t0\t0\r\n1\tDe Niro\t1\t0\r\n"
    assert sheet_of(text).names == ("Ирина", "For", "De Niro")


@pytest.mark.parametrize(("players", "cards"), [(2, 26), (12, 10)])
def test_a_sheet_needs_no_deck(players, cards):
    rows = [f"1,{cards},P{n},{cards * (n == 0)},{cards * (n == 0)}" for n in range(players)]
    sheet = sheet_of("\n".join(["round,cards,player,bid,tricks", *rows]), scoring=DIALS)
    assert sheet.totals() == [10 + cards] + [5 + cards] * (players - 1)
