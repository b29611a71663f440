"""A class's folder of thirty plain bots, five of them broken."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .beside import BOT, BROKEN, write_class
from .measuring import COMMAND, SEED, Settings, markdown, wall_seconds


def tables(settings: Settings) -> Iterator[str]:
    games = settings.scaled(200)
    broken = BROKEN if settings.share >= 1 else BROKEN[:-1]  # a quick run waits for no hang
    rows: list[tuple[str, str, str]] = []
    with tempfile.TemporaryDirectory() as folder:
        bots = write_class(Path(folder), broken)
        wall_seconds(
            *COMMAND, "tournament", bots / "student0.py", "heuristic", "--out", Path(folder, "warm")
        )
        for name, flags in (
            ("Against each other", ("--games", games * 25 // 4)),
            ("Each against `heuristic`", ("--games", games, "--field", "heuristic")),
        ):
            command = (
                *COMMAND,
                "tournament",
                bots,
                *flags,
                "--seed",
                SEED,
                "--out",
                Path(folder, str(len(rows))),
            )
            first = wall_seconds(*command)
            (bots / "student0.py").write_text(BOT.format(high=12, share=1 + len(rows)))
            rows.append((name, f"{first:.0f}", f"{wall_seconds(*command, '--update'):.0f}"))
    yield markdown(
        [f"{games} games each", "Seconds", "With `--update`, after one has changed"], rows
    )
