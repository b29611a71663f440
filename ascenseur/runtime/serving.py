"""A child process, from inside: it reads a job and then orders, and writes back the answers."""

import pickle
import threading
import traceback
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO

import psutil

from ..batch.announcing import announcers
from ..errors import AscenseurError
from .process_tree import end_trees

ANSWER, ERROR, NOTICE, COMPILING = range(4)


def serve(orders: BinaryIO, answers: BinaryIO, watches_parent: bool = True) -> None:
    def reply(kind: int, content: object = None) -> None:
        message = pickle.dumps((kind, content), pickle.HIGHEST_PROTOCOL)
        try:
            with lock:
                answers.write(message)
                answers.flush()
        except OSError:  # the parent is gone
            end_trees([psutil.Process()])

    def listen() -> None:
        with suppress(Exception):
            while True:
                inbox.put(pickle.load(orders))
        end_trees([psutil.Process()])

    lock, next_message = threading.RLock(), partial(pickle.load, orders)
    announcers.append(partial(reply, COMPILING))
    if watches_parent:  # in a thread, which notices its end even during an order
        inbox: SimpleQueue[Any] = SimpleQueue()
        threading.Thread(target=listen, daemon=True).start()
        next_message = partial(inbox.get)
    job, work = next_message(), None
    while True:
        order = next_message()
        try:
            work = work or pickle.loads(job).start(partial(reply, NOTICE))
            reply(ANSWER, work(order))
        except AscenseurError as error:
            reply(ERROR, error)
        except MemoryError:
            raise
        except Exception:
            reply(ERROR, RuntimeError(f"a child process failed:\n{traceback.format_exc()}"))
