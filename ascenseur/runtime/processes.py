"""Starting a Python process, and ending it together with whatever it has started."""

import os
import pickle
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, BinaryIO, Protocol, TypeVar

import attrs
import psutil

T = TypeVar("T")

# The child never imports the user's script, which therefore needs no `__main__` guard. It keeps
# its two pipes away from bots: they get no standard input, and they print to standard error.
_BOOT = """
import gc, os, pickle, sys
gc.set_threshold(100_000)  # loading numba makes many lasting objects, and little garbage
requests = os.fdopen(os.dup(0), "rb")
replies = os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
sys.path[:] = pickle.load(requests)
pickle.load(requests)(requests, replies)
"""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_POLL_SECONDS = 0.002
_INTERRUPT_SECONDS = 0.2


@attrs.frozen
class Surroundings:
    """What a child process starts with. By default these are this process's own."""

    folder: str = attrs.Factory(os.getcwd)
    import_path: list[str] = attrs.Factory(lambda: list(map(str, sys.path)))
    environment: dict[str, str] = attrs.Factory(lambda: dict(os.environ))


class Child(Protocol):
    """The part of `subprocess.Popen` that a forked process offers too."""

    pid: int
    stdin: Any
    stdout: Any

    def wait(self) -> int:
        """Wait until the process has ended, and give its status."""


def spawn(
    main: Callable[[BinaryIO, BinaryIO], None], surroundings: Surroundings, **options: Any
) -> "subprocess.Popen[bytes]":
    """Start a new interpreter.

    Args:
        main: A picklable function. The child calls it with its ends of the two pipes.
        surroundings: The child's folder, import path and environment.
        **options: More arguments for `subprocess.Popen`.

    Returns:
        The child, whose `stdin` and `stdout` are the other ends of the pipes.
    """
    child = subprocess.Popen(
        [sys.executable, "-u", "-P", "-c", _BOOT],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=surroundings.folder,
        env={**_ONE_THREAD, **surroundings.environment, "PYTHONIOENCODING": "utf-8:replace"},
        # These two keep the terminal's Ctrl-C from the child. Each system ignores the other's.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )
    send(child, surroundings.import_path)
    send(child, main)
    return child


def send(child: Child, message: object) -> None:
    """Send `message` to `child`. If the child has died, the next read from it will say so."""
    pickled = pickle.dumps(message)
    with suppress(OSError, ValueError):
        child.stdin.write(pickled)
        child.stdin.flush()


def hang_up(child: Child) -> None:
    """Close the pipe to `child`, which asks it to exit."""
    with suppress(OSError, ValueError):
        child.stdin.close()


def reap(child: Child) -> str:
    """Close the pipes of a `child` that has been ended, and say in words how it died."""
    status = child.wait()
    hang_up(child)
    with suppress(OSError, ValueError):
        child.stdout.close()
    if status < 0:
        return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"
    return f"its process exited with status {status}"


def handle_of(pid: int) -> Any:
    """Give a `psutil.Process` that `trees_of` can use even after the process has died."""
    process = psutil.Process(pid)
    process.create_time()  # psutil remembers it from now on
    return process


def has_exited(process: Any) -> bool:
    """Say whether a `psutil.Process` has ended, whether or not it has been reaped."""
    try:
        return bool(process.status() == psutil.STATUS_ZOMBIE or not process.is_running())
    except (psutil.Error, OSError):
        return True


def wait_for_exit(process: Any, deadline: float) -> None:
    """Wait until a `psutil.Process` has ended, or `time.monotonic()` has reached `deadline`."""
    while not has_exited(process) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)


def end_trees(roots: Sequence[Any]) -> None:
    """Kill some processes and all their descendants.

    Args:
        roots: `psutil.Process` objects. Each leads a process group, and may already be dead.
    """
    if not roots:
        return
    # Windows cannot kill a group at once, so a process may be started during the first pass.
    passes = 2 if psutil.WINDOWS else 1
    for _ in range(passes):
        for root, *descendants in trees_of(roots):
            for process in descendants:
                kill(process)
            if not psutil.WINDOWS:
                # An orphan gets a new parent, and is then known only by its group.
                with suppress(OSError):
                    os.killpg(root.pid, signal.SIGKILL)
            kill(root)


def kill(process: Any) -> None:
    """Kill a `psutil.Process`, which may already be dead."""
    with suppress(psutil.Error, OSError):
        process.kill()


def trees_of(roots: Sequence[Any]) -> list[list[Any]]:
    """Find the descendants of several processes, in one pass over all the system's processes.

    Unlike `psutil.Process.children`, this finds the children of a dead parent on Windows.

    Args:
        roots: `psutil.Process` objects from `handle_of`.

    Returns:
        For each root, a list of it and its descendants.
    """
    if not psutil.WINDOWS:
        # These are the usual cases, and ten times quicker. Here a dead parent has no children.
        if all(map(has_exited, roots)):
            return [[root] for root in roots]
        if len(roots) == 1:
            with suppress(psutil.Error, OSError):
                return [[roots[0], *roots[0].children(recursive=True)]]
    children = defaultdict(list)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = handle_of(pid)
            children[process.ppid()].append(process)
    trees = [[root] for root in roots]
    for tree in trees:
        for parent in tree:
            for child in children.pop(parent.pid, []):
                # A pid can be used again, but no child is older than its parent.
                if child.create_time() >= parent.create_time():
                    tree.append(child)
    return trees


def awaited(future: Future[T]) -> T:
    """Give the result of `future`. It waits in short spells, which Ctrl-C can end on Windows."""
    while wait([future], _INTERRUPT_SECONDS).not_done:
        pass
    return future.result()


class InterruptibleReader:
    """Reads from a pipe so that Ctrl-C can end the wait, which on Windows takes a thread."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read = read
        self._thread = ThreadPoolExecutor(1) if psutil.WINDOWS else None

    def __call__(self) -> Any:
        if self._thread:
            return awaited(self._thread.submit(self._read))
        return self._read()
