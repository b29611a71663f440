"""A worker process: it reads a job and then orders, and writes back what was played."""

import mmap
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO

from ..errors import AscenseurError
from .beacon import SIZE, Beacon
from .referee import Referee, StruckOut


def serve(orders: BinaryIO, answers: BinaryIO, beacon_file: int) -> None:
    def answer(message: object) -> None:
        try:
            pickle.dump(message, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
        except BrokenPipeError:  # the supervisor is gone, and `_listen` has yet to notice
            _end_with_children()

    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
    beacon = Beacon(memoryview(mmap.mmap(beacon_file, SIZE)).cast("q"))  # type: ignore[arg-type]
    try:
        referee = Referee(pickle.loads(inbox.get()), answer, beacon)
        while True:
            try:
                answer(referee.play(inbox.get()))
            except StruckOut as struck_out:
                answer(struck_out)
    except AscenseurError as error:
        answer(error)
    except Exception:
        answer(RuntimeError(f"a worker failed:\n{traceback.format_exc()}"))
    sys.stderr.flush()


def _listen(orders: BinaryIO, inbox: "queue.SimpleQueue[Any]") -> None:
    """Pass messages on until the supervisor is gone."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        _end_with_children()


def _end_with_children() -> None:
    os.killpg(0, signal.SIGKILL)
