"""Random games, written as people write them, give their true totals or a refusal."""

import csv
import io
from collections import Counter
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from ascenseur import AscenseurError
from ascenseur.apps.scorekeeper.spreadsheets.reading import read_sheet

NAMES = [
    *("Ann", "Bo", "Zoé", "Ирина", "Total", "Sum", "Somme", "Итого", "Bid", "Won", "Tricks"),
    *("Round", "Cards", "Player", "Notes", "De Niro", "Of Mice", "For", "Ann's", "Ann-", "(Bo)"),
    *("7", "12", "Total Recall", "Jean-Luc", 'Al "Ace"'),
]
NOTES = [
    *("lucky", '"lucky', 'said so"', '"', '"Big" win', "total disaster", "Total", "sum", "bid"),
    *("tricks", "well, well", "a;b", "a|b", "a\tb", "lucky, 3", "3", "1,2", "oh,", "two\nlines"),
]


@st.composite
def games(draw):
    """The names, and each round's cards, bids and tricks."""
    names = draw(st.lists(st.sampled_from(NAMES), min_size=3, max_size=5, unique=True))
    rounds = []
    for cards in draw(st.lists(st.integers(1, 4), min_size=1, max_size=5)):
        takers = [draw(st.sampled_from(names)) for _ in range(cards)]
        bids = [draw(st.integers(0, cards)) for _ in names]
        rounds.append((cards, bids, [takers.count(name) for name in names]))
    return names, rounds


def true_totals(names, rounds):
    return {
        name: sum(10 + bids[seat] for _, bids, tricks in rounds if bids[seat] == tricks[seat])
        for seat, name in enumerate(names)
    }


def laid_out(shape, names, rounds):
    """The rows of headings, and the rows under them."""
    if shape == "long":
        return [["Round", "Cards", "Player", "Bid", "Tricks"]], [
            [number, cards, *entry]
            for number, (cards, bids, tricks) in enumerate(rounds, 1)
            for entry in zip(names, bids, tricks, strict=True)
        ]
    rows = [
        [number, cards, *(value for pair in zip(bids, tricks, strict=True) for value in pair)]
        for number, (cards, bids, tricks) in enumerate(rounds, 1)
    ]
    if shape == "two rows":
        above = ["Round", "Cards", *(cell for name in names for cell in (name, ""))]
        return [above, ["", "", *["Bid", "Won"] * len(names)]], rows
    headings = [shape.format(name=n, label=label) for n in names for label in ("bid", "tricks")]
    return [["Round", "Cards", *headings]], rows


@st.composite
def sheets(draw):
    """The text, the true totals, and whether it is well-formed CSV with numbered rounds."""
    names, rounds = draw(games())
    shape = draw(st.sampled_from(["long", "two rows", "{name} {label}", "{label} {name}"]))
    headings, rows = laid_out(shape, names, rounds)
    is_numbered, is_quoted = draw(st.booleans()), draw(st.booleans())
    if not is_numbered:
        headings, rows = ([row[1:] for row in part] for part in (headings, rows))
    notes = st.just("") | st.sampled_from(NOTES if is_quoted else NOTES[:-1])
    for _ in range(draw(st.integers(0, 2))):
        column = draw(st.integers(0, len(rows[0])))
        for row in headings:
            row.insert(column, "Notes" if row is headings[-1] else "")
        for row in rows:
            row.insert(column, draw(notes))
    delimiter, text = draw(st.sampled_from(",;\t|")), io.StringIO()
    if is_quoted:
        csv.writer(text, delimiter=delimiter).writerows(headings + rows)
    else:
        text.writelines(delimiter.join(map(str, row)) + "\n" for row in headings + rows)
    return text.getvalue(), true_totals(names, rounds), is_quoted and is_numbered


def test_a_sheet_gives_its_true_totals_or_a_refusal():
    outcomes = Counter()

    @settings(max_examples=200)
    @given(sheets())
    def check(sheet):
        text, totals, is_beyond_doubt = sheet
        Path("sheet.csv").write_bytes(text.encode("utf-8"))
        try:
            found = read_sheet(Path("sheet.csv")).to_dict()["totals"]
        except AscenseurError:
            assert not is_beyond_doubt
            outcomes["refused"] += 1
        else:
            assert found == totals
            outcomes["read"] += 1

    check()
    assert outcomes["read"] > 4 * outcomes["refused"]
