import pickle

import pytest
from faulty_bots import Lowest
from hypothesis import given, settings
from support import SHORT, house_rules

import ascenseur as asc


def lowest(game):
    view = game.view(game.to_act)
    return game.move((view.legal_bids or view.legal_cards)[0])


@settings(max_examples=15)
@given(house_rules())
def test_stepping_a_game_gives_the_record_of_play_game(rules):
    expected = asc.play_game([Lowest] * rules.players, rules, seed=3)
    game = asc.Game(rules, seed=3, names=expected.names)
    while not game.is_over:
        assert game.rounds == expected.rounds[: game.round.round_index]
        assert game.totals == game.round.totals
        game = lowest(game)
    assert (game.record(), game.totals, game.to_act) == (expected, expected.totals, None)


def test_a_game_is_a_value():
    start = asc.Game(SHORT, seed=1)
    later = lowest(start)
    assert start == asc.Game(SHORT, seed=1) != later
    assert len({later, lowest(start), pickle.loads(pickle.dumps(later))}) == 1
    assert repr(later) == "<Game: round 1 of 5, seat 1 to act, totals (0, 0, 0, 0)>"
    with pytest.raises(AttributeError):
        start.round = later.round


def test_what_a_game_refuses():
    game = asc.Game(asc.Rules(peak=1), seed=1)
    with pytest.raises(asc.AscenseurError, match="round 1 of 1"):
        game.record()
    with pytest.raises(asc.AscenseurError, match="list of 4 texts"):
        asc.Game(names="abcd")
    with pytest.raises(asc.IllegalMove, match="a bid is from 0"):
        game.move(2)
    while not game.is_over:
        game = lowest(game)
    with pytest.raises(asc.IllegalMove, match="is over"):
        game.move(0)
