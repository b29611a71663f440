"""Ten times the games, the entrants, and the rows of a score sheet."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from .beside import BOT
from .measuring import COMMAND, SEED, Cost, Settings, cost_of, markdown


def _stored_and_reported(folder: Path, *arguments: object) -> Cost:
    run = cost_of(*COMMAND, "tournament", *arguments, "--seed", SEED, "--out", folder / "run")
    report = cost_of(*COMMAND, "report", folder / "run")
    return Cost(run.seconds + report.seconds, max(run.megabytes, report.megabytes))


def _games(folder: Path, count: int) -> Cost:
    return _stored_and_reported(folder, "heuristic", "random", "random", "random", "--games", count)


def _entrants(folder: Path, count: int) -> Cost:
    """Plain bots, with 200 games each."""
    (bots := folder / "bots").mkdir()
    for number in range(count):
        (bots / f"bot{number}.py").write_text(
            BOT.format(high=9 + number % 5, share=0.4 + number / count)
        )
    return _stored_and_reported(folder, bots, "--games", 50 * count)


def _sheet_rows(folder: Path, count: int) -> Cost:
    """A row for each of twelve players in each round."""
    lines = ["round,cards,player,bid,tricks"]
    for number in range(max(count // 12, 1)):
        for seat in range(12):
            won = 3 * (seat == number % 12)
            lines.append(
                f"{number + 1},3,{'ABCDEFGHIJKL'[seat]}nn,{won + (seat == (number + 1) % 12)},{won}"
            )
    (folder / "sheet.csv").write_text("\n".join(lines))
    return cost_of(*COMMAND, "score", folder / "sheet.csv")


def tables(settings: Settings) -> Iterator[str]:
    def cost(work: Callable[[Path, int], Cost], count: int) -> Cost:
        with tempfile.TemporaryDirectory() as folder:
            return work(Path(folder), count)

    rows = []
    for name, work, usual in (
        ("Games", _games, 100_000),
        ("Entrants", _entrants, 20),
        ("Sheet rows", _sheet_rows, 1_200),
    ):
        count = settings.scaled(usual, 4)
        cost(work, 4)  # so that neither run compiles
        small, large = cost(work, count), cost(work, 10 * count)
        seconds = (
            f"{small.seconds:.1f}, {large.seconds:.1f}",
            f"{large.seconds / small.seconds:.1f}×",
        )
        memory = (
            f"{small.megabytes:.0f}, {large.megabytes:.0f}",
            f"{large.megabytes / small.megabytes:.2f}×",
        )
        rows.append((name, f"{count:,}, {10 * count:,}", *seconds, *memory))
    yield markdown(["Ten times the", "Counts", "Seconds", "Ratio", "Peak MB", "Ratio"], rows)
