"""What the trained bots take for granted of a scoring."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules
from ascenseur.batch.rules import points_array
from ascenseur.search.scale import bid_worth

_LEAST_GAIN = 0.05  # in made bids


@lru_cache(maxsize=256)
def pays_to_make_bids(rules: Rules) -> NDArray[np.bool_]:
    """Say by hand size whether every bid scores clearly more if made than if missed by a trick."""
    points = points_array(rules)
    # Each of these is by [hand size, bid]. The last two start from the bids of 0 and of 1.
    made = points.diagonal(axis1=1, axis2=2)
    one_over = points.diagonal(offset=1, axis1=1, axis2=2)
    one_short = points.diagonal(offset=-1, axis1=1, axis2=2)
    gains = np.minimum(made[:, :-1] - one_over, made[:, 1:] - one_short)
    pays = gains > _LEAST_GAIN * bid_worth(rules)[:, None]
    return np.array([by_bid[:size].all() for size, by_bid in enumerate(pays)])


@lru_cache(maxsize=256)
def always_pays_to_make_bids(rules: Rules) -> bool:
    """Say whether `pays_to_make_bids` holds for every round of the game."""
    return bool(pays_to_make_bids(rules)[list(rules.hand_sizes)].all())
