"""A class's folder of bots."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from leagues import SEED, ignores_faults
from scipy.stats import ttest_1samp
from support import SAMPLES, SHORT, ascenseur, processes_in, refusal, wait_until

import ascenseur as asc
from ascenseur.stats import share_estimate
from ascenseur.tournament import dispatch, examining
from ascenseur.tournament.report import author_page, report_page
from ascenseur.tournament.store import folder as store
from ascenseur.tournament.store.manifest import Manifest

pytestmark = ignores_faults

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
    return asc.run_tournament(bots, SHORT, games, **{"seed": SEED, "workers": 0, **settings})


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


@pytest.mark.parametrize(("workers", "trust"), [(0, True), (1, False)])
@pytest.mark.slow
def test_entrants_do_not_disturb_each_other(workers, trust, tmp_path):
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
    result = league(workers=workers, trust=trust)
    plain = {}
    for name, step in {"ann": 0, "bo": 3, "cy": 1, "own": 4, "random": 5, "rude": 2}.items():
        Path(f"plain_{name}.py").write_text(BOT.format(step))
        plain[name] = f"plain_{name}.py"
    assert [each.faults for each in result.standings] == [0] * 6
    assert (result.digest, Path.cwd()) == (league(bots=plain).digest, tmp_path)
    assert (
        len(asc.play_game(["subs/ann/bot.py", "subs/bo/bot.py"], asc.Rules(2, peak=1)).rounds) == 1
    )


@pytest.mark.slow
def test_an_update_is_the_next_round_on_new_deals_and_shows_who_has_moved():
    hand_in(ann=BOT.format(0), bo=BOT.format(-1), gone=BOT.format(1))
    command = ["tournament", "subs", "--field=random", "--peak=3", "--games=40", "--out=run"]
    ascenseur(*command)
    ascenseur("report", "run", "--authors", "--csv", "run/grades.csv")
    first = asc.read_run("run")
    assert [each.name for each in first.standings] == ["ann", "gone", "bo"]

    Path("subs/gone.py").unlink()
    hand_in(ann=BOT.format(-1), bo=BOT.format(0), cy=BOT.format(1))
    assert "add --update" in refusal(*command)
    shown = ascenseur(*command, "--update")
    second = asc.read_run("run")
    assert "gone is no longer entered" in shown.stderr
    assert second.seed != first.seed
    assert second.digest == league(field="random", seed=second.seed).digest
    assert asc.read_run("run/earlier/1").to_dict() == first.to_dict()
    moved = {each.name: (each.previous_rank, each.rank) for each in second.standings}
    assert moved == {"bo": (3, 1), "cy": (None, 2), "ann": (1, 3)}
    assert pq.read_table("run/rounds").num_rows == second.games * 5 * 4
    assert [*Path("run").rglob("*.html"), *Path("run").glob("*.csv")] == []
    for text in (shown.stdout, report_page(second)):
        assert all(words in text for words in ("League round 2", "up 2", "new", "down 2"))
    assert all(words in author_page(second, "ann") for words in ("down 2", "1 of 3"))

    third = league(8, field="random", seed=first.seed, out="run", update=True)
    assert (third.seed, len(third.earlier), third.record(0).names[0]) == (first.seed, 2, "ann")
    with pytest.raises(asc.AscenseurError, match=r"cannot update.*with rules"):
        asc.run_tournament("subs", asc.Rules(peak=2), out="run", update=True)


def test_more_games_leave_no_page_of_the_fewer():
    league(4, ["random", "heuristic"], out="run")
    ascenseur("report", "run", "--authors")
    league(4, ["random", "heuristic"], out="run")
    assert len(list(Path("run").glob("*.html"))) == 3
    league(8, ["random", "heuristic"], out="run")
    assert list(Path("run").glob("*.html")) == []


@pytest.mark.slow
def test_an_update_that_is_stopped_loses_nothing(monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 36)
    monkeypatch.setattr(store, "_ROWS_PER_PART", 1)
    hand_in(**{f"s{n}": BOT.format(n) for n in range(4)})
    before = league(72, out="run")

    def stop(done, wanted):
        if done:
            raise KeyboardInterrupt

    for step in (5, 7):  # the second version finds the first one's unfinished round
        hand_in(s0=BOT.format(step))
        with pytest.raises(KeyboardInterrupt):
            league(72, seed=None, out="run", update=True, progress=stop)
        assert asc.read_run("run").digest == before.digest
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        write = Manifest.write
        patch.setattr(
            Manifest, "write", lambda self, to: stop(1, 0) if to.name == "run" else write(self, to)
        )
        league(72, seed=None, out="run", update=True)
    assert asc.read_run("run").digest == before.digest
    finished = league(72, seed=None, out="run", update=True)
    assert (finished.games_played, len(finished.earlier)) == (0, 1)
    assert finished.digest == league(72, seed=finished.seed).digest != before.digest


def test_a_leagues_seed_is_large_and_in_nothing_that_authors_get(monkeypatch):
    tells = "import os, sys; print(os.environ, sys.argv, sys.orig_argv)\n"
    hand_in(ann=tells + BOT.format(0), faulty=RAISES)
    assert league(4, seed=None, field="random").seed > 2**40
    monkeypatch.setenv("LEAGUE_SEED", str(SEED))
    shown = ascenseur("tournament", "subs", "--peak=3", "--games=4", "--out=run", "--seed", SEED)
    reported = ascenseur("report", "run", "--authors", "--csv", "run/grades.csv")
    for_authors = [*Path("run").glob("*.html"), *Path("run").glob("logs/*"), Path("run/grades.csv")]
    assert len(for_authors) == 5
    texts = [path.read_text("utf-8") for path in for_authors]
    assert not any(str(SEED) in text for text in (*texts, shown.stdout, reported.stdout))
    assert "guess" not in shown.stderr


def test_a_guessable_seed_gets_a_notice_only_in_a_league():
    hand_in(ann=BOT.format(0))
    flags = ["--field=random", "--peak=1", "--games=4", "--seed=20261229"]
    assert "for an entrant to guess" in ascenseur("tournament", "subs", *flags).stderr
    assert "guess" not in ascenseur("tournament", "heuristic", *flags).stderr


def test_one_command_writes_a_page_for_every_author():
    league(4, dict.fromkeys(["a b", "a/b", "A_b", "cy"], "random"), out="run")
    ascenseur("report", "run", "--authors")
    pages = sorted(path.name.lower() for path in Path("run").glob("report-*.html"))
    assert (len(set(pages)), pages[-1]) == (4, "report-cy.html")


@pytest.mark.slow
def test_against_a_field_a_grade_depends_on_nobody_else():
    hand_in(ann=BOT.format(0), cy=RAISES, quits=BOT.format("exit()"))
    first = league(field=["heuristic", "random"], out="run")
    assert [(each.name, each.withdrawn) for each in first.standings][2:] == [("quits", True)]
    assert (first.games, "40 games each against heuristic, random" in str(first)) == (80, True)
    hand_in(bo=BOT.format(1))
    later = league(field=["heuristic", "random"], out="run", update=True)
    alone = league(bots=["subs/bo.py"], field=["heuristic", "random"])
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
