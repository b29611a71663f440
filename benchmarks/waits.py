"""How long a user waits for each common command, from the start of its process to the end.

With `--beside PYTHON`, another installation runs each command in turn with this one.
"""

import inspect
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from .beside import Reader
from .measuring import SEED, Settings, markdown, one_core, rates
from .speed import openspiel_in_python, tournament_of

_EXPLOIT = (
    "import ascenseur as asc; "
    "rules = asc.Rules(2, deck={deck}, schedule=[2]); "
    "print(asc.research.exploit('my_bot.py', rules, exact=True).gain)"
)


class Run(NamedTuple):
    seconds: float
    output: Any  # as JSON


class Installation:
    """A Python with Ascenseur in it, and a folder that holds its own `new-bot`."""

    def __init__(self, python: str, folder: Path) -> None:
        folder.mkdir()
        self._python = python
        self._folder = folder
        self._cache = folder / "kernels"
        self.run("-m ascenseur new-bot my_bot.py --json")

    def forget_kernels(self) -> None:
        self._cache = Path(tempfile.mkdtemp(dir=self._folder))

    def run(self, arguments: str) -> Run:
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self._cache)}
        command = [self._python, "-P", *shlex.split(arguments)]
        started = time.perf_counter()
        done = subprocess.run(
            command, check=True, capture_output=True, cwd=self._folder, env=environment
        )
        return Run(time.perf_counter() - started, json.loads(done.stdout))


def _commands(settings: Settings) -> dict[str, str]:
    """Give Python's arguments, by the name of the row. A full run has the commands' defaults."""

    def command(words: str, flag: str = "", usual: int = 0) -> str:
        fewer = f" {flag} {settings.scaled(usual)}" if flag and settings.share < 1 else ""
        return f"-m ascenseur {words}{fewer} --seed {SEED} --json"

    deck = 20 if settings.share >= 1 else 8
    return {
        "The README's tournament": command(
            f"tournament montecarlo heuristic random --games {settings.scaled(60, 4)}"
        ),
        "`tournament my_bot.py heuristic random --games 100`": command(
            "tournament my_bot.py heuristic random --games 100"
        ),
        "`diagnose my_bot.py`": command("diagnose my_bot.py", "--rounds", 1_000),
        "`rate my_bot.py`": command("rate my_bot.py", "--rounds", 500),
        "`tune my_bot.py thrift=0:1 --trials 20 --rounds 1000`": command(
            f"tune my_bot.py thrift=0:1 --trials 20 --rounds {settings.scaled(1_000)}"
        ),
        f"An exact `exploit`, at 2 × 2 of {deck}": f'-c "{_EXPLOIT.format(deck=deck)}"',
    }


def _precision(output: Any) -> str:
    """Give the figures of a rating or a diagnosis, whose intervals should be no wider."""
    if isinstance(output, dict) and "intervals" in output:
        estimates = list(output["intervals"].values())
    elif isinstance(output, dict) and "ratings" in output:
        estimates = output["ratings"]
    else:
        return ""
    return ", ".join(f"{e['mean']:.3f} ± {e['high'] - e['mean']:.3f}" for e in estimates)


def tables(settings: Settings) -> Iterator[str]:
    pythons = [sys.executable, *filter(None, [settings.beside])]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        sides = [Installation(python, Path(folder, str(n))) for n, python in enumerate(pythons)]
        for name, arguments in _commands(settings).items():
            for side in sides:
                side.forget_kernels()
            for state in ("cold", "warm"):
                runs = [side.run(arguments) for side in sides]
                seconds = [f"{run.seconds:.1f}" for run in runs]
                ratio = [f"{runs[0].seconds / run.seconds:.2f}" for run in runs[1:]]
                figures = " / ".join(filter(None, (_precision(run.output) for run in runs)))
                rows.append([name, state, *seconds, *ratio, figures])
    beside = ["The other's", "Share of its time"] if settings.beside else []
    yield markdown(["Command", "Kernels", "Seconds", *beside, "Figures"], rows)


def plain_bot_tables(settings: Settings) -> Iterator[str]:
    """Time short runs of four plain bots from a file, in a program that has run one before."""
    sizes = [settings.scaled(rounds) for rounds in (2_000, 16_000, 100_000)]
    with tempfile.TemporaryDirectory() as folder, one_core():
        bot = Path(folder, "reader.py")
        bot.write_text(f"import ascenseur as asc\n{inspect.getsource(Reader)}")
        theirs, *ours = rates(
            (openspiel_in_python("information_state_string"), settings.scaled(4_000)),
            *((tournament_of(str(bot)), rounds) for rounds in sizes),
            repeats=5,
        )
    yield markdown(
        ["Rounds", "Rounds a second", "OpenSpiel's", "Ratio"],
        [
            [f"{rounds:,}", f"{rate:,.0f}", f"{theirs:,.0f}", f"{rate / theirs:.2f}×"]
            for rounds, rate in zip(sizes, ours, strict=True)
        ],
    )
