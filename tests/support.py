"""What several test modules share."""

import io
import os
import random
import runpy
import signal
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

import pexpect
import psutil
import pyte
import pytest
from hypothesis import strategies as st

import ascenseur as asc
from ascenseur.cli.main import main
from ascenseur.engine import scoring
from ascenseur.engine.house_rules import CHOICES

ROOT = Path(__file__).parents[1]
SAMPLES = ROOT / "tests" / "samples"
COMMAND = [sys.executable, "-m", "ascenseur"]
SHORT = asc.Rules(players=4, peak=3)
SCORINGS = list(scoring.SCORINGS)
HOSTILE_NAME = "=1+1<img src=x onerror=alert(1)></script>$\\frac$[red]\x1b[2J"


DIALS = {
    "made": {"points": 10, "per_trick": 1},
    "zero": {"points": 5, "per_card": 1},
    "missed": {"per_off": -1},
}
OVER = {"made": {"per_trick": 10}, "missed": {"per_off": -10}, "over": {"per_trick": 1}}


@st.composite
def house_rules(draw):
    """Short games under any house rules."""

    def one_of(*values):
        return draw(st.sampled_from(values))

    choices = {name: one_of(*choice.values) for name, choice in CHOICES.items()}
    players, deck = one_of(4, 2, 3, 5, 6, 7, 8), one_of(52, 52, 52, 8, 12, 16, 20, 32, 36, 48)
    most = min(deck // players, 17)
    if choices["no_stock_trump"] != "none":  # which matters only if the whole deck is dealt
        players, deck = one_of((4, 12), (2, 8), (3, 12), (5, 20), (6, 24), (7, 28), (8, 8), (4, 52))
        most = deck // players
        lift = {"schedule": [most, draw(st.integers(1, most))]}
    elif draw(st.booleans()):
        lift = {"schedule": draw(st.lists(st.integers(1, most), min_size=1, max_size=3))}
    else:
        peak = min(draw(st.integers(1, 3)), most)
        lift = {"schedule": one_of("up-down", "down-up", "up", "down"), "peak": peak}
    rng = random.Random(draw(st.integers(0, 99)))
    table = [[rng.randint(-9, 30) for _ in range(18)] for _ in range(18)]
    return asc.Rules(
        players=players,
        deck=deck,
        **lift,
        trump=one_of("turned", "turned", "rotating", "none", "clubs", ["hearts", "turned", "none"]),
        no_trump_peak=one_of(None, True, False),
        hook=None if choices["bidding"] == "sealed" else one_of(True, False, 3),
        **choices,
        scoring=one_of(
            *SCORINGS, table, DIALS, OVER, lambda bid, won, size: table[bid][won] - size
        ),
    )


def missing(what):
    """CI installs everything, so there a skip would hide a test that never runs."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def positions(start, seed=0):
    """Every position of a round played at random, the last included."""
    rng, position = random.Random(seed), start
    yield position
    while not position.is_over:
        position = position.after([rng.choice(position.legal_bids or position.legal_cards)])
        yield position


def played(position, cards):
    for card in cards.split():
        position = position.play(asc.Card.parse(card))
    return position


def ascenseur(*arguments, status=0, typed=""):
    """Run a command in this process, as a shell would in a new one."""
    arguments = list(map(str, arguments))
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile()) for _ in range(3)]
        files[0].write(typed.encode())
        files[0].seek(0)
        with _as_a_new_process(files, arguments):
            try:
                main()
                code = 0
            except SystemExit as exit:
                code = exit.code or 0
        out, err = (file.seek(0) or file.read().decode() for file in files[1:])
    assert code == status, out + err
    return subprocess.CompletedProcess(arguments, code, out, err)


@contextmanager
def _as_a_new_process(files, arguments):
    """With `files` as its standard streams. All that a command changes is put back."""
    with ExitStack() as stack:
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.chdir(".")
        patch.setattr(sys, "argv", ["ascenseur", *arguments])
        patch.setattr(sys, "path", sys.path[:])
        stack.enter_context(warnings.catch_warnings(action="default", category=UserWarning))
        stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            kept = os.dup(number)
            stack.callback(os.close, kept)
            stack.callback(os.dup2, kept, number)
            os.dup2(files[number].fileno(), number)
            stream = open(number, "rw"[number > 0], 1, "utf-8", closefd=False)  # noqa: SIM115
            patch.setattr(sys, name, stack.enter_context(stream))
        yield


def in_new_process(*arguments, status=0, typed="", **environment):
    """For what only a new process shows: its imports, its signals, or an empty cache."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        input=typed,
        capture_output=True,
        text=True,
        timeout=240,
        env=os.environ | environment,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def run_script(path):
    """What a script prints, as `__main__` of this process."""
    with redirect_stdout(io.StringIO()) as printed, pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(path).absolute().parent)
        patch.setattr(sys, "argv", [str(path)])
        runpy.run_path(str(path), run_name="__main__")
    return printed.getvalue()


def refusal(*arguments):
    """The one message that bad input gets."""
    done = ascenseur(*arguments, status=2)
    assert "Traceback" not in done.stderr
    assert done.stdout == ""
    return done.stderr


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def processes_in(folder):
    """Other live processes whose working folder is `folder`, or lies under it."""
    return [
        each
        for each in psutil.process_iter(["cwd", "status"])
        if Path(each.info["cwd"] or "/").is_relative_to(folder)
        and each.info["status"] != psutil.STATUS_ZOMBIE
        and each != psutil.Process()
    ]


class Terminal:
    """The command in an 80×24 pseudo-terminal, as a person would see it."""

    def __init__(self, *arguments, **environment):
        self.screen = pyte.Screen(80, 24)
        self._stream = pyte.Stream(self.screen)
        self.process = pexpect.spawn(
            COMMAND[0],
            [*COMMAND[1:], *map(str, arguments)],
            dimensions=(24, 80),
            encoding="utf-8",
            env={**os.environ, "TERM": "xterm", "LC_ALL": "C.UTF-8", **environment},
            timeout=120,
        )
        self.process.delaybeforesend = None
        self.process.logfile_read = self

    def write(self, text):
        self._stream.feed(text)

    def flush(self):
        pass

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display)

    def wait_for(self, *texts):
        return self.process.expect_exact(list(texts))

    def answer(self, prompt, text):
        self.wait_for(prompt)
        self.process.sendline(str(text))

    def finish(self):
        self.process.expect(pexpect.EOF)
        self.process.close()
        return self.process.exitstatus


class Cautious:
    def bid(self, view):
        return min(view.legal_bids)

    def play(self, view):
        return min(view.legal_cards, key=lambda card: card.rank)


class Dicey:
    """Uses everything that a view offers, so that any difference between engines shows."""

    def __init__(self):
        self.memory = 0

    def bid(self, view):
        return self._choose(view, view.legal_bids)

    def play(self, view):
        return self._choose(view, view.legal_cards)

    def round_over(self, view):
        self.memory += view.key % 7 + sum(view.tricks_won) + view.plays[-1][1] + view.seat

    def _choose(self, view, moves):
        seen = self.memory + sum(view.totals) + len(view.trick) + view.round_index
        return moves[(seen + int(view.rng.integers(100))) % len(moves)]
