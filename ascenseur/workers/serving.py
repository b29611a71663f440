"""A worker process, from inside: it reads a job and then orders, and writes back the answers."""

import mmap
import os
import pickle
import threading
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

import psutil

from ..batch.jit import announcers
from ..errors import AscenseurError
from .heartbeat import SIZE, Heartbeat
from .process_tree import end_tree

ANSWER, ERROR, NOTICE, COMPILING = range(4)


def serve(orders: BinaryIO, answers: BinaryIO, heartbeat_file: Path) -> None:
    def reply(kind: int, content: object) -> None:
        message = pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL)
        try:
            answers.write(message)
            answers.flush()
        except OSError:  # the supervisor is gone, and `_listen` has yet to notice
            _end_with_children()

    announcers.append(partial(reply, COMPILING, None))
    with heartbeat_file.open("r+b") as file:
        heartbeat = Heartbeat(memoryview(mmap.mmap(file.fileno(), SIZE)).cast("q"))  # type: ignore[arg-type]
    with suppress(OSError):  # so that not even a killed supervisor leaves it behind
        heartbeat_file.unlink()
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
    job, work = inbox.get(), None
    while True:
        order = inbox.get()
        try:
            work = work or pickle.loads(job).start(heartbeat, partial(reply, NOTICE))
            reply(ANSWER, work(order))
        except AscenseurError as error:
            reply(ERROR, error)
        except Exception:
            reply(ERROR, RuntimeError(f"a worker failed:\n{traceback.format_exc()}"))
        heartbeat.rest()


def _listen(orders: BinaryIO, inbox: "SimpleQueue[Any]") -> None:
    """Pass messages on until the supervisor is gone."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        _end_with_children()


def _end_with_children() -> None:
    end_tree(os.getpid(), psutil.Process().create_time())
