"""Measurements use every core, and their figures do not depend on how many there are."""

import os
import threading
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

import ascenseur as asc
from ascenseur.errors import BadInput
from ascenseur.research import exploit
from ascenseur.runtime.client import BotPool
from ascenseur.runtime.crew import Crew, NamedBot

SMALL = asc.Rules(3, peak=3)
HELPER = """
import os, time
from pathlib import Path
from ascenseur.errors import BadInput

class Counter:
    def __init__(self, bot, pool, advance):
        self.advance = advance

    def work(self, number):
        # Each task waits until two processes have taken one.
        Path(f"{os.getpid()}.seen").touch()
        while len(list(Path().glob("*.seen"))) < 2:
            time.sleep(0.01)
        if number < 0:
            raise BadInput(f"task {number}")
        self.advance(1)
        return number, os.getpid()

    def break_in_a_worker(self, caller):
        if self.work(0)[1] != caller:
            raise ZeroDivisionError
        return "done"

    def whose(self, _):
        return os.getpid()
"""


@pytest.fixture
def counter(monkeypatch):
    Path("crews_counter.py").write_text(HELPER)
    monkeypatch.syspath_prepend(Path.cwd())
    from crews_counter import Counter

    return Counter


def test_tasks_are_shared_and_answered_in_order_with_progress_in_this_thread(counter):
    reports = []

    def progress(done):
        reports.append((done, threading.current_thread()))

    with Crew(partial(counter, None), workers=2, progress=progress) as crew:
        numbers, pids = zip(*crew.map(counter.work, range(6)), strict=True)
        assert numbers == tuple(range(6))
        (worker,) = set(pids) - {os.getpid()}
        assert reports[-1][0] == 6
        assert {thread for _, thread in reports} == {threading.current_thread()}
        with pytest.raises(BadInput, match="task -1"):
            list(crew.map(counter.work, [0, -1, -2]))
    assert not psutil.pid_exists(worker)


def test_the_tasks_of_a_worker_that_breaks_go_to_the_caller(counter):
    with Crew(partial(counter, None), workers=2) as crew:
        assert list(crew.map(counter.break_in_a_worker, [os.getpid()] * 4)) == ["done"] * 4


def test_no_worker_starts_without_room_for_its_bots(counter, monkeypatch):
    monkeypatch.setattr(BotPool, "resident_bytes", lambda _: psutil.virtual_memory().total)
    before = set(psutil.Process().children())
    with Crew(partial(counter, None), workers=2) as crew:
        list(crew.map(counter.whose, range(4)))
        time.sleep(0.2)
        assert set(psutil.Process().children()) <= before


def test_a_bot_that_cannot_be_sent_keeps_the_work_in_this_process(counter):
    with Crew(partial(counter, NamedBot(threading.Lock())), workers=2) as crew:
        assert set(crew.map(counter.whose, range(4))) == {os.getpid()}


class Moody:
    """Its moves depend on how often its instance has been asked."""

    asked = 0

    def bid(self, view):
        self.asked += 1
        moves = view.legal_bids or view.legal_cards
        return moves[self.asked % len(moves)]

    play = bid


MEASUREMENTS = {
    "exploit of a bot that remembers": partial(
        exploit, Moody, SMALL, 60, 1, samples=4, exact=False
    ),
    "diagnose in such a field": partial(asc.diagnose, "random", SMALL, Moody, 30, 1, samples=4),
    "rate": partial(asc.rate, ["my_bot.py", "random"], SMALL, "heuristic", 300, 1, samples=8),
    "diagnose": partial(asc.diagnose, "my_bot.py", SMALL, rounds=60, seed=1, samples=8),
    "tune": partial(asc.tune, "my_bot.py", {"thrift": (0, 1)}, SMALL, 1, rounds=60, trials=20),
    "exploit": partial(
        exploit, "heuristic", asc.Rules(2, deck=12, schedule=[1, 2, 5]), 40, 1, samples=8
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", MEASUREMENTS)
def test_the_figures_are_the_same_with_any_number_of_workers(name):
    Path("my_bot.py").write_text(
        "from ascenseur.bots import TextbookBot\nclass Mine(TextbookBot): pass"
    )
    reports = []

    def let_workers_catch_up(done, total):
        if not reports:
            time.sleep(3)
        reports.append((done, total))

    alone = MEASUREMENTS[name](workers=0)
    assert MEASUREMENTS[name](workers=1) == alone
    assert MEASUREMENTS[name](workers=3, progress=let_workers_catch_up) == alone
    assert reports == sorted(reports)
    done, total = reports[-1]
    assert done == total
