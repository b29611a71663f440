import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from support import HOSTILE_NAME, SAMPLES, SHORT, house_rules

import ascenseur as asc

SAMPLE = SAMPLES / "game-v1.jsonl"


@settings(max_examples=15)
@given(house_rules())
def test_a_record_comes_back_whole(rules):
    record = asc.play_game(
        {HOSTILE_NAME * n: "random" for n in range(1, rules.players + 1)}, rules, 3
    )
    asc.write_records("games.jsonl", iter([record, record]))
    assert list(asc.read_records("games.jsonl")) == [record, record]


def test_the_version_1_sample_opens():
    (record,) = asc.read_records(SAMPLE)
    assert (record.names, record.totals) == (("Raises", "Zoé", "random"), (20, 10, 11))
    assert record.faults[0].kind == "exception"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_record_saved_by_an_editor_reads_the_same(encoding, line_end):
    line = json.dumps(json.loads(SAMPLE.read_text()), ensure_ascii=False)
    Path("saved.jsonl").write_bytes(f"{line} {line_end}{line_end}{line}".encode(encoding))
    assert list(asc.read_records("saved.jsonl")) == 2 * list(asc.read_records(SAMPLE))


def swap_first_two_cards(game):
    first, second, *rest = game["rounds"][1]["plays"].split()
    game["rounds"][1]["plays"] = " ".join([second, first, *rest])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda game: game.update(version=4), "version 4.*upgrade"),
        (lambda game: game.pop("format"), "ascenseur-game"),
        (lambda game: game["rules"].update(jokers=2), "unknown rules key 'jokers'"),
        (lambda game: game["rounds"].pop(), "need 3 rounds"),
        (lambda game: game["rounds"][0].update(hands=["AS"] * 3), "round 1: AS is dealt twice"),
        (lambda game: game["rounds"][0].update(dealer=0), "dealer must be seat 2"),
        (lambda game: game["rounds"][0].update(bids=[0, 0, 1]), "hook"),
        (lambda game: game["rounds"][0].update(bids=[0.5, 0, 0]), r"bids\[0\]"),
        (lambda game: game["rounds"][0].update(plays=""), "stops before its last card"),
        (lambda game: game["rounds"][1].update(trump="hearts"), "trumps must be none"),
        (lambda game: game.update(totals=[1, 2, 3]), "but its moves give"),
        (swap_first_two_cards, "round 2: seat 1 .*not in its hand"),
    ],
)
def test_a_wrong_record_is_refused_with_its_line_and_cause(damage, message):
    game = json.loads(SAMPLE.read_text())
    damage(game)
    Path("bad.jsonl").write_text(SAMPLE.read_text() + json.dumps(game))
    with pytest.raises(asc.AscenseurError, match=f"line 2: .*{message}"):
        list(asc.read_records("bad.jsonl"))


def test_the_games_before_a_cut_are_still_read():
    Path("cut.jsonl").write_text(SAMPLE.read_text() + SAMPLE.read_text()[:200])
    records = asc.read_records("cut.jsonl")
    assert next(records).rules.players == 3
    with pytest.raises(asc.AscenseurError, match="line 2: the record is cut off"):
        next(records)


def test_a_failed_write_leaves_the_old_file():
    Path("games.jsonl").write_text("old")
    with pytest.raises(asc.AscenseurError, match="expected a game record"):
        asc.write_records("games.jsonl", [asc.play_game(["random"] * 4, SHORT), "nonsense"])
    assert [path.read_text() for path in Path().iterdir()] == ["old"]
