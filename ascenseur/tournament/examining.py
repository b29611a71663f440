"""Loading each entrant once before a run, to see whether it loads and what it runs on."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any, TypeVar

from ..errors import BadInput
from ..reporting.logs import Logs, Printed
from ..runtime.backends import worker_count
from ..runtime.client import BotClient, BotPool
from ..runtime.jobs import Limits
from ..runtime.process import awaited
from .entrants import Entrant
from .identity import BotEntry, named_from

T = TypeVar("T")

LOADING_SECONDS = 20.0  # for an entrant from a folder, or its time for a move if that is longer


def examined(
    entrants: Sequence[Entrant],
    workers: int | None,
    limits: Limits,
    logs: Logs | None = None,
    as_first_released: bool = False,
) -> list[BotEntry | BadInput]:
    """Each entrant's entry, or why it does not load."""
    printed: list[Printed] = []
    patience = max(LOADING_SECONDS, limits.move_timeout or 0)

    def entry(entrant: Entrant) -> BotEntry | BadInput:
        # An object is loaded already, and only here does it have all its source to hash.
        is_here = not isinstance(entrant.bot, str) or (workers == 0 and not entrant.is_from_folder)
        seconds = patience if entrant.is_from_folder else None
        with closing(BotClient(pool, entrant.bot, entrant.name, stays_here=is_here)) as bot:
            try:
                found = bot.starting("fingerprint", entrant.bot, as_first_released, seconds=seconds)
                if entrant.is_from_folder:
                    bot.load(seconds)
            except BadInput as error:
                return BadInput(str(error))
        files = named_from(entrant.home, found.files | bot.used)
        return BotEntry(entrant.name, entrant.spec, found.parameters, found.source_hash, files)

    with BotPool(None, limits.memory_limit, printed=printed.append) as pool:
        found = side_by_side(entry, entrants, workers, pool)
    failed = {e.name for e, each in zip(entrants, found, strict=True) if isinstance(each, BadInput)}
    for each in printed:  # the others will print it again as they play
        if logs and each.bot in failed:
            logs(each)
    return found


def side_by_side(
    work: Callable[[Any], T], given: Iterable[Any], workers: int | None, *hosts: BotPool
) -> list[T]:
    """For work that mostly waits for a bot's process. An interrupt ends those of `hosts`."""
    if (count := worker_count(workers)) <= 1:
        return list(map(work, given))
    with ThreadPoolExecutor(count) as threads:
        try:
            return list(map(awaited, [threads.submit(work, each) for each in given]))
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            for pool in hosts:
                pool.close()
            raise
