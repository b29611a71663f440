import numpy as np
import pytest
from support import played

import ascenseur as asc


def test_a_sure_hand_has_exact_values():
    start = asc.Round.from_hands(asc.Rules(3), ["AS KS", "2H 3H", "2C 3C"], turned="2S")
    assert asc.evaluate_moves(start.view(0), samples=50) == {
        0: (0, 0, 0),
        1: (0, 0, 0),
        2: (12, 0, 1),
    }


def test_cards_are_valued_as_cards():
    start = asc.Round.from_hands(asc.Rules(3), ["5H 4C", "6H 5C", "AH 2H"], turned="3H")
    values = asc.evaluate_moves(played(start.after([0, 0, 1]), "5H 6H").view(2), samples=50)
    assert [str(card) for card in values] == ["2H", "AH"]
    two, ace = values.values()
    assert two == (11, 0, 1)  # the ace of trumps is then sure of the last trick
    assert 0 < ace.points < 11


@pytest.mark.parametrize("inference", [True, False])
def test_the_standard_error_is_the_spread_between_seeds(inference):
    view = asc.Round.deal(asc.Rules(), 4, round_index=3).after([1, 2]).view(1)
    values = [
        asc.evaluate_moves(view, 100, seed=seed, inference=inference)[1] for seed in range(150)
    ]
    spread = np.std([value.points for value in values])
    assert 0.8 < spread / np.mean([value.standard_error for value in values]) < 1.2


def test_a_seat_that_is_not_to_move_is_refused():
    with pytest.raises(asc.AscenseurError, match="no move to make"):
        asc.evaluate_moves(asc.Round.deal(asc.Rules()).view(2))
