"""A child process, seen from outside."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from ..batch.announcing import announcers
from .jobs import Job, Notify, Workplace
from .serving import ANSWER, COMPILING, ERROR, serve

# A new interpreter that never imports the user's script needs no `__main__` guard there. Bots get
# no standard input, and what they print goes to standard error.
_BOOT = """
import gc, os, pickle, sys
gc.set_threshold(100_000)  # loading numba makes much that lasts, and little to collect
orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = pickle.load(orders)
pickle.load(orders)(orders, answers)
"""
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Ended(Exception):
    """The process ended while it owed an answer."""


def spawn(main: Callable[..., None], workplace: Workplace, **settings: Any) -> Any:
    """A new interpreter that calls `main` with its ends of the pipes."""
    process = subprocess.Popen(
        [sys.executable, "-u", "-P", "-c", _BOOT],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=workplace.folder,
        env={**ONE_THREAD, **os.environ, "PYTHONIOENCODING": "utf-8:replace"},
        # These keep the terminal's Ctrl-C from it. Each system ignores the other's.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **settings,
    )
    _send(process, workplace.import_path, main)
    return process


class Child:
    """A process at a job: `spawn`ed with `serve`, or anything that behaves like that."""

    def __init__(self, job: Job, notify: Notify, process: Any) -> None:
        self._notify, self._process, self.root = notify, process, psutil.Process(process.pid)
        self.root.create_time()  # kept, for when it has died
        self._reader = ThreadPoolExecutor(1) if psutil.WINDOWS else None
        self.send(pickle.dumps(job))

    @classmethod
    def spawned(cls, job: Job, notify: Notify, workplace: Workplace, **settings: Any) -> "Child":
        return cls(job, notify, spawn(serve, workplace, **settings))

    def send(self, message: object) -> None:
        _send(self._process, message)

    def receive(self) -> Any:
        read = partial(pickle.load, self._process.stdout)
        while True:
            try:
                kind, content = awaited(self._reader.submit(read)) if self._reader else read()
            except Exception:  # whatever breaks the stream, the process is lost
                self._let_exit()
                raise Ended from None
            if kind == ANSWER:
                return content
            if kind == ERROR:
                raise content
            announcers[-1]() if kind == COMPILING else self._notify(content)

    def reap(self) -> str:
        """Once its tree has been ended: how it died."""
        status = self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError, ValueError):
                pipe.close()
        if status < 0:
            return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"its process exited with status {status}"

    def _let_exit(self) -> None:
        """A process closes its pipes a moment before it has its status."""
        with suppress(psutil.Error):
            for _ in range(200):
                if self.root.status() == psutil.STATUS_ZOMBIE:
                    return
                time.sleep(0.005)


def awaited(future: Future[Any]) -> Any:
    while wait([future], 0.2).not_done:  # on Windows, Ctrl-C cannot end one long wait, or a read
        pass
    return future.result()


def _send(process: Any, *messages: object) -> None:
    with suppress(OSError, ValueError):  # its end will be noticed by `receive`
        for message in messages:
            pickle.dump(message, process.stdin)
        process.stdin.flush()
