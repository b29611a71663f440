"""One event over several tables."""

import csv
import json
import shutil
from pathlib import Path
from statistics import fmean

import pytest
from leagues import SEED, contents, hand_in, ignores_faults, standing, write
from support import SAMPLES, Cautious, ascenseur, refusal

import ascenseur as asc

TABLES = [asc.Rules(3, peak=2), asc.Rules(5, peak=3)]
BOTS = ["heuristic", "random"]


class FailsAtFive(Cautious):
    def bid(self, view):
        assert view.rules.players < 5
        return super().bid(view)


def event(bots=BOTS, tables=TABLES, games=30, **settings):
    return asc.run_tournament(bots, tables, games, **{"seed": SEED, "workers": 0} | settings)


def test_each_table_weighs_the_same_in_points_a_round():
    result = event()
    assert list(result.by_rules) == TABLES
    for overall in result.standings:
        a_round = [
            standing(table, overall.name).mean_score / len(rules.hand_sizes)
            for rules, table in result.by_rules.items()
        ]
        assert overall.mean_score == pytest.approx(fmean(a_round))
        assert overall.low < overall.mean_score < overall.high
    first, second = result.standings
    (difference,) = result.differences
    assert (first.name, first.rank, second.rank) == ("heuristic", 1, 2)
    assert difference.mean == pytest.approx(first.mean_score - second.mean_score)
    assert difference.significant


def test_a_tables_games_do_not_depend_on_the_other_tables():
    both, one = event(), event(tables=TABLES[1:])
    assert both.by_rules[TABLES[1]].digest == one.by_rules[TABLES[1]].digest
    assert both.digest != one.digest


def test_its_records_and_rounds_run_through_the_tables():
    result = event(games=10)
    records = list(result.records())
    assert [result.record(game) for game in range(result.games)] == records
    assert [records[0].rules, records[-1].rules] == TABLES
    rounds = result.rounds()
    by_game = rounds.to_pandas().groupby("game")["points"].sum()
    assert list(by_game) == [sum(each.totals) for each in records]
    assert len(rounds["block"].unique()) == result.blocks
    assert asc.mean_by(rounds, "points", "rules")["rules"].to_pylist() == list(map(str, TABLES))


@ignores_faults
def test_a_fault_names_its_game_in_the_whole_event():
    result = event({"fussy": FailsAtFive, "random": "random"}, games=10)
    reports = standing(result, "fussy").fault_reports
    assert reports
    assert all(report.fault in result.record(report.game).faults for report in reports)


def test_different_scorings_are_ranked_by_wins_or_refused():
    tables = [asc.Rules(peak=2), asc.Rules(peak=2, scoring="rikiki")]
    with pytest.raises(asc.AscenseurError, match="rank by wins"):
        event(tables=tables)
    result = event(tables=tables, rank_by="wins")
    shares = [standing(table, "heuristic").win_rate for table in result.by_rules.values()]
    assert result.standings[0].win_rate == pytest.approx(fmean(shares))


@pytest.mark.parametrize(
    ("tables", "cause"), [([], "from 1 to"), (TABLES * 2, "twice"), ([3, 4], "Rules")]
)
def test_bad_tables(tables, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        event(tables=tables)


def test_a_stopped_event_resumes_to_the_same_result():
    def stop_at_the_second_table(played, wanted):
        if played > 30:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        event(out="run", progress=stop_at_the_second_table)
    resumed = event(out="run", seed=None, games=60)
    assert resumed.digest == event(games=60).digest == asc.read_run("run").digest
    assert 0 < resumed.games_played <= resumed.games - 30
    assert event(out="run", games=60).games_played == 0


def test_a_folder_that_holds_something_else_is_refused_untouched():
    event(out="event")
    asc.run_tournament(BOTS, TABLES[0], 6, seed=1, workers=0, out="single")
    before = contents(".")
    for cause, settings in (
        ("other tables", {"out": "event", "tables": TABLES[:1]}),
        ("seed", {"out": "event", "seed": 2}),
        ("textbook", {"out": "event", "bots": ["textbook", "random"]}),
        ("event", {"out": "event", "tables": TABLES[0]}),
        ("single", {"out": "single"}),
    ):
        with pytest.raises(asc.AscenseurError, match=cause):
            event(**settings)
    assert contents(".") == before


def test_the_flag_and_the_file_give_the_same_event():
    head = 'bots = ["heuristic", "random"]\ngames = 10\nseed = 1\nworkers = 0\npeak = 2\n'
    write("list.toml", head + "players = [3, 5]\n")
    write("tables.toml", head + "[[rules]]\nplayers = 3\n[[rules]]\nplayers = 5\n")
    flags = [*BOTS, "--games", 10, "--seed", 1, "--workers", 0, "--peak", 2, "--players", "3,5"]
    expected = event(tables=[asc.Rules(players, peak=2) for players in (3, 5)], games=10, seed=1)
    for arguments in (flags, ["list.toml"], ["tables.toml"]):
        data = json.loads(ascenseur("tournament", *arguments, "--json").stdout)
        assert (data["digest"], len(data["by_rules"])) == (expected.digest, 2)
    assert "points a round" in ascenseur("tournament", *flags, "--details").stdout
    assert "players" in refusal("tournament", *BOTS, "--players", "3,x")
    assert "players" in refusal("edge", *BOTS, "--players", "3,4")


@pytest.mark.slow
def test_a_league_over_two_weeks_and_two_table_sizes():
    hand_in("ann", step=-1, body="print('ann thinks')")
    hand_in("bo", step=1)
    write("subs/cy.py", "class Cy")
    command = ["tournament", "subs", "--field", "random", "--players", "3,4", "--peak", 3]
    command += ["--games", 24, "--out", "league"]
    ascenseur(*command)
    first = asc.read_run("league")
    ascenseur("report", "league", "--authors")

    hand_in("ann", step=0, body="print('ann thinks')")
    assert "--update" in refusal(*command)
    assert "League round 2" in ascenseur(*command, "--update").stdout
    assert not list(Path("league").glob("*.html"))
    second = asc.read_run("league")
    assert second.seed != first.seed
    assert asc.read_run("league/earlier/1").digest == first.digest

    ascenseur("report", "league", "--authors", "--csv", "grades.csv")
    lines = Path("grades.csv").read_text("utf-8-sig").splitlines()
    grades = {row["name"]: row for row in csv.DictReader(lines)}
    assert float(grades["ann"]["mean_score"]) == standing(second, "ann").mean_score
    assert float(grades["ann"]["previous_score"]) == standing(first, "ann").mean_score
    assert "SyntaxError" in grades["cy"]["set_aside"]
    pages = {page.name: page.read_text() for page in Path("league").glob("*.html")}
    assert [name for name, page in pages.items() if "ann thinks" in page] == ["report-ann.html"]
    seeds = [second.seed, *(table.seed for table in second.by_rules.values())]
    assert not any(str(seed) in page for seed in seeds for page in pages.values())


@ignores_faults
@pytest.mark.slow
def test_a_late_entrant_gets_the_stored_deals_and_each_table_is_charted():
    source = "from ascenseur.bots import TextbookBot\nclass Bot(TextbookBot): pass"
    for path in ("subs/ann.py", "late/di.py"):
        Path(path).parent.mkdir()
        Path(path).write_text(source)
    asc.run_tournament("subs", TABLES, 8, field="random", out="league")
    league = asc.read_run("league")
    assert json.loads(ascenseur("report", "league", "--authors", "--json").stdout)["seed"] == (
        league.seed
    )
    late = asc.run_tournament("late", league.rules, 8, league.seed, field="random")
    assert late.standings[0].mean_score == league.standings[0].mean_score
    page = Path("league/report-ann.html").read_text()
    assert page.count("<h2>Bid against tricks taken: ") == len(TABLES)


def test_check_takes_the_table_sizes_of_an_event():
    shown = ascenseur("check", "random", "--players", "3,5").stdout
    assert "at 3 seats" in shown and "at 5 seats" in shown and "at 4 seats" not in shown


def test_an_entrant_that_is_withdrawn_at_one_table_has_no_overall_rank():
    hand_in("ann")
    hand_in("bo", top="import os", body="view.rules.players == 5 and os._exit(1)")
    result = event("subs", field="random", games=10, workers=1)
    assert [(each.name, each.rank) for each in result.standings] == [("ann", 1), ("bo", None)]
    assert standing(result.by_rules[TABLES[0]], "bo").rank
    assert "withdrawn" in str(result)


def test_the_version_1_sample_opens_reports_and_resumes():
    shutil.copytree(SAMPLES / "event-v1", "run")
    stored = asc.read_run("run")
    assert [table.games for table in stored.by_rules.values()] == [6, 10]
    assert standing(stored, "one").previous_rank
    ascenseur("report", "run")
    ascenseur("replay", "run", "--game", 15, "--html", "game.html")
    bots = {"one": "random", "other": "random"}
    longer = event(bots, games=12, seed=None, out="run")
    assert longer.digest == event(bots, games=12, seed=stored.seed).digest
    assert longer.games_played == longer.games - stored.games
