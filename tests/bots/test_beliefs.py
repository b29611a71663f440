"""What the expert believes about the other hands."""

from math import comb

import numpy as np
import pytest
from ascenseur.bots.expert.beliefs import SHAPE, SUBJECTS, believe, blank_beliefs
from ascenseur.bots.expert.network import shipped
from ascenseur.bots.expert.opponents import blank_outlook, survey, threat
from ascenseur.bots.expert.training.lessons import Lesson, correction

import ascenseur as asc
from ascenseur.batch.rounds import RoundBatch
from ascenseur.botkit import bit_matrix, kernel, read_view

pytestmark = pytest.mark.kernels

NO_WEIGHTS = np.zeros(SHAPE, np.float32)


@kernel
def _read(words, rules, weights, beliefs, outlook):
    """The chances of each row, and that the next seat can beat each trump if it is led."""
    chances, threats = (
        np.empty((words.shape[1], beliefs.chances.size)),
        np.empty((words.shape[1], 13)),
    )
    for row in range(len(chances)):
        view = read_view(words, row, rules)
        believe(view, words, row, weights, beliefs)
        survey(view, beliefs.chances, outlook)
        for index, chance in enumerate(beliefs.chances.flat):
            chances[row, index] = chance
        for rank in range(13):
            threats[row, rank] = threat(
                view, 1, 13 * (view.trump & 3) + rank, view.trump & 3, outlook
            )[0]
    return chances, threats


def read(views, weights):
    """`chances[row, steps, card]`, and the threats."""
    players = views.rules.players
    chances, threats = _read(
        views.words, views.kernel_rules, weights, blank_beliefs(players), blank_outlook(players)
    )
    return chances.reshape(-1, players, SUBJECTS, 16)[:, :, :4, :13].reshape(
        -1, players, 52
    ), threats


def played_by(spec, seed, players=4, cards=7, **rules):
    """The views before each move of 300 rounds, and the hands as dealt."""
    rounds = RoundBatch.deal(asc.Rules(players, schedule=[cards], **rules), seed, 0, np.arange(300))
    bot, moments = asc.load_bot(spec), []
    while rounds.legal.any():
        moments.append(rounds.views())
        rounds.advance(bot.act(moments[-1]))
    return moments, rounds.dealt


def chances_of_the_truth(views, dealt, weights):
    """The chance given to the real holder of each card that an opponent has yet to play."""
    seats = (views.seat[:, None] + np.arange(1, len(dealt))) % len(dealt)
    played = (1 << views.plays[..., 1]).sum(axis=1, keepdims=True)
    return read(views, weights)[0][:, 1:][
        bit_matrix(np.take_along_axis(dealt.T, seats, 1) & ~played)
    ]


def gain_in_log_likelihood(spec, weights):
    moments, dealt = played_by(spec, seed=1)
    told, untold = (chances_of_the_truth(moments[18], dealt, t) for t in (weights, NO_WEIGHTS))
    return np.log(told / untold).mean()


@pytest.mark.parametrize(
    ("players", "cards", "rules"),
    [
        (2, 17, {"deck": 36}),
        (4, 13, {"duty": "beat"}),
        (5, 9, {"trump_lead": "broken"}),
        (8, 6, {"duty": "trump"}),
    ],
)
def test_the_cards_add_up_and_the_truth_is_never_ruled_out(players, cards, rules):
    moments, dealt = played_by("random", 1, players, cards, **rules)
    for views in moments[players :: 2 * players]:
        chances, held = read(views, shipped().belief_weights)[0], bit_matrix(views.hand).sum(axis=1)
        assert np.allclose(chances[:, 1:].sum(axis=2), held[:, None], atol=1e-3)
        assert not chances.sum(axis=1)[bit_matrix(views.hand)].any()
        assert (chances_of_the_truth(views, dealt, shipped().belief_weights) > 0).all()


def test_without_belief_weights_a_lead_is_as_safe_as_counting_says():
    views = played_by("random", 1)[0][4]
    threats, seen = read(views, NO_WEIGHTS)[1], bit_matrix(views.hand | 1 << views.turned)
    for row, trump in enumerate(views.trump):
        for rank in range(13):
            higher = (~seen[row, 13 * trump + rank + 1 : 13 * trump + 13]).sum()
            assert threats[row, rank] == pytest.approx(
                1 - comb(44 - higher, 7) / comb(44, 7), abs=1e-3
            )


@pytest.mark.parametrize("spec", ["expert", "heuristic"])
def test_the_shipped_belief_weights_point_to_the_real_hands(spec):
    assert gain_in_log_likelihood(spec, shipped().belief_weights) > 0.08


@pytest.mark.slow
def test_belief_weights_are_learned_from_the_real_hands():
    weights = NO_WEIGHTS.copy()
    for seed in range(2, 22):
        (moments, dealt), lesson = played_by("heuristic", seed), Lesson(weights)
        for views in moments[4::4]:
            lesson.add(views, dealt)
        weights += correction([lesson])
    assert gain_in_log_likelihood("heuristic", weights) > 0.08
