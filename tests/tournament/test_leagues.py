"""A class's folder of bots."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.stats import ttest_1samp
from support import SAMPLES, SHORT, ascenseur, processes_in, refusal, wait_until

import ascenseur as asc
from ascenseur.stats import share_estimate
from ascenseur.tournament import dispatch, examining
from ascenseur.tournament.report import author_page, report_page
from ascenseur.tournament.store import folder as store
from ascenseur.tournament.store.manifest import Manifest

pytestmark = pytest.mark.filterwarnings("ignore::ascenseur.tournament.faults.FaultWarning")

BOT = """
class Bot:
    def bid(self, view):
        return view.legal_bids[{} % len(view.legal_bids)]
    def play(self, view):
        return view.legal_cards[0]
"""
WITH_HELPERS = """
import os, sys
class Bot:
    def bid(self, view):
        import helper
        from tools.more import MORE
        print("thinking")
        step = helper.STEP + MORE + int(open("data.txt").read())
        return view.legal_bids[step % len(view.legal_bids)]
    def play(self, view):
        return view.legal_cards[0]
"""
RAISES = BOT.format("(open('/home/teacher/my class/secret.txt') if 51 in view.hand else 0)")


def hand_in(**files):
    for name, text in files.items():
        path = Path("subs", name.replace("__", "/") + ("" if "." in name else ".py"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def league(games=40, bots="subs", **settings):
    return asc.run_tournament(bots, SHORT, games, **{"seed": 1, "workers": 0, **settings})


def scores(result):
    return {each.name: each.mean_score for each in result.standings}


def test_broken_entrants_are_set_aside_and_the_rest_play(monkeypatch, tmp_path):
    monkeypatch.setattr(examining, "LOADING_SECONDS", 2)
    hand_in(
        ann=BOT.format(0),
        bo__bot="from brain import Bot",
        bo__brain=BOT.format(1),
        cy="import shared\n" + BOT.format(2),
        shared="",
        syntax="\n\nclass Bot(:",
        imports="import nowhere",
        hangs="while True: pass",
        dies="import os; os._exit(0)",
        empty="",
        two=BOT.format(0) + BOT.format(1).replace("Bot", "Other"),
        needy=BOT.format(0) + "    def __init__(self, level): pass",
        misnamed__main=BOT.format(0),
    )
    result = league(8, workers=2, out="run")
    causes = {
        "dies": "exited with status 0",
        "empty": "holds no bot",
        "hangs": "did not finish loading within 2 s",
        "imports": "No module named 'nowhere' (imports.py:1)",
        "misnamed": "cannot read bot.py",
        "needy": "missing 1 required",
        "syntax": "(syntax.py, line 3)",
        "two": "several bots (Bot, Other)",
    }
    assert result.names == ("ann", "bo", "cy")
    assert [each.name for each in result.set_aside] == list(causes)
    assert all(
        causes[each.name] in each.reason and each.reason in str(result) for each in result.set_aside
    )
    assert asc.read_run("run").to_dict() == result.to_dict()
    with pytest.raises(asc.AscenseurError, match=r"subs/syntax.py: SyntaxError"):
        league(bots=["subs/syntax.py", "random"])
    wait_until(lambda: not processes_in(tmp_path), 10)


def test_names():
    hand_in(ann__bot=BOT.format(0), bo=BOT.format(1))
    Path("random").mkdir()
    given = [
        "subs/ann/bot.py",
        "subs/bo.py",
        "Zoé = heuristic:eager=1",
        "old=subs",
        "random",
        Path("subs"),
    ]
    names = "ann", "bo", "Zoé", "old/ann", "old/bo", "random", "ann#2", "bo#2"
    assert league(1, given).names == names


@pytest.mark.parametrize("workers", [0, 1])
def test_entrants_do_not_disturb_each_other(workers, tmp_path):
    for name, (step, more, data) in {"ann": (0, 0, 0), "bo": (1, 1, 1), "cy": (1, 0, 0)}.items():
        files = {
            "bot": WITH_HELPERS,
            "helper": f"STEP = {step}",
            "tools__more": f"MORE = {more}",
            "data.txt": str(data),
        }
        hand_in(**{f"{name}__{file}": text for file, text in files.items()})
    hand_in(
        rude=BOT.format(
            "(__import__('os').chdir('/') or setattr(__import__('sys'), 'stdout', 1) or 2)"
        ),
        own__bot="import random\n" + BOT.format("random.STEP"),
        own__random="STEP = 4",
        random="import random\nrandom.Random\n" + BOT.format(5),
    )
    result = league(workers=workers)
    plain = {}
    for name, step in {"ann": 0, "bo": 3, "cy": 1, "own": 4, "random": 5, "rude": 2}.items():
        Path(f"plain_{name}.py").write_text(BOT.format(step))
        plain[name] = f"plain_{name}.py"
    assert [each.faults for each in result.standings] == [0] * 6
    assert (result.digest, Path.cwd()) == (league(bots=plain).digest, tmp_path)
    assert (
        len(asc.play_game(["subs/ann/bot.py", "subs/bo/bot.py"], asc.Rules(2, peak=1)).rounds) == 1
    )


def same_run(result, fresh):
    def steady(each):
        found = each.to_dict()
        return found | {
            "standings": [s | {"seconds_a_move": 0, "fault_reports": 0} for s in found["standings"]]
        }

    return steady(result) == steady(fresh) and list(result.records()) == list(fresh.records())


def test_an_update_plays_only_the_games_of_those_that_changed():
    hand_in(**{f"s{n}": BOT.format(n) for n in range(6)}, faulty=RAISES, helped__bot=WITH_HELPERS)
    hand_in(
        **{"helped__helper": "STEP = 0", "helped__tools__more": "MORE = 0", "helped__data.txt": "0"}
    )
    assert league(out="run").games_played == 40
    hand_in(**{"helped__data.txt": "1"})
    with pytest.raises(asc.AscenseurError, match=r"helped have changed \(data.txt\).*--update"):
        league(out="run")
    updated = league(out="run", update=True)
    assert updated.games_played == sum("helped" in game.names for game in updated.records()) == 20
    assert same_run(updated, league())
    assert pq.read_table("run/rounds").num_rows == 40 * 5 * 4
    assert league(out="run", update=True).games_played == league(out="run").games_played == 0
    hand_in(late=BOT.format(1))
    assert league(9, out="run", update=True).games == 9
    assert same_run(asc.read_run("run"), league())
    with pytest.raises(asc.AscenseurError, match="seed 1, not 2"):
        league(out="run", update=True, seed=2)


@pytest.mark.slow
def test_an_update_that_is_stopped_loses_nothing(monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 12)
    monkeypatch.setattr(store, "_ROWS_A_PART", 1)
    hand_in(**{f"s{n}": BOT.format(n) for n in range(6)})
    before = league(120, out="run")
    hand_in(s0=BOT.format(7))

    def stop(done, wanted):
        if done >= 60:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        league(120, out="run", update=True, progress=stop)
    assert asc.read_run("run").digest == before.digest
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        write = Manifest.write
        patch.setattr(
            Manifest, "write", lambda self, to: stop(60, 0) if to.name == "run" else write(self, to)
        )
        league(120, out="run", update=True)
    assert asc.read_run("run").digest == before.digest
    finished = league(120, out="run", update=True)
    assert (finished.games_played, finished.digest) == (0, league(120).digest)


def test_against_a_field_a_grade_depends_on_nobody_else():
    hand_in(ann=BOT.format(0), cy=RAISES, quits=BOT.format("exit()"))
    first = league(field=["heuristic", "random"], out="run")
    assert [(each.name, each.withdrawn) for each in first.standings][2:] == [("quits", True)]
    assert (first.games, "40 games each against heuristic, random" in str(first)) == (80, True)
    hand_in(bo=BOT.format(1))
    later = league(field=["heuristic", "random"], out="run", update=True)
    alone = league(bots=["subs/bo.py"], field=["heuristic", "random"])
    assert later.games_played == 40
    assert scores(later) == pytest.approx(scores(first) | scores(alone), nan_ok=True)
    assert later.digest == league(field=["heuristic", "random"]).digest


def test_ranking_by_wins():
    bots = ["heuristic", "random", "heuristic:bid_try=2", "random:bidder=zero"]
    result = league(200, bots, rank_by="wins")
    wins = {
        name: np.array(
            [(g.names.index(name) in g.winners) / len(g.winners) for g in result.records()]
        )
        .reshape(-1, 4)
        .mean(axis=1)
        for name in bots
    }
    assert [each.name for each in result.standings] == sorted(bots, key=lambda b: -wins[b].mean())
    best, pair = result.standings[0], result.differences[0]
    assert (best.win_low, best.win_high) == pytest.approx(
        tuple(ttest_1samp(wins[best.name], 0).confidence_interval())
    )
    paired = ttest_1samp(wins[pair.first] - wins[pair.second], 0).confidence_interval()
    assert (pair.low, pair.high) == pytest.approx(tuple(paired))


def test_no_win_in_a_few_games_is_not_certainty():
    share = share_estimate(20, 0, 0)
    assert share.mean == share.low == 0
    assert share.high >= 1 - 0.025 ** (1 / 20)  # Clopper and Pearson's bound


def test_results_are_one_call_from_arrow():
    result = league(8, ["heuristic", "random"])
    assert result.to_arrow().select(["name", "win_high"]).to_pylist() == [
        {"name": each.name, "win_high": each.win_high} for each in result.standings
    ]
    edge = asc.edge("heuristic", "random", SHORT, 8, workers=0)
    bench = asc.bench_bidders(["zero"], rounds=8, regret_hands=0)
    assert edge.to_arrow()["mean"].to_pylist() == [edge.mean]
    assert bench.to_arrow()["points"].to_pylist() == [bench.bidders[0].points]


def test_check_gives_each_entrant_a_line():
    hand_in(
        ann=BOT.format(0),
        bo="class Bot(:",
        cy=BOT.format("1 / 0"),
        di="import random" + BOT.format("random.randrange(9)"),
    )
    lines = ascenseur("check", "subs", "--players", 3, status=1).stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["ok", "ann:"],
        ["FAILED", "bo:"],
        ["FAILED", "cy:"],
        ["FAILED", "di:"],
    ]
    assert all(
        cause in line
        for cause, line in zip(("a move", "line 1", "ZeroDivision", "view.rng"), lines, strict=True)
    )


def test_the_report_is_fit_to_hand_out(open_page, tmp_path):
    names = [f"Maximilienne_de_La_Rochefoucauld-Montmorency_{n}" for n in range(28)]
    hand_in(
        **{name: BOT.format(n) for n, name in enumerate(names)}, faulty=RAISES, broken="secret = ("
    )
    league(29, [tmp_path / "subs"], out="run")
    result = asc.read_run("run")
    pages = report_page(result), author_page(result, "faulty"), author_page(result, "broken")
    assert not any(
        word in page
        for page in pages
        for word in (str(tmp_path), "teacher", "my class", "subs/", "secret = ")
    )
    assert ["in view.hand" in page for page in pages] == [False, True, False]
    assert ["broken.py, line 1" in page for page in pages] == [True, False, True]
    Path("report.html").write_text(pages[0], encoding="utf-8")
    for width in (360, 1100):
        page = open_page(Path("report.html"), width)
        assert all(name in page.inner_text("body") for name in names)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    assert "did you mean faulty" in refusal("report", "run", "--bot", "fauly")


def test_a_released_league_still_opens():
    result = asc.read_run(SAMPLES / "league-v2")
    assert [(each.name, each.rank) for each in result.standings] == [("ann", 1), ("bo", 1)]
    assert [each.name for each in result.set_aside] == ["cy"]
    assert result.digest == "8dca3ed4bb65978b6b76110dc1cfd592859ccee3faa611bc1302ca8742fa1808"
