"""The built-in bots side by side."""

from collections.abc import Iterator

import ascenseur as asc

from .measuring import SEED, Settings, interval, markdown

GAMES = {
    "random": 4_000,
    "ismcts": 600,
    "textbook": 1_000,
    "heuristic": 4_000,
    "expert": 4_000,
    "montecarlo": 600,
}
MADE_AND_MISSED = ((10, 0), (1, 0), (11, 10), (1000, -1000))


def tables(settings: Settings) -> Iterator[str]:
    """In this process and one after another, so that the times compare."""
    rows = []
    for bot, games in GAMES.items():
        asc.edge(bot, "heuristic", asc.Rules(peak=2), 4, SEED, workers=0)  # loads the kernels
        found = asc.edge(bot, "heuristic", None, settings.scaled(games), SEED, workers=0)
        microseconds = found.seconds_a_move[found.a] * 1e6
        rows.append((f"`{bot}`", interval(found.mean, found.high), f"{microseconds:,.2f}"))
    yield markdown(["Bot", "Edge over `heuristic`", "Microseconds a move"], rows)


def simulations_tables(settings: Settings) -> Iterator[str]:
    edges = {
        f"{count:,}": settings.edge(f"ismcts:simulations={count}", "heuristic", asc.Rules(), games)
        for count, games in ((100, 1_000), (1_000, 600), (10_000, 200))
    }
    direct = settings.edge("ismcts:simulations=10000", "ismcts:simulations=1000", asc.Rules(), 160)
    yield markdown(["`simulations`", *edges], [("`ismcts` over `heuristic`", *edges.values())])
    yield f"Edge of 10,000 simulations at a table of 1,000: {direct}"


def scale_tables(settings: Settings) -> Iterator[str]:
    def bids_made(bot: str, made: int, missed: int) -> str:
        rules = asc.Rules(scoring={"made": {"points": made}, "missed": {"points": missed}})
        games = settings.scaled(GAMES[bot] // 50, 4)
        result = asc.run_tournament([bot] * 2, rules, games, SEED, workers=0)
        return f"{sum(each.hit_rate for each in result.standings) / 2:.1%}"

    yield markdown(
        ["Bids made", *(f"{made} and {missed}" for made, missed in MADE_AND_MISSED)],
        [(f"`{bot}`", *(bids_made(bot, *pair) for pair in MADE_AND_MISSED)) for bot in GAMES],
    )
