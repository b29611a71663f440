"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import ascenseur as asc

SEED = 2026  # nothing was fitted, tuned or trained on it
TABLE_SIZES = range(3, 8)
FIRST_EXPERT = f"expert:weights={Path(__file__).with_name('first_expert.npz')}"  # of version 2
COMMAND = (sys.executable, "-m", "ascenseur")


class PendingEdge:
    """A figure being measured. Only its text waits for it, so a table's cells share the cores."""

    def __init__(self, coming: Future[str]) -> None:
        self._coming = coming

    def __str__(self) -> str:
        return self._coming.result()


class Settings(NamedTuple):
    share: float
    workers: int

    def scaled(self, count: int, least: int = 16) -> int:
        return max(round(count * self.share), least)

    def edge(self, a: str, b: str, rules: asc.Rules, games: int) -> PendingEdge:
        games = self.scaled(games, 2 * rules.players)
        return PendingEdge(worker_pool(self.workers).submit(edge_now, a, b, rules, games))


@cache
def worker_pool(workers: int) -> ProcessPoolExecutor:
    """One for the whole run, as starting workers takes longer than most quick measures."""
    one_thread = "OPENBLAS_NUM_THREADS", "1"
    return ProcessPoolExecutor(workers, get_context("spawn"), os.putenv, one_thread)


def edge_now(a: str, b: str, rules: asc.Rules, games: int, workers: int = 0) -> str:
    result = asc.edge(a, b, rules, games, SEED, workers)
    return interval(result.mean, result.high)


def interval(mean: float, high: float, digits: int = 2) -> str:
    return f"{mean:+.{digits}f} ± {high - mean:.{digits}f}"


def markdown(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


@contextmanager
def one_core() -> Iterator[None]:
    """Keep this process and its workers on one core, where the system allows that."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def wall_seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def cost_of(*command: object) -> Cost:
    """Wall time, and the peak of resident memory summed over the process and its workers."""
    import psutil

    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children())))
        except psutil.Error:
            continue  # one of them has just ended
        time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, str(command))
    return Cost(time.perf_counter() - started, peak / 1e6)
