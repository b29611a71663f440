"""What the expert believes about the other hands."""

from math import comb

import numpy as np
import pytest
from ascenseur.bots.expert.decisions import decisions_in
from ascenseur.bots.expert.features import CARD_CHOICES, ONE
from ascenseur.bots.expert.network import shipped
from ascenseur.bots.expert.tells import MAX_CLUES, SHAPE, STEPS, believe, list_clues
from ascenseur.bots.expert.training.lessons import Lesson, correction

import ascenseur as asc
from ascenseur.batch.jit import kernel
from ascenseur.batch.layout import spot_at
from ascenseur.research import BatchEnv, to_actions

pytestmark = pytest.mark.kernels

NO_TELLS = np.zeros(SHAPE, np.int8)


@kernel
def _beliefs(words, rules, tells):
    players = rules.players
    clues, chances = np.empty((MAX_CLUES, 3), np.int64), np.empty((words.shape[1], players, 52))
    for row in range(len(chances)):
        spot = spot_at(words, row, rules)
        believe(spot, clues[: list_clues(spot, words, row, clues)], tells, chances[row])
    return chances


def played_by(spec, seed, players=4, cards=7):
    """The views before each move of 300 rounds, and at their ends."""
    env, bot = BatchEnv(asc.Rules(players, schedule=[cards]), 300, seed=seed), asc.load_bot(spec)
    step, moments = env.reset(), []
    while not step.done:
        moments.append(step.views)
        step = env.step(to_actions(step.views, bot.act(step.views)))
    return moments, step.views


def chances_of_the_truth(views, finished, tells):
    """The chance given to the real holder of each card that an opponent has yet to play."""
    players = views.rules.players
    seats, cards = finished.plays[:, views.moves_made[0] - players :].transpose(2, 0, 1)
    steps, rows = (seats - views.seat[:, None]) % players, np.arange(len(views))[:, None]
    return _beliefs(views.words, views.kernel_rules, tells)[rows, steps, cards][steps > 0]


def gain_in_log_likelihood(spec, tells):
    moments, finished = played_by(spec, seed=1)
    told, untold = (chances_of_the_truth(moments[18], finished, t) for t in (tells, NO_TELLS))
    return np.log(told / untold).mean()


@pytest.mark.parametrize(("players", "cards"), [(3, 17), (4, 13), (7, 7)])
def test_each_card_is_in_one_place_and_the_truth_is_never_ruled_out(players, cards):
    moments, finished = played_by("random", 1, players, cards)
    for views in moments[players::5]:
        places = _beliefs(views.words, views.kernel_rules, shipped().tells).sum(axis=1)
        assert np.isclose(places, np.rint(places), atol=1e-3).all()
        assert (chances_of_the_truth(views, finished, shipped().tells) > 0).all()


def test_without_tells_a_first_lead_is_as_safe_as_counting_says():
    views = played_by("random", 1)[0][4]
    asked = decisions_in(views, NO_TELLS)
    assert not asked.traits[:, :, 6:].any()
    trumps = np.argwhere(asked.moves[asked.rows, :13] >= 0)
    assert len(trumps) > 100
    for row, higher in trumps:  # a trump's output is the number of unseen trumps above it
        safe = (comb(44 - higher, 7) / comb(44, 7)) ** 3
        assert asked.traits[row, higher, 1] / (2 * ONE) == pytest.approx(safe, abs=0.02)
    assert not asked.traits[asked.moves[asked.rows, :CARD_CHOICES] < 0].any()


@pytest.mark.parametrize("spec", ["expert", "heuristic"])
def test_the_shipped_tells_point_to_the_real_hands(spec):
    assert gain_in_log_likelihood(spec, shipped().tells) > 0.08


def test_tells_are_learned_from_finished_rounds():
    log_odds, tells = np.zeros(SHAPE), NO_TELLS
    for seed in range(2, 22):
        moments, finished = played_by("heuristic", seed)
        lesson = Lesson(tells)
        lesson.add(moments[4::4], finished)
        log_odds += correction([lesson])
        tells = np.rint(log_odds * STEPS).astype(np.int8)
    assert gain_in_log_likelihood("heuristic", tells) > 0.08
