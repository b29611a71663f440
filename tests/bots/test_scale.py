"""A scoring that is multiplied or shifted is the same game, so every bot plays it the same."""

import pickle

import numpy as np
import pytest
from support import DIALS, SAMPLES, SCORINGS

import ascenseur as asc
from ascenseur.batch.rounds import RoundBatch
from ascenseur.botkit import as_batch_player, points_array
from ascenseur.search.scale import bid_worth, standard_scoring

SPECS = [
    "textbook",
    "ismcts:simulations=40",
    "heuristic",
    "montecarlo:samples=50",
    "montecarlo:samples=8,objective=win",
    "expert",
    "expert:goal=win",
    "expert:samples=4",
    f"expert:weights={SAMPLES / 'weights-v2.npz'}",
]


def flat(made, missed):
    return {"made": {"points": made}, "missed": {"points": missed}}


def moves_of_games(spec, scoring, players=4, **house_rules):
    rules = asc.Rules(players, schedule=[1, 4, 5], scoring=scoring, **house_rules)
    bot, moves, totals = as_batch_player(asc.load_bot(spec)), [], np.zeros((6, players), np.int64)
    for index in range(3):
        rounds = RoundBatch.deal(rules, 1, index, np.arange(6), None, totals)
        totals = totals + rounds.play_out(bot)
        moves.append(rounds.moves.tolist())
    return moves


@pytest.mark.parametrize("spec", SPECS)
def test_made_and_missed_may_be_any_two_numbers(spec):
    usual = moves_of_games(spec, flat(10, 0))
    for made, missed in ((1, 0), (11, 10), (1000, -1000)):
        assert moves_of_games(spec, flat(made, missed)) == usual


@pytest.mark.parametrize("spec", SPECS[:4] + SPECS[5:7])
@pytest.mark.parametrize(
    ("scoring", "table"),
    [("rikiki", {"players": 2}), (DIALS, {"players": 3, "blind": True})],
    ids=["rikiki", "dials"],
)
def test_any_scoring_may_be_multiplied_and_shifted(spec, scoring, table):
    points = asc.Rules(scoring=scoring).points

    def moved(bid, tricks, hand_size):
        return 7 * points(bid, tricks, hand_size) - 300 + 50 * hand_size

    assert moves_of_games(spec, moved, **table) == moves_of_games(spec, points, **table)


def test_the_heuristic_makes_most_bids_for_a_single_point():
    rules = asc.Rules(scoring=flat(11, 10))
    result = asc.run_tournament(["heuristic"] * 2, rules, 200, seed=1, workers=0)
    assert result.standings[0].hit_rate > 0.6


@pytest.mark.parametrize("name", SCORINGS)
@pytest.mark.parametrize("schedule", [[1], "up-down"])
def test_a_named_scoring_is_its_own_standard_form(name, schedule):
    rules = asc.Rules(scoring=name, schedule=schedule)
    standard = standard_scoring(rules)
    assert (standard.points[1:] == points_array(rules)[1:]).all()
    assert (standard.bid_worth == bid_worth(rules)).all()
    assert (standard.units == 1).all()


def test_a_stake_scales_even_below_one_point():
    small, large = (asc.Rules(scoring={"made": {}, "zero": {"points": n}}) for n in (1, 40))
    assert (40 * bid_worth(small)[1:] == bid_worth(large)[1:]).all()


@pytest.mark.parametrize("spec", SPECS[:4] + SPECS[5:6])
def test_a_scoring_with_nothing_at_stake_is_played_legally(spec):
    assert len(moves_of_games(spec, flat(3, 3))[2][0]) == 24


def test_the_square_of_the_miss_is_a_dial():
    dials = {"made": {"points": 10}, "missed": {"per_off_squared": -2, "per_off": 1}}
    rules = asc.Rules(scoring=dials)
    assert [rules.points(3, tricks) for tricks in range(6)] == [-15, -6, -1, 10, -1, -6]
    assert asc.Rules(scoring=rules.scoring.to_dict()) == pickle.loads(pickle.dumps(rules)) == rules
    with pytest.raises(asc.AscenseurError, match="the score for bid"):
        asc.Rules(scoring={"made": {}, "missed": {"per_off_squared": -100_000}})


def test_terms_that_were_pickled_without_that_dial_still_load():
    released = (
        b"ccopy_reg\n_reconstructor\n(cascenseur.engine.scoring\nTerms\nc__builtin__\nobject\nNtR(d"
        b"Vpoints\nI3\nsVper_trick\nI0\nsVper_bid\nI0\nsVper_bid_squared\nI0\nsVper_off\nI-1\ns"
        b"Vper_card\nI0\nsb."
    )
    assert pickle.loads(released).total(2, 0, 5) == 1
