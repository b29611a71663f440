"""Ten times the games, stored and reported."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .measuring import COMMAND, SEED, Cost, Settings, cost_of, markdown


def _stored_and_reported(games: int) -> tuple[Cost, float]:
    with tempfile.TemporaryDirectory() as folder:
        bots = ("heuristic", "random", "random", "random")
        run = cost_of(
            *COMMAND, "tournament", *bots, "--games", games, "--seed", SEED, "--out", folder
        )
        report = cost_of(*COMMAND, "report", folder)
        on_disk = sum(path.stat().st_size for path in Path(folder).rglob("*.parquet")) / 1e6
    return Cost(run.seconds + report.seconds, max(run.megabytes, report.megabytes)), on_disk


def tables(settings: Settings) -> Iterator[str]:
    games = settings.scaled(100_000)
    _stored_and_reported(4)  # so that neither run compiles
    (small, small_disk), (large, large_disk) = map(_stored_and_reported, (games, 10 * games))
    yield markdown(
        ["Games", "Seconds", "Peak MB", "MB on disk"],
        [
            (f"{games:,}", f"{small.seconds:.1f}", f"{small.megabytes:.0f}", f"{small_disk:.0f}"),
            (
                f"{10 * games:,}",
                f"{large.seconds:.1f}",
                f"{large.megabytes:.0f}",
                f"{large_disk:.0f}",
            ),
            (
                "Ratio",
                f"{large.seconds / small.seconds:.1f}×",
                f"{large.megabytes / small.megabytes:.2f}×",
                "",
            ),
        ],
    )
