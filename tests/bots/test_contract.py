"""What every registered bot must do."""

import numpy as np
import pytest
from hypothesis import given, settings
from support import house_rules, positions

import ascenseur as asc
from ascenseur.players.registry import BOTS, registered
from ascenseur.tournament.contract import some_views

QUICKER = {"montecarlo": "montecarlo:samples=8"}
SPECS = [
    *(QUICKER.get(name, name) for name in registered(BOTS)),
    "expert:samples=4",
    "expert:goal=win",
    "montecarlo:samples=2,rollout=random,objective=points,inference=false",
    "heuristic:bidder=point-count",
]
pytestmark = [pytest.mark.parametrize("spec", SPECS), pytest.mark.kernels]


@settings(max_examples=12)
@given(rules=house_rules())
def test_it_is_legal_under_any_rules(spec, rules):
    views, bot = some_views(rules, 2), asc.load_bot(spec)
    moves = bot.act(asc.ViewBatch.from_views(views))
    for view, move in zip(views, moves, strict=True):
        assert move in (view.legal_bids or view.legal_cards)


def test_a_row_gets_one_answer_shuffled_split_or_alone(spec):
    views = some_views(asc.Rules(5, schedule=[1, 3, 6], no_trump_peak=True), 4)
    bot = asc.load_bot(spec)
    batch = asc.ViewBatch.from_views(views)
    together = bot.act(batch)
    for rows in np.array_split(np.random.default_rng(0).permutation(len(views)), 5):
        assert (asc.load_bot(spec).act(batch[rows]) == together[rows]).all()
    alone = [bot.bid(view) if view.legal_bids else bot.play(view) for view in views[::9]]
    assert alone == together[::9].tolist()


def test_hidden_cards_change_no_decision(spec):
    from ascenseur.batch.rounds import RoundBatch

    bot = asc.load_bot(spec)
    for position in list(positions(asc.Round.deal(asc.Rules(), 3, round_index=3)))[:-1]:
        view = position.view(position.to_act)
        views, same = asc.ViewBatch.from_views([view]), np.zeros(4, np.int64)
        worlds = RoundBatch.from_views(views, same, asc.sample_deals(view, 4), same)
        assert len(set(map(tuple, worlds.dealt.T.tolist()))) > 1 or len(position.plays) == 15
        assert len(set(bot.act(worlds.views()).tolist())) == 1
