import json
import random
from functools import partial

import numpy as np
import pytest
from faulty_bots import Lowest
from support import SHORT, ascenseur, refusal

import ascenseur as asc
from ascenseur.batch.rounds import RoundBatch
from ascenseur.botkit import as_batch_player
from ascenseur.players.adapters import BySeat
from ascenseur.stats import Estimate

QUICK = {"rules": SHORT, "field": "heuristic", "rounds": 60, "seed": 1, "samples": 4}


def on_duplicate_deals(bot, field, rules, deals):
    """By deal: the bot's points in each seat, less the field's."""
    bot, field = (as_batch_player(asc.load_bot(each)) for each in (bot, field))
    gains, seats = np.zeros(deals), range(rules.players)
    for index in range(len(rules.hand_sizes)):
        dealt = partial(RoundBatch.deal, rules, 99, index, np.arange(deals))
        gains -= dealt().play_out(field).sum(axis=1)
        for seat in seats:
            gains += dealt().play_out(BySeat([bot if s == seat else field for s in seats]))[:, seat]
    return gains / rules.players / len(rules.hand_sizes)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("bot", "field", "rules"),
    [
        ("random", "heuristic", asc.Rules(3, deck=20, schedule=[3, 1])),
        ("heuristic", "random", asc.Rules(3, deck=20, schedule=[4], duty="beat")),
        ("heuristic:bidder=zero", "heuristic", asc.Rules(4, deck=20, schedule=[1], blind=True)),
        ("random", "heuristic", asc.Rules(3, schedule=[2], bidding="sealed", scoring="tricks")),
    ],
)
def test_even_the_shortest_chains_agree_with_duplicate_deals(bot, field, rules):
    truth = Estimate.of(on_duplicate_deals(bot, field, rules, 60_000))
    found = asc.rate(bot, rules, field, 40_000, seed=1, samples=2)
    allowed = 1.6 * np.hypot(found.high - found.mean, truth.high - truth.mean)  # 3 errors
    assert abs(found.mean - truth.mean) < allowed < abs(truth.mean) / 3


@pytest.mark.slow
def test_it_needs_far_fewer_rounds_than_duplicate_deals():
    rules, bot = asc.Rules(3, schedule=[2, 4]), "heuristic:bidder=point-count"
    found = asc.rate(bot, rules, "heuristic", 3_000, seed=1)
    duplicate = Estimate.of(on_duplicate_deals(bot, "heuristic", rules, 3_000 // 6))
    assert found.high - found.mean < (duplicate.high - duplicate.mean) / 2


def test_several_bots_get_the_ratings_that_they_would_alone_and_paired_differences():
    bots = {
        "zero": "heuristic:bidder=zero",
        "random": "random",
        "same": "heuristic",
        "copy": "random",
    }
    found = asc.rate(bots, **QUICK)
    ratings = {each.bot: each for each in found.ratings}
    assert list(ratings) == ["same", "zero", "random", "copy"]
    assert ratings["random"] == asc.rate("random", **QUICK)
    assert (ratings["same"].low, ratings["same"].high, ratings["same"].rounds) == (0, 0, 60)
    gaps = {(gap.first, gap.second): gap for gap in found.differences}
    assert gaps["zero", "random"].mean == pytest.approx(
        ratings["zero"].mean - ratings["random"].mean
    )
    assert gaps["random", "copy"].low < gaps["random", "copy"].mean == 0
    assert found.to_arrow().num_rows == 4


def test_the_command():
    flags = "--peak", 2, "--field", "heuristic", "--rounds", 31, "--samples", 2, "--seed", 1
    found = json.loads(ascenseur("rate", "random", *flags, "--json").stdout)
    assert found["low"] < found["mean"] == found["ratings"][0]["mean"] < found["high"] < 0
    assert found["rounds"] == 31
    assert "A − B" in ascenseur("rate", "random", "mine=heuristic", *flags).stdout
    assert "rounds" in refusal("rate", "random", "--rounds", 0)


@pytest.mark.slow
def test_a_bot_is_asked_for_as_many_rounds_as_are_reported(tmp_path):
    class Counts(Lowest):
        def bid(self, view):
            with (tmp_path / "bids").open("a") as file:
                print(view.hand_size, file=file)
            return super().bid(view)

    class Learns(Counts):
        seen = 0

        def bid(self, view):
            assert self.seen == view.round_index
            return super().bid(view)

        def round_over(self, view):
            self.seen += 1

    for bot, by_size in ((Counts, [14, 26, 20]), (Learns, [24, 24, 12])):
        assert asc.rate(bot, **QUICK).rounds == 60
        assert np.bincount(np.loadtxt(tmp_path / "bids", int))[1:].tolist() == by_size
        (tmp_path / "bids").unlink()


class Whimsical(Lowest):
    def bid(self, view):
        return random.SystemRandom().choice(view.legal_bids)


class BidsByLot(Lowest):
    def bid(self, view):
        return view.legal_bids[view.rng.integers(len(view.legal_bids))]


class Remembers(Lowest):
    rounds = 0

    def bid(self, view):
        return view.legal_bids[self.rounds % len(view.legal_bids)]

    def round_over(self, view):
        self.rounds += 1


class WatchesTotals(Lowest):
    def bid(self, view):
        return view.legal_bids[-bool(view.totals[view.seat])]


@pytest.mark.slow
@pytest.mark.parametrize("field", [Whimsical, Remembers, WatchesTotals])
def test_a_field_whose_moves_cannot_be_foretold_is_refused(field):
    with pytest.raises(asc.AscenseurError, match=f"{field.__name__} cannot be the field"):
        asc.rate("heuristic", **QUICK | {"field": field})


@pytest.mark.slow
def test_a_field_may_draw_on_the_views_own_random_numbers():
    assert asc.rate("heuristic", **QUICK | {"field": BidsByLot}).low > 0
