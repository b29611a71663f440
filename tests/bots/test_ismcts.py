import math

import numpy as np
import pytest
from hypothesis import given, settings
from support import house_rules, positions

import ascenseur as asc
from ascenseur.analysis.check import some_views
from ascenseur.analysis.make_view import view_of_hand
from ascenseur.batch import layout as at
from ascenseur.batch.rounds import RoundBatch
from ascenseur.botkit import bit_matrix
from ascenseur.search import ismcts as tree
from ascenseur.search.ismcts import ismcts_visits

pytestmark = pytest.mark.kernels


@settings(max_examples=15)
@given(rules=house_rules())
def test_every_simulation_starts_with_a_legal_move_and_tries_them_all(rules):
    views = asc.ViewBatch.from_views(some_views(rules, 1))
    visits = ismcts_visits(views, 30, 0.7)
    assert (visits.sum(axis=1) == 30).all()
    assert ((visits > 0) == bit_matrix(views.legal)).all()


@settings(max_examples=25)
@given(rules=house_rules())
def test_the_tree_moves_as_the_engine_does(rules):
    start = asc.Round.deal(rules, 1)
    rounds = RoundBatch.from_rounds([start])
    words, hands, known = (
        rounds.words[:, 0].tolist(),
        rounds.dealt[:, 0],
        rounds.views().kernel_rules,
    )
    now = tree._Position(*(words[field] for field in (at.TURN, at.BIDS, at.WON, at.PLAYED)))
    for position in list(positions(start))[1:]:
        assert tree._legal_moves(known, words[at.SETUP], now, hands) == rounds.legal[0]
        now = tree._after(known, words[at.SETUP], now, int(position.moves[-1]))
        rounds.advance(np.array(position.moves[-1:], np.int64))
    assert (now.bids, now.won) == (rounds.words[at.BIDS, 0], rounds.words[at.WON, 0])


def test_it_takes_no_stock_as_fact():
    """Bids of 0 and 1 are worth 6.00 and 4.89, but either is certain in any one deal."""
    view = view_of_hand(asc.Rules(scoring="tricks"), "2S", "9S", [])
    views = asc.ViewBatch.from_views(view._replace(key=key) for key in range(100))
    assert (asc.load_bot("ismcts").act(views) == 0).sum() >= 95


def test_more_simulations_play_better():
    rules = asc.Rules(schedule=[4])
    few, many = (f"ismcts:simulations={count}" for count in (20, 400))
    assert asc.edge(few, "random", rules, 400, seed=1, workers=0).low > 1
    assert asc.edge(many, few, rules, 600, seed=1, workers=0).low > 0


def test_its_logarithms_are_right():
    assert tree._logarithms(20_000)[1:] == pytest.approx(
        [math.log(n) for n in range(1, 20_001)], abs=1e-12
    )


@pytest.mark.parametrize("setting", ["simulations=0", "simulations=1.5", "exploration=-1"])
def test_a_bad_parameter_is_named(setting):
    with pytest.raises(asc.AscenseurError, match=setting.partition("=")[0]):
        asc.load_bot(f"ismcts:{setting}")
