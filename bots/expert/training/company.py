"""Who makes each move at a training table."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import ViewBatch, load_bot
from ascenseur.botkit import Float32s, Floats, Ints, draw, fraction, kernel

from ..decisions import Decisions, decisions_in
from ..forward import judge
from ..network import Network
from .curriculum import FROZEN, HEURISTIC, LEARNER, RANDOM, Table


class Turn(NamedTuple):
    """A move for each view, and the learner's thoughts about those in which it had a choice."""

    moves: Ints
    rows: Ints  # [decision]: its view
    asked: Decisions
    gaps: Float32s  # [decision, choice]: how far it is behind the best, in made bids
    chosen: Ints
    forecasts: Float32s


class Company:
    """A `teacher` plays the learner's moves for it."""

    def __init__(self, network: Network, teacher: Any = None, frozen: Any = None) -> None:
        self.network, self.teacher = network, teacher
        # The correction is learned from the expert, which must not depend on it.
        self.guests = {HEURISTIC: load_bot("heuristic:correction=0"), RANDOM: load_bot("random")}
        self.guests[FROZEN] = frozen

    def turn(self, table: Table, views: ViewBatch, sources: Ints) -> Turn:
        """`sources` are the rounds of `table` that the views come from."""
        seats, moves = (sources, views.seat), np.empty(len(views), np.int64)
        company = table.company[seats]
        for role, bot in self.guests.items():
            if len(rows := np.flatnonzero(company == role)):
                moves[rows] = bot.act(views[rows])
        rows = np.flatnonzero(company == LEARNER)
        noise = np.where(views.is_bidding, table.bid_noise[seats], table.play_noise[seats])[rows]
        views = views[rows]
        asked = decisions_in(views, self.network.tells, table.spreads[seats][rows])
        worth, forecasts = judge(self.network.layers, asked)
        if self.teacher and len(rows) and self.teacher.knows(views.rules):
            worth += _favouring(self.teacher.act(views), asked.moves)
        gaps, chosen = _choose(worth, noise, views.key)
        moves[rows] = asked.moves[np.arange(len(rows)), chosen]
        return Turn(moves, rows[asked.rows], asked, gaps[asked.rows], chosen[asked.rows], forecasts)


def _favouring(taught: Ints, moves: NDArray[np.int8]) -> Floats:
    bonus: Floats = 0.1 * (moves == taught[:, None])
    return bonus


@kernel
def _choose(worth: Float32s, noise: Floats, keys: Ints) -> tuple[Float32s, Ints]:
    """The noise is keyed, so that lines of play that differ in one move share their luck."""
    gaps, chosen = np.empty_like(worth), np.zeros(len(worth), np.int64)
    for row in range(len(worth)):
        best = luckiest = -np.inf
        for choice in range(worth.shape[1]):
            if worth[row, choice] > -np.inf:
                shaken = worth[row, choice] + noise[row] * fraction(draw(keys[row], choice)) ** 2
                best = max(best, worth[row, choice])
                if shaken > luckiest:
                    luckiest, chosen[row] = shaken, choice
        for choice in range(worth.shape[1]):
            gaps[row, choice] = best - worth[row, choice]
    return gaps, chosen
