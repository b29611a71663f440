"""Four seats and ten-card rounds, beside OpenSpiel's `oh_hell`."""

import random
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyspiel

import ascenseur as asc

from .beside import RULES, Reader, batch_environment
from .measuring import (
    COMMAND,
    SEED,
    Settings,
    Work,
    cost_of,
    markdown,
    one_core,
    rates,
    wall_seconds,
)

GAME = pyspiel.load_game("oh_hell", {"players": 4, "num_tricks_fixed": 10})


def tournament_of(bot: Any, workers: int = 1) -> Work:
    return lambda rounds: asc.run_tournament([bot] * 4, RULES, rounds, SEED, workers)


def _openspiel_in_cpp(rounds: int) -> None:
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(4)]
    for seed in range(rounds):
        pyspiel.evaluate_bots(GAME.new_initial_state(), bots, seed)


def openspiel_in_python(reading: str) -> Work:
    def work(rounds: int) -> None:
        choose = random.Random(SEED).choice
        for _ in range(rounds):
            state = GAME.new_initial_state()
            read = getattr(state, reading)
            while not state.is_terminal():
                if not state.is_chance_node():
                    read()
                state.apply_action(choose(state.legal_actions()))

    return work


def tables(settings: Settings) -> Iterator[str]:
    def thousands(count: int) -> int:
        return 2_000 * settings.scaled(count // 2, 1) if settings.share > 0.01 else 16

    with one_core():
        cpp, random_bots, apart, heuristic, strings, plain, tensors, environment = rates(
            (_openspiel_in_cpp, thousands(40)),
            (tournament_of("random"), thousands(3_000)),
            (tournament_of(type(asc.load_bot("random")), workers=0), thousands(1_000)),
            (tournament_of("heuristic"), thousands(200)),
            (openspiel_in_python("information_state_string"), thousands(6)),
            (tournament_of(Reader), thousands(100)),
            (openspiel_in_python("information_state_tensor"), thousands(2)),
            (batch_environment, thousands(200)),
        )
    games = settings.scaled(1_000)
    alone, paired = rates(
        (tournament_of("montecarlo"), games), (tournament_of("montecarlo", 2), games), repeats=1
    )
    rows = [
        (
            "`random` bots through `run_tournament`",
            random_bots,
            "OpenSpiel's C++ `evaluate_bots`",
            cpp,
        ),
        ("The same, entered as classes, so each gets its own calls", apart, "the same", cpp),
        ("`heuristic` bots", heuristic, "the same", cpp),
        (
            "Plain Python bots that read their view, each in its own process",
            plain,
            "OpenSpiel with `information_state_string`",
            strings,
        ),
        (
            "`BatchEnv` with observations and masks",
            environment,
            "OpenSpiel with `information_state_tensor`",
            tensors,
        ),
        ("`montecarlo` bots on two workers", paired, "one worker", alone),
    ]
    yield markdown(
        ["Work", "Rounds a second", "Beside", "Rounds a second", "Ratio"],
        [
            (work, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:.2f}×")
            for work, ours, peer, theirs in rows
        ],
    )
    yield _start_up(settings)


def _start_up(settings: Settings) -> str:
    commands = {
        "`import numpy`": (sys.executable, "-c", "import numpy"),
        "`import ascenseur`": (sys.executable, "-c", "import ascenseur"),
        "`ascenseur --help`": (*COMMAND, "--help"),
    }
    runs = [
        [wall_seconds(*command) for command in commands.values()]
        for _ in range(settings.scaled(15, 1))
    ]
    seconds = np.median(runs, axis=0)
    rows = [
        (name, f"{each:.3f}", f"{each / seconds[0]:.2f}×", "")
        for name, each in zip(commands, seconds, strict=True)
    ]
    for small in ("heuristic random --games 400", "montecarlo heuristic random --games 8"):
        cost = min(
            cost_of(*COMMAND, "tournament", *small.split()) for _ in range(settings.scaled(3, 1))
        )
        rows.append(
            (f"`ascenseur tournament {small}`", f"{cost.seconds:.2f}", "", f"{cost.megabytes:.0f}")
        )
    return markdown(["Whole process", "Seconds", "Beside numpy", "MB, workers included"], rows)
