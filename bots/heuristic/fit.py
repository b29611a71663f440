"""Fit the heuristic's weights: `python -m ascenseur.bots.heuristic.fit weights.json`.

An evolution strategy. Each trial nudges the weights both ways, and seats each version against a
table of the current weights on the same deals. The weights move towards the better margin.

The shipped weights come from these runs, in order:

    the count           no flags, and then twice --refine
    for long hands      --long --steps 600 --rounds 768 --rate 0.04
    each adjustment     --adjust NAME --steps 200 --rounds 1024 --rate 0.02
    the correction      --correction --refine --steps 4000 --rounds 400
    its bids again      --correction --refine --bids --steps 5000 --rounds 450 --seed 1
"""

import argparse
import json
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from ascenseur import Rules, research
from ascenseur.botkit import Floats

from .bot import HeuristicBot
from .fit_correction import fit_correction
from .weights import ADJUSTED_FOR, ADJUSTMENTS, FITTED, FITTED_LONG, LONGEST_USUAL_HAND, NAMES

NUDGE = 0.08
TRIALS_A_STEP = 16

# A first guess from how the game is played; every other weight starts at zero.
GUESS = {
    "plain_duck_master": 0.3, "plain_duck_bare": 0.2, "plain_duck_ruff": -0.8,
    "plain_duck_ending": -0.5, "plain_try_master": 0.5, "plain_try_guarded": 0.3,
    "plain_try_height": 0.2, "plain_try_ruff": -0.8, "plain_try_ending": -0.6,
    "trump_duck_master": 0.7, "trump_duck_height": 0.2, "trump_try_base": 0.2,
    "trump_try_master": 0.3, "trump_try_guarded": 0.3, "trump_try_height": 0.3,
    "notrump_duck_master": 0.3, "notrump_duck_bare": 0.2, "notrump_duck_ending": -0.5,
    "notrump_try_master": 0.5, "notrump_try_guarded": 0.3, "notrump_try_height": 0.2,
    "notrump_try_ending": -0.6,
    "lead_duck": 0.5, "lead_try": 0.5, "eager": 0.8, "reluctant": 0.1, "busted": 0.5, "ruffs": 1.0,
    "forced": 1.0, "play_spread": 1.0, "play_doubt": 0.1, "bid_spread": 1.0, "bid_doubt": 0.1,
}  # fmt: skip


def _bot(weights: Floats, adjust: str = "") -> HeuristicBot:
    """With these weights, or else with this adjustment to the shipped ones."""
    if adjust:
        bot = HeuristicBot(correction=0)
        bot.adjustments[adjust] = weights
        return bot
    return HeuristicBot(correction=0, **dict(zip(NAMES, weights.tolist(), strict=True)))


def _margin(bot: HeuristicBot, table: research.BatchEnv, seat: int, seed: int) -> float:
    step = table.reset(seed)
    while not step.done:
        step = table.step(research.to_actions(step.views, bot.act(step.views)))
    means = step.rewards.mean(axis=0)
    return float(means[seat] - np.delete(means, seat).mean())


def _usual_round(rng: np.random.Generator) -> Rules:
    players = int(rng.choice([3, 4, 4, 5, 6, 7]))
    peak, has_trumps = max(Rules(players).hand_sizes), rng.random() < 0.7
    is_peak = not has_trumps and rng.random() < 0.6  # where the classic game has no trumps
    hand_size = peak if is_peak else int(rng.integers(1, peak + 1))
    return Rules(players, schedule=[hand_size], trump="turned" if has_trumps else "none")


def _long_round(rng: np.random.Generator) -> Rules:
    players = int(rng.choice([3, 3, 4]))
    hand_size = int(rng.integers(LONGEST_USUAL_HAND, Rules(players).largest_hand)) + 1
    return Rules(players, schedule=[hand_size], trump="turned" if rng.random() < 0.75 else "none")


_DUTY_ADJUSTED_FOR: dict[str, Literal["trump", "beat"]] = {"trump": "trump", "beat": "beat"}


def _adjusted_round(adjust: str, rng: np.random.Generator) -> Rules:
    players = 2 if adjust == "two-seats" else int(rng.choice([3, 4, 4, 4, 5, 6]))
    usual = Rules(players)
    most = max(usual.hand_sizes) if rng.random() < 0.8 else usual.largest_hand
    return Rules(
        players,
        schedule=[int(rng.integers(1, most + 1))],
        trump="turned" if rng.random() < 0.75 else "none",
        duty=_DUTY_ADJUSTED_FOR.get(adjust, "follow"),
    )


def _trial(
    weights: Floats, rules: Rules, rounds: int, rng: np.random.Generator, adjust: str
) -> Floats:
    """One estimate of the margin's gradient."""
    players = rules.players
    seat, seed = int(rng.integers(players)), int(rng.integers(2**32, 2**62))
    opponent = (
        _bot(weights, adjust) if rng.random() < 0.9 else "random"
    )  # so that it trusts no bid blindly
    field = {other: opponent for other in range(players) if other != seat}
    table = research.BatchEnv(rules, rounds, bots=field)
    # A weight that this table does not use would only drift.
    unused = ("notrump_",) if rules.turns_card(0) else ("plain_", "trump_")
    nudge = NUDGE * rng.standard_normal(len(weights)) * [not n.startswith(unused) for n in NAMES]
    up, down = (_margin(_bot(weights + way * nudge, adjust), table, seat, seed) for way in (1, -1))
    return (up - down) * nudge


def fit(
    start: dict[str, float],
    steps: int,
    rounds: int,
    rate: float,
    seed: int,
    long: bool = False,
    adjust: str = "",
) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    weights = np.array([start.get(name, 0.0) for name in NAMES])
    draw_round = (
        partial(_adjusted_round, adjust) if adjust else _long_round if long else _usual_round
    )
    momentum, power = np.zeros_like(weights), 0.0
    for step in range(steps):
        kinds = [draw_round(rng) for _ in range(TRIALS_A_STEP)]
        gradient = np.mean([_trial(weights, rules, rounds, rng, adjust) for rules in kinds], axis=0)
        momentum = 0.8 * momentum + 0.2 * gradient
        power += (float(np.mean(gradient**2)) - power) / min(step + 1, 20)
        weights += rate * (1 - step / steps) * momentum / (np.sqrt(power) + 1e-12)
    return dict(zip(NAMES, weights.round(3).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the JSON file to write")
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--rounds", type=int, default=2048, help="deals in each trial")
    parser.add_argument("--rate", type=float, default=0.03)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--refine", action="store_true", help="start from the shipped weights")
    parser.add_argument("--long", action="store_true", help="fit those for hands of over 10 cards")
    parser.add_argument("--adjust", choices=ADJUSTED_FOR, help="fit what is added under this rule")
    parser.add_argument(
        "--correction", "--finesse", action="store_true", help="fit that instead, to a .npy file"
    )
    parser.add_argument("--bids", action="store_true", help="refine only the correction's bids")
    given = parser.parse_args()
    if given.correction:
        bot = HeuristicBot(correction=1.0 if given.refine else 1e-9)
        correction = fit_correction(given.steps, given.rounds, given.seed, bot, given.bids)
        with given.out.open("wb") as file:
            np.save(file, correction.astype(np.float16))
        return
    start = (FITTED_LONG if given.long else FITTED) if given.refine else GUESS
    if given.adjust:
        start = ADJUSTMENTS[given.adjust] if given.refine else {}
    fitted = fit(
        start, given.steps, given.rounds, given.rate, given.seed, given.long, given.adjust or ""
    )
    given.out.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
