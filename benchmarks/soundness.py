"""Whether the statistics keep their promises, in simulation with real games."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

import ascenseur as asc
from ascenseur.stats import SequentialTest

from .measuring import SEED, Settings, markdown

SHORT = asc.Rules(players=4, peak=3)
FIELDS = {
    "2 entrants": ["heuristic", "random"],
    "4 entrants": ["heuristic", "heuristic:bid_try=1", "random", "random"],
    "6 entrants": ["heuristic", "heuristic:bid_try=1", "heuristic:eager=0", *["random"] * 3],
}


class Slips:
    """The heuristic, with a random move now and then. Two salts make two equal bots."""

    def __init__(self, one_in: int, salt: int) -> None:
        self.one_in, self.salt = one_in, salt
        self.careful, self.careless = asc.load_bot("heuristic"), asc.load_bot("random")

    def act(self, views: asc.ViewBatch) -> Any:
        slips = views.key % self.one_in == self.salt
        return np.where(slips, self.careless.act(views), self.careful.act(views))


def _coverage(bots: list[str], runs: int, true_games: int) -> tuple[str, str]:
    def intervals(games: int, seed: int) -> tuple[dict[Any, Any], dict[Any, Any]]:
        result = asc.run_tournament(bots, SHORT, games, seed, workers=1, keep_games=False)
        gaps = {(d.first, d.second): (d.low, d.high) for d in result.differences}
        gaps |= {(d.second, d.first): (-d.high, -d.low) for d in result.differences}
        return {each.name: (each.low, each.high) for each in result.standings}, gaps

    truths = intervals(true_games, SEED)
    found = [intervals(200, SEED + 1 + run) for run in range(runs)]
    scores, gaps = (
        np.mean(
            [
                low <= np.mean(truth[key]) <= high
                for run in found
                for key, (low, high) in run[kind].items()
            ]
        )
        for kind, truth in enumerate(truths)
    )
    return f"{scores:.1%}", f"{gaps:.1%}"


def _verdicts(a: Slips, b: Slips, margin: float, runs: int) -> list[str]:
    results = [
        asc.compare(a, b, rules=SHORT, seed=SEED + run, margin=margin, workers=0)
        for run in range(runs)
    ]
    counts = Counter(result.verdict for result in results)
    shares = [f"{counts[v] / runs:.1%}" for v in ("better", "worse", "equivalent", "undecided")]
    return [f"{margin:.2f}", *shares, f"{np.median([result.games for result in results]):,.0f}"]


def _scores(bots: list[Any], rules: asc.Rules, games: int, entrant: int = 0) -> Any:
    """`[block, replay]`: one entrant's score in each game."""
    parts = asc.run_tournament(bots, rules, games, SEED, workers=0).parts()
    return np.concatenate([p.points().sum(axis=0)[p.lineups == entrant] for p in parts]).reshape(
        -1, 4
    )


def _savings(a: str, b: str, games: int) -> tuple[str, str]:
    """How many times the games it would take to be as precise with a new deal for every game."""
    field, rules = ["heuristic"] * 3, asc.Rules()
    first, second = (_scores([bot, *field], rules, games) for bot in (a, b))
    compared = (first.var() + second.var()) / (4 * (first - second).mean(axis=1).var())
    first, second = (_scores([a, b, *field[1:]], rules, games, entrant) for entrant in (0, 1))
    at_one_table = (first - second).var() / (4 * (first - second).mean(axis=1).var())
    return f"{at_one_table:.1f}×", f"{compared:.1f}×"


def _rare_verdicts(runs: int) -> Iterator[list[str]]:
    """Blocks that mostly do not differ, in a game whose totals can be 12 apart."""
    rng, margin, largest = np.random.default_rng(SEED), 0.01, 12.0
    for name, ups, downs, size, wrong in (
        (
            "A ahead by 1.5 margins, from rare gains of 3",
            0.015 / 3,
            0,
            3.0,
            ("equivalent", "worse"),
        ),
        (
            "A ahead by the margin, from rare gains of 12",
            margin / 12,
            0,
            12.0,
            ("equivalent", "worse"),
        ),
        ("Equal, with rare gains and losses of 3", 0.001, 0.001, 3.0, ("better", "worse")),
    ):
        verdicts = []
        for _ in range(runs):
            test, draws = SequentialTest(margin, 0.05, largest), rng.random(12_500)
            for value in (size * (draws < ups) - size * (draws > 1 - downs)).tolist():
                test.add(value)
                if test.verdict != "undecided":
                    break
            verdicts.append(test.verdict)
        shares = [np.isin(verdicts, kinds).mean() for kinds in (wrong, ["undecided"])]
        yield [name, *(f"{share:.1%}" for share in shares)]


def rare_tables(settings: Settings) -> Iterator[str]:
    yield markdown(["Truth", "Wrong verdicts", "Undecided"], _rare_verdicts(settings.scaled(400)))


def tables(settings: Settings) -> Iterator[str]:
    runs, true_games = settings.scaled(600, 2), settings.scaled(1_000_000)
    yield markdown(
        ["Field", "Scores covered", "Differences covered"],
        [(name, *_coverage(bots, runs, true_games)) for name, bots in FIELDS.items()],
    )
    runs, careful, careless = settings.scaled(300, 2), Slips(12, 0), Slips(9, 1)
    scores = [
        _scores([bot, *["heuristic"] * 3], SHORT, true_games // 2) for bot in (careful, careless)
    ]
    margin = abs(float((scores[0] - scores[1]).mean())) / 2 if settings.share > 0.01 else 5.0
    yield markdown(
        ["A and B", "Margin", "better", "worse", "equivalent", "undecided", "Median games"],
        [
            ("Equal", *_verdicts(careful, Slips(12, 1), margin, runs)),
            ("A better by twice the margin", *_verdicts(careful, careless, margin, runs)),
        ],
    )
    pairs = [
        (a, "heuristic") for a in ("heuristic:eager=0.5", "heuristic:bidder=point-count", "random")
    ]
    yield markdown(
        ["Pair", "In a tournament", "In `compare`"],
        [(f"`{a}` and `{b}`", *_savings(a, b, settings.scaled(4_000))) for a, b in pairs],
    )
