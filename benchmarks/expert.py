"""The trained bot."""

from collections.abc import Iterator

import ascenseur as asc
from ascenseur.engine.scoring import SCORINGS

from .measuring import SEED, Settings, edge_now, markdown
from .strength import edge_table

SEARCHING = "expert:samples=64"
GAMES = {
    ("expert", "montecarlo"): (40, 200, 40, 40, 40),
    ("expert", "heuristic"): (2_000, 4_000, 2_000, 2_000, 2_000),
    ("expert", "random"): (2_000,) * 5,
    ("heuristic", "expert"): (1_000, 2_000, 1_000, 1_000, 1_000),
}
HARD_HANDS = {
    "3 seats, 17 cards, no trumps": asc.Rules(3, schedule=[17], trump="none"),
    "3 seats, 17 cards": asc.Rules(3, schedule=[17]),
    "4 seats, 10 cards, no trumps": asc.Rules(4, schedule=[10], trump="none"),
}


def tables(settings: Settings) -> Iterator[str]:
    yield edge_table(settings, GAMES)
    scorings = list(SCORINGS)
    edges = [
        settings.edge("expert", "heuristic", asc.Rules(scoring=name), 2_000) for name in scorings
    ]
    yield markdown(["Edge of `expert` over `heuristic`", *scorings], [("Four seats", *edges)])
    edges = [settings.edge("expert", "heuristic", rules, 6_000) for rules in HARD_HANDS.values()]
    yield markdown(["Edge", *HARD_HANDS], [("`expert` over `heuristic`", *edges)])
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


def winning_tables(settings: Settings) -> Iterator[str]:
    bots, games = ["expert:goal=win", *["expert"] * 3], settings.scaled(40_000)
    result = asc.run_tournament(
        bots, games=games, seed=SEED, workers=settings.workers, keep_games=False
    )
    (one,) = (each for each in result.standings if each.name == bots[0])
    others = sum(each.mean_score for each in result.standings if each is not one) / 3
    yield (
        f"`{one.name}` wins {one.win_rate:.1%} ({one.win_low:.1%} to {one.win_high:.1%}) "
        f"of {games:,} games against three of `expert`, "
        f"with {one.mean_score:.1f} points to their {others:.1f}."
    )


def search_tables(settings: Settings) -> Iterator[str]:
    edge = edge_now(SEARCHING, "expert", asc.Rules(), settings.scaled(720), settings.workers)
    yield f"Edge of `{SEARCHING}` over `expert`: {edge}"
