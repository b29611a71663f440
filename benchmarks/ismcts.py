"""Our bots against OpenSpiel's C++ ISMCTSBot, and against our own `ismcts`.

OpenSpiel's bot gets the true state, as it does from its own users, and ours get only their views.
Its sampler reshuffles only the cards that the opponents really hold, so it knows the stock.
"""

import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pyspiel

import ascenseur as asc
from ascenseur.batch.bits import Floats
from ascenseur.research.openspiel import move_of, state_of
from ascenseur.stats import Estimate

from .measuring import SEED, Settings, markdown, worker_pool

SIMULATIONS, UCT_C = 1_000, 4.0
NEAR_FULL = ((3, 17), (4, 12), (5, 10))  # seats and cards
SMALL_HANDS = asc.Rules(4, schedule=range(1, 11), scoring="tricks")


class Match(NamedTuple):
    """One seat of our bot at a table of OpenSpiel's, or the other way round."""

    spec: str
    rules: asc.Rules
    is_ours_alone: bool


def _their_move(position: asc.Round, seed: int) -> tuple[int, float]:
    """And the seconds that it took."""
    state, started = state_of(position), time.process_time()
    bot = pyspiel.ISMCTSBot(seed, pyspiel.RandomRolloutEvaluator(1, seed), UCT_C, SIMULATIONS)
    return move_of(bot.step(state)), time.process_time() - started


def _play(match: Match, blocks: range) -> tuple[Floats, Floats, Floats]:
    """Each block's margin a round for the lone seat. Then, for ours and theirs, the seconds taken
    and the decisions that offered a choice."""
    bot, rules, players = asc.load_bot(match.spec), match.rules, match.rules.players
    for size in (1, 2):  # loads the kernels
        bot.bid(asc.Round.deal(asc.Rules(schedule=[size])).view(0))
    chairs = [(block, seat) for block in blocks for seat in range(players)]
    margins, seconds, choices = np.zeros(len(chairs)), np.zeros(2), np.zeros(2)
    for index in range(len(rules.hand_sizes)):
        rounds = [asc.Round.deal(rules, SEED, index, block=block) for block, _ in chairs]
        while not rounds[0].is_over:
            views = [
                each.view(each.to_act or 0, SEED, block=block, replay=seat)
                for each, (block, seat) in zip(rounds, chairs, strict=True)
            ]
            ours = [
                row
                for row, (_, seat) in enumerate(chairs)
                if (views[row].seat == seat) == match.is_ours_alone
            ]
            moves = {}
            if ours:  # in a batch, as in a tournament
                batch = asc.ViewBatch.from_views(views[row] for row in ours)
                started = time.process_time()
                moves = dict(zip(ours, bot.act(batch).tolist(), strict=True))
                seconds[0] += time.process_time() - started
            for row, view in enumerate(views):
                choices[int(row not in moves)] += len(view.legal_bids or view.legal_cards) > 1
                if row not in moves:
                    moves[row], taken = _their_move(rounds[row], view.key % 2**31)
                    seconds[1] += taken
                rounds[row] = rounds[row].after([moves[row]])
        for row, (_, seat) in enumerate(chairs):
            scores = rounds[row].scores
            margins[row] += scores[seat] - (sum(scores) - scores[seat]) / (players - 1)
    return margins.reshape(-1, players).mean(axis=1) / len(rules.hand_sizes), seconds, choices


def _measured(match: Match, blocks: int, settings: Settings) -> tuple[str, str, Floats]:
    """The lone seat's edge, the rounds played, and the seconds a choice for ours and theirs."""
    blocks = settings.scaled(blocks, 2)
    shares = [
        range(first, blocks, settings.workers) for first in range(min(settings.workers, blocks))
    ]
    played = worker_pool(settings.workers).map(partial(_play, match), shares)
    margins, seconds, choices = zip(*played, strict=True)
    rounds = blocks * match.rules.players * len(match.rules.hand_sizes)
    edge = Estimate.of(np.concatenate(margins))
    return f"{edge:+.2f}", f"{rounds:,}", np.sum(seconds, axis=0) / np.sum(choices, axis=0)


def _expert_row(rules: asc.Rules, blocks: int, settings: Settings) -> tuple[str, str, str]:
    edge, rounds, (ours, theirs) = _measured(Match("expert", rules, True), blocks, settings)
    return edge, f"{ours / theirs:.3f}", rounds


def _near_full() -> Iterator[tuple[str, asc.Rules]]:
    for seats, cards in NEAR_FULL:
        yield f"{seats} × {cards}", asc.Rules(seats, schedule=[cards], scoring="tricks")


_HEADINGS = ["Edge of `expert`", "Its time over ISMCTS's", "Rounds"]


def near_full_tables(settings: Settings) -> Iterator[str]:
    tables = zip(_near_full(), (80, 120, 140), strict=True)
    rows = [(name, *_expert_row(rules, blocks, settings)) for (name, rules), blocks in tables]
    yield markdown(["Seats × cards", *_HEADINGS], rows)


def small_hand_tables(settings: Settings) -> Iterator[str]:
    yield markdown(_HEADINGS, [_expert_row(SMALL_HANDS, 60, settings)])


def fair_tables(settings: Settings) -> Iterator[str]:
    """Ours does not know the stock."""
    edge = settings.edge("expert", "ismcts", SMALL_HANDS, 400)
    yield f"Edge of `expert` at a table of `ismcts`: {edge}"


def peer_tables(settings: Settings) -> Iterator[str]:
    """OpenSpiel's is the slower by far, so it takes the one seat."""
    rows = []
    for (name, rules), blocks in zip(_near_full(), (100, 100, 60), strict=True):
        match = Match(f"ismcts:simulations={SIMULATIONS}", rules, is_ours_alone=False)
        edge, rounds, seconds = _measured(match, blocks, settings)
        ours, theirs = SIMULATIONS / seconds
        rows.append((name, edge, rounds, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.0f}×"))
    speeds = "Our simulations a second", "OpenSpiel's", "Ratio"
    yield markdown(["Seats × cards", "Edge of OpenSpiel's", "Rounds", *speeds], rows)
