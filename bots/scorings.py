"""What the trained bots take for granted of a scoring."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules
from ascenseur.botkit import points_array


@lru_cache(maxsize=256)
def pays_to_make_bids(rules: Rules) -> NDArray[np.bool_]:
    """By hand size: whether every bid scores more if made than if missed by a trick."""
    points = points_array(rules)
    made = points.diagonal(0, 1, 2)
    pays = (made[:, :-1] > points.diagonal(1, 1, 2)) & (made[:, 1:] > points.diagonal(-1, 1, 2))
    return np.array([by_bid[:size].all() for size, by_bid in enumerate(pays)])
