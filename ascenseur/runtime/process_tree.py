"""A process together with whatever it has started, on any system."""

import os
import signal
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import psutil


def end_trees(roots: Sequence[Any]) -> None:
    """End processes that each lead a group, and may already be dead."""
    for _ in range(1 + psutil.WINDOWS):  # there no group dies at once, so one may start meanwhile
        for root, *descendants in trees_of(roots) if roots else ():
            for process in descendants:
                with suppress(psutil.Error, OSError):
                    process.kill()
            # A POSIX orphan gets a new parent, and is known only by its group.
            with suppress(AttributeError, OSError):
                os.killpg(root.pid, signal.SIGKILL)
            with suppress(psutil.Error, OSError):
                root.kill()


def trees_of(roots: Sequence[Any]) -> list[list[Any]]:
    """Unlike `Process.children`, it finds a dead parent's, which on Windows keep its number."""
    children = defaultdict(list)
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            children[process.ppid()].append((process.create_time(), process))
    trees = [[root] for root in roots]
    for tree in trees:
        for parent in tree:
            # A number can be used again, but no child is older than its parent.
            younger = children.pop(parent.pid, [])
            tree += [child for started, child in younger if started >= parent.create_time()]
    return trees
