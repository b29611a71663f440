"""The tables that the expert trains at: most house rules, scorings and goals, in mixed company."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules
from ascenseur.botkit import LAST_SPREAD, SPREAD_A_ROUND, Floats, Ints, RoundBatch, bid_worth

from ..rare import SMALL_DECK, is_rare
from .deals import BARE_PEAKS, deal

# The share of tables with each value of a rule. The first takes what the others leave.
Mixture = dict[str, dict[Any, float]]
RULES: Mixture = {
    "players": {4: 0, 2: 0.04, 3: 0.15, 5: 0.11, 6: 0.09, 7: 0.09, 8: 0.04},
    "scoring": {"classic": 0, "tricks": 0.14, "penalty": 0.03,
                "rikiki": 0.03, "escalier": 0.04, "dials": 0.06},
    "deck": {52: 0, 20: 0.02, 24: 0.01, 32: 0.02, 36: 0.01, 44: 0.01},
    "hook": {None: 0, False: 0.06},
    "bidding": {"in-turn": 0, "sealed": 0.04},
    "blind": {False: 0, True: 0.12},
    "first_leader": {"left": 0, "dealer": 0.03, "highest-bidder": 0.035},
    "duty": {"follow": 0, "trump": 0.04, "beat": 0.04},
    "trump_lead": {"any": 0, "broken": 0.035},
}  # fmt: skip
LONG_HANDS: Mixture = RULES | {"players": {3: 0, 2: 0.15}, "deck": {52: 0}}
SMALL_DECKS: Mixture = RULES | {"players": {2: 0, 3: 0.3}, "deck": {16: 0, 12: 0.2, 8: 0.06}}
RARE_RULES = LONG_HANDS, LONG_HANDS, LONG_HANDS, SMALL_DECKS  # by turns
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23])  # spread each rule evenly over the tables

LEARNER, HEURISTIC, RANDOM, FROZEN = range(4)
COMPANY = {LEARNER: 0.87, HEURISTIC: 0.1, RANDOM: 0.03}  # shares of rounds that seat each
DRILLS = 0.6  # for each ordinary round
PLAYING_TO_WIN = 0.25  # the share of rounds in which half the seats do
# How far a learner's opinions are shaken, in made bids: usually, if careless, and for an odd bid.
STEADY, CARELESS, WILD = 0.03, 0.25, 2.0


class Table(NamedTuple):
    """Rounds under one set of rules. The arrays are `[round, seat]`."""

    rounds: RoundBatch
    company: NDArray[np.int64]
    spreads: Floats
    bid_noise: Floats
    play_noise: Floats
    is_studied: NDArray[np.bool_]
    teaches_tells: NDArray[np.bool_]
    objective: str = "margin"


def draw_table(
    number: int, decisions: int, has_drills: bool, rng: np.random.Generator, rare: bool = False
) -> Table:
    """Enough rounds for about that many decisions.

    A drill is a round in which one hand is rare. Only that seat learns from it, since the others
    would learn to expect such hands.
    """
    rules = rules_of(number, rng, RARE_RULES[number % len(RARE_RULES)] if rare else RULES)
    sizes, drills = (_rare_sizes if rare else _usual_sizes)(rules, decisions, has_drills, rng)
    players = rules.players
    shape, a_bid = (len(sizes), players), bid_worth(rules)[sizes][:, None]

    def seats_of_some_rounds(share: float) -> NDArray[np.bool_]:
        return (rng.random((len(sizes), 1)) < share) & (rng.random(shape) < 0.5)

    guests = rng.choice(list(COMPANY), (len(sizes), 1), p=list(COMPANY.values()))
    if rules.scoring_name == "custom":  # for which the heuristic is slow to prepare
        guests[guests == HEURISTIC] = LEARNER
    company = np.where(rng.random(shape) < 0.6, guests, LEARNER)
    to_come = np.floor(19 * rng.random((len(sizes), 1)) ** 2)
    spread = np.maximum(SPREAD_A_ROUND * np.sqrt(to_come), LAST_SPREAD) * a_bid
    totals = rng.normal(size=shape) * SPREAD_A_ROUND * np.sqrt(19 - to_come) * a_bid
    play_noise = np.where(seats_of_some_rounds(0.08), CARELESS, STEADY)
    totals, drilled = np.rint(totals).astype(np.int64), rng.integers(players, size=drills)
    dealing = partial(deal, rules, bare_peaks=BARE_PEAKS / 2 if rare else BARE_PEAKS)
    stacked = dealing(sizes[:drills], totals[:drills], rng, 1.0, drilled)
    is_studied = np.ones(shape, np.bool_)
    is_studied[:drills] = np.arange(players) == drilled[:, None]
    return Table(
        RoundBatch.joined([stacked, dealing(sizes[drills:], totals[drills:], rng)]),
        company,
        spread * seats_of_some_rounds(PLAYING_TO_WIN),
        np.where(seats_of_some_rounds(0.08), WILD, np.maximum(play_noise, 2 * STEADY)),
        play_noise,
        is_studied,
        is_studied & is_studied.all(axis=1, keepdims=True),
    )


def _usual_sizes(
    rules: Rules, decisions: int, has_drills: bool, rng: np.random.Generator
) -> tuple[Ints, int]:
    """Each round's hand size, and how many of the first are drills."""
    peak = max(rules.hand_sizes)
    count = decisions // (rules.players * (peak + 3) // 3) + 1
    drills = int(count * DRILLS * has_drills)
    count -= drills // 3  # a drill takes a third of the time
    sizes = rng.integers(1, np.where(rng.random(count) < 0.8, peak, rules.largest_hand) + 1)
    if rules.blind:
        sizes = np.append(sizes, np.ones(count, np.int64))
    return np.append(rng.integers(min(3, peak), peak + 1, drills), sizes), drills


def _rare_sizes(
    rules: Rules, decisions: int, has_drills: bool, rng: np.random.Generator
) -> tuple[Ints, int]:
    sizes = np.arange(1, rules.largest_hand + 1)
    sizes = sizes[is_rare(rules, sizes)]
    if rules.deck > SMALL_DECK:
        sizes = np.append(sizes, [sizes[-1]] * 2)  # which tables choose most
    count = int(decisions / (rules.players * sizes.mean() * 0.8)) + 1
    return rng.choice(sizes, count), int(count * DRILLS / 4 * has_drills)


def rules_of(number: int, rng: np.random.Generator, mixture: Mixture = RULES) -> Rules:
    given = {}
    for (name, shares), point in zip(mixture.items(), number * _STRIDES % 1, strict=True):
        passed = np.searchsorted(np.cumsum(list(shares.values())), point, "right")
        given[name] = list(shares)[passed % len(shares)]
    if given["scoring"] == "dials":
        given["scoring"] = _draw_dials(rng)
    return Rules(**given)


def _draw_dials(rng: np.random.Generator) -> dict[str, dict[str, int]]:
    def one_of(*values: int) -> int:
        return int(rng.choice(values))

    made = {"points": one_of(0, 3, 5, 10, 10, 20), "per_trick": one_of(0, 1, 1, 2, 5, 10)}
    made["per_bid_squared"], made["per_card"] = one_of(0, 0, 0, 0, 1), one_of(0, 0, 0, 0, 1)
    missed = {"points": one_of(0, 0, 0, -5, -10), "per_trick": one_of(0, 0, 0, 1, 2)}
    missed["per_off"], missed["per_bid"] = one_of(0, 0, -1, -2, -5, -10), one_of(0, 0, 0, 0, -1)
    zero = {"points": one_of(5, 5, 10, 20), "per_card": one_of(0, 1, 1)}
    return {"made": made, "missed": missed} | ({"zero": zero} if rng.random() < 0.4 else {})
