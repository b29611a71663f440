"""Each user's bot has a process of its own, which ends as any Python program does."""

import os
import shlex
import subprocess
import sys
import threading
import warnings
from pathlib import Path

import pytest
from leagues import SEED, contents, grade, hand_in, ignores_faults, league, standing, write
from support import SHORT, Dicey

import ascenseur as asc
from ascenseur.reporting import logs
from ascenseur.runtime import bot_process
from ascenseur.runtime.sandbox import Protection, landlock_version
from ascenseur.tournament import dispatch
from ascenseur.tournament.entries import ConfinementWarning
from ascenseur.tournament.report import author_page, report_page

pytestmark = ignores_faults

SETTINGS = {
    "abe": "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer)",
    "closes": "import os, sys; sys.stdout.close(); os.close(1); os.close(2)",
    "decimals": "import decimal; decimal.getcontext().prec = 1",
    "environment": "import os; os.environ['STEP'] = '1'",
    "errors": "import numpy, warnings; numpy.seterr(all='raise'); warnings.simplefilter('error')",
    "patches": "import math; math.floor = lambda x: 1",
    "recursion": "import sys; sys.setrecursionlimit(120)",
    "seeds": "import random, numpy; random.seed(7); numpy.random.seed(7)",
    "cards": "import ascenseur; vars(ascenseur.Card(51))['rank'] = 0",
}


ZOE = """
import decimal, math, os, random, numpy
random.seed(42); numpy.random.seed(42)
def deep(n): return n and deep(n - 1)
"""


ZOES_STEP = (
    "random.randrange(3) + numpy.random.randint(3) + math.floor(2.5) + deep(300) + "
    "int(os.environ.get('STEP', 0)) + int(decimal.Decimal(14) * 1) + view.hand[-1].rank + "
    "(numpy.float64(1e-300) * 1e-300 > 0)"
)


@pytest.mark.parametrize("forks", [True, pytest.param(False, marks=pytest.mark.slow)])
@pytest.mark.slow
def test_no_setting_of_one_entrant_reaches_another(forks, monkeypatch):
    monkeypatch.setattr(bot_process, "FORKS", bot_process.FORKS and forks)
    hand_in("zoe", ZOES_STEP, ZOE, "print('thinking')")
    alone = league()
    for name, top in SETTINGS.items():
        hand_in(name, top=top)
    together = league()
    assert grade(together, "zoe") == grade(alone, "zoe")
    assert [each.faults for each in together.standings] == [0] * (len(SETTINGS) + 1)
    assert [each.name for each in together.standings if not each.repeatable] == ["zoe"]


def test_a_bots_process_holds_no_other_entrant_and_no_hidden_card():
    look = (
        "import gc, sys; kinds = {type(each).__name__ for each in gc.get_objects()}; "
        "print(sorted({'ann', 'bo', 'numba'} & set(sys.modules)), "
        "sorted(kinds & {'RoundBatch', 'Round', 'GameBatch', 'Contest'}))"
    )
    for name in ("ann", "bo"):
        hand_in(name, body=f"if view.round_index == 4: {look}")
    result = league(games=4, field=None, out="run")
    for name in ("ann", "bo"):
        assert set(result.log(name).splitlines()) == {f"['{name}'] []"}


SAVES_AT_EXIT = """
import atexit, pathlib
LOG = open("moves.log", "w")
BIDS = []
atexit.register(lambda: pathlib.Path("model.txt").write_text(str(len(BIDS))))
atexit.register(print, "saved")
"""


@pytest.mark.parametrize(
    ("workers", "forks"),
    [(1, True), pytest.param(2, True, marks=pytest.mark.slow), (1, False)],
)
def test_a_bots_open_files_and_exit_hooks_keep_its_real_games(workers, forks, monkeypatch):
    monkeypatch.setattr(bot_process, "FORKS", bot_process.FORKS and forks)
    monkeypatch.setattr(dispatch._Run, "may_start_large", lambda *_: False)
    bot = hand_in("saver", top=SAVES_AT_EXIT, body="BIDS.append(1); LOG.write('bid\\n')")
    league([bot], 4, workers=workers, out="run")
    bids = 4 * len(SHORT.hand_sizes)
    assert Path("subs/moves.log").read_text() == "bid\n" * bids
    assert Path("subs/model.txt").read_text() == str(bids)


def test_an_entrants_exit_hooks_run_in_its_copy():
    hand_in("saver", top=SAVES_AT_EXIT)
    before = contents("subs")
    assert league(games=4, out="run").log("saver").split() == ["saved"] * SHORT.players
    assert contents("subs") == before


def test_a_model_that_a_bot_saves_as_it_exits_does_not_stop_its_run_resuming():
    write("subs/model.txt", "0")
    bot = hand_in("saver", top=SAVES_AT_EXIT + "open('model.txt').read()")
    league([bot], 4, out="run")
    write("subs/model.txt", "written at exit")
    assert league([bot], 8, out="run").games == 8


CACHED = """
import numba
@numba.njit(cache=True)
def step(): return 1
"""


@pytest.mark.slow
@pytest.mark.parametrize("trust", [False, True])
def test_a_bots_module_has_its_files_name_so_numbas_cache_serves_its_author_too(trust):
    hand_in("ann/bot.py", "step()", CACHED)
    as_its_author = [sys.executable, "-c", "import bot; assert bot.step() == 1"]
    subprocess.run(as_its_author, cwd="subs/ann", check=True)
    result = league(games=4, trust=trust)
    assert grade(result, "ann") == grade(league({"ann": hand_in("plain", 1)}, 4), "ann")
    subprocess.run(as_its_author, cwd="subs/ann", check=True)


POOLS = {
    "fork": "multiprocessing.get_context('fork').Pool(1).map(double, [1])",
    "spawn": "multiprocessing.get_context('spawn').Pool(1).map(double, [1])",
    "forkserver": "multiprocessing.get_context('forkserver').Pool(1).map(double, [1])",
    "loky": "joblib.Parallel(2)(joblib.delayed(double)(1) for _ in range(4))",
}
POOLED = """
import functools, multiprocessing
def double(number): return 2 * number
@functools.cache
def step():
    import joblib
    return {}[0]
"""


@pytest.mark.slow
@pytest.mark.parametrize("way", ["confined", "without namespaces", "trusted"])
def test_bots_with_process_pools_play(way, monkeypatch):
    if way == "without namespaces":
        offered = Protection(landlock_version(), namespaces=False)
        monkeypatch.setattr(bot_process, "_protection", offered)
    for name, call in POOLS.items():
        hand_in(f"with_{name}", "step()", POOLED.format(call))
    hand_in("plain", 2)
    with warnings.catch_warnings(action="ignore", category=ConfinementWarning):
        result = asc.run_tournament(
            "subs", asc.Rules(2, schedule=[3]), 16, SEED, field="random", trust=way == "trusted"
        )
    grades = [grade(result, f"with_{name}") for name in POOLS]
    assert grades == [grade(result, "plain")] * len(POOLS)
    assert standing(result, "plain").mean_score > 0


@pytest.mark.slow
def test_a_new_process_is_shown_what_the_lost_one_saw():
    def failing_at(key, how):
        class Mortal(Dicey):
            def play(self, view):
                return how(1) if view.key == key else super().play(view)

        return {"bot": Mortal}

    record = league(failing_at(0, None), 8).record(5)
    finished, seat = record.rounds[3], record.names.index("bot")
    positions = (finished.start.after(finished.moves[:n]) for n in range(4, 8))
    key = next(p for p in positions if p.to_act == seat).view(seat, SEED, block=1, replay=1).key
    died, kept_its_memory = (league(failing_at(key, how), 8) for how in (os._exit, sys.exit))
    assert standing(died, "bot").faults == 1
    assert died.digest == kept_its_memory.digest


@pytest.mark.slow
def test_a_program_that_does_not_flush_is_told_so(monkeypatch, capsys):
    monkeypatch.setattr(bot_process, "START_UP_SECONDS", 2.6)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    write("mute.py", "import sys\nfor line in sys.stdin: print('{\"ready\": true}')")
    with pytest.raises(asc.AscenseurError, match="flush its output"):
        league({"mute": f"exec:{shlex.quote(sys.executable)} mute.py"})
    assert 'mute: Still waiting for the answer to "hello"' in capsys.readouterr().err


def test_each_author_can_read_what_their_bot_printed(capsys):
    hand_in("ann", body="print('<b>Zoé</b>\\x1b[2J', view.hand_size)")
    hand_in("bo", top="import os", body="os.write(2, b'bo' * 3000 + b'\\n')")
    hand_in("broken", top="print('so far'); 1 / 0")
    result = league(out="run", workers=2)
    lines = capsys.readouterr().err.splitlines()
    assert "ann: <b>Zoé</b>\\x1b[2J 1" in lines
    assert sum(line.startswith("ann: ") for line in lines) == logs.LINES_SHOWN + 1
    assert Path("run/logs/ann.log").read_text("utf-8").count("<b>Zoé</b>") == 200
    assert logs.MAX_BYTES // 2 < Path("run/logs/bo.log").stat().st_size <= logs.MAX_BYTES
    assert (result.log("broken"), "log is full" in result.log("bo")) == ("so far\n", True)
    page = author_page(asc.read_run("run"), "ann")
    assert "&lt;b&gt;Zoé&lt;/b&gt;\\x1b[2J 1" in page
    assert "bobo" not in page + report_page(result)
    hand_in("ann", body="print('mended')")
    assert set(league(out="run", update=True).log("ann").split()) == {"mended"}
    assert asc.read_run("run/earlier/1").log("ann").count("<b>Zoé</b>") == 200


def test_a_log_stays_in_its_folder():
    files = {logs.log_file(Path("run"), name) for name in ("../x", ".._x", "a/b", "a_b", "é" * 300)}
    assert (len(files), {file.parent for file in files}) == (5, {Path("run/logs")})


def test_the_librarys_runs_keep_a_bot_out_of_this_process():
    bot, rules = hand_in("spy", top="import os; open(str(os.getpid()), 'w')"), asc.Rules(3, peak=1)
    asc.bench_bidders([bot], rules, rounds=4, regret_hands=0)
    asc.diagnose(bot, rules, rounds=2, samples=2)
    asc.research.exploit(bot, asc.Rules(2, peak=1, deck=20), 1)
    pids = {path.name for path in Path("subs").glob("[0-9]*")}
    assert len(pids) >= 3
    assert str(os.getpid()) not in pids


def test_a_bidder_that_cannot_be_sent_still_runs_on_the_bench():
    lock = threading.Lock()
    with pytest.warns(UserWarning, match="runs in this process"):
        result = asc.bench_bidders([lambda view: lock.locked() + 0], rounds=4, regret_hands=0)
    assert not result.bidders[0].error
