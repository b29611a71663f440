"""The rule bot and the search bot."""

from collections.abc import Iterator
from itertools import pairwise

import ascenseur as asc

from .measuring import SEED, TABLE_SIZES, Settings, interval, markdown

FIVE_ONE_CARD_ROUNDS = asc.Rules(
    5, schedule=[7, 6, 5, 4, 3, 2, *[1] * 5, 2, 3, 4, 5, 6, 7], trump="rotating"
)

# Games at four seats and at the other tables. A table of searchers is slow, and gets fewer.
GAMES = {
    ("heuristic", "random"): (4_000, 4_000),
    ("montecarlo", "random"): (40, 40),
    ("montecarlo", "heuristic"): (1_600, 200),
    ("random", "heuristic"): (4_000, 4_000),
    ("random", "montecarlo"): (16, 16),
    ("heuristic", "montecarlo"): (32, 32),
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


def comparison_table(settings: Settings, trials: list[tuple[str, str, str, int]]) -> str:
    rows = []
    for a, b, field, games in trials:
        found = asc.compare(
            a, b, field, seed=SEED, max_games=settings.scaled(games), workers=settings.workers
        )
        rows.append(
            (
                f"`{a}`",
                f"`{b}`",
                f"`{field}`",
                interval(found.difference, found.high, 1),
                f"{found.games:,}",
                found.verdict,
            )
        )
    return markdown(["A", "B", "Field", "A − B, a game", "Games", "Verdict"], rows)


def _ladder(players: int, settings: Settings) -> list[str]:
    bots = ["montecarlo", "heuristic", "random"]
    result = asc.run_tournament(
        bots, asc.Rules(players), settings.scaled(96), SEED, settings.workers
    )
    spans = {each.name: f"{each.low:.1f} to {each.high:.1f}" for each in result.standings}
    return [str(players), *(spans[bot] for bot in bots)]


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
    yield markdown(
        ["Seats", "`montecarlo`", "`heuristic`", "`random`"],
        [_ladder(n, settings) for n in TABLE_SIZES],
    )
    yield edge_table(settings, GAMES)
    budgets = pairwise(f"montecarlo:samples={samples}" for samples in (25, 100, 400, 1_600, 6_400))
    yield comparison_table(
        settings,
        [
            ("montecarlo", "heuristic", "random", 800),
            *((more, less, "heuristic", 320) for less, more in budgets),
        ],
    )
