"""Loading each entrant once before a run, to see whether it loads and what it runs on."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ..errors import BadInput
from ..players.files_used import FileRecorder
from ..reporting.logs import Logs, Printed
from ..reporting.text import printable
from ..runtime.client import BotClient, BotPool
from ..runtime.processes import awaited
from ..runtime.watchdog import Limits
from ..runtime.workers import worker_count
from .contest import Entrant
from .folders import SetAside
from .identity import BotEntry, file_name

T = TypeVar("T")

LOADING_SECONDS = 20.0  # for an entrant from a folder, or its time for a move if that is longer


class Roster(NamedTuple):
    """Who plays in a run, and which entrants were set aside."""

    entrants: tuple[Entrant, ...]
    bots: list[BotEntry]  # for each entrant, what a stored run remembers of it
    set_aside: list[SetAside]


def load_entrants(
    entrants: Sequence[Entrant],
    workers: int | None,
    limits: Limits,
    logs: Logs | None = None,
    loading_hints: Mapping[str, str] | None = None,
) -> Roster:
    """Load each entrant, and set aside those from folders that fail.

    Args:
        entrants: Who has entered.
        workers: How many to load at once. 0 loads the user's own bots in this process.
        limits: What each may take.
        logs: Gets the output of the entrants that fail. The others will repeat theirs in play.
        loading_hints: By name, what to add to the reason if that entrant is set aside.

    Returns:
        Those that play, what a stored run remembers of each, and those that were set aside.

    Raises:
        BadInput: One of the user's own bots does not load.
    """
    printed: list[Printed] = []
    seconds = max(LOADING_SECONDS, limits.move_timeout or 0)
    pool = BotPool(
        move_timeout=None,  # no move is asked for
        memory_limit=limits.memory_limit,
        in_process=workers == 0,
        printed=printed.append,
        lets_bots_exit=False,
    )
    with pool:
        outcomes = side_by_side(
            lambda each: _load_entrant(each, pool, seconds), entrants, workers, pool
        )

    loaded: list[Entrant] = []
    bots: list[BotEntry] = []
    set_aside: list[SetAside] = []
    for entrant, outcome in zip(entrants, outcomes, strict=True):
        if isinstance(outcome, BotEntry):
            loaded.append(entrant)
            bots.append(outcome)
            continue
        for output in printed:
            if logs and output.bot == entrant.name:
                logs(output)
        if not entrant.is_from_folder:
            raise outcome
        reason = str(outcome).replace(entrant.spec, Path(entrant.spec).name)
        if loading_hints and entrant.name in loading_hints:
            reason += f". {loading_hints[entrant.name]}"
        set_aside.append(SetAside(entrant.name, printable(reason)))
    return Roster(tuple(loaded), bots, set_aside)


def _load_entrant(entrant: Entrant, pool: BotPool, folder_seconds: float) -> BotEntry | BadInput:
    """Load one entrant. Give what a stored run remembers of it, or the error if it fails."""
    seconds = folder_seconds if entrant.is_from_folder else None
    recorder = FileRecorder()
    try:
        with closing(BotClient(pool, entrant.bot, entrant.name, used_file=recorder.add)) as client:
            settings = {} if entrant.is_confined else client.fingerprint(seconds)
            client.load(seconds)
    except BadInput as error:
        return BadInput(str(error))
    return BotEntry(
        name=entrant.name,
        spec=entrant.spec,
        parameters=settings,
        files={file_name(path, entrant.home): digest for path, digest in recorder.files.items()},
        submitted=entrant.bot.digests if entrant.is_confined else None,
    )


def side_by_side(
    work: Callable[[Any], T], items: Iterable[Any], workers: int | None, pool: BotPool
) -> list[T]:
    """Do `work` on each item, in threads, for work that mostly waits for a bot's process.

    Args:
        work: A function of one item.
        items: What to do it on.
        workers: How many threads to use, or None for one a core.
        pool: The pool of those bots. An interrupt closes it, which frees the threads.

    Returns:
        The results, in the order of `items`.
    """
    thread_count = worker_count(workers)
    if thread_count <= 1:
        return list(map(work, items))
    with ThreadPoolExecutor(thread_count) as threads:
        try:
            futures = [threads.submit(work, item) for item in items]
            return list(map(awaited, futures))
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            pool.close()
            raise
