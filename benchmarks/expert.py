"""The trained bot."""

from collections.abc import Iterator

import ascenseur as asc

from .measuring import SEED, Settings, markdown
from .strength import comparison_table, edge_table

SEARCHING = "expert:samples=64"
GAMES = {
    ("expert", "random"): (2_000, 2_000),
    ("expert", "heuristic"): (4_000, 2_000),
    ("expert", "montecarlo"): (600, 360),
    ("random", "expert"): (400, 400),
    ("heuristic", "expert"): (1_000, 1_000),
    ("montecarlo", "expert"): (48, 48),
}


def tables(settings: Settings) -> Iterator[str]:
    yield edge_table(settings, GAMES)
    scorings = ("classic", "penalty", "tricks", "rikiki", "escalier")
    edges = [
        settings.edge("expert", "heuristic", asc.Rules(scoring=name), 1_000) for name in scorings
    ]
    yield markdown(["Edge of `expert` over `heuristic`", *scorings], [("Four seats", *edges)])
    yield comparison_table(settings, [("expert", "heuristic", "random", 20_000)])
    bots = ["expert", "montecarlo", "heuristic", "random"]
    result = asc.run_tournament(
        bots, games=settings.scaled(200), seed=SEED, workers=settings.workers
    )
    yield markdown(
        ["In one tournament", "Points a game", "Bids made", "Microseconds a move"],
        [
            (
                f"`{s.name}`",
                f"{s.low:.1f} to {s.high:.1f}",
                f"{s.hit_rate:.1%}",
                f"{s.seconds_a_move * 1e6:,.1f}",
            )
            for s in result.standings
        ],
    )


def search_tables(settings: Settings) -> Iterator[str]:
    edge = settings.edge(SEARCHING, "expert", asc.Rules(), 720)
    yield f"Edge of `{SEARCHING}` over `expert`: {edge}"
