"""Bots that go wrong, most of them only when they hold a certain card."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np


def is_unlucky(view):
    return 51 in view.hand


class Lowest:
    def bid(self, view):
        return view.legal_bids[0]

    def play(self, view):
        return view.legal_cards[0]


class Raises(Lowest):
    def bid(self, view):
        if is_unlucky(view):
            raise ZeroDivisionError("the ace of spades")
        return view.legal_bids[0]


class Cheats(Lowest):
    def play(self, view):
        return view.hand[-1]


class Loops(Lowest):
    def play(self, view):
        if view.round_index:
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
            time.sleep(600)
        return view.legal_cards[0]


class HasAChild(Lowest):
    def bid(self, view):
        if not Path("child started").exists():
            subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
            Path("child started").touch()
        return view.legal_bids[0]


class Exits(Lowest):
    def bid(self, view):
        os._exit(3)


class CallsExit(Lowest):
    def bid(self, view):
        sys.exit("enough")


class CrashesWith(Lowest):
    def __init__(self, key):
        self.key = key

    def play(self, view):
        if view.key == self.key:
            os.kill(os.getpid(), signal.SIGKILL)
        return view.legal_cards[0]


class Prints(Lowest):
    def __init__(self):
        print("hello")

    def bid(self, view):
        os.write(1, b"thinking\n")
        return view.legal_bids[0]


class SlowToStart(Lowest):
    def __init__(self):
        if not hasattr(SlowToStart, "started"):
            SlowToStart.started = time.sleep(1)

    def bid(self, view):
        if view.round_index == 2 and not hasattr(SlowToStart, "compiled"):
            import numba

            SlowToStart.compiled = numba.njit(lambda x: np.sort(np.unique(x)).std())(np.ones(3))
        return view.legal_bids[0]


class BatchLowest:
    def act(self, views):
        return np.log2(views.legal & -views.legal).astype(int)


class BatchRaises(BatchLowest):
    def act(self, views):
        if (views.is_bidding & (views.hand >> 51 == 1)).any():
            raise ZeroDivisionError("the ace of spades")
        return super().act(views)


class BatchHangsWith(BatchLowest):
    def __init__(self, key):
        self.key = key

    def act(self, views):
        while self.key in views.key:
            pass
        return super().act(views)
