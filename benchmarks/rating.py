"""Whether `rate`, `diagnose` and reviews keep their promises."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

import ascenseur as asc
from ascenseur.analysis.rating import shares_of
from ascenseur.apps.play.review import ADVISER, SAMPLES, hint, marks_in
from ascenseur.batch.bits import Floats
from ascenseur.batch.rounds import RoundBatch
from ascenseur.botkit import as_batch_player
from ascenseur.players.adapters import BySeat
from ascenseur.search.judge import Judge
from ascenseur.stats import Estimate

from .faults import FAULTS
from .measuring import SEED, Settings, interval, markdown, worker_pool

FIELD = "expert"
TABLES = {
    "3 seats": asc.Rules(3, schedule=[2, 4]),
    "5 seats": asc.Rules(5, schedule=[2, 4]),
    "3 seats, duty to beat": asc.Rules(3, schedule=[2, 4], duty="beat"),
    "5 seats, `tricks` scoring": asc.Rules(5, schedule=[2, 4], scoring="tricks"),
}
# Each with the rounds that it plays for the truth, which is then far tighter than a rating.
BOTS = {
    "random": 60_000,
    "ismcts:simulations=100": 40_000,
    "textbook": 24_000,
    "heuristic": 200_000,
    "montecarlo:samples=24": 40_000,
}
_ROUNDS, _SAMPLES = 200, 8


class Duplicates(NamedTuple):
    gains: Floats  # by deal of a whole game: points a round, over the bot's turns in every seat
    seconds: float  # besides the bot's


def on_duplicate_deals(bot: str, rules: asc.Rules, rounds: int) -> Duplicates:
    """The bot takes each seat in turn, and the field's own result on that deal is subtracted."""
    player, field = (as_batch_player(asc.load_bot(each)) for each in (bot, FIELD))
    seats, sizes = range(rules.players), rules.hand_sizes
    gains, seconds = np.zeros(max(rounds // len(seats) // len(sizes), 2)), 0.0
    for index in range(len(sizes)):
        dealt = partial(RoundBatch.deal, rules, SEED, index, np.arange(len(gains)))
        started = time.process_time()
        gains -= dealt().play_out(field).sum(axis=1)
        seconds += (time.process_time() - started) * (1 + len(seats))
        for seat in seats:
            table = BySeat([player if each == seat else field for each in seats])
            gains += dealt().play_out(table)[:, seat]
    return Duplicates(gains / len(seats) / len(sizes), seconds)


def _coverage(bot: str, table: str, seeds: int, true_rounds: int) -> tuple[int, list[str]]:
    rules = TABLES[table]
    truth = Estimate.of(on_duplicate_deals(bot, rules, true_rounds).gains)
    found = [
        asc.rate(bot, rules, FIELD, _ROUNDS, SEED + 1 + n, samples=_SAMPLES, workers=0)
        for n in range(seeds)
    ]
    covered = sum(each.low <= truth.mean <= each.high for each in found)
    mean = Estimate.of([each.mean for each in found])
    reach = np.mean([each.high - each.low for each in found]) / 2
    figures = interval(truth.mean, truth.high, 3), interval(mean.mean, mean.high, 3)
    return covered, [f"`{bot}`", table, *figures, f"± {reach:.2f}", f"{covered / seeds:.1%}"]


def coverage_tables(settings: Settings) -> Iterator[str]:
    seeds, pool = settings.scaled(120, 2), worker_pool(settings.workers)
    coming = [
        pool.submit(_coverage, bot, table, seeds, settings.scaled(rounds))
        for (bot, rounds), table in product(BOTS.items(), TABLES)
    ]
    counts, rows = zip(*(each.result() for each in coming), strict=True)
    yield markdown(["Bot", "Table", "Truth", "Mean rating", "One's interval", "Covered"], rows)
    shares = np.reshape(counts, (len(BOTS), len(TABLES))) / seeds
    yield markdown(
        ["Ratings of", "Number", "Covered"],
        [
            (name, f"{seeds * some.size:,}", f"{some.mean():.1%}")
            for name, some in (
                *zip((f"`{bot}`" for bot in BOTS), shares, strict=True),
                *zip(TABLES, shares.T, strict=True),
                ("All", shares),
            )
        ],
    )


def _saving(bot: str, rounds: int, duplicate_rounds: int) -> list[str]:
    rules = asc.Rules()
    asc.rate(bot, asc.Rules(peak=2), FIELD, 3, SEED, samples=2, workers=0)  # loads the kernels
    # The clock sees only this process, so the judging may not go to workers.
    started = time.process_time()
    rating = asc.rate(bot, rules, FIELD, rounds, SEED, workers=0)
    judging = (time.process_time() - started) / rating.rounds
    gains, seconds = on_duplicate_deals(bot, rules, duplicate_rounds)
    duplicate, played = Estimate.of(gains), len(gains) * rules.players * len(rules.hand_sizes)
    saving = played * (duplicate.high - duplicate.mean) ** 2
    saving /= rating.rounds * (rating.high - rating.mean) ** 2
    # A rating plays more of the long hands, and so more moves a round.
    moves = np.array(rules.hand_sizes) + 1
    spared = saving * moves.mean() - np.average(moves, weights=shares_of(rules, rating.rounds))
    level = (judging - saving * seconds / played) / spared
    return [
        f"`{bot}`",
        f"{interval(rating.mean, rating.high)} in {rating.rounds:,}",
        f"{interval(duplicate.mean, duplicate.high)} in {played:,}",
        f"{saving:.1f}×",
        f"{1e3 * judging:.0f} ms",
        f"{1e3 * level:.1f} ms",
    ]


def saving_tables(settings: Settings) -> Iterator[str]:
    rounds = settings.scaled(1_200, 19)
    yield markdown(
        ["Bot", "`rate`", "Duplicate deals", "Fewer rounds", "Judge, a round", "Quicker above"],
        [
            _saving("heuristic", rounds, settings.scaled(100_000)),
            _saving("textbook", rounds, settings.scaled(20_000)),
        ],
    )


def _losses(bot: object, rounds: int) -> dict[str, float]:
    found = asc.diagnose(bot, rounds=rounds, seed=SEED, workers=0)
    return {kind: lost.mean for kind, lost in found.by_kind.items()}


def fault_tables(settings: Settings) -> Iterator[str]:
    losses = partial(_losses, rounds=settings.scaled(1_000))
    sound, *spoiled = worker_pool(settings.workers).map(losses, ["textbook", *FAULTS])
    rows = []
    for fault, found in zip(FAULTS, spoiled, strict=True):
        grown = sorted(((found[kind] - sound[kind], kind) for kind in sound), reverse=True)
        cells = (f"{kind} ({growth:+.2f})" for growth, kind in grown[:2])
        rows.append([f"`{fault.__name__}`", fault.kind, *cells])
    yield markdown(["Fault", "Its kind", "Grew most", "Next"], rows)


def _by_the_hint(seed: int, rules: asc.Rules) -> list[int]:
    game, field = asc.Game(rules, seed), asc.load_bot(FIELD)
    while (seat := game.to_act) is not None:
        view = game.view(seat)
        if seat or len(view.legal_bids + view.legal_cards) == 1:
            game = game.move(field.bid(view) if view.legal_bids else field.play(view))
        else:
            game = game.move(hint(view, "points").best[0])
    judge = Judge.trusting(asc.load_bot(ADVISER), SAMPLES)
    raw = [marks_in(each, judge, 0, spares_hints=False) for each in game.rounds]
    doubted = [
        each for each, marks in zip(game.rounds, raw, strict=True) if any(m.lost for m in marks)
    ]
    return [
        sum(map(len, raw)),
        sum(mark.lost > 0 for each in doubted for mark in marks_in(each, judge, 0)),
        sum(mark.lost > 0 for marks in raw for mark in marks),
    ]


def hint_tables(settings: Settings) -> Iterator[str]:
    games = settings.scaled(20, 1)
    rules = asc.Rules() if games > 1 else asc.Rules(peak=4)
    play = partial(_by_the_hint, rules=rules)
    counts = np.sum(
        list(worker_pool(settings.workers).map(play, range(SEED, SEED + games))), axis=0
    )
    yield markdown(
        ["Games by the hint", "Choices", "Mistakes", "If the review did not know the hint"],
        [[games, *counts]],
    )
