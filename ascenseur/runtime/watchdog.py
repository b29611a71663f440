"""A thread that holds bots' processes to their limits of time and memory."""

import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import psutil

from .process_tree import trees_of

DEFAULT_MOVE_TIMEOUT = 60.0
_TICK = 0.025
_SEARCH_SHARE = 0.02  # of the time, to find the processes that bots have started
_HARMLESS = 100  # megabytes


def excess_memory(tree: list[Any], limit: float | None) -> str | None:
    """Without a limit, a bot may hold as much as the machine still has free."""
    megabytes = sum(_reading(each, "memory_info", (0,))[0] for each in tree) / 1e6
    if limit is not None and megabytes > limit:
        return f"it used more than the memory limit of {limit:g} MB"
    if limit is None and _HARMLESS < megabytes > psutil.virtual_memory().available / 1e6:
        return "it used more memory than the machine had left"
    return None


class Watched(Protocol):
    tree: list[Any]  # its process, and those that this has started

    def task(self) -> tuple[Any, float] | None:
        """Something that changes with each move, and the seconds allowed; or None while idle."""

    def stop(self, kind: str, message: str | None) -> None: ...


class _Clock(NamedTuple):
    task: Any
    processor_time: float | None = None  # at the last look
    elapsed: float = 0.0
    charged: float = 0.0


class Watchdog:
    def __init__(self, memory_limit: float | None) -> None:
        self._memory_limit, self._is_over = memory_limit, threading.Event()
        self.watched: set[Watched] = set()
        self._clocks: dict[Watched, _Clock] = {}
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._is_over.set()

    def _watch(self) -> None:
        tick, last, next_search = 0, time.monotonic(), 0.0
        while not self._is_over.wait(_TICK):
            tick, elapsed, last = tick + 1, time.monotonic() - last, time.monotonic()
            bots, clocks, self._clocks = list(self.watched), self._clocks, {}
            if bots and last > next_search:
                started = time.thread_time()
                for bot, tree in zip(bots, trees_of([b.tree[0] for b in bots]), strict=True):
                    bot.tree = tree
                next_search = last + (time.thread_time() - started) / _SEARCH_SHARE
            for number, bot in enumerate(bots):
                if task := bot.task():
                    self._charge(bot, *task, clocks.get(bot), min(elapsed, 4 * _TICK))
                is_due = task or number == tick % len(bots)  # idle bots take turns
                if is_due and (excess := excess_memory(bot.tree, self._memory_limit)):
                    bot.stop("died", excess)

    def _charge(self, bot: Watched, task: Any, allowed: float, before: Any, elapsed: float) -> None:
        """A bot is charged for the time that it ran or slept, and not that it waited for a core."""
        if not before or before.task != task:
            self._clocks[bot] = _Clock(task)
            return
        spent = sum(sum(_reading(each, "cpu_times", ())[:2]) for each in bot.tree)
        ran = 0.0 if before.processor_time is None else max(spent - before.processor_time, 0.0)
        wants_core = any(map(_is_runnable, bot.tree)) if psutil.LINUX else ran > 0
        # Several threads together are charged no more than the time that has passed.
        charged = min(before.charged + (ran if wants_core else elapsed), before.elapsed + elapsed)
        self._clocks[bot] = _Clock(task, spent, before.elapsed + elapsed, charged)
        if _reading(bot.tree[0], "status", psutil.STATUS_ZOMBIE) == psutil.STATUS_ZOMBIE:
            bot.stop("died", None)  # a child of its own may still hold its pipe open
        elif charged > allowed:
            bot.stop("timeout", None)


def _is_runnable(process: Any) -> bool:
    """Only Linux tells a thread that waits for a core from one that sleeps."""
    with suppress(psutil.Error, OSError):
        threads = (psutil.Process(thread.id) for thread in process.threads())
        return any(thread.status() == psutil.STATUS_RUNNING for thread in threads)
    return False


def _reading(process: Any, name: str, if_gone: Any) -> Any:
    with suppress(psutil.Error, OSError):
        return getattr(process, name)()
    return if_gone
