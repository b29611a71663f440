"""Playing rounds for the expert to learn from.

At each decision, the moves that might be best are all played on from the same deal, until the
seat's next decisions, where the network forecasts the rest. The luck of the deal cancels between
them, so one such comparison teaches as much as many rounds of trial and error.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import ViewBatch, load_bot
from ascenseur.batch.bits import Floats, Ints
from ascenseur.batch.draws import draw, fraction
from ascenseur.batch.jit import kernel
from ascenseur.batch.rounds import RoundBatch
from ascenseur.batch.simd.dense import Signals
from ascenseur.batch.simd.lanes import Float32s
from ascenseur.search.scale import bid_worth
from ascenseur.search.winning import chance_of_the_game

from ..decisions import Decisions, decisions_in
from ..network import (
    FIRST_PLACE_FORECAST,
    FORECASTS,
    GOAL_FORECAST,
    OWN_POINTS_FORECAST,
    Network,
    judge,
)
from ..opponents import PLACES, THE_OTHERS, place_of
from .curriculum import FROZEN, HEURISTIC, LEARNER, RANDOM, Table
from .lessons import Lesson

TRACE = 0.6  # the lambda of TD(lambda): the share of a forecast that gives way to the next
STUDIED = 0.12  # the share of turns that correct the belief weights
# However bad a move looks, it is tried with this chance, and then has this weight in the loss.
LONG_SHOTS = 0.05
LONG_SHOTS_WEIGHT = 0.3


_MARGINS_SHARE = 0.1  # of a win-seeker's reward, so that it plays well even in a decided game
_WIDEST_SWING = 2.5
_LEAST_SWING = 0.002  # a made bid is taken to add at least this to the chance of winning the game
_TEACHERS_BONUS = 0.1  # in made bids, for the move that a teacher would make


class Turn(NamedTuple):
    """A move for each view, and the learner's thoughts about those in which it had a choice."""

    moves: Ints
    rows: Ints  # [decision]: its view
    asked: Decisions
    gaps: Float32s  # [decision, choice]: how far the choice is behind the best, in made bids
    chosen: Ints  # [decision]: the choice that the learner made
    forecasts: Float32s


class Company:
    """The players at a training table. A `teacher`, if there is one, sways the learner's moves."""

    def __init__(self, network: Network, teacher: Any = None, frozen: Any = None) -> None:
        self.network = network
        self.teacher = teacher
        # The heuristic's correction is learned from the expert, so the expert trains without it.
        self.guests = {HEURISTIC: load_bot("heuristic:correction=0"), RANDOM: load_bot("random")}
        self.guests[FROZEN] = frozen

    def turn(self, table: Table, views: ViewBatch, sources: Ints) -> Turn:
        """Make a move in each view. `sources` are the rounds of `table` that they come from."""
        seats = (sources, views.seat)
        moves = np.empty(len(views), np.int64)
        company = table.company[seats]
        for role, bot in self.guests.items():
            rows = np.flatnonzero(company == role)
            if len(rows):
                moves[rows] = bot.act(views[rows])
        rows = np.flatnonzero(company == LEARNER)
        noise = np.where(views.is_bidding, table.bid_noise[seats], table.play_noise[seats])[rows]
        views = views[rows]
        asked = decisions_in(views, self.network.belief_weights, table.spreads[seats][rows])
        worth, forecasts = judge(self.network.layers, asked)
        if self.teacher and len(rows) and self.teacher.knows(views.rules):
            is_taught = asked.moves == self.teacher.act(views)[:, None]
            worth += np.where(is_taught, _TEACHERS_BONUS, 0.0)
        gaps, chosen = _choose(worth, noise, views.key)
        moves[rows] = asked.moves[np.arange(len(rows)), chosen]
        return Turn(moves, rows[asked.rows], asked, gaps[asked.rows], chosen[asked.rows], forecasts)


@kernel
def _choose(worth: Float32s, noise: Floats, keys: Ints) -> tuple[Float32s, Ints]:
    """Give how far each choice is behind the best, and the choice that is best after noise."""
    # The noise is keyed, so that lines of play that differ in one move share their luck.
    gaps = np.empty_like(worth)
    chosen = np.zeros(len(worth), np.int64)
    for row in range(len(worth)):
        best = best_noisy_worth = -np.inf
        for choice in range(worth.shape[1]):
            if worth[row, choice] > -np.inf:
                noisy_worth = (
                    worth[row, choice] + noise[row] * fraction(draw(keys[row], choice)) ** 2
                )
                best = max(best, worth[row, choice])
                if noisy_worth > best_noisy_worth:
                    best_noisy_worth = noisy_worth
                    chosen[row] = choice
        for choice in range(worth.shape[1]):
            gaps[row, choice] = best - worth[row, choice]
    return gaps, chosen


class Lookahead(NamedTuple):
    """How widely and how far the other moves are explored."""

    doubt: float  # in made bids: a move this far behind the best is tried a third of the time
    horizon: int  # how many of the seat's later decisions a line is followed for


class Experience(NamedTuple):
    """What the network learns from. All but `cards` have a row for each decision."""

    tables: Signals
    cards: Signals
    card_counts: Ints
    is_bid: NDArray[np.bool_]
    weights: Float32s  # [decision, choice]: 0 if it was not tried, or is not to be learned from
    worth: Float32s  # [decision, choice]
    forecasts: Float32s

    @classmethod
    def joined(cls, parts: Sequence["Experience"]) -> "Experience":
        """Put several parts into one."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class _Moment(NamedTuple):
    """One turn of the main line, which is the round as it was really played."""

    turn: Turn
    seats: tuple[Ints, Ints]  # [decision]: its round and its seat
    weights: Float32s
    others: tuple[Ints, Ints]  # the decisions and choices that were tried beside the main line


def play(
    company: Company, table: Table, lookahead: Lookahead, lesson: Lesson, rng: np.random.Generator
) -> Experience:
    """Play a table's rounds, and a line for each other move that is worth trying.

    Args:
        company: Who makes the moves.
        table: The rounds, which are played to their end.
        lookahead: How widely and how far to explore.
        lesson: An output. Some views are added to it, with the hands that were really held.
        rng: Chooses what is explored.

    Returns:
        What each move that was tried turned out to be worth.
    """
    rounds = table.rounds
    dealt = rounds.dealt.copy()
    moments = []
    branches = []  # copies of the positions, one for each other move
    first_moves = []  # the move that starts each branch
    studied = []
    while rounds.legal.any():
        live = np.flatnonzero(rounds.legal)
        views = rounds.views(live)
        turn = company.turn(table, views, live)
        sources = live[turn.rows]
        seats = views.seat[turn.rows]
        weights = _weights_to_try(turn, lookahead.doubt, rng)
        weights[~table.is_studied[sources, seats]] = 0
        is_other = (weights > 0) & (np.arange(weights.shape[1]) != turn.chosen[:, None])
        decisions, choices = np.nonzero(is_other)
        moments.append(_Moment(turn, (sources, seats), weights, (decisions, choices)))
        branches.append(rounds.only(sources[decisions]))
        first_moves.append(turn.asked.moves[turn.asked.rows[decisions], choices])
        if rng.random() < STUDIED:
            ordinary = np.flatnonzero(table.teaches_beliefs[live, views.seat])
            studied.append((views[ordinary], live[ordinary]))
        rounds.advance_rows(live, turn.moves)
    for views, live in studied:
        lesson.add(views, dealt[:, live])

    lines = RoundBatch.joined(branches)
    lines.advance(np.concatenate(first_moves, dtype=np.int64))
    sources, seats = np.hstack([_starts_of_lines(moment) for moment in moments])
    outcomes = _follow(company, table, lines, sources, seats, lookahead.horizon)
    outcomes_by_moment = np.split(outcomes, np.cumsum([len(moves) for moves in first_moves])[:-1])
    endings = _endings(rounds, table.spreads, table.objective)
    return _collect_experience(moments, outcomes_by_moment, endings, lookahead.horizon)


def _starts_of_lines(moment: _Moment) -> Ints:
    """Give a row of the rounds, and a row of the seats, at which a moment's other lines begin."""
    decisions, _ = moment.others
    return np.array(moment.seats)[:, decisions]


def _weights_to_try(turn: Turn, doubt: float, rng: np.random.Generator) -> Float32s:
    """Draw the choices to try, and give each a weight in the loss. It is 0 for the rest."""
    is_open = np.isfinite(turn.gaps)
    luck = rng.random(turn.gaps.shape, np.float32)
    wanted = np.exp(-turn.gaps / doubt)
    is_tried = is_open & (luck < wanted + LONG_SHOTS)
    is_tried[np.arange(len(is_tried)), turn.chosen] = True
    weights: Float32s = (wanted + LONG_SHOTS * LONG_SHOTS_WEIGHT) / (wanted + LONG_SHOTS)
    weights[~is_tried] = 0
    return weights


def _follow(
    company: Company, table: Table, lines: RoundBatch, sources: Ints, seats: Ints, horizon: int
) -> Floats:
    """Play the other lines on, and give their outcomes by `[line, forecast]` for their `seats`."""
    # An outcome is a weighted mean of the seat's later forecasts, and of the round's ending if the
    # line gets there. `unspent` is the weight that has yet to be given to one of those.
    outcomes = np.zeros((len(lines), FORECASTS))
    unspent = np.ones(len(lines))
    decisions_left = np.full(len(lines), horizon)
    live = np.arange(len(lines))  # for each row of `lines`, the number of its line
    while len(live):
        over = np.flatnonzero(lines.legal == 0)
        if len(over):
            ended = live[over]
            endings = _endings(lines.only(over), table.spreads[sources[ended]], table.objective)
            outcomes[ended] += unspent[ended, None] * endings[np.arange(len(over)), seats[ended]]
        going = np.flatnonzero((lines.legal != 0) & (decisions_left[live] > 0))
        lines = lines.only(going)
        live = live[going]

        views = lines.views()
        turn = company.turn(table, views, sources[live])
        own = np.flatnonzero(views.seat[turn.rows] == seats[live[turn.rows]])
        reached = live[turn.rows[own]]
        decisions_left[reached] -= 1
        carried = np.where(decisions_left[reached] > 0, unspent[reached] * TRACE, 0.0)
        outcomes[reached] += (unspent[reached] - carried)[:, None] * turn.forecasts[own]
        # A loss that noise causes here is no fault of the line's first move, so it is added back.
        outcomes[reached, GOAL_FORECAST] += carried * turn.gaps[own, turn.chosen[own]]
        unspent[reached] = carried
        lines.advance(turn.moves)
    return outcomes


def _collect_experience(
    moments: list[_Moment], outcomes: list[Floats], endings: Floats, horizon: int
) -> Experience:
    """Judge the main line as the others were judged, from its end backwards, and join them all."""
    # `later_forecasts` and `by_horizon` are by [round, seat], and describe the play after the
    # moment that has been reached. `by_horizon[..., n]` is what the seat's goal is worth if n + 1
    # more of its decisions are followed.
    later_forecasts = endings
    by_horizon = np.repeat(endings[..., GOAL_FORECAST, None], horizon, axis=2)
    parts = []
    for moment, outcome in zip(moments[::-1], outcomes[::-1], strict=True):
        turn, seats, weights, (decisions, choices) = moment
        every = np.arange(len(weights))
        worth = np.zeros_like(weights)
        worth[decisions, choices] = outcome[:, GOAL_FORECAST]
        worth[every, turn.chosen] = by_horizon[seats][:, -1]

        # The forecasts are for the best move, which noise may have put on another line.
        forecasts = later_forecasts[seats]
        is_best = turn.gaps.argmin(axis=1)[decisions] == choices
        forecasts[decisions[is_best]] = outcome[is_best]

        later_forecasts[seats] = turn.forecasts + TRACE * (forecasts - turn.forecasts)
        forecast = turn.forecasts[:, GOAL_FORECAST, None]
        later = by_horizon[seats] + turn.gaps[every, turn.chosen, None]
        by_horizon[seats] = np.hstack([forecast, forecast + TRACE * (later[:, :-1] - forecast)])

        asked = turn.asked
        parts.append(
            Experience(
                tables=asked.tables[: len(every)],
                cards=asked.cards,
                card_counts=np.diff(asked.first_cards),
                is_bid=asked.is_bid,
                weights=weights,
                worth=worth,
                forecasts=forecasts.astype(np.float32),
            )
        )
    return Experience.joined(parts)


def _endings(rounds: RoundBatch, spreads: Floats, objective: str) -> Floats:
    """Give what the forecasts should have been in the end, by `[round, seat, forecast]`."""
    views = rounds.views()
    scores = rounds.scores
    players = rounds.rules.players
    made_bid = bid_worth(rounds.rules)[views.hand_size]
    points = scores / made_bid[:, None]
    endings = np.zeros((*scores.shape, FORECASTS))
    endings[..., OWN_POINTS_FORECAST] = points
    if objective == "margin":
        endings[..., GOAL_FORECAST] = _rewards(scores, views.totals.copy(), made_bid, spreads)
    else:
        endings[..., GOAL_FORECAST] = points
    for steps in range(1, players):
        place = place_of(steps, players)
        sharing_the_place = players - PLACES if place == THE_OTHERS else 1
        theirs = np.roll(points, -steps, axis=1)
        endings[..., FIRST_PLACE_FORECAST + place] += theirs / sharing_the_place
    return endings


@kernel
def _rewards(scores: Ints, totals: Ints, bid_worths: Floats, seat_spreads: Floats) -> Floats:
    """Say by `[round, seat]` what finished rounds were worth, where a made bid is about 1."""
    rows, players = scores.shape
    worth = np.empty((rows, players))
    for row in range(rows):
        before = totals[row]
        after = totals[row] + scores[row]
        made_bid = bid_worths[row]
        for seat in range(players):
            margin = (players * scores[row, seat] - scores[row].sum()) / (players - 1) / made_bid
            spread = seat_spreads[row, seat]
            if not spread:
                worth[row, seat] = margin
                continue
            # The seat plays to win. Its reward is the change in its chance of winning, in units of
            # the change that a made bid would bring.
            if_up = chance_of_the_game(before, seat, made_bid, spread)
            if_down = chance_of_the_game(before, seat, -made_bid, spread)
            bids_swing = (if_up - if_down) / 2 + _LEAST_SWING
            gain = chance_of_the_game(after, seat, 0.0, spread)
            gain -= chance_of_the_game(before, seat, 0.0, spread)
            swing = min(max(gain / bids_swing, -_WIDEST_SWING), _WIDEST_SWING)
            worth[row, seat] = swing + _MARGINS_SHARE * (margin - swing)
    return worth
