"""This checkout's speed beside another's: `python benchmarks/beside.py OTHER/.venv/bin/python`.

Both run this one file, which uses only released names, in turns. A league has every core, and
all else has one.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from statistics import median
from typing import Any

import ascenseur as asc

RULES = asc.Rules(players=4, schedule=[10])


BOT = """
class Bot:
    def bid(self, view):
        winners = sum(card.suit == view.trump or card.rank >= {high} for card in view.hand)
        return min(view.legal_bids, key=lambda bid: abs(bid - winners * {share}))

    def play(self, view):
        choose = min if view.tricks_won[view.seat] == view.bids[view.seat] else max
        return choose(view.legal_cards, key=lambda card: (card.suit == view.trump, card.rank))
"""
BROKEN = (
    "class Bot(:",
    "import nowhere",
    "NOT_A_BOT = 1",
    "import os; os._exit(1)",
    "while True: pass",
)


def write_class(folder: Path, broken: Sequence[str]) -> Path:
    """A folder of 25 plain bots, and the `broken` ones."""
    (bots := folder / "bots").mkdir()
    sources = [BOT.format(high=9 + n % 5, share=0.4 + n // 5 * 0.2) for n in range(25)]
    for number, source in enumerate([*sources, *broken]):
        (bots / f"student{number}.py").write_text(source)
    return bots


class Reader:
    """A plain Python bot that reads its hand, trumps, the bids, the tricks and the trick."""

    def bid(self, view: asc.View) -> int:
        wanted = sum(card.suit == view.trump for card in view.hand)
        return wanted if wanted in view.legal_bids else view.legal_bids[0]

    def play(self, view: asc.View) -> asc.Card:
        wants_tricks = view.tricks_won[view.seat] < view.bids[view.seat]  # type: ignore[operator]
        return view.legal_cards[-1 if wants_tricks and view.trick else 0]


def batch_environment(rounds: int) -> None:
    table, bot = asc.research.BatchEnv(RULES, min(rounds, 2_000), seed=1), asc.load_bot("random")
    for _ in range(rounds // table.size):
        step = table.reset()
        while not step.done:
            assert len(step.observations) == len(step.masks)
            step = table.step(asc.research.to_actions(step.views, bot.act(step.views)))


def _tournament(bot: Any, rounds: int, workers: int = 1) -> None:
    asc.run_tournament([bot] * 4, RULES, rounds, 1, workers)


def _process(arguments: str, **environment: str) -> None:
    command = [sys.executable, "-P", *shlex.split(arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)


def _stored_and_reported() -> None:
    with tempfile.TemporaryDirectory() as folder:
        asc.run_tournament(["heuristic", *["random"] * 3], None, 8_000, 1, 1, folder)
        asc.read_run(folder)


def _seconds_a_move(bot: str, games: int) -> float:
    """In a small tournament of classic games, as its standings give it."""
    result = asc.run_tournament([bot, "heuristic", "random", "random"], None, games, 1, 1)
    return next(each.seconds_a_move for each in result.standings if each.name == bot)


def _with_nothing_compiled(command: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (bot := Path(folder, "my_bot.py")).write_text(BOT.format(high=11, share=0.8))
        _process(f"-m ascenseur {command.format(shlex.quote(str(bot)))}", NUMBA_CACHE_DIR=folder)


def _league(flags: str, broken: Sequence[str] = BROKEN) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bots, run = (
            shlex.quote(str(p)) for p in (write_class(Path(folder), broken), Path(folder, "run"))
        )
        _process(f"-m ascenseur tournament {bots} {flags} --seed 1 --out {run}")


@cache
def _views() -> list[asc.View]:
    """Every decision of some rounds between `heuristic` bots."""
    records = (asc.play_game(["heuristic"] * 4, RULES, seed) for seed in range(50))
    rounds = [record.rounds[0] for record in records]
    positions = [each.start.after(each.moves[:n]) for each in rounds for n in range(44)]
    return [each.view(each.to_act or 0) for each in positions]


def _single_move(spec: str) -> float:
    bot, views, started = asc.load_bot(spec), _views(), time.perf_counter()
    for view in views:
        (bot.bid if view.legal_bids else bot.play)(view)
    return (time.perf_counter() - started) / len(views)


def _gym_step(steps: int = 1_000) -> float:
    table, started = asc.research.gym_env(), time.perf_counter()
    seen = table.reset(seed=1)[0]
    for _ in range(steps):
        seen, _, is_over, _, _ = table.step(seen["action_mask"].argmax())
        seen = table.reset()[0] if is_over else seen
    return (time.perf_counter() - started) / steps


# A work that returns a float has timed itself.
WORKS: dict[str, Callable[[], object]] = {
    "`random`": lambda: _tournament("random", 500_000),
    "`random` as classes": lambda: _tournament(type(asc.load_bot("random")), 300_000, 0),
    "`heuristic`": lambda: _tournament("heuristic", 80_000),
    "Plain Python bots": lambda: _tournament(Reader, 16_000),
    "`BatchEnv`": lambda: batch_environment(40_000),
    "`montecarlo`": lambda: _tournament("montecarlo", 12),
    "`expert`": lambda: _tournament("expert", 1_000),
    "`montecarlo`, a move in a tournament": lambda: _seconds_a_move("montecarlo", 12),
    "`expert`, a move in a tournament": lambda: _seconds_a_move("expert", 200),
    "`heuristic`, a single move": partial(_single_move, "heuristic"),
    "`textbook`, a move in a tournament": lambda: _seconds_a_move("textbook", 40),
    "`expert`, a single move": partial(_single_move, "expert"),
    "`gym_env`, a step": _gym_step,
    "The README's tournament, with nothing compiled": partial(
        _with_nothing_compiled, "tournament montecarlo heuristic random --games 60 --seed 1"
    ),
    "`check` of a plain bot, with nothing compiled": partial(_with_nothing_compiled, "check {}"),
    "A league of 30, against each other": partial(_league, "--games 1250"),
    "A league of 30, against `heuristic`": partial(_league, "--games 200 --field heuristic"),
    "A league of 29, with no entrant that hangs": partial(_league, "--games 1250", BROKEN[:-1]),
    "The bidding bench": lambda: asc.bench_bidders(
        ["zero", "point-count"], rounds=4_000, seed=1, regret_hands=60
    ),
    "A run stored and read": _stored_and_reported,
    "`import ascenseur`": lambda: _process("-c 'import ascenseur'"),
    "`ascenseur --help`": lambda: _process("-m ascenseur --help"),
    "A small tournament": lambda: _process("-m ascenseur tournament heuristic random --seed 1"),
}


def _serve() -> None:
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_setaffinity") else None
    for line in sys.stdin:
        if cores:
            os.sched_setaffinity(0, cores if "league" in line else cores[:1])
        started = time.perf_counter()
        timed = WORKS[line.strip()]()
        print(timed if isinstance(timed, float) else time.perf_counter() - started, flush=True)


def _seconds(side: subprocess.Popen[str], work: str) -> float:
    assert side.stdin and side.stdout
    print(work, file=side.stdin, flush=True)
    return float(side.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the interpreter that has the other checkout installed")
    parser.add_argument("--turns", type=int, default=9)
    parser.add_argument("--only", default="", help="the works whose names match this pattern")
    given = parser.parse_args()
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-P", __file__, "serve"], **pipes) as ours,
        subprocess.Popen([given.python, "-P", __file__, "serve"], **pipes) as theirs,
    ):
        print("| Work | Seconds | The other's | Speed, over the other's |\n" + "| --- " * 4 + "|")
        for work in filter(re.compile(given.only).search, WORKS):
            spare = not re.search("nothing compiled|league", work)  # a turn that loads the kernels
            turns = [
                (_seconds(ours, work), _seconds(theirs, work)) for _ in range(given.turns + spare)
            ]
            own, other = (median(each[spare:]) for each in zip(*turns, strict=True))
            ratio = median(slow / fast for fast, slow in turns[spare:])
            print(f"| {work} | {own:.3g} | {other:.3g} | {ratio:.2f}× |", flush=True)


if __name__ == "__main__":
    _serve() if sys.argv[1:] == ["serve"] else main()
