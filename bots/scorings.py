"""What the trained bots take for granted of a scoring."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules
from ascenseur.botkit import bid_worth, points_array

_LEAST_GAIN = 0.05  # in made bids


@lru_cache(maxsize=256)
def pays_to_make_bids(rules: Rules) -> NDArray[np.bool_]:
    """By hand size: whether every bid scores clearly more if made than if missed by a trick."""
    points = points_array(rules)
    made = points.diagonal(0, 1, 2)
    gains = np.minimum(
        made[:, :-1] - points.diagonal(1, 1, 2), made[:, 1:] - points.diagonal(-1, 1, 2)
    )
    pays = gains > _LEAST_GAIN * bid_worth(rules)[:, None]
    return np.array([by_bid[:size].all() for size, by_bid in enumerate(pays)])


@lru_cache(maxsize=256)
def always_pays_to_make_bids(rules: Rules) -> bool:
    return bool(pays_to_make_bids(rules)[list(rules.hand_sizes)].all())
