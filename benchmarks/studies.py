"""Tables of rounds: how fast they fill, and whether their intervals hold the truth."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import fmean
from typing import Any

import pyarrow.compute as pc

import ascenseur as asc

from .measuring import SEED, Settings, cost_of, markdown, one_core, rates

SHORT = asc.Rules(players=4, peak=3)
VARIANTS = {"hook": SHORT, "free": asc.Rules(players=4, peak=3, hook=False)}
TABLES = [asc.Rules(players, peak=3) for players in (3, 4, 5)]
BOTS = ["heuristic", "heuristic:bidder=point-count", "random"]
TEN_CARDS = asc.Rules(players=4, schedule=[10])

_SEEDS = 400
_GAMES_A_SEED = 240
_GAMES_FOR_THE_TRUTH = 240_000
_ROUNDS = 1_000_000
_BYTES_A_MEGABYTE = 1e6

# By question, and then by group: a mean and the ends of its interval.
Answers = dict[str, dict[tuple[Any, ...], tuple[float, float, float]]]


def _means(rows: Any, value: str, by: list[str], versus: Any = None) -> dict[Any, Any]:
    means = asc.mean_by(rows, value, by, versus).to_pylist()
    return {tuple(row[key] for key in by): (row["mean"], row["low"], row["high"]) for row in means}


def _from_simulate(games: int, seed: int) -> Answers:
    rows = asc.simulate("heuristic", VARIANTS, games, seed, workers=0)
    low_bids = rows.filter(pc.field("bid") <= 2)
    return {
        "`simulate`: points by position": _means(rows, "points", ["rules", "position"]),
        "`simulate`: bids made, by bid": _means(low_bids, "made", ["rules", "bid"]),
        "`simulate`: versus other rules": _means(rows, "points", ["rules", "position"], "free"),
        "`simulate`: versus a bid of 0": _means(low_bids, "made", ["bid", "rules"], 0),
    }


def _from_a_tournament(games: int, seed: int) -> Answers:
    rows = asc.run_tournament(BOTS, SHORT, games, seed, workers=0).rounds()
    by = ["bot", "hand_size"]
    return {
        "A tournament: points by bot and hand size": _means(rows, "points", by),
        "A tournament: versus another bot": _means(rows, "points", by, "heuristic"),
    }


def _from_an_event(games: int, seed: int) -> Answers:
    result = asc.run_tournament(BOTS, TABLES, games, seed, workers=0, keep_games=False)
    scores: Any = {(s.name,): (s.mean_score, s.low, s.high) for s in result.standings}
    gaps: Any = {}
    for gap in result.differences:
        gaps[gap.first, gap.second] = (gap.mean, gap.low, gap.high)
        gaps[gap.second, gap.first] = (-gap.mean, -gap.high, -gap.low)
    return {"An event: overall scores": scores, "An event: overall differences": gaps}


def _coverage(answer: Callable[[int, int], Answers], settings: Settings) -> Iterator[list[str]]:
    truths = answer(settings.scaled(_GAMES_FOR_THE_TRUTH), SEED)
    is_covered: dict[str, list[bool]] = defaultdict(list)
    for run in range(settings.scaled(_SEEDS, 2)):
        for question, groups in answer(_GAMES_A_SEED, SEED + 1 + run).items():
            for group, (_, low, high) in groups.items():
                truth = truths[question][group][0]
                is_covered[question].append(low <= truth <= high)
    for question, outcomes in is_covered.items():
        yield [question, f"{fmean(outcomes):.1%}"]


def coverage_tables(settings: Settings) -> Iterator[str]:
    """Yield the share of intervals that hold the mean of a far longer run."""
    sources = (_from_simulate, _from_a_tournament, _from_an_event)
    rows = [row for answer in sources for row in _coverage(answer, settings)]
    yield markdown(["Intervals", "Hold the truth"], rows)


def _simulate(rounds: int) -> Any:
    return asc.simulate("heuristic", TEN_CARDS, rounds, SEED, workers=1)


def _tournament(rounds: int) -> None:
    asc.run_tournament(["heuristic"] * 4, TEN_CARDS, rounds, SEED, workers=1, keep_games=False)


def _peak_megabytes(rounds: int) -> float:
    program = f"from benchmarks.studies import _simulate; table = _simulate({rounds})"
    return cost_of(sys.executable, "-c", program + "; import time; time.sleep(1)").megabytes


def speed_tables(settings: Settings) -> Iterator[str]:
    """Yield `simulate`'s speed beside a tournament's, and its memory beside its table's size."""
    rounds = settings.scaled(_ROUNDS)
    with one_core():
        ours, tournaments = rates((_simulate, rounds), (_tournament, rounds))
    speeds = [f"{ours:,.0f}", f"{tournaments:,.0f}", f"{ours / tournaments:.2f}×"]
    yield markdown(["`simulate`, rounds a second", "A tournament's", "Ratio"], [speeds])

    rows = []
    for count in (rounds // 10, rounds):
        table_megabytes = _simulate(count).nbytes / _BYTES_A_MEGABYTE
        rows.append([f"{count:,}", f"{table_megabytes:.0f}", f"{_peak_megabytes(count):.0f}"])
    yield markdown(["Rounds", "The table, MB", "The process at its peak, MB"], rows)
