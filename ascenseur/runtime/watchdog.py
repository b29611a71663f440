"""A thread that holds bots' processes to their limits of time and memory.

A bot is charged for the time that it runs or sleeps, and not for the time that it waits for a
core, so a busy machine makes no bot late. Only Linux tells sleeping from waiting. Elsewhere a bot
is charged only for running, and a generous ceiling on the elapsed time ends one that sleeps.
"""

import math
import threading
import time
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import attrs
import psutil

from ..errors import number_between
from .processes import has_exited, trees_of

DEFAULT_MOVE_TIMEOUT = 60.0
SEES_SLEEP = psutil.LINUX

_TICK_SECONDS = 0.025
_LONGEST_TICK = 4 * _TICK_SECONDS  # a longer one means that this process was held up, not the bot
_SEARCH_SHARE = 0.02  # of the time goes on finding the processes that bots have started
_HARMLESS_MEGABYTES = 100  # without a limit, a smaller bot is never stopped for its memory
_BYTES_PER_MEGABYTE = 1e6
# Where sleep cannot be seen, the ceiling is this many times the limit, within these bounds.
_CEILING_FACTOR = 10
_LEAST_EXTRA_SECONDS = 10.0
_MOST_EXTRA_SECONDS = 120.0


@attrs.frozen
class Limits:
    """What a user's bot may take. None leaves a limit at its default."""

    move_timeout: float | None = None  # seconds
    memory_limit: float | None = None  # megabytes

    def __attrs_post_init__(self) -> None:
        for name, limit in attrs.asdict(self).items():
            if limit is not None:
                number_between(name, limit, 0, math.inf)


class Activity(NamedTuple):
    """What a bot's process is busy with."""

    request: int  # its number
    request_seconds: float  # allowed for the whole request, whatever the heartbeat claims
    step: object  # changes with each move
    step_seconds: float  # allowed until `step` changes


class Watched(Protocol):
    """A bot's process, as the watchdog needs it."""

    tree: list[Any]  # the `psutil.Process`, and then those that it has started

    def activity(self) -> Activity | None:
        """Say what it is doing, or give None while it is idle."""

    def stop(self, kind: str, message: str | None) -> None:
        """Kill it, for a failure of this kind."""


@attrs.define
class _Clock:
    """The time that a process has been charged for its activity."""

    activity: Activity
    processor_time: float | None = None  # of its tree, at the last look
    elapsed: float = 0.0  # in this step
    charged: float = 0.0  # for this step
    charged_before: float = 0.0  # for the request's earlier steps


class Watchdog:
    """Stops each of the `watched` processes when it passes a limit.

    Args:
        memory_limit: The megabytes for each process together with those that it has started.
    """

    def __init__(self, memory_limit: float | None) -> None:
        self.watched: set[Watched] = set()
        self._memory_limit = memory_limit
        self._clocks: dict[Watched, _Clock] = {}
        self._next_search = 0.0
        self._is_closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._is_closed.set()

    def resident_bytes(self) -> float:
        """Give the memory of all the watched processes, counting a shared page in each."""
        every_process = [process for bot in list(self.watched) for process in bot.tree]
        return sum(map(_resident_megabytes, every_process)) * _BYTES_PER_MEGABYTE

    def _watch(self) -> None:
        ticks = 0
        last_tick = time.monotonic()
        while not self._is_closed.wait(_TICK_SECONDS):
            ticks += 1
            now = time.monotonic()
            self._look_at_all(ticks, min(now - last_tick, _LONGEST_TICK))
            last_tick = now

    def _look_at_all(self, ticks: int, elapsed: float) -> None:
        bots = list(self.watched)
        self._find_descendants(bots)
        clocks = {}
        for number, bot in enumerate(bots):
            activity = bot.activity()
            if activity:
                clocks[bot] = self._charge(bot, activity, elapsed)
            has_its_turn = number == ticks % len(bots)  # one idle bot's memory is read per tick
            if activity or has_its_turn:
                excess = excess_memory(bot.tree, self._memory_limit)
                if excess:
                    bot.stop("died", excess)
        self._clocks = clocks

    def _find_descendants(self, bots: list[Watched]) -> None:
        if not bots or time.monotonic() < self._next_search:
            return
        started = time.thread_time()
        for bot, tree in zip(bots, trees_of([bot.tree[0] for bot in bots]), strict=True):
            bot.tree = tree
        self._next_search = time.monotonic() + (time.thread_time() - started) / _SEARCH_SHARE

    def _charge(self, bot: Watched, activity: Activity, elapsed: float) -> _Clock:
        """Charge `bot` for the last `elapsed` seconds, and stop it if it is out of time."""
        clock = self._clocks.get(bot)
        if not clock or clock.activity.request != activity.request:
            return _Clock(activity)

        processor_time = sum(map(_processor_seconds, bot.tree))
        ran = 0.0 if clock.processor_time is None else max(processor_time - clock.processor_time, 0)
        is_asleep = SEES_SLEEP and not any(map(_wants_a_core, bot.tree))
        clock.processor_time = processor_time
        clock.elapsed += elapsed
        # Several threads together are charged no more than the time that has passed.
        clock.charged = min(clock.charged + (elapsed if is_asleep else ran), clock.elapsed)
        if activity.step != clock.activity.step:
            charged_so_far = clock.charged_before + clock.charged
            clock = _Clock(activity, processor_time, charged_before=charged_so_far)

        if has_exited(bot.tree[0]):
            bot.stop("died", message=None)  # a child of its own may still hold its pipe open
        elif _is_late(clock):
            bot.stop("timeout", message=None)
        return clock


def _is_late(clock: _Clock) -> bool:
    allowed = clock.activity.step_seconds
    if clock.charged > allowed or clock.charged_before > clock.activity.request_seconds:
        return True
    extra = min(max((_CEILING_FACTOR - 1) * allowed, _LEAST_EXTRA_SECONDS), _MOST_EXTRA_SECONDS)
    return not SEES_SLEEP and clock.elapsed > allowed + extra


def excess_memory(tree: list[Any], limit: float | None) -> str | None:
    """Check the memory of a bot's processes.

    Args:
        tree: Its `psutil.Process` objects.
        limit: In megabytes. Without one, a bot may hold as much as the machine still has free.

    Returns:
        Why it must be stopped, or None.
    """
    resident = sum(map(_resident_megabytes, tree))
    if limit is None and resident < _HARMLESS_MEGABYTES:
        return None
    allowed = psutil.virtual_memory().available / _BYTES_PER_MEGABYTE if limit is None else limit
    # Resident size is quick to read, but counts a shared page once per process, so it overstates.
    # A bot is stopped only if the slower proportional size (PSS) is over the limit too.
    if resident <= allowed or sum(map(_proportional_megabytes, tree)) <= allowed:
        return None
    if limit is None:
        return "it used more memory than the machine had left"
    return f"it used more than the memory limit of {limit:g} MB"


def _resident_megabytes(process: Any) -> float:
    with suppress(psutil.Error, OSError):
        return float(process.memory_info().rss) / _BYTES_PER_MEGABYTE
    return 0.0


def _proportional_megabytes(process: Any) -> float:
    """Weigh a process with each shared page divided among its sharers, where the system can."""
    if psutil.LINUX:
        with suppress(psutil.Error, OSError):
            return float(process.memory_full_info().pss) / _BYTES_PER_MEGABYTE
    return _resident_megabytes(process)


def _processor_seconds(process: Any) -> float:
    with suppress(psutil.Error, OSError):
        times = process.cpu_times()
        return float(times.user + times.system)
    return 0.0


def _wants_a_core(process: Any) -> bool:
    with suppress(psutil.Error, OSError):
        threads = (psutil.Process(thread.id) for thread in process.threads())
        return any(thread.status() == psutil.STATUS_RUNNING for thread in threads)
    return False
