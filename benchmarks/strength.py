"""The rule bots and the search bot."""

from collections.abc import Iterator, Mapping, Sequence

import ascenseur as asc

from .measuring import SEED, TABLE_SIZES, Settings, markdown

FIVE_ONE_CARD_ROUNDS = asc.Rules(
    5, schedule=[7, 6, 5, 4, 3, 2, *[1] * 5, 2, 3, 4, 5, 6, 7], trump="rotating"
)

# Games at each size of table. A search is slow and gets fewer, but a small edge needs more.
GAMES = {
    ("textbook", "heuristic"): (600, 1_000, 600, 600, 600),
    ("heuristic", "random"): (4_000,) * 5,
    ("montecarlo", "random"): (80,) * 5,
    ("montecarlo", "heuristic"): (300, 600, 600, 900, 1_400),
    ("random", "heuristic"): (4_000,) * 5,
}


def edge_table(settings: Settings, games: Mapping[tuple[str, str], Sequence[int]]) -> str:
    return markdown(
        ["Bot", "At a table of", *(f"{players} seats" for players in TABLE_SIZES)],
        [
            (
                f"`{a}`",
                f"`{b}`",
                *(
                    settings.edge(a, b, asc.Rules(n), count)
                    for n, count in zip(TABLE_SIZES, counts, strict=True)
                ),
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
    budgets = {25: 1_200, 1_600: 100}  # samples, and games
    edges = [
        settings.edge(f"montecarlo:samples={samples}", "heuristic", asc.Rules(), games)
        for samples, games in budgets.items()
    ]
    yield markdown(["`samples`", *map(str, budgets)], [("`montecarlo` over `heuristic`", *edges)])
