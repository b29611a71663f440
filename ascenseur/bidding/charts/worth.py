"""What each kind of card is worth in tricks, and each place in the bidding in points."""

from collections.abc import Mapping

import attrs
import numpy as np

from ...engine.rules import Rules
from ...stats import Estimate
from ...storage.settings import rules_from_dict, rules_to_dict
from ...tournament.run import run_tournament
from .counts import CARDS, LINES
from .fitting import Band, Outcomes

_ROUNDS_A_PLACE = 400_000


@attrs.frozen(kw_only=True)
class CardsWorth:
    """The tricks that a card adds, when it takes the place of a small card that is no trump."""

    smallest: int
    largest: int
    trumps: bool
    tricks: dict[str, Estimate]


@attrs.frozen(kw_only=True)
class Details:
    cards: list[CardsWorth]  # with intervals that hold at 95% all at once
    places: dict[str, dict[int, Estimate]]  # by "hook" or "no_hook", and place: points a round


def cards_worth(by_band: Mapping[Band, Outcomes]) -> list[CardsWorth]:
    from scipy.special import ndtri

    fits = {band: _regressed(hands) for band, hands in by_band.items()}
    reach = float(ndtri(1 - 0.025 / max(sum(map(len, fits.values())), 1)))  # Bonferroni's
    return [
        CardsWorth(
            **band._asdict(),
            tricks={
                line: Estimate(mean, mean - reach * error, mean + reach * error)
                for line, (mean, error) in fit.items()
            },
        )
        for band, fit in fits.items()
    ]


def _regressed(hands: Outcomes) -> dict[str, tuple[float, float]]:
    """By least squares within each hand size, with errors that allow for unequal variance."""
    cards = [LINES.index(line) for line in CARDS]
    sizes = hands.counts[:, cards].sum(axis=1)
    # A deck may lack small cards, and then the lowest kind that it has stands in for them.
    *kinds, _ = [line for line in cards if hands.counts[:, line].any()]
    inputs = np.column_stack([hands.counts[:, kinds], sizes[:, None] == np.unique(sizes)]) * 1.0
    inverse = np.linalg.pinv(inputs.T @ inputs)
    means = inverse @ (inputs.T @ hands.tricks)
    misses = inputs * (hands.tricks - inputs @ means)[:, None]
    errors = np.sqrt(np.diag(inverse @ (misses.T @ misses) @ inverse))
    return {LINES[line]: (float(means[n]), float(errors[n])) for n, line in enumerate(kinds)}


def places_worth(rules: Rules, field: str, seed: int) -> dict[str, dict[int, Estimate]]:
    """On the same deals with the hook and without. Sealed bids can have none."""
    hooks = {} if rules.bidding == "sealed" else {"hook": rules.hook or True}
    games, found = max(_ROUNDS_A_PLACE // len(rules.hand_sizes), 100), {}
    for name, hook in (hooks | {"no_hook": False}).items():
        table = rules_from_dict(rules_to_dict(rules) | {"hook": hook})
        result = run_tournament([field] * 2, table, games, seed, 1, keep_games=False)
        found[name] = {n: each.points for n, each in result.standings[0].by_position.items()}
    return found
