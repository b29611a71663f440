"""A class's folder of thirty plain bots, five of them broken."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .beside import BROKEN, write_class
from .measuring import COMMAND, SEED, Settings, markdown, wall_seconds


def tables(settings: Settings) -> Iterator[str]:
    games = settings.scaled(200)
    broken = BROKEN if settings.share >= 1 else BROKEN[:-1]  # a quick run waits for no hang
    leagues = {
        "Against each other": ("--games", games * 25 // 4),
        "Each against `heuristic`": ("--games", games, "--field", "heuristic"),
    }
    rows: list[tuple[str, str, str]] = []
    with tempfile.TemporaryDirectory() as folder:
        bots = write_class(Path(folder), broken)

        def seconds(*arguments: object) -> str:
            run = tempfile.mkdtemp(dir=folder)
            return f"{wall_seconds(*COMMAND, 'tournament', *arguments, '--out', run):.0f}"

        seconds(bots / "student0.py", "heuristic")  # so that no timed run compiles
        for name, flags in leagues.items():
            league = (bots, *flags, "--seed", SEED)
            rows.append((name, seconds(*league), seconds(*league, "--trust")))
    yield markdown([f"{games} games each", "Seconds", "With `--trust`"], rows)
