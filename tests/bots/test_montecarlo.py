"""That the search reads the cards played, and moves only on evidence."""

import numpy as np
import pytest
from support import played

import ascenseur as asc
from ascenseur.botkit import Inference, Search, moves_like
from ascenseur.search.rollouts import Race

pytestmark = pytest.mark.kernels

HEURISTIC = asc.load_bot("heuristic")


def share_holding(view, seat, cards, from_cards):
    inference = Inference(moves_like(HEURISTIC), from_cards=from_cards)
    hands = inference.deals(asc.ViewBatch.from_views([view]), np.array([1]), 1_000)[0][0]
    return (hands[:, seat] & sum(1 << asc.Card.parse(card) for card in cards.split()) != 0).mean()


def test_a_seat_that_needs_a_trick_and_does_not_ruff_is_given_few_trumps():
    hands = ["AH 3C 4C", "5D 6D 7C", "2H 8C 9C"]
    position = played(
        asc.Round.from_hands(asc.Rules(3), hands, turned="2S").after([1, 1, 0]), "AH 7C"
    )
    small_trumps = "3S 4S 5S 6S 7S"
    by_bids, by_cards = (share_holding(position.view(2), 1, small_trumps, c) for c in (False, True))
    assert by_cards < by_bids * 0.7


def test_a_card_that_touches_the_models_own_is_as_likely():
    start = asc.Round.from_hands(asc.Rules(2), ["3H 4H AH", "2C 3C 4C"]).after([0, 0])
    views = asc.ViewBatch.from_views([start.view(0)] * 3)
    made = np.array([asc.Card.parse(card) for card in ("3H", "4H", "AH")])
    assert moves_like(HEURISTIC)(views, made).tolist() == [1, 1, 0.1]


def test_a_blind_bidder_learns_of_its_own_card_from_the_bids():
    start = asc.Round.from_hands(asc.Rules(2, blind=True, hook=False), ["3D", "9H"], turned="2S")
    trumps = " ".join(f"{rank}S" for rank in "3456789TJQKA")
    hopeful, hopeless = (share_holding(start.bid(bid).view(1), 1, trumps, True) for bid in (1, 0))
    assert hopeless > 2 * hopeful


def winner(gains, copies=1, evidence=1.2):
    """Of a race between the favourite, move 0, and one that gains so much in each sample."""
    race = Race(np.array([[0.1, 0.0]]), len(gains), evidence)
    values = np.array([np.zeros(len(gains)), gains])
    race.add(values, np.full(values.shape, copies), np.zeros(1))
    return race.leaders[0]


def test_the_favourite_is_left_only_on_evidence():
    noisy = [10, -10] * 12 + [10]
    assert (winner(noisy), winner(noisy, evidence=0)) == (0, 1)
    assert (winner([1] * 25), winner([1] * 25, copies=25)) == (1, 0)


def test_a_head_start_passes_to_the_equivalent_card_that_is_tried():
    start = asc.Round.from_hands(asc.Rules(2), ["2C KH AH", "3D 4D 5D"]).after([3, 1])
    head_start = 1e6 * (np.arange(52) == asc.Card.parse("AH"))[None]
    search, views = Search(rollout=HEURISTIC, samples=4), asc.ViewBatch.from_views([start.view(0)])
    assert search.best_moves(views, head_start)[0] == asc.Card.parse("KH")


def test_evidence_cannot_be_negative():
    with pytest.raises(asc.AscenseurError, match="evidence"):
        Search(rollout=HEURISTIC, samples=5, evidence=-1)


@pytest.mark.slow
@pytest.mark.parametrize(("spec", "games"), [("montecarlo", 300), ("montecarlo:samples=25", 1_200)])
def test_it_beats_its_rollout_bot(spec, games):
    rules = asc.Rules(schedule=[6, 7, 8, 9])
    assert asc.edge(spec, "heuristic", rules, games, seed=1, workers=0).low > 0
