"""Playing rounds for the expert to learn from.

At each decision, the moves that might be best are all played on from the same deal, until the
seat's next decisions, where the network forecasts the rest. The luck of the deal cancels between
them, so one such comparison teaches as much as many rounds of trial and error.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur.botkit import Float32s, Floats, Ints, RoundBatch, Signals, bid_worth

from ..forward import FORECASTS
from ..opponents import place_of
from .company import Company, Turn
from .curriculum import Table
from .lessons import Lesson
from .rewards import rewards

TRACE = 0.6  # the lambda of TD(lambda): the share of a forecast that gives way to the next
STUDIED = 0.12  # the share of turns that correct the tells
# Any move is tried this often, and then counts this much, however bad it looks.
LONG_SHOTS, LONG_SHOTS_WEIGHT = 0.05, 0.3


class Lookahead(NamedTuple):
    doubt: float  # in made bids: a move this far behind the best is tried a third of the time
    horizon: int  # how many of the seat's later decisions a line is followed for


class Experience(NamedTuple):
    """A row for each decision, but for `cards`."""

    tables: Signals
    cards: Signals
    card_counts: Ints
    is_bid: NDArray[np.bool_]
    weights: Float32s  # [decision, choice]: 0 if it was not tried, or is not to be learned from
    worth: Float32s  # [decision, choice]
    forecasts: Float32s

    @classmethod
    def joined(cls, parts: Sequence["Experience"]) -> "Experience":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


class _Moment(NamedTuple):
    turn: Turn
    seats: tuple[Ints, Ints]  # [decision]: its round and its seat
    weights: Float32s
    others: tuple[Ints, Ints]  # the decisions and choices that were tried beside the main line


def play(
    company: Company, table: Table, lookahead: Lookahead, lesson: Lesson, rng: np.random.Generator
) -> Experience:
    rounds, moments, branches, studied = table.rounds, [], [], []
    dealt = rounds.dealt.copy()
    while len(live := np.flatnonzero(rounds.legal)):
        views = rounds.views(live)
        turn = company.turn(table, views, live)
        sources, seats = live[turn.rows], views.seat[turn.rows]
        weights = (
            _weights_to_try(turn, lookahead.doubt, rng) * table.is_studied[sources, seats, None]
        )
        is_other = (weights > 0) & (np.arange(weights.shape[1]) != turn.chosen[:, None])
        decisions, choices = np.nonzero(is_other)
        moments.append(_Moment(turn, (sources, seats), weights, (decisions, choices)))
        branches.append(rounds.only(sources[decisions]))
        if rng.random() < STUDIED:
            ordinary = np.flatnonzero(table.teaches_tells[live, views.seat])
            studied.append((views[ordinary], live[ordinary]))
        rounds.advance_rows(live, turn.moves)
    for views, live in studied:
        lesson.add(views, dealt[:, live])

    sources, seats = np.hstack([np.array(each.seats)[:, each.others[0]] for each in moments])
    first_moves = [m.turn.asked.moves[m.turn.asked.rows[m.others[0]], m.others[1]] for m in moments]
    lines = RoundBatch.joined(branches)
    lines.advance(np.concatenate(first_moves, dtype=np.int64))
    outcomes = _follow(company, table, lines, sources, seats, lookahead.horizon)
    by_moment = np.split(outcomes, np.cumsum([len(each) for each in first_moves])[:-1])
    endings = _endings(rounds, table.spreads, table.objective)
    return _looking_back(moments, by_moment, endings, lookahead.horizon)


def _weights_to_try(turn: Turn, doubt: float, rng: np.random.Generator) -> Float32s:
    is_open, luck = np.isfinite(turn.gaps), rng.random(turn.gaps.shape, np.float32)
    wanted = np.exp(-turn.gaps / doubt)
    tried = is_open & (luck < wanted + LONG_SHOTS)
    tried[np.arange(len(tried)), turn.chosen] = True
    weights: Float32s = tried * (wanted + LONG_SHOTS * LONG_SHOTS_WEIGHT) / (wanted + LONG_SHOTS)
    return weights


def _follow(
    company: Company, table: Table, lines: RoundBatch, sources: Ints, seats: Ints, horizon: int
) -> Floats:
    """`[line, FORECASTS]` for the seat that began each line."""
    outcomes, left = np.zeros((len(lines), FORECASTS)), np.ones(len(lines))
    steps_left, live = np.full(len(lines), horizon), np.arange(len(lines))
    while len(live):
        if len(over := np.flatnonzero(lines.legal == 0)):
            ended = live[over]
            endings = _endings(lines.only(over), table.spreads[sources[ended]], table.objective)
            outcomes[ended] += left[ended, None] * endings[np.arange(len(over)), seats[ended]]
        going = np.flatnonzero((lines.legal != 0) & (steps_left[live] > 0))
        lines, live = lines.only(going), live[going]
        views = lines.views()
        turn = company.turn(table, views, sources[live])
        own = np.flatnonzero(views.seat[turn.rows] == seats[live[turn.rows]])
        reached = live[turn.rows[own]]
        steps_left[reached] -= 1
        carried = left[reached] * TRACE * (steps_left[reached] > 0)
        outcomes[reached] += (left[reached] - carried)[:, None] * turn.forecasts[own]
        outcomes[reached, 0] += carried * turn.gaps[own, turn.chosen[own]]  # undoes its noise
        left[reached] = carried
        lines.advance(turn.moves)
    return outcomes


def _endings(rounds: RoundBatch, spreads: Floats, objective: str) -> Floats:
    """`[round, seat, FORECASTS]` as they turned out."""
    views, scores, players = rounds.views(), rounds.scores, rounds.rules.players
    a_bid = bid_worth(rounds.rules)[views.hand_size]
    endings, points = np.zeros((*scores.shape, FORECASTS)), scores / a_bid[:, None]
    endings[..., :2] = points[..., None]
    if objective == "margin":
        endings[..., 0] = rewards(scores, views.totals.copy(), a_bid, spreads)
    for steps in range(1, players):
        place = place_of(steps, players)
        endings[..., 2 + place] += np.roll(points, -steps, axis=1) / (
            players - 4 if place == 3 else 1
        )
    return endings


def _looking_back(
    moments: list[_Moment], outcomes: list[Floats], endings: Floats, horizon: int
) -> Experience:
    """The main line is judged as the others were, from its end backwards."""
    by_horizon, parts = np.repeat(endings[..., :1], horizon, axis=2), []
    for (turn, seats, weights, others), outcome in zip(moments[::-1], outcomes[::-1], strict=True):
        every, asked = np.arange(len(weights)), turn.asked
        worth, forecasts = np.zeros_like(weights), endings[seats]
        worth[others], worth[every, turn.chosen] = outcome[:, 0], by_horizon[seats][:, -1]
        is_best = turn.gaps.argmin(axis=1)[others[0]] == others[1]  # and yet it was not played
        forecasts[others[0][is_best]] = outcome[is_best]
        endings[seats] = turn.forecasts + TRACE * (forecasts - turn.forecasts)
        forecast, later = (
            turn.forecasts[:, :1],
            by_horizon[seats] + turn.gaps[every, turn.chosen, None],
        )
        by_horizon[seats] = np.hstack([forecast, forecast + TRACE * (later[:, :-1] - forecast)])
        inputs = asked.tables[: len(every)], asked.cards, np.diff(asked.first_cards), asked.is_bid
        parts.append(Experience(*inputs, weights, worth, forecasts.astype(np.float32)))
    return Experience.joined(parts)
