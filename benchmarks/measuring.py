"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import get_context
from statistics import median
from typing import Any, NamedTuple

import ascenseur as asc

SEED = 2026  # nothing was fitted, tuned or trained on it
TABLE_SIZES = range(3, 8)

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
    beside: str | None = None  # the Python of another installation, to compare with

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


Work = Callable[[int], object]


def rates(*works: tuple[Work, int], repeats: int = 3) -> list[float]:
    """A second: the median of runs taken in turn, after a small run to load the kernels."""
    seconds: list[list[float]] = [[] for _ in works]
    for work, _ in works:
        work(8)
    for _ in range(repeats):
        for times, (work, count) in zip(seconds, works, strict=True):
            started = time.perf_counter()
            work(count)
            times.append(time.perf_counter() - started)
    return [count / median(times) for times, (_, count) in zip(seconds, works, strict=True)]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def wall_seconds(*command: object) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def cost_of(*command: object) -> Cost:
    """Wall time, and the peak of memory over all its processes, with shared pages counted once."""
    import psutil

    def megabytes(process: Any) -> float:
        with suppress(psutil.Error):  # it has just ended
            memory = process.memory_full_info()
            return float(getattr(memory, "pss", memory.rss)) / 1e6  # only Linux has the first
        return 0.0

    started, peak = time.perf_counter(), 0.0
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        looked = time.perf_counter()
        with suppress(psutil.Error):
            root = psutil.Process(process.pid)
            peak = max(peak, sum(map(megabytes, (root, *root.children(recursive=True)))))
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02 + 10 * (time.perf_counter() - looked))
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, str(command))
    return Cost(time.perf_counter() - started, peak)
