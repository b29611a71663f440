import json
import runpy
from functools import cache

import numpy as np
import pytest
from support import ROOT, ascenseur

import ascenseur as asc

RULES = asc.Rules(peak=6, schedule="up")


@cache
def diagnosis(bot):
    return asc.diagnose(bot, RULES, rounds=240, seed=1, samples=24)


def test_it_blames_the_bids_or_the_play_whichever_is_spoiled():
    sound = diagnosis("heuristic")
    bids, play = diagnosis("heuristic:bidder=random"), diagnosis("random:bidder=heuristic")
    assert bids.intervals["bid_loss"].low > max(
        3 * bids.play_loss, sound.intervals["bid_loss"].high
    )
    assert play.intervals["play_loss"].low > max(
        3 * play.bid_loss, sound.intervals["play_loss"].high
    )
    assert [found.costliest[0].made.startswith("bid") for found in (bids, play)] == [True, False]
    by_size = bids.breakdowns["hand_size"]
    assert np.mean([each["bid_loss"].mean for each in by_size.values()]) == pytest.approx(
        bids.bid_loss
    )
    assert (list(by_size), list(bids.breakdowns["position"])) == ([1, 2, 3, 4, 5, 6], [1, 2, 3, 4])
    assert bids.to_arrow().num_rows == 19

    advice = json.loads(ascenseur("advise", "--position", play.worst[0], "--json").stdout)
    points = {each["card"]: each["points"] for each in advice["cards"]}
    assert points[advice["best"]] - points[play.costliest[0].made] > 3


def test_luck_does_not_pass_for_a_mistake():
    """With one card and no hook, no bid beats the calculated one by more than its noise."""
    rules = asc.Rules(3, schedule=[1], hook=False)
    found = asc.diagnose("montecarlo", rules, rounds=900, seed=1, samples=4)
    assert found.intervals["bid_loss"].low <= 0 == found.play_loss


def test_the_command_lists_the_costliest_decisions():
    flags = "--peak", 2, "--rounds", 12, "--samples", 8, "--seed", 1
    assert "advise --position" in ascenseur("diagnose", "random", *flags).stdout


@pytest.mark.slow
@pytest.mark.parametrize("name", ["CountsKingsTwice", "LeadsHighWithTheBidMade", "AlwaysRuffs"])
def test_a_planted_fault_grows_its_own_kind_most(name):
    fault = runpy.run_path(str(ROOT / "benchmarks" / "faults.py"))[name]
    sound, found = diagnosis("textbook"), diagnosis(f"{ROOT}/benchmarks/faults.py:{name}")
    growth = {kind: lost.mean - sound.by_kind[kind].mean for kind, lost in found.by_kind.items()}
    assert max(growth, key=growth.get) == fault.kind == found.examples[fault.kind].kind
    total = sum(lost.mean for lost in found.by_kind.values())
    assert total == pytest.approx(found.bid_loss + found.play_loss)
