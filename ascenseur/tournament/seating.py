"""Who sits where in each game of a block. It follows from the seed and the block's index alone."""

from itertools import count
from typing import Protocol

import attrs
import numpy as np

from ..batch.bits import Ints
from ..batch.draws import draws
from ..engine import seeds

_CANDIDATES_PER_WAVE = 32  # they never meet, so their processes need not all be alive at once


class Seating(Protocol):
    """A rule for seating entrants, which are known by their numbers."""

    @property
    def entrants(self) -> tuple[int, ...]:
        """The entrants that are given seats."""

    @property
    def replays(self) -> Ints:
        """The replay number of each game of a block, from which its decisions' keys are drawn."""

    @property
    def waves(self) -> Ints:
        """A wave for each game of a block. No ranked entrant plays in two games of one wave."""

    def lineups(self, blocks: Ints) -> Ints:
        """Give the entrant in each `[game, seat]`, for all the games of `blocks` in order."""


@attrs.frozen
class Circle:
    """The entrants stand in a circle, which turns one place past the table with each game.

    So every entrant holds every seat of the block's deals. With fewer entrants than seats, they
    take turns to fill the spare places in the circle.
    """

    entrants: tuple[int, ...]
    players: int
    seed: int

    @property
    def replays(self) -> Ints:
        return np.arange(max(len(self.entrants), self.players))

    @property
    def waves(self) -> Ints:
        # Games that are a table's length apart on the circle have no entrant in common. So the
        # circle is cut into arcs of at least that length, and a wave takes one game from each.
        arcs = np.array_split(self.replays, len(self.replays) // self.players)
        return np.concatenate([np.arange(len(arc)) for arc in arcs])

    def lineups(self, blocks: Ints) -> Ints:
        size = len(self.replays)
        if len(self.entrants) > self.players:
            circles = self._balanced_circles(blocks)
        else:
            # Adding the block's number passes the spare places on to the next entrants.
            circles = (_shuffles(self.seed, blocks, size) + blocks[:, None]) % len(self.entrants)
        places_at_table = (self.replays[:, None] + np.arange(self.players)) % size  # [game, seat]
        entrants_in_circle = np.array(self.entrants, np.int64)[circles]  # [block, place]
        lineups: Ints = entrants_in_circle.take(places_at_table, axis=1)
        return lineups.reshape(-1, self.players)

    def _balanced_circles(self, blocks: Ints) -> Ints:
        """Give a circle for each block, such that all pairs of entrants meet about as often."""
        # Only neighbours on a circle meet. Stepping round a prime number of places by 1, then by
        # 2, and so on, puts each pair at each distance equally often. Places beyond the entrants
        # are skipped, and after each cycle of strides the entrants are shuffled.
        size = len(self.entrants)
        prime = _first_prime_from(size)
        cycles, strides = np.divmod(blocks, prime // 2)
        walks = np.arange(prime) * (strides[:, None] + 1) % prime
        circles = walks[walks < size].reshape(len(blocks), size)
        return np.take_along_axis(_shuffles(self.seed, cycles, size), circles, axis=1)


@attrs.frozen
class Substitution:
    """Each candidate in turn takes each seat, against the same field with the same keys."""

    candidates: tuple[int, ...]
    field: tuple[int, ...]
    players: int
    seed: int

    @property
    def entrants(self) -> tuple[int, ...]:
        return self.candidates + self.field if self.candidates else ()

    @property
    def replays(self) -> Ints:
        return np.tile(np.arange(self.players), len(self.candidates))

    @property
    def waves(self) -> Ints:
        groups = np.arange(len(self.candidates)) // _CANDIDATES_PER_WAVE
        return groups.repeat(self.players) * self.players + self.replays

    def lineups(self, blocks: Ints) -> Ints:
        others = self.players - 1
        shuffles = _shuffles(self.seed, blocks, max(len(self.field), others))
        opponents = (shuffles[:, :others] + blocks[:, None]) % len(self.field)
        # A circle is a candidate and then its opponents. It turns one seat with each game.
        circles = np.empty((len(blocks), len(self.candidates), self.players), np.int64)
        circles[..., 0] = self.candidates
        circles[..., 1:] = np.array(self.field)[opponents[:, None]]
        seats = np.arange(self.players)
        places_at_table = (seats - seats[:, None]) % self.players  # [game, seat]
        return circles[..., places_at_table].reshape(-1, self.players)


@attrs.frozen
class FixedSeats:
    """The same entrants hold the same seats throughout, so each block is a single game."""

    lineup: tuple[int, ...]

    @property
    def entrants(self) -> tuple[int, ...]:
        return tuple(sorted(set(self.lineup)))

    @property
    def replays(self) -> Ints:
        return np.zeros(1, np.int64)

    @property
    def waves(self) -> Ints:
        return self.replays

    def lineups(self, blocks: Ints) -> Ints:
        return np.tile(np.array(self.lineup, np.int64), (len(blocks), 1))


def _first_prime_from(least: int) -> int:
    return next(n for n in count(least) if all(n % factor for factor in range(2, n)))


def _shuffles(seed: int, indexes: Ints, size: int) -> Ints:
    """Give a random order of `size` things for each index."""
    keys = draws(seeds.stream(seed, "seating"), indexes)
    return draws(keys[:, None], np.arange(size)).argsort(axis=1)
