"""Ending a worker together with whatever its bots started, on any system."""

import os
import signal
import subprocess
from collections import defaultdict
from contextlib import suppress
from typing import Any

import psutil

# Keeps the terminal's Ctrl-C from a new process. Each system ignores the other's setting.
APART: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


def end_tree(pid: int, started: float) -> None:
    """End the process `pid`, which was started `APART` at that time and may already be dead."""
    end_descendants(pid, started)
    # A POSIX orphan gets a new parent, and is known only by its group.
    with suppress(AttributeError, OSError):
        os.killpg(pid, signal.SIGKILL)
    with suppress(psutil.Error, OSError):
        if _start_of(root := psutil.Process(pid)) == started:
            root.kill()


def end_descendants(pid: int, started: float) -> None:
    for process in _descendants(pid, started):
        with suppress(psutil.Error, OSError):
            process.kill()


def _descendants(pid: int, started: float) -> list[Any]:
    """Unlike `Process.children`, it finds a dead parent's, which on Windows keep its number."""
    children = defaultdict(list)
    for process in psutil.process_iter(["ppid"]):
        children[process.info["ppid"]].append(process)
    found = children.pop(pid, [])
    # A number can be used again, but no child is older than its parent.
    found = [process for process in found if _start_of(process) >= started]
    for parent in found:
        younger = children.pop(parent.pid, [])
        found += [process for process in younger if _start_of(process) >= _start_of(parent)]
    return found


def _start_of(process: Any) -> float:
    try:
        return float(process.create_time())
    except (psutil.Error, OSError):
        return 0.0
