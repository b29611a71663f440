"""The rule bot and the search bot."""

from collections.abc import Iterator

import ascenseur as asc

from .measuring import SEED, TABLE_SIZES, Settings, markdown

FIVE_ONE_CARD_ROUNDS = asc.Rules(
    5, schedule=[7, 6, 5, 4, 3, 2, *[1] * 5, 2, 3, 4, 5, 6, 7], trump="rotating"
)

# Games at four seats and at the other tables. A search is slow, and gets fewer.
GAMES = {
    ("heuristic", "random"): (4_000, 4_000),
    ("montecarlo", "random"): (80, 80),
    ("montecarlo", "heuristic"): (1_000, 300),
    ("random", "heuristic"): (4_000, 4_000),
}


def edge_table(settings: Settings, games: dict[tuple[str, str], tuple[int, int]]) -> str:
    return markdown(
        ["Bot", "At a table of", *(f"{players} seats" for players in TABLE_SIZES)],
        [
            (
                f"`{a}`",
                f"`{b}`",
                *(settings.edge(a, b, asc.Rules(n), counts[n != 4]) for n in TABLE_SIZES),
            )
            for (a, b), counts in games.items()
        ],
    )


def tables(settings: Settings) -> Iterator[str]:
    rows = []
    for name, rules in (
        ("Four seats, classic", asc.Rules()),
        ("Five seats, 7 to 1 to 7", FIVE_ONE_CARD_ROUNDS),
    ):
        result = asc.run_tournament(
            ["heuristic"] * 2, rules, settings.scaled(20_000), SEED, settings.workers
        )
        rows.append((name, f"{result.standings[0].hit_rate:.1%}"))
    yield markdown(["A table of `heuristic`", "Bids made"], rows)
    yield edge_table(settings, GAMES)
    budgets = {25: 2_000, 100: 1_600, 1_600: 400}  # samples, and games
    edges = [
        settings.edge(f"montecarlo:samples={samples}", "heuristic", asc.Rules(), games)
        for samples, games in budgets.items()
    ]
    yield markdown(["`samples`", *map(str, budgets)], [("`montecarlo` over `heuristic`", *edges)])
