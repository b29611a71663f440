"""Limits of time, memory and open files."""

import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from leagues import SEED, grade, hand_in, ignores_faults, league, standing
from support import COMMAND, refusal

import ascenseur as asc
from ascenseur.runtime import client, watchdog

pytestmark = ignores_faults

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
        league(out="run")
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


FORKS_A_POOL = """
import multiprocessing, time
TABLE = b"x" * 300_000_000
def look(index):
    time.sleep(0.3)
    return TABLE[index]
"""


@pytest.mark.slow
@pytest.mark.skipif(not psutil.LINUX, reason="only Linux divides shared pages")
def test_pages_that_a_bots_processes_share_count_once():
    body = "multiprocessing.get_context('fork').Pool(3).map(look, range(3))"
    hand_in("pooled", top=FORKS_A_POOL, body=body)
    rules = asc.Rules(2, peak=1)
    result = asc.run_tournament("subs", rules, 2, SEED, field="random", memory_limit=1000)
    assert (standing(result, "pooled").withdrawn, standing(result, "pooled").faults) == (False, 0)


@pytest.mark.slow
def test_where_sleep_cannot_be_seen_a_held_up_bot_is_in_time_and_a_hang_still_ends(monkeypatch):
    """To such a system, a bot that waits for a core looks like one that sleeps."""
    monkeypatch.setattr(watchdog, "SEES_SLEEP", False)
    monkeypatch.setattr(watchdog, "_LEAST_EXTRA_SECONDS", 0)
    monkeypatch.setattr(client, "FIRST_MOVE_SECONDS", 0)
    bots = [
        hand_in("held_up", top="import time", body="time.sleep(0.5)"),
        hand_in("hangs", top="import time", body="time.sleep(600)"),
        hand_in("spins", body="while True: pass"),
    ]
    result = asc.run_tournament(bots, asc.Rules(2, peak=1), 2, 1, field="random", move_timeout=0.2)
    faults = {each.name: each.faults for each in result.standings}
    assert faults == {"held_up": 0, "hangs": 2, "spins": 2}


@pytest.mark.slow
@pytest.mark.skipif(psutil.WINDOWS, reason="it has no such limit")
def test_a_league_too_large_for_the_limit_on_open_files_runs_or_names_it():
    for number in range(70):
        hand_in(f"bot{number}", number)

    def under(limit, *flags):
        command = shlex.join([*COMMAND, "tournament", "subs", "--peak=1", "--games=1", *flags])
        return subprocess.run(f"{limit}; {command}", shell=True, capture_output=True, text=True)

    assert under("ulimit -Sn 256").returncode == 0
    assert under("ulimit -n 256", "--field=random").returncode == 0
    refused = under("ulimit -n 256")
    assert refused.returncode == 2
    assert "allows 256; raise that limit with ulimit -n" in refused.stderr
