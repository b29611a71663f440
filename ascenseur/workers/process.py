"""One worker process, seen from outside."""

import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

import attrs
import psutil

from .heartbeat import SIZE, Reading
from .process_tree import APART, end_descendants, end_tree
from .serving import serve

# Bots get no standard input, and what they print goes to standard error. A new interpreter that
# never imports the user's script needs no `__main__` guard there.
_BOOT = f"""
import gc, os, pickle, sys
gc.set_threshold(100_000)  # loading numba makes much that lasts, and little to collect
orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:], heartbeat_file = pickle.load(orders)
from {serve.__module__} import serve
serve(orders, answers, heartbeat_file)
"""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@attrs.frozen
class Workplace:
    """A worker's folder, and where it imports from."""

    folder: str = attrs.Factory(os.getcwd)
    import_path: list[str] = attrs.Factory(lambda: list(map(str, sys.path)))


class WorkerProcess:
    def __init__(self, workplace: Workplace) -> None:
        with tempfile.NamedTemporaryFile(prefix="ascenseur-", delete=False) as file:
            file.write(bytes(SIZE))
            file.flush()
            self._heartbeat, self._file = mmap.mmap(file.fileno(), SIZE), Path(file.name)
        self._process = subprocess.Popen(
            [sys.executable, "-u", "-P", "-c", _BOOT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=workplace.folder,
            env={**_ONE_THREAD, **os.environ},
            **APART,
        )
        self._started = psutil.Process(self._process.pid).create_time()
        self.answers: SimpleQueue[Any] = SimpleQueue()  # None when the process has ended
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()
        self.send((workplace.import_path, self._file))

    def reading(self) -> Reading:
        cells = bytes(SIZE)
        with suppress(ValueError):  # another thread has ended the worker
            cells = self._heartbeat[:]
        return Reading(*memoryview(cells).cast("q"))

    def send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # its end will be noticed by `_listen`
            self._process.stdin.write(pickle.dumps(message))
            self._process.stdin.flush()

    def cause_of_death(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        status = self._process.returncode or 0
        if status < 0:
            return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"its process exited with status {status}"

    def kill(self) -> None:
        end_tree(self._process.pid, self._started)
        self._process.wait()
        if psutil.WINDOWS:  # where no group dies at once, it may have started another meanwhile
            end_descendants(self._process.pid, self._started)
        self._heartbeat.close()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        with suppress(OSError):  # where an open file can be removed, the worker has done so
            self._file.unlink()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(Exception):  # whatever breaks the stream, the worker is lost
            while True:
                self.answers.put(pickle.load(pipe))
        self.answers.put(None)
