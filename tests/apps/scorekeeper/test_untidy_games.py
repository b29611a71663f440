"""Late players, adjustments and the like, in the score book, its file, sheets and a terminal."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support import DIALS, SAMPLES, ascenseur

from ascenseur import AscenseurError
from ascenseur.apps.scorekeeper.scorebook import Scorebook
from ascenseur.apps.scorekeeper.sheet import MISSED
from ascenseur.apps.scorekeeper.spreadsheets.export import export_sheet
from ascenseur.apps.scorekeeper.spreadsheets.reading import read_sheet

TOTALS = {"Zoé": 16, "Di": 22, "Marc": 10, "Ирина": 10}
WIDE = "Round,Cards,Ann bid,Ann tricks,Bo bid,Bo tricks,Cy bid,Cy tricks"


def enter(book, *counts):
    for count in counts:
        book.enter(count)


def untidy_book():
    book = Scorebook.new(["Zoé", "Marc", "Ирина"], {"peak": 3})
    enter(book, 1, 0, 1, 1, 0, MISSED)
    book.adjust(0, -5, "=misdeal, again")
    book.join("Di", 1)
    book.set_presence(2, plays=False)
    book.skip_round()
    book.resize_round(4)
    book.change_dealer(3)
    enter(book, 0, 2, 1, 0, 2, 2)
    book.add_round(1)
    enter(book, 0, 0, 0, 0, 0, MISSED)
    return book


def version_saved(book):
    book.save(Path("book.json"))
    assert Scorebook.load(Path("book.json")) == book
    return json.loads(Path("book.json").read_text())["version"]


def sheet_of(*lines, **rules):
    Path("sheet.csv").write_text("\n".join(lines), encoding="utf-8")
    return read_sheet(Path("sheet.csv"), rules)


def test_an_untidy_evening_and_its_undoing():
    book = untidy_book()
    assert book.sheet().to_dict()["totals"] == TOTALS
    assert [(each.cards, each.dealer) for each in book.rounds()] == [(1, 3), (4, 3), (1, 0), (2, 1)]
    book.end()
    assert book.is_over
    assert version_saved(book) == 5
    while len(book.entries) > 5:
        book.undo()
    assert (book.names, version_saved(book)) == (["Zoé", "Marc", "Ирина"], 5)


def test_who_arrives_after_the_bidding_plays_from_the_next_round():
    book = Scorebook.new(["Ann", "Bo"], {"schedule": [1, 1]})
    enter(book, 1, 1)
    book.join("Cy", 2)
    enter(book, 1, 0)
    assert [each.bids for each in book.rounds()] == [[1, 1, "out"], [None] * 3]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda book: book.enter(MISSED), "needs the tricks of a missed bid"),
        (lambda book: book.set_presence(0, plays=False), "at least 2 players"),
        (lambda book: book.join("ANN", 1), "different name"),
        (lambda book: book.adjust(2, 5), "seat must be"),
        (lambda book: book.adjust(0, 5, "x" * 201), "up to 200"),
        (lambda book: book.resize_round(53), "from 1 to 52"),
    ],
)
def test_a_refused_change_leaves_the_book_as_it_was(change, cause):
    book = Scorebook.new(["Ann", "Bo"], {"schedule": [3], "scoring": "penalty"})
    enter(book, 1, 1)
    with pytest.raises(AscenseurError, match=cause):
        change(book)
    assert (len(book.entries), book.names, book.turn.seat) == (2, ["Ann", "Bo"], 0)


def test_misses_must_leave_a_way_to_add_up():
    book = Scorebook.new(["Ann", "Bo"], {"schedule": [2], "hook": False})
    enter(book, 1, 1, 1)
    with pytest.raises(AscenseurError, match="cannot add up to 2"):
        book.enter(MISSED)


@pytest.mark.parametrize("file", ["out.csv", "out.tsv", "out.xlsx"])
def test_an_untidy_export_reads_back(file):
    sheet = untidy_book().sheet()
    export_sheet(sheet, Path(file))
    assert read_sheet(Path(file), {"peak": 3}) == sheet


def test_an_export_keeps_dials_and_an_adjustment_before_any_round():
    book = Scorebook.new(["Ann", "Bo"], {"scoring": DIALS})
    book.adjust(1, 20)
    for counts, totals in (((), [0, 20]), ((0, 0, 0, 1), [6, 19])):
        enter(book, *counts)
        export_sheet(book.sheet(), Path("out.csv"))
        assert read_sheet(Path("out.csv")).totals() == totals


def test_the_untidy_samples_open():
    assert Scorebook.load(SAMPLES / "score-v3.json").sheet().to_dict()["totals"] == TOTALS
    book = Scorebook.load(SAMPLES / "score-v4.json")
    assert (book.id, book.date) == ("1798272000000-k3x9qb", "2026-12-26T08:00:00Z")
    assert book.sheet().to_dict()["totals"] == {"Zoé": 9, "Di": 10, "Marc": 10}
    assert read_sheet(SAMPLES / "sheet-v2.csv").to_dict()["totals"] == TOTALS
    assert read_sheet(SAMPLES / "sheet-v3.csv").to_dict()["totals"] == TOTALS


@pytest.mark.parametrize(
    "lines",
    [
        [WIDE + ",Ann adjustment", "1,1,1,1,0,0,1,0,−5"],
        [WIDE + ",Ajustement de Ann,Motif", "1,1,1,1,0,0,1,0,-2,a", ",,,,,,,,-3,b"],
        [WIDE + ",Ann's adj", "1,1,1,made,0,✓,1,raté,-5"],
        [WIDE + ",Ann adjustment", "1,1,1,1,0,0,1,0,-5", "Total,1,1,1,0,0,1,0,-5"],
        ["Cards,Ann,,,Bo,,Cy,", ",Bid,Won,Поправка,Bid,Won,Bid,Won", "1,1,1,-5,0,0,out,out"],
        ["Cards,Player,Bid,Won,Adjustment", "1,Ann,1,1,", "1,Bo,0,0,-", "1,Cy,out,,", ",Ann,,,-5"],
    ],
)
def test_a_sheet_counts_adjustments_and_words(lines):
    sheet = sheet_of(*lines)
    assert sheet.totals() == [6, 10, 0]
    assert all("hook" in warning for warning in sheet.warnings)


@pytest.mark.parametrize(
    ("rows", "total", "warning"),
    [
        (["1,1,1,1,0,0,1,0,five"], 11, "cell I2 is not counted: an adjustment is a whole number"),
        (["1,1,1,1,0,0,1,0,-5", ",,,,,,,,-5"], 6, "cell I3 is not counted: it may add up"),
        (["1,1,1,1,0,0,1,0,", "Total,1,1,1,0,0,1,0,-5"], 11, "cell I3 is not counted"),
    ],
)
def test_a_doubtful_adjustment_gives_a_warning(rows, total, warning):
    sheet = sheet_of(WIDE + ",Ann adjustment", *rows)
    assert (sheet.totals()[0], [warning in each for each in sheet.warnings]) == (total, [True])


@pytest.mark.parametrize(
    ("row", "rules", "cause"),
    [
        ("1,1,1,1,0,0,out,1,", {}, "row 2: the bid of Cy must be a whole number"),
        ("1,1,1,1,0,missed,1,1,", {}, r"row 2 \(round 1\): .*add up to 2"),
        ("1,3,1,1,0,missed,1,0,", {"scoring": "penalty"}, "row 2.*needs the tricks"),
        ("1,1,1,1,0,0,,,", {}, "or 'out' for a player who sat out"),
    ],
)
def test_an_impossible_untidy_sheet_is_refused(row, rules, cause):
    with pytest.raises(AscenseurError, match=cause):
        sheet_of(WIDE + ",Ann adjustment", row, **rules)


def test_the_terminal_resumes_an_untidy_book_and_adds_to_it():
    shutil.copy(SAMPLES / "score-v3.json", "ascenseur-score.json")
    typed = (
        "in marc|out Nobody|adjust Marc|+3|tea|join Ed|Ирина|dealer Ed|cards 1|"
        "0|0|0|0|0|made|made|missed|made|made|fix 1||||||missed|skip|undo|end||"
    )
    shown = ascenseur("score", typed=typed.replace("|", "\n")).stdout
    for text in ("Round 4 of 5: Di deals 2", "Nobody is called", "Marc +3 (tea)", "Di wins"):
        assert text in shown
    assert Scorebook.load(Path("ascenseur-score.json")).sheet().totals() == [26, 32, 13, 20, 10]


@pytest.mark.parametrize(
    ("row", "totals"),
    [
        ("1,1,1,made,0,missed,1,missed", [11, 0, 0]),
        ("1,2,1,✓,2,✓,0,✓", [11, 12, 10]),
        ("1,2,0,made,0,0,1,1", [10, 10, 11]),
    ],
)
def test_marks_that_cannot_add_up_are_counted_with_a_warning(row, totals):
    sheet = sheet_of(WIDE, row)
    assert sheet.totals() == totals
    assert ["row 2" in each and "add up" in each for each in sheet.warnings] == [True]


@pytest.mark.parametrize("file", ["out.csv", "out.xlsx"])
@pytest.mark.parametrize(
    "scoring",
    [DIALS, [[7, -1, -2], [-3, 8, 0], [1, 2, 9]], lambda bid, won, size: 5 * size - bid - won],
)
def test_an_export_carries_a_scoring_that_has_no_name(scoring, file):
    book = Scorebook.new(["Ann", "Bo"], {"scoring": scoring, "peak": 2})
    enter(book, 0, 0, 0, 1, 2, 1, 2, 0)
    export_sheet(book.sheet(), Path(file))
    assert read_sheet(Path(file)).totals() == book.sheet().totals()


def test_a_game_keeps_its_identity_and_its_date():
    book = Scorebook.new(["Ann", "Bo", "Cy"])
    assert book.id != Scorebook.new(["Ann", "Bo"]).id
    assert version_saved(book) == 5
    for key in ("id", "date"):
        damaged = json.loads(Path("book.json").read_text()) | {key: "last Friday"}
        Path("damaged.json").write_text(json.dumps(damaged))
        with pytest.raises(AscenseurError, match=f"{key} is .*not 'last Friday'"):
            Scorebook.load(Path("damaged.json"))


def test_each_action_is_undone_and_redone_whole():
    book = Scorebook.load(SAMPLES / "score-v4.json")
    states = []
    while book.entries:
        states.append(book.sheet())
        book.undo()
    assert book.names == ["Zoé", "Marc"]
    assert all(each.totals()[1] == 10 for each in states if "Di" in each.names)
    for state in reversed(states):
        book.redo()
        assert book.sheet() == state
    book.undo()
    book.adjust(0, 1)
    with pytest.raises(AscenseurError, match="nothing to redo"):
        book.redo()


@pytest.mark.parametrize(
    ("names", "rules", "lowered"),
    [
        ("ABCDEF", {"peak": 10}, [(8, "turned"), (8, "none"), (8, "turned")]),
        (
            "ABCD",
            {"schedule": [1] * 8 + [9, 8, 1], "deck": 32},
            [(8, "none")] * 2 + [(1, "turned")],
        ),
    ],
)
def test_rounds_are_lowered_to_the_deck(names, rules, lowered):
    book = Scorebook.new(names, rules)
    book.lower_rounds()
    assert [(deal.cards, deal.trump) for deal in book.game.deals[8:11]] == lowered
    with pytest.raises(AscenseurError, match="deck is enough"):
        book.lower_rounds()


def test_the_terminal_names_its_steps_and_asks_before_bids_are_lost():
    typed = (
        "A,B,C,D,E|join F|E|lower|1|undo|redo|skip|n|cards 2||adjust A|-5|late|"
        "amend|1|-3||adjust B|4||amend|2|0|undo|0|0|0|0|out E|skip|y|quit|"
    )
    shown = ascenseur("score", typed=typed.replace("|", "\n")).stdout
    assert shown.count("a round needs 60 cards, and it has 52") == 1
    assert (shown.count("bids will be lost"), shown.count("Nothing has changed")) == (3, 2)
    for text in (
        "Undone: F bid 1, in round 1",
        "Redone: F bid 1, in round 1",
        "Undone: the change to an adjustment",
        "A -3 (late)",
        "the bids add up to 1, which the hook forbids",
    ):
        assert text in shown
    book = Scorebook.load(Path("ascenseur-score.json"))
    assert (book.sheet().totals()[:2], book.turn.cards) == ([-3, 4], 2)
    assert max(deal.cards for deal in book.game.deals) == 8


def test_a_change_of_names_is_a_step_of_its_own():
    book = Scorebook.load(SAMPLES / "score-v5.json")
    totals = book.sheet().totals()
    assert book.names == ["Zoé", "Marcel"]
    book.undo()
    assert (book.names, book.sheet().totals()) == (["Zoé", "Marc"], totals)
    book.redo()
    assert book.names == ["Zoé", "Marcel"]
    text = (SAMPLES / "score-v5.json").read_text(encoding="utf-8")
    Path("damaged.json").write_text(text.replace('"Marc"]', '"Marc", "Di"]'), encoding="utf-8")
    with pytest.raises(AscenseurError, match="2 different names"):
        Scorebook.load(Path("damaged.json"))


def test_the_terminal_says_what_happened_and_in_which_round():
    typed = "A|B||0|0|0|1|adjust A|-5|late|names|Al|B|undo|skip|skip|undo|end|undo|quit|"
    shown = ascenseur("score", "--peak", 2, typed=typed.replace("|", "\n")).stdout
    assert "Round 2: A -5 (late)" in shown
    undone = re.findall(r"Undone: ([^.]+)", shown)
    assert undone == ["the change of names", "the skipping of round 2", "the early end"]
    sheet = Scorebook.load(Path("ascenseur-score.json")).sheet()
    export_sheet(sheet, Path("sheet.csv"))
    assert read_sheet(Path("sheet.csv")).totals() == sheet.totals() == [5, 0]
