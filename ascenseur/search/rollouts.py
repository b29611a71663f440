"""Monte Carlo search: sample the unseen cards, play each move out, keep the best."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.views import ViewBatch
from ..engine.cards import FULL_DECK
from ..errors import number_between, unknown, whole_number
from .choices import distinct_moves
from .inference import Inference
from .race import Race, ordered_sum
from .sampling import sample_hands
from .scale import in_standard_points, standard_scoring
from .winning import chances_after

OBJECTIVES = ("points", "margin", "win")
MAX_SAMPLES = 1_000_000
_ROLLOUTS_A_BATCH = 8192  # small enough to stay in the processor's cache
_DEALS_A_BATCH = 65_536
_MOST_ROWS = 2_048  # at once, as inference keeps each one's past
_STAGES = 6  # each doubles the samples,
_FEWEST_TO_JUDGE = 24  # from no fewer than this
_PRICE = 0.011  # points that a whole budget must promise, for each card dealt


class Deals(NamedTuple):
    """By row and sample."""

    keys: Ints  # for the decisions of the rollouts
    hands: Ints  # and by seat
    labels: Ints  # equal where inference drew on one deal twice

    def first_alike(self) -> Ints:
        """`[row, sample]`: the first sample that is the same deal."""
        rows, samples = self.labels.shape
        row = np.arange(rows)[:, None]
        sample = np.arange(samples)
        labels = self.labels + row * (self.labels.max(initial=0) + 1)
        earliest = np.full(labels.max(initial=0) + 1, samples)
        np.minimum.at(earliest, labels.ravel(), np.tile(sample, rows))
        first = earliest[labels]
        return np.where((self.hands[row, first] == self.hands).all(axis=2), first, sample)

    def copies(self) -> Ints:
        """`[row, sample]`: how many of the row's samples are that deal."""
        first = self.first_alike()
        first += np.arange(len(first))[:, None] * first.shape[1]
        return np.bincount(first.ravel())[first]


@attrs.frozen(kw_only=True)
class Search:
    """`objective` is the seat's own "points", its "margin" over the mean of the others, or its
    chance to "win" the game, in percent. `evidence` is the standard errors by which a move must
    beat the one with the best head start, to be made in its place.
    """

    rollout: BatchPlayer
    samples: int
    objective: str = "points"
    inference: Inference | None = None
    evidence: float = 0.0

    def __attrs_post_init__(self) -> None:
        whole_number("samples", self.samples, 1, MAX_SAMPLES)
        if self.evidence:
            number_between("evidence", self.evidence, 0, 100)
        if self.objective not in OBJECTIVES:
            raise unknown("objective", self.objective, OBJECTIVES)

    def best_moves(self, views: ViewBatch, head_start: Floats) -> Ints:
        """Each row's best move, by successive elimination.

        `head_start[row, move]` is added to a move's points summed over the samples, so it decides
        close calls and fades as samples grow. It is −inf for a move that is not to be tried.
        """
        head_start = _for_distinct_moves(views, head_start)
        head_start /= standard_scoring(views.rules).units[views.hand_size, None]
        moves: Ints = head_start.argmax(axis=1)
        open_rows = np.flatnonzero(np.isfinite(head_start).sum(axis=1) > 1)
        for part in slices(len(open_rows), max(1, min(_DEALS_A_BATCH // self.samples, _MOST_ROWS))):
            rows = open_rows[part]
            moves[rows] = self._eliminate(views[rows], head_start[rows])
        return moves

    def deals(self, views: ViewBatch, keys: Ints, count: int) -> Deals:
        return sampled_deals(self.inference, views, keys, count)

    def endings(
        self, views: ViewBatch, rows: Ints, moves: Ints, deals: Deals
    ) -> tuple[Ints, NDArray[np.bool_]]:
        """After `moves` in `rows`: `scores[candidate, sample, seat]`, and if the bid is made."""

        def ending(rounds: RoundBatch, seats: Ints) -> Ints:
            scores = rounds.play_out(self.rollout, asks_last_trick=False)
            own = np.arange(len(rounds)), seats
            return np.column_stack((scores, rounds.bids[own] == rounds.tricks_won[own]))

        found = played_out(views, rows, moves, deals, ending)
        return found[..., :-1], found[..., -1] != 0

    def outcomes(
        self, views: ViewBatch, rows: Ints, moves: Ints, deals: Deals
    ) -> tuple[Floats, NDArray[np.bool_]]:
        """`[candidate, sample]` after `moves` in `rows`: the objective, and if the bid is made."""
        scores, made = self.endings(views, rows, moves, deals)
        return objective_of(self.objective, views, rows, scores), made

    def _eliminate(self, views: ViewBatch, head_start: Floats) -> Ints:
        """Each stage doubles the samples, and then drops the moves that are not worth more."""
        race = Race(head_start, self.samples, self.evidence)
        prices = _budget_prices(views)
        halves = (self.samples >> times for times in range(_STAGES))
        stages = sorted({0, self.samples, *(n for n in halves if n >= _FEWEST_TO_JUDGE)})
        for start, stop in pairwise(stages):
            rows, moves = race.runners()
            if not len(rows):
                break
            undecided, among = np.unique(rows, return_inverse=True)
            asked = views[undecided]
            deals = self.deals(asked, draws(asked.key, start), stop - start)
            scores: Ints | Floats
            scores = self.endings(asked, among, moves, deals)[0]
            if self.objective != "win":
                scores = in_standard_points(views.rules, asked.hand_size[among], scores)
            values = objective_of(self.objective, asked, among, scores)
            race.add(values, deals.copies()[among], prices * stop / self.samples)
        return race.leaders


def sampled_deals(inference: Inference | None, views: ViewBatch, keys: Ints, count: int) -> Deals:
    if inference:
        return Deals(rollout_keys(keys, count), *inference.deals(views, draws(keys, 0), count))
    labels = np.tile(np.arange(count), (len(views), 1))
    return Deals(rollout_keys(keys, count), sample_hands(views, draws(keys, 0), count), labels)


def rollout_keys(keys: Ints, count: int) -> Ints:
    return draws(draws(keys, 1)[:, None], np.arange(count))


def played_out(
    views: ViewBatch,
    rows: Ints,
    moves: Ints,
    deals: Deals,
    ending: Callable[[RoundBatch, Ints], Ints],
) -> Ints:
    """`[candidate, sample, figure]`, once `moves` are made in `rows`.

    `ending` takes the rounds and the seats that moved, plays on, and gives each round's figures.
    """
    alike = deals.first_alike()[rows]
    is_new = alike == np.arange(alike.shape[1])  # a deal that was drawn twice is played once
    candidate, sample = np.nonzero(is_new)
    source = rows[candidate]
    first_moves = moves[candidate]
    seats = views.seat[source]
    figures = []
    for part in slices(len(source), _ROLLOUTS_A_BATCH):
        deal = source[part], sample[part]
        rounds = RoundBatch.from_views(views, source[part], deals.hands[deal], deals.keys[deal])
        rounds.advance(first_moves[part])
        figures.append(ending(rounds, seats[part]))
    if not figures:
        return np.zeros((*alike.shape, views.rules.players + 1), np.int64)
    played = np.take_along_axis(is_new.cumsum().reshape(is_new.shape) - 1, alike, axis=1)
    return np.concatenate(figures).take(played, axis=0)


def objective_of(objective: str, views: ViewBatch, rows: Ints, scores: Ints | Floats) -> Floats:
    """`[candidate, sample]`, from `scores[candidate, sample, seat]`."""
    if objective == "win":
        samples, players = scores.shape[1:]
        chances = chances_after(views, rows.repeat(samples), scores.reshape(-1, players))
        return 100 * chances.reshape(-1, samples)
    own = scores[np.arange(len(rows)), :, views.seat[rows]]
    if objective == "points":
        return own.astype(np.float64)
    margins: Floats = own - (ordered_sum(scores) - own) / (views.rules.players - 1)
    return margins


def _for_distinct_moves(views: ViewBatch, head_start: Floats) -> Floats:
    """A run of equivalent cards is tried as its lowest, with the best head start among them."""
    is_distinct = bit_matrix(distinct_moves(views))
    lowest = np.maximum.accumulate(is_distinct * np.arange(FULL_DECK), axis=1)
    rows, cards = np.nonzero(bit_matrix(views.legal) & ~is_distinct)
    merged = np.where(is_distinct, head_start, -np.inf)
    given = np.broadcast_to(head_start, merged.shape)
    np.maximum.at(merged, (rows, lowest[rows, cards]), given[rows, cards])
    return merged


def _budget_prices(views: ViewBatch) -> Floats:
    """What a row's whole budget costs, in standard points.

    It rises steeply in long hands, whose many decisions would otherwise take most of a game's time.
    """
    cards = views.rules.players * views.hand_size
    prices: Floats = _PRICE * cards * np.maximum(views.hand_size - 9, 1) ** 2
    return prices


def slices(length: int, size: int) -> Iterator[slice]:
    return (slice(start, start + size) for start in range(0, length, size))
