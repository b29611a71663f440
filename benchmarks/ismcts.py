"""One seat of our bots at a table of OpenSpiel's C++ ISMCTSBot.

OpenSpiel's bot gets the true state, as it does from its own users, and ours get only their views.
Its sampler reshuffles only the cards that the opponents really hold, so it knows the stock.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyspiel

import ascenseur as asc
from ascenseur.research.openspiel import action_of, move_of, state_of
from ascenseur.stats import Estimate

from .measuring import SEED, Settings, markdown, worker_pool

SIMULATIONS, UCT_C = 1_000, 4.0
FAIR_DEALS = 8


def _searcher(seed: int, simulations: int) -> Any:
    return pyspiel.ISMCTSBot(seed, pyspiel.RandomRolloutEvaluator(1, seed), UCT_C, simulations)


def _knowing_the_stock(position: asc.Round, state: Any, block: int) -> int:
    seed = position.view(state.current_player(), SEED, block=block).key % 2**31
    return move_of(_searcher(seed, SIMULATIONS).step(state))


def _sampling_fairly(position: asc.Round, state: Any, block: int) -> int:
    """Its sampler cannot be replaced, so the simulations are shared among deals from ours."""
    view, visits = (
        position.view(state.current_player(), SEED, block=block),
        defaultdict[int, float](float),
    )
    for number, deal in enumerate(asc.sample_deals(view, FAIR_DEALS, view.key)):
        searcher = _searcher((view.key + number) % 2**31, SIMULATIONS // FAIR_DEALS)
        for action, share in searcher.get_policy(state_of(asc.Round.from_view(view, deal))):
            visits[action] += share
    return move_of(max(visits, key=visits.__getitem__))


Rival = Callable[[asc.Round, Any, int], int]


def _play(
    spec: str, rival: Rival, rules: asc.Rules, blocks: range
) -> tuple[list[float], float, float]:
    """Each block's margin a round, and the seconds that one seat of ours and of theirs took."""
    bot, players = asc.load_bot(spec), rules.players
    for size in (1, 2):  # loads the kernels
        bot.bid(asc.Round.deal(asc.Rules(schedule=[size])).view(0))
    chairs = [(block, seat) for block in blocks for seat in range(players)]
    margins, ours, theirs = np.zeros(len(chairs)), 0.0, 0.0
    for index in range(len(rules.hand_sizes)):
        rounds = [asc.Round.deal(rules, SEED, index, block=block) for block, _ in chairs]
        states = [state_of(each) for each in rounds]
        while not rounds[0].is_over:
            # Our bot gets its turns in a batch, as in a tournament.
            turns = {
                row: chair for row, chair in enumerate(chairs) if rounds[row].to_act == chair[1]
            }
            views = [
                rounds[row].view(seat, SEED, block=block, replay=seat)
                for row, (block, seat) in turns.items()
            ]
            moves = {}
            if views:
                batch, started = asc.ViewBatch.from_views(views), time.process_time()
                moves = dict(zip(turns, bot.act(batch).tolist(), strict=True))
                ours += time.process_time() - started
            for row, (block, _) in enumerate(chairs):
                if row not in moves:
                    started = time.process_time()
                    moves[row] = rival(rounds[row], states[row], block)
                    theirs += time.process_time() - started
                rounds[row] = rounds[row].after([moves[row]])
                states[row].apply_action(action_of(rounds[row].moves[-1]))
        for row, (_, seat) in enumerate(chairs):
            scores = states[row].returns()
            margins[row] += scores[seat] - (sum(scores) - scores[seat]) / (players - 1)
    by_block = margins.reshape(-1, players).mean(axis=1) / len(rules.hand_sizes)
    return by_block.tolist(), ours, theirs / (players - 1)


def _row(
    spec: str, rules: asc.Rules, blocks: int, settings: Settings, rival: Rival = _knowing_the_stock
) -> list[str]:
    blocks = settings.scaled(blocks, settings.workers)
    shares = [range(first, blocks, settings.workers) for first in range(settings.workers)]
    played = worker_pool(settings.workers).map(partial(_play, spec, rival, rules), shares)
    margins, ours, theirs = zip(*played, strict=True)
    rounds = blocks * rules.players * len(rules.hand_sizes)
    edge = Estimate.of(np.concatenate(margins))
    return [f"`{spec}`", f"{edge:+.2f}", f"{sum(ours) / sum(theirs):.3f}", f"{rounds:,}"]


_HEADINGS = ["Bot", "Edge", "Its time over ISMCTS's", "Rounds"]


def near_full_tables(settings: Settings) -> Iterator[str]:
    rows = []
    for seats, cards, blocks in ((3, 17, 80), (4, 12, 120), (5, 10, 140)):
        rules = asc.Rules(seats, schedule=[cards], scoring="tricks")
        rows.append((f"{seats} × {cards}", *_row("expert", rules, blocks, settings)))
    yield markdown(["Seats × cards", *_HEADINGS], rows)


def small_hand_tables(settings: Settings) -> Iterator[str]:
    rules = asc.Rules(4, schedule=range(1, 11), scoring="tricks")
    yield markdown(
        ["ISMCTS", *_HEADINGS], [("Knows the stock", *_row("expert", rules, 60, settings))]
    )


def fair_tables(settings: Settings) -> Iterator[str]:
    rules = asc.Rules(4, schedule=range(1, 11), scoring="tricks")
    row = _row("expert", rules, 12, settings, _sampling_fairly)
    yield markdown(["ISMCTS", *_HEADINGS], [("On our sampler's deals", *row)])
