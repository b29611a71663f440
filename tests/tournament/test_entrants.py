"""Each entrant has a process of its own, and answers for itself alone."""

import json
import os
import shlex
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from support import ROOT, SAMPLES, SHORT, Dicey, ascenseur, processes_in, refusal, wait_until

import ascenseur as asc
from ascenseur.reporting import logs
from ascenseur.runtime import bot_process, client, watchdog
from ascenseur.tournament.report import author_page, report_page

pytestmark = pytest.mark.filterwarnings("ignore::ascenseur.tournament.faults.FaultWarning")

BOT = """{top}
class Bot:
    def bid(self, view):
        {body}
        return view.legal_bids[({step}) % len(view.legal_bids)]
    def play(self, view):
        return view.legal_cards[0]
"""


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def hand_in(name, step=0, top="", body="pass"):
    return write(f"subs/{name}" + ".py" * ("." not in name), BOT.format(**locals()))


def league(bots="subs", games=40, **settings):
    settings = {"field": "random", "seed": 1, "workers": 1} | settings
    return asc.run_tournament(bots, SHORT, games, **settings)


def standing(result, name):
    return next(each for each in result.standings if each.name == name)


def grade(result, name):
    found = standing(result, name)
    return found.mean_score, found.faults


@pytest.fixture(autouse=True)
def hash_seeds_differ(monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)  # which a Dask cluster leaves set


@pytest.fixture(autouse=True)
def nothing_is_left_running(in_empty_folder, tmp_path):
    yield
    wait_until(lambda: not processes_in(tmp_path) + processes_in(tmp_path / "subs"), 10)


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
        "import gc, os, sys; kinds = {type(each).__name__ for each in gc.get_objects()}; "
        "print(os.getpid(), len([m for m in sys.modules if m.startswith('ascenseur_file')]), "
        "sorted(kinds & {'RoundBatch', 'Round', 'GameBatch', 'Contest'}), 'numba' in sys.modules)"
    )
    for name in ("ann", "bo"):
        hand_in(name, body=f"if view.round_index == 4: {look}")
    result = league(games=4, field=None, out="run")
    seen = [set(result.log(name).splitlines()) for name in ("ann", "bo")]
    (ann, *of_ann), (bo, *of_bo) = (line.split() for (line,) in seen)
    assert len({ann, bo, str(os.getpid())}) == 3
    assert of_ann == of_bo == ["1", "[]", "False"]


UNREPEATABLE = {
    "dice": {"top": "import random", "step": "random.randrange(9)"},
    "seeded": {"top": "import random; random.seed(42)", "step": "random.randrange(9)"},
    "numpy_dice": {"top": "import numpy", "step": "numpy.random.randint(9)"},
    "hashes": {"step": "hash(str(view.key))"},
    "counts": {"top": "SEEN = []", "body": "SEEN.append(1)", "step": "len(SEEN)"},
    "peeks": {
        "top": "HANDS = {}",
        "body": "HANDS[view.round_index, view.turned, view.seat] = view.hand",
        "step": "(view.round_index, view.turned, (view.dealer + 1) % 4) in HANDS",
    },
}


@pytest.mark.slow
def test_a_bot_that_moves_otherwise_when_asked_again_is_marked_and_stays_so():
    for name, parts in UNREPEATABLE.items():
        hand_in(name, **parts)
    hand_in("keyed", "view.rng.integers(9)")
    hand_in("raises", "1 // (51 not in view.hand)")
    write("subs/learns.py", LEARNS)
    result = league(out="run")
    assert {each.name for each in result.standings if not each.repeatable} == set(UNREPEATABLE)
    assert not result.repeatable
    assert all(
        words in str(result)
        for words in ("counts is not repeatable", "view.rng", "between games", "another seat's")
    )
    assert asc.read_run("run").to_dict() == result.to_dict() == league(out="run").to_dict()
    assert ["counts is not" in author_page(result, name) for name in ("counts", "keyed")] == [1, 0]
    hand_in("counts", 1)
    updated = league(out="run", update=True)
    assert set(updated.unrepeatable) == set(UNREPEATABLE) - {"counts"}


LEARNS = """
class Bot:
    memory = 0
    def bid(self, view):
        return view.legal_bids[self.memory % len(view.legal_bids)]
    def play(self, view):
        self.memory += view.key % 5
        return view.legal_cards[0]
    def round_over(self, view):
        self.memory += view.key % 7
"""


@pytest.mark.parametrize("workers", [0, 1, 2])
def test_state_between_games_is_found_however_the_work_is_split(workers):
    bot = hand_in("counts", **UNREPEATABLE["counts"])
    assert not standing(league(workers=workers), "counts").repeatable
    if workers == 1:
        assert "counts" in asc.edge(bot, "random", SHORT, 8, 1, 1).unrepeatable
        assert not asc.compare(bot, "random", "random", SHORT, 1, max_games=8, workers=1).repeatable


@pytest.mark.parametrize("name", ["counts", "hashes"])
def test_check_asks_again_too(name):
    shown = ascenseur("check", hand_in(name, **UNREPEATABLE[name]), "--peak=2", status=1)
    assert "FAILED  repeatable" in shown.stdout
    assert "state kept between games" in shown.stdout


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
    key = next(p for p in positions if p.to_act == seat).view(seat, 1, block=1, replay=1).key
    died, kept_its_memory = (league(failing_at(key, how), 8) for how in (os._exit, sys.exit))
    assert standing(died, "bot").faults == 1
    assert died.digest == kept_its_memory.digest


SEARCHES = {
    "opens": ("", "int(open('w.json').read())", "subs/w.json"),
    "quits": (
        "def read():\n  try: return open('q').read()\n  except OSError: exit()",
        "int(read())",
        "subs/q",
    ),
    "asks": ("import os", "os.path.exists('a.json')", "subs/a.json"),
    "paths": ("from pathlib import Path", "Path(__file__).with_name('p').is_file()", "subs/p"),
    "lists/bot.py": ("import glob", "len(glob.glob('*.txt'))", "subs/lists/more.txt"),
    "tries/bot.py": (
        "try: from extra import STEP\nexcept ImportError: STEP = 0",
        "STEP",
        "subs/tries/extra.py",
    ),
}


@pytest.mark.slow
def test_an_update_notices_a_file_that_was_looked_for_in_vain():
    hand_in("steady")
    for name, (top, step, _) in SEARCHES.items():
        hand_in(name, step, top)
    before = league(games=8, out="run")
    assert (standing(before, "opens").faults, standing(before, "quits").withdrawn) == (40, True)
    assert league(games=8, out="run", update=True).games_played == 0
    for *_, file in SEARCHES.values():
        write(file, "STEP = 1" if file.endswith(".py") else "1")
    with pytest.raises(asc.AscenseurError, match=r"asks have changed \(a.json\)"):
        league(games=8, out="run")
    updated = league(games=8, out="run", update=True)
    assert (updated.digest, updated.games_played) == (league(games=8).digest, 8 * len(SEARCHES))
    assert [each.faults for each in updated.standings] == [0] * 7


@pytest.mark.slow
def test_an_update_plays_a_program_again_and_names_an_entrant_that_has_gone():
    program = "exec:" + shlex.join([sys.executable, "-S", str(ROOT / "examples" / "exec_bot.py")])
    league({"program": program, "a": hand_in("a"), "b": hand_in("b")}, 4, out="run")
    with pytest.warns(UserWarning, match="b is no longer entered"):
        assert league({"program": program, "a": "subs/a.py"}, 4, out="run", update=True)
    assert (
        league({"program": program, "a": "subs/a.py"}, 4, out="run", update=True).games_played == 4
    )


HOG = {"top": "KEPT = []", "body": "KEPT.append(b'x' * 30_000_000)"}


@pytest.mark.slow
def test_a_bot_past_its_memory_limit_is_withdrawn_and_the_others_are_ranked():
    hand_in("ann")
    alone = league()
    hand_in("hog", **HOG)
    child = "[sys.executable, '-c', 'import time; kept = b\"x\" * 200_000_000; time.sleep(60)']"
    hand_in("parent", top="import subprocess, sys", body=f"subprocess.run({child})")
    hand_in("heavy", top="KEPT = b'x' * 200_000_000")
    result = league(memory_limit=150, out="run")
    assert grade(result, "ann") == grade(alone, "ann")
    for name in ("hog", "parent"):
        assert standing(result, name).withdrawn
        assert "memory limit of 150 MB" in standing(result, name).fault_reports[0].fault.message
    assert "memory limit" in str(*result.set_aside)
    with pytest.raises(asc.AscenseurError, match=r"memory_limit 150.0, not None"):
        league(out="run", update=True)
    assert "above 0" in refusal("tournament", "random", "random", "--memory-limit", 0)


def test_without_a_limit_a_bot_is_stopped_before_the_machine_is_full(monkeypatch):
    machine = SimpleNamespace(available=150_000_000)
    monkeypatch.setattr(watchdog.psutil, "virtual_memory", lambda: machine)
    result = league([hand_in("ann"), hand_in("hog", **HOG)])
    assert [(each.name, each.withdrawn) for each in result.standings] == [("ann", 0), ("hog", 1)]
    assert "than the machine had left" in result.standings[1].fault_reports[0].fault.message


def test_a_thread_that_ends_its_bots_process_is_that_bots_fault():
    hand_in("bomb", top="import os, threading", body="threading.Timer(0.02, os._exit, [7]).start()")
    hand_in("slow", top="import time", body="time.sleep(0.002)")
    result = league()
    assert (standing(result, "slow").faults, standing(result, "bomb").withdrawn) == (0, True)
    assert "status 7" in standing(result, "bomb").fault_reports[0].fault.message


@pytest.mark.skipif(not psutil.LINUX, reason="it crowds the processes onto one core")
def test_waiting_for_a_core_is_not_charged_but_sleeping_is(monkeypatch):
    monkeypatch.setattr(client, "FIRST_MOVE_SECONDS", 0)
    core = {min(os.sched_getaffinity(0))}
    top = f"import os, time; os.sched_setaffinity(0, {core})"
    think = "end = time.process_time() + 0.1\n        while time.process_time() < end: pass"
    bots = [
        hand_in("thinks", top=top, body=think),
        hand_in("sleeps", top=top, body="time.sleep(9)"),
    ]
    crowd = [subprocess.Popen([sys.executable, "-S", "-c", "while True: pass"]) for _ in range(4)]
    try:
        for each in crowd:
            os.sched_setaffinity(each.pid, core)
        result = asc.run_tournament(
            bots, asc.Rules(2, peak=1), 2, 1, 1, field="random", move_timeout=0.25
        )
    finally:
        for each in crowd:
            each.kill()
            each.wait()
    assert standing(result, "thinks").faults == 0
    assert {each.fault.kind for each in standing(result, "sleeps").fault_reports} == {"timeout"}


def test_nothing_in_a_folder_vanishes():
    for name in (
        "UP.PY",
        "bot.py.txt",
        "nest/inner/bot.py",
        "two/a/bot.py",
        "two/b/bot.py",
        "_old",
    ):
        hand_in(name)
    hand_in("user", top="import tools")
    subclass = "class Mine(Bot):\n    def bid(self, view): return view.legal_bids[0]"
    write("subs/kin.py", BOT.format(top="", body="", step="1 / 0") + subclass)
    for name in ("bot.ipynb", "eve.zip", "tools.py", "README.md", "fay/work.ipynb", "data/w.json"):
        write(f"subs/{name}", "")
    write("subs/.DS_Store", "")
    result = league(games=4, out="run")
    assert result.names[:-1] == ("UP", "kin", "nest", "user")
    assert [each.faults for each in result.standings] == [0] * 4
    advice = {
        "bot.ipynb": "notebook",
        "bot.py.txt": "rename it bot.py",
        "eve.zip": "unpack",
        "fay": "notebook",
        "two": "several files named bot.py",
    }
    assert [each.name for each in result.set_aside] == list(advice)
    assert all(advice[each.name] in each.reason for each in result.set_aside)
    assert result.passed_over == ("README.md", "_old.py", "data", "tools")
    assert "README.md, _old.py, data, tools" in str(asc.read_run("run"))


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


def test_a_log_stays_in_its_folder():
    files = {logs.log_file(Path("run"), name) for name in ("../x", ".._x", "a/b", "a_b", "é" * 300)}
    assert (len(files), {file.parent for file in files}) == (5, {Path("run/logs")})


def folder_bot(name, step):
    write(f"subs/{name}/helper.py", f"STEP = {step}")
    write(f"subs/{name}/data.txt", str(step))
    body = "import helper, time; time.sleep(0.001)"
    return hand_in(f"{name}/bot.py", "helper.STEP + int(open('data.txt').read())", body=body)


def test_games_in_two_threads_keep_their_bots_apart(tmp_path):
    def totals(bot):
        return asc.play_game([bot] * 4, SHORT, 1).totals

    bots, streams = [folder_bot("ann", 0), folder_bot("bo", 1)], (sys.stdout, sys.stderr)
    expected = [totals(hand_in(f"plain{step}", step)) for step in (0, 2)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(totals, bots * 2)) == expected * 2
    assert expected[0] != expected[1]
    assert (Path.cwd(), sys.stdout, sys.stderr) == (tmp_path, *streams)


@pytest.mark.parametrize("way", ["buffer", "detach()"])
def test_in_the_callers_process_its_streams_survive(way, capsys):
    top = f"import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.{way})"
    bot = hand_in("abe", top=top, body="print('mine', flush=True)")
    asc.play_game([bot] * 4, SHORT, 1)
    assert standing(league(workers=0), "abe").faults == 0
    print("the caller's")
    assert capsys.readouterr().out.endswith("mine\nthe caller's\n")


def test_a_folder_bot_finds_its_files_however_it_is_called():
    bot, plain, path = folder_bot("bo", 1), hand_in("plain", 2), sys.path[:]
    view = asc.Round.deal(asc.Rules(schedule=[3]), 1).view(0)
    assert asc.load_bot(bot).bid(view) == 2
    assert asc.evaluate_moves(view, 4, bot) == asc.evaluate_moves(view, 4, plain)
    assert asc.load_bot(f"random:bidder={bot}").bid(view) == 2
    assert league({"a": asc.load_bot(plain)}, 4).digest == league({"a": bot}, 4).digest
    assert sys.path == path


@pytest.mark.parametrize("workers", [0, 1])
def test_a_bot_with_act_and_round_over_hears_each_round(workers):
    class Batch:
        memory = 0

        def act(self, views):
            legal = [[n for n in range(52) if mask >> n & 1] for mask in views.legal.tolist()]
            return [moves[self.memory % len(moves)] for moves in legal]

        def round_over(self, view):
            self.memory += 1

    class Plain:
        def bid(self, view):
            moves = view.legal_bids or view.legal_cards
            return moves[view.round_index % len(moves)]

        play = bid

    assert league({"a": Batch}, 4, workers=workers).digest == league({"a": Plain}, 4).digest
    games = [asc.play_game([bot] * 4, SHORT, 1).rounds for bot in (Batch, Plain)]
    assert games[0] == games[1]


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


def test_the_version_3_sample_opens():
    assert json.loads((SAMPLES / "league-v3" / "manifest.json").read_text())["version"] == 3
    result = asc.read_run(SAMPLES / "league-v3")
    assert {each.name: each.repeatable for each in result.standings} == {"ann": True, "bo": False}
    assert (result.passed_over, result.log("ann")) == (("notes.md",), "ready\n")
