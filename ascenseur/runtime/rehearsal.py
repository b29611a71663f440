"""Compiling on several cores, by a rehearsal.

Numba compiles one kernel at a time, when it is first called. So on a machine's first run, one core
would compile while the others stood idle. To share that work, each built-in bot first plays two
tiny rounds. If a kernel proves to be missing, workers start and play the same rounds. Whichever
process reaches a kernel first compiles it into the cache. The others run it as plain Python, which
is quick enough for so few cards, and go on to the next kernel.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress

import numpy as np

from ..batch.announcing import KernelRequest, announcers
from ..batch.jit import sharing_compilation
from ..batch.player import as_batch_player
from ..batch.rounds import RoundBatch
from ..engine.rules import Rules
from ..errors import AscenseurError
from ..players.loading import is_built_in, load_bot
from ..players.names import Bot
from ..players.specs import spec_of
from .workers import Notify, Workers

# For each bot, a variant that calls all its kernels with little work. The largest come first.
_UNDERSTUDIES = {
    "expert": "expert",
    "heuristic": "heuristic",
    "ismcts": "ismcts:simulations=2",
    "montecarlo": "montecarlo:samples=2",
    "textbook": "textbook",
    "random": "random",
}
_RULES = Rules(players=3, schedule=[3, 1])
_MOST_WORKERS = 3  # more would gain nothing, as the largest kernel is a third of the work

_rehearsed: set[str] = set()  # the specs whose kernels this process has loaded
_REHEARSING = threading.Lock()


def compile_on_every_core(bots: Iterable[Bot], cores: int) -> None:
    """Compile whichever kernels of some bots are not yet in the cache.

    Args:
        bots: The bots that are about to play. No user's bot is loaded.
        cores: How many may be used. With fewer than two, kernels are left until they are called.
    """
    # The kernels that make views for a user's bot are those that `textbook` needs.
    names = {spec_of(bot).where if is_built_in(bot) else "textbook" for bot in bots}
    specs = [spec for name, spec in _UNDERSTUDIES.items() if name in names]
    specs = [spec for spec in specs if spec not in _rehearsed]
    if cores > 1 and specs:
        with _REHEARSING:
            _rehearse_with_workers(specs, min(cores - 1, _MOST_WORKERS))
            _rehearsed.update(specs)


def _rehearse_with_workers(specs: list[str], worker_count: int) -> None:
    announce = announcers[-1]
    endings: list[Callable[[], object]] = []

    def start_workers_once(request: KernelRequest) -> None:
        announce(request)
        if not endings:
            endings.extend([workers.submit(specs) for _ in range(worker_count)])

    with closing(Workers(_Rehearsal(), worker_count, lambda notice: None)) as workers:
        announcers.append(start_workers_once)
        try:
            _rehearse(specs)
            for wait_for_worker in endings:
                # If a worker fails, its kernels are compiled when they are called.
                with suppress(AscenseurError, OSError, RuntimeError):
                    wait_for_worker()
        finally:
            announcers.remove(start_workers_once)


def _rehearse(specs: list[str]) -> None:
    with sharing_compilation():
        for spec in specs:
            bot = as_batch_player(load_bot(spec))
            for round_index in range(len(_RULES.hand_sizes)):
                RoundBatch.deal(_RULES, 0, round_index, np.arange(1)).play_out(bot)


class _Rehearsal:
    """The job of a worker that rehearses."""

    def start(self, notify: Notify) -> _Rehearsal:
        return self

    def __call__(self, task: list[str]) -> None:
        _rehearse(task)

    def close(self) -> None:
        """Do nothing, as it starts no processes."""
