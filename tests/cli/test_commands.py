import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, HOSTILE_NAME, ROOT, SAMPLES, Terminal, ascenseur, refusal

import ascenseur as asc

FAULTY = ROOT / "tests" / "faulty_bots.py"


def result_of(*arguments):
    return json.loads(ascenseur(*arguments, "--json").stdout)


def test_help_and_import_load_nothing_heavy():
    script = "import sys, ascenseur.cli.main; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()
    assert "ascenseur.cli.playing" in loaded
    assert not {"numpy", "numba", "scipy", "pyarrow", "matplotlib", "rich", "cattrs"} & set(loaded)
    assert "tournament" in ascenseur("--help").stdout


def test_totalling_a_sheet_loads_no_compiler():
    command = [
        sys.executable,
        "-X",
        "importtime",
        *COMMAND[1:],
        "score",
        ROOT / "tests/samples/wide.csv",
    ]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "ascenseur.apps.scorekeeper.spreadsheets" in imports
    assert "numba" not in imports


def test_every_public_name_can_be_imported():
    assert all(getattr(asc, name) for name in asc.__all__)
    assert all(getattr(asc.research, name) for name in asc.research.__all__)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("workers", [0, 2])
def test_json_mirrors_the_library_whatever_bots_print(workers):
    flags = "--players 5 --schedule 2,3 --trump rotating --hook 3 --scoring rikiki --no-trump-peak"
    bots = [f"{FAULTY}:Prints", f"{FAULTY}:Cheats", "heuristic"]
    found = result_of(
        "tournament",
        *bots,
        *flags.split(),
        "--games",
        9,
        "--workers",
        workers,
        "--records",
        "games.jsonl",
    )
    rules = asc.Rules(
        5, schedule=[2, 3], trump="rotating", hook=3, scoring="rikiki", no_trump_peak=True
    )
    result = asc.run_tournament(bots, rules, 9, found["seed"], workers=0)
    assert (found["digest"], found["games"]) == (result.digest, 10)
    assert [s["mean_score"] for s in found["standings"]] == [s.mean_score for s in result.standings]
    assert list(asc.read_records("games.jsonl")) == list(result.records())


def test_a_toml_tournament_its_csv_and_its_report():
    Path("event").mkdir()
    Path("event/mine.py").write_text((ROOT / "tests" / "faulty_bots.py").read_text())
    bots = f'{json.dumps(HOSTILE_NAME)} = "mine.py:Lowest"\n"Zoé" = "random"'
    text = f'games = 8\nseed = 3\nout = "run"\n[bots]\n{bots}\n[rules]\npeak = 2\n'
    Path("event/cup.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    shown = ascenseur(
        "tournament", "event/cup.toml", "--games", 12, "--csv", "table.csv", "--details"
    ).stdout
    assert "12 games: 4 players, up-down with a peak of 2, classic scoring; seed 3" in shown
    assert "Bids made by bidding position" in shown
    assert "\x1b" not in shown
    assert {
        row["name"][:3] for row in csv.DictReader(Path("table.csv").read_text().splitlines())
    } == {"'=1", "Zoé"}
    assert result_of("report", "event/run")["digest"] in shown
    assert Path("event/run/report.html").read_text().startswith("<!doctype html>")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_rules_file_with_flags_on_top(encoding):
    Path("rules.toml").write_bytes(
        '# Chez Zoé\r\nScoring = "Penalty"\r\nno-trump-peak = false\r\n'.encode(encoding)
    )
    sheet = SAMPLES / "long.csv"
    assert result_of("score", sheet, "--rules", "rules.toml")["totals"]["Zoé"] == 41
    assert (
        result_of("score", sheet, "--rules", "rules.toml", "--scoring", "classic")["totals"]["Zoé"]
        == 42
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tournament random random --players 9", "from 2 to 8, not 9"),
        ("tournament random random --players 7 --peak 8", "does not fit"),
        ("tournament random huristic", "did you mean heuristic"),
        ("tournament random montecarlo:samples=-1", "samples must be"),
        ("tournament random random --rules bad.toml", "unknown rules key 'scorng'"),
        ("tournament random random --schedule 3,x", "whole numbers"),
        ("tournament random random --csv no/where.csv", "no folder"),
        ("tournament bad.toml", "unknown key 'scorng'"),
        ("compare random random --alpha 2", "alpha must be"),
        ("report .", "not a stored run"),
        ("replay bad.toml", "line 1"),
        ("check random --position nonsense", "cut off or mistyped"),
        ("bidding nobody", "unknown bidder"),
        ("advise --hand AS,AS", "dealt twice"),
        ("score missing.csv", "cannot read missing.csv"),
        ("play random random --players 5", "4 bots, not 2"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(arguments, message):
    Path("bad.toml").write_text('scorng = "penalty"')
    assert message in refusal(*arguments.split())


def test_compare_and_edge():
    done = ascenseur(
        "compare", "heuristic", "random", "--field", "random", "--peak", 2, "--workers", 1
    )
    assert "heuristic is better than random" in done.stdout
    assert done.stderr.count(" games: ") > 1
    found = result_of("edge", "heuristic", "random", "--peak", 2, "--seed", 1, "--workers", 1)
    assert (
        found["mean"] == asc.edge("heuristic", "random", asc.Rules(peak=2), seed=1, workers=1).mean
    )


def test_a_terminal_shows_a_progress_bar():
    terminal = Terminal("tournament", "heuristic", "random", "--workers", 1)
    terminal.wait_for("400/400")
    assert terminal.finish() == 0
    assert "95% interval" in terminal.text


def test_bots_lists_parameters():
    listing = result_of("bots")
    assert [each["name"] for each in listing["bots"]] == [
        "expert",
        "heuristic",
        "ismcts",
        "montecarlo",
        "random",
        "textbook",
    ]
    assert "rollout=heuristic" in ascenseur("bots").stdout
    first, others = ascenseur("bots", "heuristic").stdout.split("The other parameters")
    assert re.findall(r"(\w+)=", first) == ["correction", "bid_try", "spoil"]
    assert "bid_hunger=" in others


def test_help_groups_the_commands_by_job_and_sets_the_house_rules_apart():
    assert re.search(
        r"Write a bot:\n  new-bot.*Rank bots:\n  tournament", ascenseur("-h").stdout, re.S
    )
    own, rules = ascenseur("edge", "--help").stdout.split("House rules:")
    assert own.startswith("Usage: ascenseur edge A B [C]... [OPTIONS]")
    assert ("--games" in own, "--peak" in own, "--peak" in rules) == (True, False, True)


@pytest.mark.parametrize("text", ["", "# players = 5\n", "[rules]\n"])
def test_an_empty_rules_file_gets_a_warning(text):
    Path("empty.toml").write_text(text)
    said = ascenseur("tournament", "random", "random", "--games", 4, "--rules", "empty.toml").stderr
    assert "Warning: empty.toml sets no rule" in said


def test_check_fails_with_status_1():
    assert "FAILED  legal" in ascenseur("check", f"{FAULTY}:Raises", status=1).stdout


def test_bidding_and_advise():
    flags = "--players 3,4 --peak 2 --rounds 300 --regret-hands 30 --csv b.csv --html b.html"
    found = result_of("bidding", "zero", "heuristic", *flags.split())
    assert [each["name"] for each in found["bidders"]] == ["heuristic", "zero"]
    assert "table_size" in Path("b.csv").read_text()
    assert "<svg" in Path("b.html").read_text()
    advice = result_of("advise", "--hand", "AS KS 3h 2d", "--turned", "9S", "--bids", "1,0,0")
    assert (advice["best"], [each["bid"] for each in advice["bids"]]) == (2, [0, 1, 2, 4])


def test_numbers_and_spaces_as_people_paste_them():
    Path("rules.toml").write_text('players =\xa0"5"\npeak = 2.0\n', encoding="utf-8")
    rules = result_of("tournament", "random", "random", "--rules", "rules.toml")["rules"]
    assert (rules["players"], rules["peak"]) == (5, 2)


def test_a_newcomers_slips_are_explained():
    Path("mine.py").write_text("def total(view):\n    return sum(view.bids)\n")
    assert "heuristic:bidder=mine.py:total" in refusal("tournament", "mine.py:total", "random")
    failed = ascenseur("bidding", "mine.py:total", "--rounds", 8, status=2)
    assert "(mine.py:2). Hand" in failed.stderr
    assert "under 800 games" in str(asc.compare("heuristic", "random", max_games=8, workers=0))
