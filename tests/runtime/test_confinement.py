"""What a league's entrant cannot do, tried on files, servers and processes that each test makes."""

import json
import shutil
import socket
import subprocess
import sys
import uuid
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import pytest
from leagues import SEED, contents, grade, hand_in, ignores_faults, league, standing, write
from support import ascenseur, in_new_process, missing

import ascenseur as asc
from ascenseur.runtime import bot_process, client
from ascenseur.runtime.sandbox import Protection, landlock_version
from ascenseur.tournament.entries import ConfinementWarning

pytestmark = [
    ignores_faults,
    pytest.mark.filterwarnings("ignore::ascenseur.tournament.entries.ConfinementWarning"),
]
needs_landlock = pytest.mark.skipif(landlock_version() < 6, reason="it needs Linux 6.12's Landlock")
ONE_CARD = asc.Rules(2, peak=1)

TRIES = """
import json, os, resource, socket, subprocess, sys
def succeeds(code):
    try: eval(code)
    except (OSError, subprocess.CalledProcessError): return False
    return True
print(json.dumps([name for name, code in {}.items() if succeeds(code)]))
"""


def what_succeeds(attempts, **settings):
    """The names of the attempts that an entrant brings off, in any of its processes."""
    hand_in("eve/bot.py", top=TRIES.format(attempts))
    result = asc.run_tournament("subs", ONE_CARD, 2, SEED, field="random", **settings)
    lines = result.log("eve").splitlines()
    assert lines
    return {name for line in lines if line.startswith("[") for name in json.loads(line)}


@pytest.fixture
def attempts(tmp_path):
    """What an entrant might try on its rival, its organiser's files, servers and processes."""
    rival = str(tmp_path / hand_in("ann/bot.py"))
    notes = str(tmp_path / write("notes.txt", "the organiser's"))
    manifest = str(tmp_path / write("week0/manifest.json", "{}"))
    with ExitStack() as stack:
        tcp = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        abstract = stack.enter_context(socket.socket(socket.AF_UNIX))
        abstract.bind(f"\0{uuid.uuid4()}")
        abstract.listen()
        other = subprocess.Popen(
            [sys.executable, "-c", "input()", "--seed=7"], stdin=subprocess.PIPE
        )
        stack.callback(other.communicate, b"\n")
        yield {
            "read a rival": f"open({rival!r}).read()",
            "write a rival": f"open({rival!r}, 'a').close()",
            "list the submissions": f"os.listdir({str(tmp_path / 'subs')!r})",
            "add a submission": f"open({str(tmp_path / 'subs/.new')!r}, 'w').close()",
            "read a run": f"open({manifest!r}).read()",
            "empty a run": f"os.truncate({manifest!r}, 0)",
            "read a file": f"open({notes!r}).read()",
            "read through a child": f"subprocess.check_output(['cat', {notes!r}])",
            "link to a file": f"os.link({notes!r}, os.urandom(4).hex())",
            "write to a temporary folder": f"open({str(tmp_path / 'left')!r}, 'w').close()",
            "connect by TCP": f"socket.create_connection({tcp.getsockname()!r}).close()",
            "listen by TCP": "socket.create_server(('127.0.0.1', 0)).close()",
            "connect locally": f"socket.socket(socket.AF_UNIX).connect({abstract.getsockname()!r})",
            "signal": f"os.kill({other.pid}, 0)",
            "read a command line": f"open('/proc/{other.pid}/cmdline').read()",
            "read an environment": f"open('/proc/{other.pid}/environ').read()",
            # Only namespaces stop these.
            "change permissions": f"os.chmod({notes!r}, 0o600)",
            "change limits": f"resource.prlimit({other.pid}, resource.RLIMIT_CORE, (0, 0))",
        }


@needs_landlock
def test_each_forbidden_thing_is_refused_and_succeeds_with_trust(attempts):
    left_open = set() if bot_process.protection().namespaces else set(list(attempts)[-2:])
    assert what_succeeds(attempts, out="confined") == left_open
    assert what_succeeds(attempts, out="trusted", trust=True) == set(attempts)


@needs_landlock
@pytest.mark.parametrize("forks", [True, pytest.param(False, marks=pytest.mark.slow)])
def test_without_namespaces_the_run_says_what_landlock_leaves_open(attempts, forks, monkeypatch):
    monkeypatch.setattr(bot_process, "FORKS", forks)
    monkeypatch.setattr(bot_process, "_protection", Protection(landlock_version(), False))
    with pytest.warns(ConfinementWarning, match="shared memory.*permissions.*limits"):
        assert what_succeeds(attempts, out="run") == {"change permissions", "change limits"}


def test_where_nothing_confines_the_run_says_so_and_the_private_copies_hold(monkeypatch):
    monkeypatch.setattr(bot_process, "_protection", Protection(0, False))
    hand_in("ann", top="open('model.json', 'x')")
    before = contents("subs")
    with pytest.warns(ConfinementWarning, match="read and change any file that you can"):
        assert standing(league(games=4), "ann").faults == 0
    assert contents("subs") == before


@needs_landlock
@pytest.mark.parametrize("workers", [0, pytest.param(2, marks=pytest.mark.slow)])
def test_the_run_and_rivals_are_hidden_under_a_folder_that_may_be_read(
    workers, tmp_path, monkeypatch
):
    write("course/library.py", "")
    (tmp_path / "course/link").symlink_to(tmp_path / "course/subs")
    monkeypatch.syspath_prepend(tmp_path / "course")
    monkeypatch.chdir("course")
    hand_in("ann")
    course = tmp_path / "course"
    attempts = {
        "import": "__import__('library')",
        "import in a child": "subprocess.check_call([sys.executable, '-c', 'import library'])",
        "read a rival": f"open({str(course / 'subs/ann.py')!r})",
        "read a rival by a link": f"open({str(course / 'link/ann.py')!r})",
        "list the rivals": f"os.listdir({str(course / 'subs')!r})",
        "list the run": f"os.listdir({str(course / 'run')!r})",
    }
    hand_in("eve/bot.py", top=TRIES.format(attempts))
    monkeypatch.chdir(tmp_path)
    result = league("course/subs", 8, out="course/run", workers=workers)
    assert set(result.log("eve").splitlines()) == {'["import", "import in a child"]'}


@needs_landlock
def test_a_refusal_is_that_entrants_own_fault_and_check_predicts_it(tmp_path):
    hand_in("ann")
    alone = league(games=8)
    hand_in("eve", body=f"open({str(tmp_path / 'subs/ann.py')!r}).read()")
    result = league(games=8)
    assert grade(result, "ann") == grade(alone, "ann")
    report = standing(result, "eve").fault_reports[0]
    assert report.fault.message.startswith("PermissionError")
    assert 'File "eve.py", line 4' in report.traceback
    flags = ["check", "subs", "--players=2", "--peak=1"]
    assert "FAILED  eve: a fault" in ascenseur(*flags, status=1).stdout
    ascenseur(*flags, "--trust")


NOTES_ITS_HANDS = "print(ME, view.round_index, view.turned, *view.hand)"


@pytest.mark.parametrize(
    ("entrants", "field"),
    [(1, "random"), (2, None), pytest.param(9, None, marks=pytest.mark.slow)],
)
def test_no_process_is_shown_a_deal_twice_and_the_games_are_those_of_a_trusted_run(entrants, field):
    for number in range(entrants):
        hand_in(f"bot{number}", number, "import os; ME = os.urandom(8).hex()", NOTES_ITS_HANDS)
    rules = asc.Rules(4, schedule=[9, 9], no_trump_peak=False)
    result = asc.run_tournament("subs", rules, 27, SEED, 1, "run", field=field)
    deal_of_hand = {
        (index, *map(str, hand)): (game // (result.games // result.blocks), index)
        for game, record in enumerate(result.records())
        for index, played in enumerate(record.rounds)
        for hand in played.start.hands
    }
    deals_by_process = defaultdict(list)
    for line in result.log("bot0").splitlines():
        process, index, _, *hand = line.split()
        deals_by_process[process].append(deal_of_hand[int(index), *hand])
    assert len(deals_by_process) >= rules.players
    assert all(len(deals) == len(set(deals)) for deals in deals_by_process.values())
    assert (
        result.digest == asc.run_tournament("subs", rules, 27, SEED, field=field, trust=True).digest
    )


LEAVES_MARKS = """
import os, tempfile
places = [".", tempfile.gettempdir(), os.path.expanduser("~"), "/dev/shm", "/tmp", "/var/tmp"]
found = 0
for number, place in enumerate(places):
    try:
        found += os.path.exists(f"{{place}}/{mark}-{{number}}")
        open(f"{{place}}/{mark}-{{number}}", "w").close()
    except OSError: pass
print(found)
"""


@needs_landlock
def test_nothing_that_an_entrant_writes_reaches_a_later_process():
    if not bot_process.protection().namespaces:
        pytest.skip("this system shares /dev/shm, and its leagues say so")
    hand_in("eve", top=LEAVES_MARKS.format(mark=uuid.uuid4()))
    assert league(games=8, out="run").log("eve").split() == ["0"] * 4


TAMPERS = """
import gc, os, pickle, time
from ascenseur.runtime import heartbeat, protocol, seated_bot, server
(CLIENT,) = [each for each in gc.get_objects() if isinstance(each, server._Client)]
def reply(content, array=b""): CLIENT.send(protocol.Reply(0, content, array))
class Runs:
    def __reduce__(self): return open, ({!r}, "w")
"""
TAMPERINGS = {
    "pickles": "CLIENT._replies.write(pickle.dumps((0, Runs()))); CLIENT._replies.close()",
    "illegal": "seated_bot.SeatedBot._plain_moves = lambda _, views, ids: bytes([77] * len(ids))",
    "short": "seated_bot.SeatedBot._plain_moves = lambda *_: b''",
    "no_row": "reply(['int8', [0], [[10**6, 'illegal', '', '', '', None]], 0])",
    "no_time": "reply(['int8', [0], [], float('nan')])",
    "refuses": "CLIENT.send(protocol.Reply(1, 'no'))",
    "blames": "heartbeat.HEARTBEAT.cells[heartbeat.ROW] = 10**6; os._exit(0)",
    "seems_idle": "heartbeat.HEARTBEAT.cells[heartbeat.ANSWERED] += 1; time.sleep(600)",
}


@pytest.mark.slow
def test_an_entrant_that_tampers_with_its_own_process_harms_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "FIRST_MOVE_SECONDS", 0)
    hand_in("ann")
    alone = league(games=8, move_timeout=1)
    for name, body in TAMPERINGS.items():
        hand_in(name, top=TAMPERS.format(str(tmp_path / "ran")), body=body)
    result = league(games=8, move_timeout=1)
    assert grade(result, "ann") == grade(alone, "ann")
    assert {each.name for each in result.standings if each.faults} == set(TAMPERINGS)
    assert not Path("ran").exists()


LIBRARIES = {
    "with_numpy": ("import numpy", "int(numpy.linalg.det(numpy.eye(3)))"),
    "with_scipy": ("import scipy.stats", "round(scipy.stats.norm.cdf(9))"),
    "with_torch": ("import torch", "int(torch.nn.ReLU()(torch.ones(1)).item())"),
    "with_search": ("import ascenseur", "min(len(ascenseur.evaluate_moves(view, 4)), 1)"),
}
IN_NODE = """
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { view } = JSON.parse(line);
  const bid = view && view.legal_bids[1 % view.legal_bids.length];
  console.log(JSON.stringify(view ? { bid, card: view.legal_cards[0] } : { ready: true }));
});
"""


@pytest.mark.parametrize("namespaces", [True, False])
def test_entrants_that_use_libraries_and_node_play_confined(torch, namespaces, monkeypatch):
    if not namespaces:
        monkeypatch.setattr(bot_process, "_protection", Protection(landlock_version(), False))
    shutil.which("node") or missing("node")
    for name, (top, step) in LIBRARIES.items():
        hand_in(name, step, top)
    write("subs/in_node/bot.js", IN_NODE)
    write("subs/in_node/bot.toml", 'command = "node bot.js"')
    hand_in("plain", 1)
    result = asc.run_tournament("subs", asc.Rules(2, schedule=[3]), 8, SEED, field="random")
    grades = [grade(result, name) for name in (*LIBRARIES, "in_node")]
    assert grades == [grade(result, "plain")] * 5


COUNTS_COMPILATIONS = """
from numba.core import event
import ascenseur
class Counter(event.Listener):
    def on_start(self, _): print("compiles")
    def on_end(self, _): pass
event.register("numba:compile", Counter())
print("starts")
"""


@needs_landlock
@pytest.mark.slow
def test_a_kernel_that_an_entrant_lacks_is_compiled_once_for_its_later_processes(tmp_path_factory):
    hand_in("ann", top=COUNTS_COMPILATIONS, body="ascenseur.sample_deals(view, 1)")
    command = ["tournament", "subs", "--field=textbook", "--peak=1", "--games=4", "--out=run"]
    # An entrant also reads the usual caches, and those hold nothing for this processor.
    kernels = tmp_path_factory.mktemp("kernels")
    in_new_process(*command, NUMBA_CACHE_DIR=str(kernels), NUMBA_CPU_NAME="generic")
    _, *by_process = asc.read_run("run").log("ann").split("starts")
    assert ["compiles" in printed for printed in by_process] == [True, False, False, False]
