"""Sheets whose headings, points or hands say more than their bids and tricks."""

from itertools import accumulate
from pathlib import Path

import pytest
from support import ascenseur

from ascenseur import AscenseurError, Rules
from ascenseur.apps.scorekeeper.spreadsheets.export import export_sheet
from ascenseur.apps.scorekeeper.spreadsheets.reading import read_sheet

NAMES = ("Ann", "Bo", "Cy")
# Each round's cards, and each player's bid and tricks.
ROUNDS = [
    (1, [(1, 1), (0, 0), (1, 0)]),
    (2, [(0, 0), (2, 1), (1, 1)]),
    (3, [(1, 1), (1, 1), (0, 1)]),
    (2, [(2, 0), (1, 1), (0, 1)]),
    (1, [(0, 0), (0, 1), (0, 0)]),
]
TOTALS = {"classic": [42, 32, 21], "rikiki": [40, 30, 16]}


def read(rows, **settings):
    Path("sheet.csv").write_text("\n".join(",".join(map(str, row)) for row in rows), "utf-8")
    return read_sheet(Path("sheet.csv"), settings)


def long_rows(by_player=False):
    """Give rows of the player, the round, the cards, the bid and the tricks."""
    rows = [
        [name, number, cards, *entry]
        for number, (cards, entries) in enumerate(ROUNDS, 1)
        for name, entry in zip(NAMES, entries, strict=True)
    ]
    return sorted(rows) if by_player else rows


def points_under(scoring):
    """Give each player's points, round by round."""
    rules = Rules(scoring=scoring)
    return [[rules.points(*entries[seat]) for _, entries in ROUNDS] for seat in range(len(NAMES))]


def long_with(heading, figures):
    rows = [[*row, figures[NAMES.index(row[0])][row[1] - 1]] for row in long_rows()]
    return [["Player", "Round", "Cards", "Bid", "Tricks", heading], *rows]


def wide_with(heading, figures):
    rows = [["Cards", *(f"{name} {label}" for name in NAMES for label in ("bid", "won", heading))]]
    for index, (cards, entries) in enumerate(ROUNDS):
        cells = [(*entry, figures[seat][index]) for seat, entry in enumerate(entries)]
        rows.append([cards, *sum(cells, ())])
    return rows


def two_rows_with(heading, figures):
    names = ["", *(cell for name in NAMES for cell in (name, "", ""))]
    return [names, ["Cards", *["Bid", "Won", heading] * 3], *wide_with(heading, figures)[1:]]


def running(points):
    return [list(accumulate(each)) for each in points]


@pytest.mark.parametrize("by_player", [True, False])
@pytest.mark.parametrize(
    "heading", ["Hand Number", "Hand", "Deal", "Deal No.", "Hand #", "Numéro de donne", "Step"]
)
def test_a_long_sheet_totals_in_either_order_whatever_names_its_rounds(heading, by_player):
    headings = ["Player Name", heading, "Cards Dealt", "Tricks Bid", "Tricks Taken"]
    sheet = read([headings, *long_rows(by_player)])
    assert (sheet.totals(), sheet.warnings) == (TOTALS["classic"], ())
    assert [line.cards for line in sheet.lines] == [1, 2, 3, 2, 1]


def test_hand_gives_the_order_of_rows_that_are_shuffled():
    sheet = read([["Player", "Hand", "Cards", "Bid", "Tricks"], *long_rows()[::-1]])
    assert sheet.lines[0].bids == (1, 0, 1)
    assert [line.cards for line in sheet.lines] == [1, 2, 3, 2, 1]


@pytest.mark.parametrize("by_player", [True, False])
@pytest.mark.parametrize("beside", ["Round", "Notes"])
def test_hand_is_the_size_where_the_tricks_add_up_to_it(beside, by_player):
    sheet = read([["Player", beside, "Hand", "Bid", "Tricks"], *long_rows(by_player)])
    assert (sheet.totals(), sheet.warnings) == (TOTALS["classic"], ())


def test_hand_is_a_note_where_it_lists_cards():
    sheet = read(long_with("Hand", [["AS KH"] * 5] * 3))
    assert (sheet.totals(), sheet.warnings) == (TOTALS["classic"], ())


def test_a_last_row_that_adds_up_every_column_is_no_player():
    rows = long_rows(by_player=True)
    sums = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
    sheet = read([["Player", "Hand", "Cards", "Bid", "Tricks"], *rows, ["Total", *sums]])
    assert (sheet.totals(), sheet.warnings) == (TOTALS["classic"], ())


def test_a_sheet_by_player_that_lacks_a_row_is_refused():
    rows = [[name, *rest] for name, _, *rest in long_rows(by_player=True)]
    del rows[6]
    with pytest.raises(AscenseurError, match="row 8: round 2 has 3 cards here, but 2 above"):
        read([["Player", "Cards", "Bid", "Tricks"], *rows])


@pytest.mark.parametrize(
    ("layout", "cell"), [(long_with, "F2"), (wide_with, "D2"), (two_rows_with, "D3")]
)
@pytest.mark.parametrize(
    ("heading", "kept"), [("Points", list), ("Score", running), ("Running total", running)]
)
def test_a_sheets_own_points_show_its_scoring(layout, cell, heading, kept):
    assert read(layout(heading, kept(points_under("classic")))).warnings == ()
    rows = layout(heading, kept(points_under("rikiki")))
    cause = f"cell {cell} says 12, but classic scoring gives 11; .* give --scoring rikiki"
    with pytest.raises(AscenseurError, match=cause):
        read(rows)
    sheet = read(rows, scoring="rikiki")
    assert (sheet.totals(), sheet.winners, sheet.warnings) == (TOTALS["rikiki"], ["Ann"], ())


def test_no_winner_is_named_under_a_scoring_that_the_sheet_shows_to_be_wrong():
    assert read(long_with("Points", points_under("penalty")), scoring="tricks").winners == []
    done = ascenseur("score", "sheet.csv", "--scoring", "tricks")
    assert "cell F4 says -1, but tricks scoring gives 0" in done.stderr
    assert "fit penalty scoring" in done.stderr
    assert "No winner is named" in done.stdout
    assert "wins" not in done.stdout


def test_a_slip_in_the_points_is_named_and_can_be_overruled():
    points = points_under("classic")
    points[1][2] = 12
    for kept, cause in ((list, "F9 says 12, .* gives 11"), (running, "F9 says 22, .* gives 21")):
        rows = long_with("Score", kept(points))
        with pytest.raises(AscenseurError, match=f"{cause}; correct the cell"):
            read(rows)
        sheet = read(rows, scoring="classic")
        assert (sheet.totals(), sheet.winners) == (TOTALS["classic"], ["Ann"])
        assert len(sheet.warnings) == 1


def test_a_last_row_of_totals_shows_the_scoring_too():
    rows = wide_with("notes", [[""] * 5] * 3)

    def with_totals(totals):
        return [*rows, ["Score", *(cell for total in totals for cell in (total, "", ""))]]

    with pytest.raises(
        AscenseurError, match=r"cell B7 says 40, but classic scoring gives 42.*rikiki"
    ):
        read(with_totals(TOTALS["rikiki"]))
    for totals in (TOTALS["classic"], [4, 4, 2]):  # the second adds up the bids
        assert read(with_totals(totals)).totals() == TOTALS["classic"]


@pytest.mark.parametrize("heading", ["Rank", "Final place", "Total bids", "Total tricks"])
def test_a_column_that_is_not_of_points_is_not_held_against_the_scoring(heading):
    assert read(long_with(heading, [[1] * 5, [2] * 5, [3] * 5])).totals() == TOTALS["classic"]


def test_an_export_can_be_scored_again_in_another_way():
    export_sheet(read(long_with("Points", points_under("classic"))), Path("clean.csv"))
    sheet = read_sheet(Path("clean.csv"), {"scoring": "rikiki"})
    assert (sheet.totals(), sheet.winners, sheet.warnings) == (TOTALS["rikiki"], ["Ann"], ())


def with_hands(hands):
    rows = [[size, size, size, 1, 0] for size in map(int, hands.split())]
    return [["Cards", "Ann bid", "Ann tricks", "Bo bid", "Bo tricks"], *rows]


@pytest.mark.parametrize(
    ("hands", "row"),
    [
        ("1 2 3 2 1 1 2 3 2 1", 7),
        ("1 2 3 2 1 1 2", 7),
        ("1 2 3 3 2 1 1 2 3 3 2 1", 8),
        ("3 2 1 2 3 3 2 1 2 3", 7),
        ("1 2 3 1 2 3", 5),
        ("4 3 2 1 4 3 2 1", 6),
        ("1 2 3 2 1 4 3 2 1", 7),
    ],
)
def test_a_second_lift_is_refused_unless_the_sheet_or_the_user_says_that_it_is_one_game(hands, row):
    rows, sizes = with_hands(hands), list(map(int, hands.split()))
    with pytest.raises(AscenseurError, match=f"row {row} may start a second game.*--schedule"):
        read(rows)
    numbered = [[number or "Round", *cells] for number, cells in enumerate(rows)]
    totals = [sum(10 + size for size in sizes), 0]
    assert read(numbered).totals() == read(rows, schedule=sizes).totals() == totals


@pytest.mark.parametrize(
    "hands",
    ["1 2 3 3 2 1", "3 2 1 1 2 3", "1 1 1 2 3 2 1 1 1", "1 2 3 3 3 2 1", "5 5 5 5", "1 3 5 3 1"],
)
def test_one_lift_with_repeated_hands_is_one_game(hands):
    assert len(read(with_hands(hands)).lines) == len(hands.split())
