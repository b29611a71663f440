"""Whether the statistics keep their promises, in simulation with real games."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

import ascenseur as asc
from ascenseur.stats import Differences, SequentialTest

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


class RareCase(NamedTuple):
    """Blocks that mostly do not differ. `events` gives each nonzero value's chance in a block."""

    name: str
    events: dict[float, float]
    largest: float  # that a game can differ by
    largest_in_a_round: float

    @property
    def mean(self) -> float:
        return math.fsum(value * chance for value, chance in self.events.items())


RARE_MARGIN = 0.01
RARE_BLOCKS = 12_500  # as many as `compare` plays by default
ONE_ROUND = (12.0, 12.0)
CLASSIC_GAME = (290.0, 20.0)
RARE_CASES = [
    RareCase("A ahead by 1.5 margins, from rare gains of 3", {3: 0.005}, *ONE_ROUND),
    RareCase("A ahead by the margin, from rare gains of 12", {12: RARE_MARGIN / 12}, *ONE_ROUND),
    RareCase("Equal, with rare gains and losses of 3", {3: 0.001, -3: 0.001}, *ONE_ROUND),
    RareCase("Classic, equal: gains and losses of 3", {3: 0.02, -3: 0.02}, *CLASSIC_GAME),
    RareCase("Classic, equal: gains of 3, losses of 20", {3: 0.1, -20: 0.015}, *CLASSIC_GAME),
    RareCase("Classic, equal: gains of 1/4, losses of 3", {0.25: 0.12, -3: 0.01}, *CLASSIC_GAME),
    RareCase("Classic, equal: gains of 3, a game lost", {3: 0.11, -33: 0.01}, *CLASSIC_GAME),
]


def _rare_verdicts(case: RareCase, runs: int) -> list[str]:
    """Give the shares of wrong verdicts, of none, and of last intervals that miss the truth."""
    rng = np.random.default_rng(SEED)
    values = [0.0, *case.events]
    chances = [1 - sum(case.events.values()), *case.events.values()]
    is_equal = abs(case.mean) < RARE_MARGIN / 2
    wrong = ("better", "worse") if is_equal else ("equivalent", "worse")
    counts = Counter[str]()
    for _ in range(runs):
        test = SequentialTest(RARE_MARGIN, 0.05, case.largest, case.largest_in_a_round)
        for value in rng.choice(values, RARE_BLOCKS, p=chances).tolist():
            test.add(value)
            if test.verdict != "undecided":
                break
        counts["wrong" if test.verdict in wrong else test.verdict] += 1
        if not test.estimate.low <= case.mean <= test.estimate.high:
            counts["missed"] += 1
    return [case.name, *(f"{counts[kind] / runs:.1%}" for kind in ("wrong", "undecided", "missed"))]


def _widths(edited: str, games: int) -> list[str]:
    """Give `compare`'s interval over a tournament's, at each block once 30 have differed."""
    rules = asc.Rules()
    first, second = (
        _scores([bot, *["heuristic"] * 3], rules, games) for bot in (edited, "heuristic")
    )
    gains = (first - second).mean(axis=1)
    test = SequentialTest(1.0, 0.05, *CLASSIC_GAME)
    ratios = []
    for count, gain in enumerate(gains.tolist(), 1):
        test.add(gain)
        fixed = Differences.of(gains[:count], CLASSIC_GAME[1])
        if fixed.nonzero >= 30:
            width = test.estimate.high - test.estimate.low
            ratios.append(width / (fixed.estimate.high - fixed.estimate.low))
    span = f"{min(ratios):.2f} to {max(ratios):.2f}" if ratios else "needs more games"
    return [f"`{edited}`", f"{np.mean(gains != 0):.1%}", span]


def rare_tables(settings: Settings) -> Iterator[str]:
    yield markdown(
        ["Truth", "Wrong verdicts", "Undecided", "Last interval misses"],
        [_rare_verdicts(case, settings.scaled(400)) for case in RARE_CASES],
    )
    edits = ["heuristic:eager=1.0", "heuristic:eager=0.85", "heuristic:bid_try=1", "random"]
    yield markdown(
        ["Against `heuristic`", "Blocks that differ", "`compare`'s interval over a tournament's"],
        [_widths(edited, settings.scaled(8_000)) for edited in edits],
    )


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
