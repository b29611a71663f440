import json
import runpy
from collections import Counter
from functools import cache

import numpy as np
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from support import ROOT, SAMPLES, ascenseur, refusal

import ascenseur as asc
from ascenseur.analysis.diagnosis.examples import Suspects

RULES = asc.Rules(peak=6, schedule="up")


@cache
def diagnosis(bot):
    return asc.diagnose(bot, RULES, rounds=240, seed=1, samples=24)


@pytest.mark.slow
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


def test_examples_are_drawn_in_proportion_to_the_points_lost():
    found = diagnosis("random:bidder=heuristic")
    suspects = Suspects(found._judged)
    rows = [row for row in found.decisions().to_pylist() if row["points_lost"] > 0]
    ((kind, count),) = Counter(row["kind"] for row in rows).most_common(1)
    losses = np.array([row["points_lost"] for row in rows if row["kind"] == kind])
    drawn = np.mean([each.lost for each in suspects.typical(kind, count).suspects[: count // 2]])
    # A draw in proportion lies between an even draw and a choice of the largest.
    assert losses.mean() < drawn < np.sort(losses)[-(count // 2) :].mean()


def test_a_kind_has_several_examples_and_they_are_not_all_endings():
    found = diagnosis("random:bidder=heuristic")
    cards = [each for kind in found.examples.values() for each in kind if "bid" not in each.made]
    assert max(map(len, found.examples.values())) == 3
    assert sum(each.cards_left > 3 for each in cards) >= len(cards) / 4
    for each in cards:
        view = asc.make_view(code=each.position)
        assert len(view.hand) == each.cards_left
        assert {each.made, each.better} <= set(map(str, view.legal_cards))


def test_the_table_of_decisions_adds_up_and_describes_its_positions():
    found = diagnosis("random:bidder=heuristic")
    rows = found.decisions().to_pylist()
    total = sum(row["points_lost"] for row in rows) / found.rounds
    assert total == pytest.approx(found.bid_loss + found.play_loss)
    cards = [row for row in rows if row["tricks_needed"] is not None]
    assert len(rows) - len(cards) > 200 < len(cards)
    for row in cards[::10]:
        view = asc.make_view(code=row["code"])
        assert (row["cards_left"], row["tricks_needed"]) == (len(view.hand), view.tricks_needed)
        assert row["seats_after"] == 3 - len(view.trick)
        assert row["better_would_win"] == view.would_win(row["better"])
        winners = [card for card in view.legal_cards if view.would_win(card)]
        assert (row["gain_if_highest_winner"] is None) == (not winners or not view.trick)
        if view.trick and winners and row["better"] == str(winners[-1]):
            assert row["gain_if_highest_winner"] == pytest.approx(row["points_lost"])


def test_it_suggests_the_plain_rule_that_a_bot_breaks():
    class Overbids:
        def __init__(self):
            self.sound = asc.load_bot("heuristic")

        def act(self, views):
            moves = self.sound.act(views)
            can_raise = views.legal_bids >> moves + 1 & 1
            return moves + can_raise

    found = asc.diagnose(Overbids, asc.Rules(peak=2), rounds=60, seed=1, samples=16, examples=0)
    best = found.suggestions[0]
    assert (best.situation, best.move) == ("bidding", "bid one less")
    assert ": bid one less" in str(found)
    assert found.examples == {}


def test_a_bot_that_never_has_a_choice_has_an_empty_table():
    rules = asc.Rules(2, schedule=[1], first_bidder="dealer")  # seat 0 bids last, under the hook
    found = asc.diagnose("random", rules, rounds=1, seed=1)
    assert (found.decisions().num_rows, found.examples, found.suggestions) == (0, {}, ())
    assert "No plain rule" in str(found)


def test_the_command_writes_the_decisions_and_an_earlier_table_still_fits():
    flags = "diagnose", "random", "--peak", 2, "--rounds", 6, "--examples", 0, "--seed", 1
    ascenseur(*flags, "--decisions", "rows.parquet")
    ascenseur(*flags, "--decisions", "rows.csv")
    written = pq.read_table("rows.parquet")
    assert pyarrow.csv.read_csv("rows.csv")["code"].equals(written["code"])
    sample = pq.read_table(SAMPLES / "judged-decisions-v1.parquet")
    assert set(sample.schema) <= set(written.schema)
    assert asc.make_view(code=sample["code"][0].as_py()).legal_bids
    assert ".csv or .parquet" in refusal(*flags, "--decisions", "rows.txt")
    assert "no folder" in refusal(*flags, "--decisions", "missing/rows.csv")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["CountsKingsTwice", "LeadsHighWithTheBidMade", "AlwaysRuffs"])
def test_a_planted_fault_grows_its_own_kind_most(name):
    fault = runpy.run_path(str(ROOT / "benchmarks" / "faults.py"))[name]
    sound, found = diagnosis("textbook"), diagnosis(f"{ROOT}/benchmarks/faults.py:{name}")
    growth = {kind: lost.mean - sound.by_kind[kind].mean for kind, lost in found.by_kind.items()}
    assert max(growth, key=growth.get) == fault.kind == found.examples[fault.kind][0].kind
    total = sum(lost.mean for lost in found.by_kind.values())
    assert total == pytest.approx(found.bid_loss + found.play_loss)
