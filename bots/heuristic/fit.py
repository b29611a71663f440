"""Fit the heuristic's weights: `python -m ascenseur.bots.heuristic.fit weights.json`.

This is an evolution strategy. Each trial nudges the weights both ways, and seats each version
against a table of the current weights on the same deals. The weights then move towards the version
with the better margin.

The shipped weights come from these runs, in order:

    the count           no flags, and then twice --refine
    for long hands      --long --steps 600 --rounds 768 --rate 0.04
    each adjustment     --adjust NAME --steps 200 --rounds 1024 --rate 0.02
    the correction      --correction --refine --steps 4000 --rounds 400
    its bids again      --correction --refine --bids --steps 5000 --rounds 450 --seed 1
"""

import argparse
import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from ascenseur import Rules, research
from ascenseur.batch.bits import Floats

from .bot import HeuristicBot
from .fit_correction import fit_correction
from .weights import ADJUSTED_FOR, ADJUSTMENTS, FITTED, FITTED_LONG, LONGEST_USUAL_HAND, NAMES

NUDGE = 0.08
TRIALS_PER_STEP = 16
AMONG_ITSELF = 0.9  # the share of self-play trials. The rest face random bots, whose bids mislead
_STEPS_IN_POWER = 20  # the gradient's mean square is averaged over about this many steps
# A trust in the correction that changes no move. It cannot be 0, as fitting skips such rows.
_FAINT = 1e-9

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


def _make_bot(weights: Floats, adjust: str = "") -> HeuristicBot:
    """Make a bot with these weights, or else with this adjustment to the shipped ones."""
    if adjust:
        bot = HeuristicBot(correction=0)
        bot.adjustments[adjust] = weights
        return bot
    return HeuristicBot(correction=0, **dict(zip(NAMES, weights.tolist(), strict=True)))


def _margin(bot: HeuristicBot, table: research.BatchEnv, seat: int, seed: int) -> float:
    """Play the table's rounds, and give the seat's mean points less those of the others."""
    step = table.reset(seed)
    while not step.done:
        step = table.step(research.to_actions(step.views, bot.act(step.views)))
    means = step.rewards.mean(axis=0)
    return float(means[seat] - np.delete(means, seat).mean())


def _usual_round(rng: np.random.Generator) -> Rules:
    """Draw a round such as the classic game has."""
    players = int(rng.choice([3, 4, 4, 5, 6, 7]))
    peak = max(Rules(players).hand_sizes)
    has_trumps = rng.random() < 0.7
    is_peak = not has_trumps and rng.random() < 0.6  # where the classic game has no trumps
    hand_size = peak if is_peak else int(rng.integers(1, peak + 1))
    return Rules(players, schedule=[hand_size], trump="turned" if has_trumps else "none")


def _long_round(rng: np.random.Generator) -> Rules:
    """Draw a round with more cards than the classic game deals."""
    players = int(rng.choice([3, 3, 4]))
    hand_size = int(rng.integers(LONGEST_USUAL_HAND, Rules(players).largest_hand)) + 1
    return Rules(players, schedule=[hand_size], trump="turned" if rng.random() < 0.75 else "none")


# Each adjustment has the name of its duty. This map is there so that mypy knows the values.
_DUTY_ADJUSTED_FOR: dict[str, Literal["trump", "beat"]] = {"trump": "trump", "beat": "beat"}


def _adjusted_round(adjust: str, rng: np.random.Generator) -> Rules:
    """Draw a round under the house rule that is being adjusted for."""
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
    """Make one estimate of the margin's gradient."""
    players = rules.players
    seat = int(rng.integers(players))
    seed = int(rng.integers(2**32, 2**62))
    opponent = _make_bot(weights, adjust) if rng.random() < AMONG_ITSELF else "random"
    field = {other: opponent for other in range(players) if other != seat}
    table = research.BatchEnv(rules, rounds, bots=field)
    # A weight that this table does not use would only drift.
    unused = ("notrump_",) if rules.turns_card(0) else ("plain_", "trump_")
    is_used = [not name.startswith(unused) for name in NAMES]
    nudge = np.where(is_used, NUDGE * rng.standard_normal(len(weights)), 0.0)
    up = _margin(_make_bot(weights + nudge, adjust), table, seat, seed)
    down = _margin(_make_bot(weights - nudge, adjust), table, seat, seed)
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
    """Fit the count's weights.

    Args:
        start: The weights to start from, by name. Any other starts at zero.
        steps: How many times to move them.
        rounds: The deals in each trial.
        rate: How far the first step goes. Later ones shrink to nothing.
        seed: The same seed gives the same weights.
        long: Whether to fit the weights for long hands.
        adjust: A key of `ADJUSTED_FOR`, to fit what is added under that rule instead.

    Returns:
        Every weight, by name.
    """
    rng = np.random.default_rng(seed)
    weights = np.array([start.get(name, 0.0) for name in NAMES])
    draw_round: Callable[[np.random.Generator], Rules] = _usual_round
    if adjust:
        draw_round = partial(_adjusted_round, adjust)
    elif long:
        draw_round = _long_round
    momentum = np.zeros_like(weights)
    power = 0.0
    for step in range(steps):
        tables = [draw_round(rng) for _ in range(TRIALS_PER_STEP)]
        trials = [_trial(weights, rules, rounds, rng, adjust) for rules in tables]
        gradient = np.mean(trials, axis=0)
        momentum = 0.8 * momentum + 0.2 * gradient
        power += (float(np.mean(gradient**2)) - power) / min(step + 1, _STEPS_IN_POWER)
        weights += rate * (1 - step / steps) * momentum / (np.sqrt(power) + 1e-12)
    return dict(zip(NAMES, weights.round(3).tolist(), strict=True))


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the JSON file to write")
    parser.add_argument("--steps", type=int, default=1200)
    parser.add_argument("--rounds", type=int, default=2048, help="deals in each trial")
    parser.add_argument("--rate", type=float, default=0.03)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--refine", action="store_true", help="start from the shipped weights")
    parser.add_argument(
        "--long", action="store_true", help="fit the weights for hands of over 10 cards"
    )
    parser.add_argument("--adjust", choices=ADJUSTED_FOR, help="fit what is added under this rule")
    parser.add_argument(
        "--correction", action="store_true", help="fit the correction instead, to a .npy file"
    )
    parser.add_argument("--bids", action="store_true", help="refine only the correction's bids")
    given = parser.parse_args()
    if given.correction:
        bot = HeuristicBot(correction=1.0 if given.refine else _FAINT)
        correction = fit_correction(given.steps, given.rounds, given.seed, bot, given.bids)
        with given.out.open("wb") as file:
            np.save(file, correction.astype(np.float16))
        return
    if given.adjust:
        start = ADJUSTMENTS[given.adjust] if given.refine else {}
    elif given.refine:
        start = FITTED_LONG if given.long else FITTED
    else:
        start = GUESS
    fitted = fit(
        start, given.steps, given.rounds, given.rate, given.seed, given.long, given.adjust or ""
    )
    given.out.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
