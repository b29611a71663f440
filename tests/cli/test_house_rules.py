"""Every command plays the house rules that it is given."""

import json
from pathlib import Path

from support import ascenseur

import ascenseur as asc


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
    assert "Lost in all" in ascenseur("replay", "run", "--review", "heuristic").stdout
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
