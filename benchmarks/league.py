"""A class's folder of thirty plain bots, five of them broken."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from .measuring import COMMAND, SEED, Settings, markdown, wall_seconds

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


def tables(settings: Settings) -> Iterator[str]:
    games = settings.scaled(200)
    broken = BROKEN if settings.share >= 1 else BROKEN[:-1]  # a quick run waits for no hang
    rows: list[tuple[str, str, str]] = []
    with tempfile.TemporaryDirectory() as folder:
        (bots := Path(folder, "bots")).mkdir()
        sources = [BOT.format(high=9 + n % 5, share=0.4 + n // 5 * 0.2) for n in range(25)]
        for number, source in enumerate([*sources, *broken]):
            (bots / f"student{number}.py").write_text(source)
        wall_seconds(
            *COMMAND, "tournament", bots / "student0.py", "heuristic", "--out", Path(folder, "warm")
        )
        for name, flags in (
            ("Against each other", ("--games", games * len(sources) // 4)),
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
