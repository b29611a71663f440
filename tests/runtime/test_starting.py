"""What is started once: kernels, on every core, and the servers that fork bots' processes."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import psutil
import pytest
from support import SHORT

import ascenseur as asc

on_linux = pytest.mark.skipif(not psutil.LINUX, reason="only Linux has fork servers")

TELLS_ITS_PARENT = """
import os
from ascenseur.bots import TextbookBot

class Bot(TextbookBot):
    def bid(self, view):
        with open({log!r}, "a") as log:
            print(os.getppid(), file=log)
        return super().bid(view)
"""


@on_linux
def test_later_calls_fork_from_the_same_server(tmp_path):
    log = tmp_path / "parents.txt"
    Path("bot.py").write_text(TELLS_ITS_PARENT.format(log=str(log)))
    asc.run_tournament(["bot.py", "random"], SHORT, 4, seed=1)
    asc.rate("bot.py", SHORT, "random", rounds=4, seed=1, samples=2, workers=1)
    (parent,) = set(log.read_text().split())
    assert int(parent) != os.getpid()


@on_linux
def test_a_kept_server_sees_a_folder_that_was_made_again(monkeypatch):
    source = (
        "class Bot:\n  bid = lambda _, v: v.legal_bids[{0}]\n  play = lambda _, v: v.legal_cards[0]"
    )
    folder = Path("work").absolute()
    digests = []
    for choice in (0, -1):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        monkeypatch.chdir(folder)
        Path("bot.py").write_text(source.format(choice))
        digests.append(asc.run_tournament(["bot.py", "random"], SHORT, 4, seed=1).digest)
    assert digests[0] != digests[1]


@on_linux
@pytest.mark.slow
def test_a_program_that_forks_after_a_run_still_ends():
    script = """
import multiprocessing, os, time, ascenseur as asc

def play(seed):
    return asc.run_tournament(["bot.py", "random"], asc.Rules(peak=1), 4, seed).digest

first = play(1)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert pool.map(play, [1]) == [first]
assert play(1) == first
if os.fork() == 0:  # it holds the server's socket, and outlives this program
    os.chdir("/")
    time.sleep(20)
    os._exit(0)
"""
    Path("bot.py").write_text(TELLS_ITS_PARENT.format(log=os.devnull))
    asc.run_tournament(["bot.py", "random"], SHORT, 4)  # so that no compiling is timed
    subprocess.run([sys.executable, "-c", script], check=True, timeout=18)


@pytest.mark.slow
def test_two_cores_share_the_compiling_and_compile_nothing_twice(tmp_path):
    script = """
from ascenseur.batch import announcing
from ascenseur.runtime.rehearsal import compile_on_every_core
import threading

def tell(request):
    is_here = threading.current_thread() is threading.main_thread()
    print("here" if is_here else "worker", request)

announcing.announcers.append(tell)
compile_on_every_core(["heuristic"], cores=2)
"""
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "kernels")}

    def compiled():
        output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        return [line.split(maxsplit=1) for line in output.splitlines()]

    places, kernels = zip(*compiled(), strict=True)
    assert set(places) == {"here", "worker"}
    assert set(Counter(kernels).values()) == {1}
    assert compiled() == []
