"""Every command plays the house rules that it is given."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from support import ROOT, SAMPLES, Terminal, ascenseur, refusal

import ascenseur as asc
from ascenseur.apps.play.match import Match
from ascenseur.apps.play.review import review
from ascenseur.apps.scorekeeper.scorebook import Scorebook
from ascenseur.players.positions import view_from_code


def result_of(*arguments):
    return json.loads(ascenseur(*arguments, "--json").stdout)


def test_the_first_leader_in_every_command():
    flags = "--first-leader", "dealer", "--schedule", "1,2"
    bots = "expert", "montecarlo:samples=8", "heuristic", "random"
    ascenseur("tournament", *bots, *flags, "--games", 4, "--out", "run", "--records", "games.jsonl")
    records = list(asc.read_records("games.jsonl"))
    assert records == list(asc.read_run("run").records())
    assert all(each.plays[0][0] == each.dealer for game in records for each in game.rounds)
    assert "first leader dealer" in ascenseur("report", "run").stdout
    assert "Lost to mistakes" in ascenseur("replay", "run", "--review", "heuristic").stdout
    for command in (("compare", "--max-games", 8), ("edge", "--games", 4)):
        assert result_of(*command, *bots[2:], *flags)["rules"]["first_leader"] == "dealer"
    bench = result_of("bidding", "zero", *flags, "--rounds", 40, "--regret-hands", 8)
    assert bench["rules"][0]["first_leader"] == "dealer"
    # Without trumps, a lone ace wins for sure only if it is led.
    assert [result_of("advise", "--hand", "AH", *given)["best"] for given in ((), flags)] == [1, 0]
    ascenseur("play", "heuristic", *flags, typed="0\nquit\n")
    assert " led" in ascenseur("play", typed="quit\n").stdout.split("(dealer)")[1].split("\n")[0]
    ascenseur("score", *flags, typed="Ann, Bo, Cy\nquit\n")
    assert json.loads(Path("ascenseur-score.json").read_text())["rules"]["first_leader"] == "dealer"


@pytest.mark.parametrize("table", ["french-club", "rikiki", "family"])
def test_the_example_tables_are_played_stored_and_reviewed(table):
    flags = "--rules", ROOT / "examples" / "rules" / f"{table}.toml", "--peak", 2
    program = "exec:" + shlex.join([sys.executable, str(ROOT / "examples" / "exec_bot.py")])
    found = result_of("tournament", "expert", program, *flags, "--games", 1, "--out", "run")
    assert [each["faults"] for each in found["standings"]] == [0, 0]
    stored = asc.read_run("run")
    assert (stored.digest, stored.rules) == (found["digest"], asc.Rules(**found["rules"]))
    assert review(stored.record(0), "heuristic", 10, lambda *_: None)
    bench = asc.bench_bidders(
        ["heuristic", "random"], stored.rules, rounds=600, regret_hands=90, samples=40, seed=1
    )
    assert bench.bidders[0].regret < bench.bidders[1].regret
    assert asc.research.write_decisions(stored, "decisions.parquet") > 0


def test_flags_for_every_rule():
    flags = (
        "--players 2 --deck 24 --peak 1 --trump hearts,none --bidding sealed --blind --duty beat "
        "--trump-lead broken --scoring made={points=5,per_card=2},missed={per_off=-1}"
    )
    assert asc.Rules(**result_of("edge", "random", "random", *flags.split())["rules"]) == asc.Rules(
        2,
        deck=24,
        peak=1,
        trump=["hearts", "none"],
        bidding="sealed",
        blind=True,
        duty="beat",
        trump_lead="broken",
        scoring={"made": {"points": 5, "per_card": 2}, "missed": {"per_off": -1}},
    )
    assert "at 2 seats" in ascenseur("check", "random", *flags.split()).stdout
    assert "jokers are not played" in refusal("play", "--jokers")


def test_advice_for_a_blind_or_a_sealed_bid():
    blind = "advise", "--players", 3, "--blind", "--turned", "5S"
    assert result_of(*blind, "--shown", "2H 3H")["best"] == 1
    assert "--shown" in refusal(*blind, "--hand", "AS")
    sealed = "advise", "--bidding", "sealed", "--hand", "AH"
    assert [result_of(*sealed, "--place", place)["best"] for place in (1, 4)] == [1, 0]


def test_a_blind_round_with_sealed_bids_on_the_screen():
    rules = asc.Rules(8, blind=True, bidding="sealed", peak=2)
    flags = "--players", 8, "--blind", "--bidding", "sealed", "--peak", 2
    terminal = Terminal("play", "heuristic", *flags, "--seat", 7, "--seed", 1)
    terminal.wait_for("quit): ")
    rows = terminal.text.splitlines()[3:11]
    faces = [
        str(hand[0])[0].replace("T", "10") + hand[0].suit.symbol
        for hand in asc.Round.deal(rules, 1).hands
    ]
    assert [row.split()[1:] for row in rows[:7]] == [["0", face] for face in faces[:7]]
    assert faces[7] not in terminal.text
    terminal.process.sendline("quit")
    assert terminal.finish() == 0


def test_the_score_keeper_takes_twelve_players_and_hands_that_no_deck_deals():
    numbers = [9] + [0] * 10 + ["0!"] + [9] + [0] * 11
    typed = "\n".join([",".join("ABCDEFGHIJKL"), *map(str, numbers), "", ""])
    assert "A wins with 19" in ascenseur("score", "--schedule", 9, typed=typed).stdout
    assert result_of("score", "ascenseur-score.json")["totals"]["L"] == 10


def test_the_version_2_samples_open():
    (record,) = asc.read_records(SAMPLES / "game-v2.jsonl")
    assert record == asc.read_run(SAMPLES / "run-v2").record(0)
    assert (record.rules.duty, record.totals) == ("beat", (11, 33))
    asc.research.write_decisions(SAMPLES / "run-v2", "new.parquet")
    old = pq.read_table(SAMPLES / "decisions-v2.parquet")
    assert pq.read_table("new.parquet", columns=old.column_names).to_pylist() == old.to_pylist()
    assert Scorebook.load(SAMPLES / "score-v2.json").sheet().totals() == [11, 6]
    shutil.copy(SAMPLES / "play-v2.json", "game.json")
    assert Match.open(Path("game.json")).game.round.bids[0] == 1
    for version, code in enumerate((SAMPLES / "positions.txt").read_text().split(), 1):
        view = view_from_code(code)
        assert (view.rules.blind, view.bids.count(None)) == (version == 2, 2)
