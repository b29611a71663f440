import json

import numpy as np
import pytest
from support import SAMPLES, ascenseur, refusal

import ascenseur as asc
from ascenseur.analysis.make_view import view_of_hand, with_standings
from ascenseur.batch.rounds import RoundBatch


def scores_of(spec, totals, round_index=9):
    """`[game, seat]` in the ten-card round, with `spec` in seat 0 and `expert` in the others."""
    rounds = RoundBatch.deal(
        asc.Rules(), 1, round_index, np.arange(3_000), None, np.tile(totals, (3_000, 1))
    )
    bot, others = asc.load_bot(spec), asc.load_bot("expert")
    while rounds.legal.any():
        views = rounds.views()
        moves = others.act(views)
        moves[views.seat == 0] = bot.act(views[views.seat == 0])
        rounds.advance(moves)
    return rounds.scores


@pytest.mark.slow
def test_it_sets_the_leader_and_plain_expert_ignores_the_totals():
    leading, trailing = [100, 110, 50, 50], [100, 50, 110, 50]
    assert (scores_of("expert", leading) == scores_of("expert", trailing)).all()
    gaps = (scores_of("expert:goal=win", leading) - scores_of("expert:goal=win", trailing))[:, 1]
    assert gaps.mean() < -3 * gaps.std() / np.sqrt(len(gaps))


def test_advice_to_win_takes_the_only_chance():
    """Eleven behind the first bidder, only a made bid of one can draw level."""
    view = with_standings(view_of_hand(asc.Rules(), "2S", "9S", [1]), [111, 100, 0, 0], 0)
    points, wins = (asc.evaluate_moves(view, 2_000, objective=goal) for goal in ("points", "win"))
    assert points[0].points > points[1].points
    assert wins[0].points < 0.01
    assert wins[1].points == pytest.approx(50 * wins[1].made, abs=0.01)


def test_advise_asks_for_the_standings():
    hand = "advise", "--hand", "2S", "--turned", "9S", "--bids", "1", "--goal", "win"
    said = ascenseur(*hand, "--totals", "111,100,0,0", "--rounds-left", "0", "--json")
    assert json.loads(said.stdout)["best"] == 1
    assert "all 4 --totals" in refusal(*hand)


def test_an_unknown_goal_or_one_that_old_weights_lack_is_refused():
    with pytest.raises(asc.AscenseurError, match=r"unknown goal.*win"):
        asc.load_bot("expert:goal=wins")
    with pytest.raises(asc.AscenseurError, match="trained before goal=win"):
        asc.load_bot(f"expert:goal=win,weights={SAMPLES / 'training-v2/weights.npz'}")
