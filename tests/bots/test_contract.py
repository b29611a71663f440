"""What every registered bot must do."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from support import house_rules, positions

import ascenseur as asc
from ascenseur.analysis.check import some_views
from ascenseur.batch.rounds import RoundBatch
from ascenseur.botkit import BatchBot, as_batch_player
from ascenseur.players.specs import BOTS, registered

QUICKER = {"montecarlo": "montecarlo:samples=8", "ismcts": "ismcts:simulations=30"}
SPECS = [
    *(QUICKER.get(name, name) for name in registered(BOTS)),
    "expert:samples=4",
    "expert:goal=win",
    "montecarlo:samples=2,rollout=random,objective=points,inference=false",
    "heuristic:bidder=point-count",
]
pytestmark = pytest.mark.kernels
every_bot = pytest.mark.parametrize("spec", SPECS)


@every_bot
@settings(max_examples=12)
@given(rules=house_rules())
def test_it_is_legal_under_any_rules(spec, rules):
    views, bot = some_views(rules, 2), as_batch_player(asc.load_bot(spec))
    moves = bot.act(asc.ViewBatch.from_views(views))
    for view, move in zip(views, moves, strict=True):
        assert move in (view.legal_bids or view.legal_cards)


@every_bot
def test_a_row_gets_one_answer_shuffled_split_or_alone(spec):
    views = some_views(asc.Rules(5, schedule=[1, 3, 6], no_trump_peak=True), 4)
    bot = asc.load_bot(spec)
    batch = asc.ViewBatch.from_views(views)
    together = as_batch_player(bot).act(batch)
    for rows in np.array_split(np.random.default_rng(0).permutation(len(views)), 5):
        assert (as_batch_player(asc.load_bot(spec)).act(batch[rows]) == together[rows]).all()
    alone = [bot.bid(view) if view.legal_bids else bot.play(view) for view in views[::9]]
    assert alone == together[::9].tolist()


def moves_in_other_worlds(spec, position):
    """The seat's move under several deals of the cards that it cannot see.

    As at a referee's table, the deal is within reach of the call, and the same instance has just
    answered for the seats before it and does so for others in the same batch.
    """
    moves = set()
    for world in asc.sample_rounds(position.view(position.to_act), 4):
        bot, made = as_batch_player(asc.load_bot(spec)), len(world.moves)
        earlier = [world.start.after(world.moves[:n]) for n in range(max(made - 3, 0), made)]
        for table in ([*earlier, world], [world]):
            rounds = RoundBatch.from_rounds(table)
            moves.add(int(bot.act(rounds.lent_views())[-1]))
    return moves


def peeks(spec):
    every_third = list(positions(asc.Round.deal(asc.Rules(), 3, round_index=3)))[:-1:3]
    return any(len(moves_in_other_worlds(spec, position)) > 1 for position in every_third)


@every_bot
def test_hidden_cards_change_no_decision(spec):
    assert not peeks(spec)


class Peeker(BatchBot):
    def __init__(self, way):
        self.way, self.remembered = way, 0

    def act(self, views):
        seen = {
            "the referee's deal": inspect.currentframe().f_back.f_locals["rounds"].dealt[0, -1],
            "another row": views.hand[0],
            "an earlier call": self.remembered,
        }[self.way]
        self.remembered = views.hand[0]
        legal = [[move for move in range(52) if mask >> move & 1] for mask in views.legal.tolist()]
        return np.array([moves[int(seen) % 101 % len(moves)] for moves in legal])


@pytest.mark.parametrize("way", ["the referee's deal", "another row", "an earlier call"])
def test_that_test_catches_a_bot_that_peeks_at(way):
    assert peeks(Peeker(way))
