"""How many more tricks a seat should aim at, under any scoring, and what missing them costs."""

from functools import lru_cache

import numpy as np

from ascenseur import Rules
from ascenseur.botkit import Float32s, Floats, Ints, standard_scoring

# An aim's fields: the tricks, their points, and then in pairs what each further trick over and each
# further trick short changes.
AIM, POINTS, OVER, SHORT = range(4)
FURTHEST_MISS = 3


@lru_cache(maxsize=64)
def aims_under(rules: Rules) -> Float32s:
    """`[hand size, bid, won, tricks left, field]`, with only the misses at which points change.

    There is one hand size, unless the scoring depends on it.
    """
    points = standard_scoring(rules).points
    sizes = range(len(points)) if rules.scores_by_hand_size else [len(points) - 1]
    planned = np.array([_aims(points[size], size) for size in sizes])
    changes = np.flatnonzero(planned[..., OVER:].any(axis=(0, 1, 2, 3)))
    return planned[..., : OVER + 2 + changes.max(initial=0) // 2 * 2].astype(np.float32)


def _aims(points: Floats, size: int) -> Floats:
    bid, won, left, more = np.ogrid[(slice(len(points)),) * 4]
    needed, in_reach = bid - won, (more <= left) & (won + more <= size)
    paid = points[bid, np.minimum(won + more, size)]
    # The tricks needed are the aim if they pay best so far: a whole long hand is out of reach.
    is_needed = in_reach & (more == needed)
    best_so_far = np.where(in_reach & (more <= needed + 1), paid, paid.min()).max(
        axis=3, keepdims=True
    )
    liking = np.where(in_reach, 64.0 * paid - abs(more - needed), -np.inf)
    aim = np.where(is_needed & (paid == best_so_far), np.inf, liking).argmax(axis=3, keepdims=True)

    def points_at(tricks: Ints) -> Floats:
        paid: Floats = points[bid, np.minimum(won + tricks.clip(0, left), size)]
        return paid

    fields = [aim, points_at(aim)]
    for by in range(1, FURTHEST_MISS + 1):
        fields += [points_at(aim + way * by) - points_at(aim + way * (by - 1)) for way in (1, -1)]
    return np.concatenate(fields, axis=3)
