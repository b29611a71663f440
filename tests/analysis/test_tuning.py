import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import SAMPLES, SHORT, ascenseur, refusal

import ascenseur as asc
from ascenseur.analysis import tuning


def count_trumps(view, weight=0.0, shift=0.0):
    return weight * sum(card.suit == view.trump for card in view.hand) + shift


@pytest.mark.slow
def test_tuning_finds_what_a_trump_is_worth_and_measures_it_as_the_bench_does():
    found = asc.tune(count_trumps, {"weight": (-3, 2)}, SHORT, 1, rounds=800, trials=40)
    assert 0.5 < found.best["weight"] < 1.5
    assert found == asc.tune(count_trumps, {"weight": (-3, 2)}, SHORT, 1, rounds=800, trials=40)
    both = {"given": count_trumps, "tuned": lambda view: count_trumps(view, **found.best)}
    behind = asc.bench_bidders(both, SHORT, rounds=800, seed=1, regret_hands=0).bidders[1].behind
    assert (found.low, found.high) == pytest.approx((behind.low, behind.high))
    assert found.low > 0
    (row,) = found.to_arrow().to_pylist()
    assert (row["parameter"], row["best"], row["gain"]) == (
        "weight",
        found.best["weight"],
        found.gain,
    )


@pytest.mark.slow
def test_tuning_says_how_flat_the_best_is_and_gives_no_more_digits():
    def bidder(view, weight=0.0, unread=0.0):
        return count_trumps(view, weight)

    found = asc.tune(bidder, {"weight": (0, 2), "unread": (0, 1)}, SHORT, 1, rounds=800, trials=30)
    (low, high), best = found.as_good["weight"], found.best["weight"]
    assert 0.3 < low <= best <= high < 1.6
    assert low < high
    assert best == round(best, 2)
    assert (found.without_effect, "no effect" in str(found)) == (("unread",), True)


def test_the_bench_pairs_any_two_bidders():
    bidders, settings = ["zero", "fair-share", "point-count"], {"rounds": 400, "regret_hands": 0}
    gaps = asc.bench_bidders(bidders, seed=1, **settings).differences
    behind = asc.bench_bidders(bidders[:2], seed=1, **settings).bidders[1].behind
    assert [(gap.first, gap.second) for gap in gaps][1:] == [
        ("point-count", "zero"),
        ("fair-share", "zero"),
    ]
    assert (gaps[2].mean, gaps[2].low, gaps[2].high) == (behind.mean, behind.low, behind.high)


def test_the_command_tunes_a_file_with_whole_numbers():
    Path("mine.py").write_text("def flat(view, n: int = 0, more=0):\n    return n + more")
    flags = "--schedule", 1, "--rounds", 200, "--trials", 24, "--seed", 1, "--json"
    found = json.loads(ascenseur("tune", "mine.py:flat:n=3,more=-2", "n=2:5:1", *flags).stdout)
    assert found["best"] == {"n": 2}
    assert found["low"] > 0
    assert "weight=0:1.5" in refusal("tune", "point-count", "trump_length=3")


@pytest.mark.parametrize(
    ("bidder", "ranges", "cause"),
    [
        (count_trumps, {}, "must name a parameter"),
        (count_trumps, {"weight": (2, 1)}, "low to high"),
        (count_trumps, {"weight": range(0)}, "low to high"),
        (count_trumps, {"weight": (0, float("nan"))}, "a bound of weight"),
        (count_trumps, {"weight": 3}, r"\(low, high\)"),
        (count_trumps, {"wieght": (0, 1)}, "wieght"),
        (lambda view, x: x, {"x": (0, 1)}, "own starting values"),
        ("point-count", {"nothing": (0, 1)}, "nothing"),
        (lambda view, x=1: 1 / int(x), {"x": (0, 0.9)}, "with .'x'.* ZeroDivisionError"),
    ],
)
def test_bad_ranges(bidder, ranges, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.tune(bidder, ranges, SHORT, rounds=8)


def test_the_bench_writes_a_row_a_hand():
    settings = {"rounds": 40, "seed": 1, "regret_hands": 10, "samples": 20}
    result = asc.bench_bidders(["zero", "point-count"], SHORT, **settings, hands_file="h.parquet")
    table = pq.read_table("h.parquet")
    rows = table.sort_by("hand").to_pylist()
    assert [row["values"] is not None for row in rows] == [True] * 10 + [False] * 30
    for bidder in result.bidders:
        assert bidder.points == np.mean([r["points"][r[f"bid:{bidder.name}"]] for r in rows])
    for row in rows:
        block, index = divmod(row["hand"], 5)
        dealt = asc.Round.deal(SHORT, 1, index, block=block).after(row["earlier_bids"])
        assert row["cards"].split() == list(map(str, dealt.hands[dealt.to_act]))
        scored = [t if t is None else SHORT.points(bid, t) for bid, t in enumerate(row["tricks"])]
        assert scored == row["points"]
        assert (
            tuple(bid for bid, x in enumerate(row["points"]) if x is not None) == dealt.legal_bids
        )
    sample, dealt = pq.read_table(SAMPLES / "hands-v1.parquet"), ["hand", "cards", "turned"]
    assert table.drop_columns("tricks").schema.equals(sample.schema)
    assert table.schema.equals(pq.read_schema(SAMPLES / "hands-v2.parquet"))
    assert table.schema.equals(pq.read_schema(SAMPLES / "hands-v3.parquet"), check_metadata=True)
    assert table.select(dealt).equals(sample.select(dealt))


class Careless:
    def __init__(self, care: float = 0.0):
        self.care, self.textbook = care, asc.load_bot("textbook")

    def bid(self, view):
        return self.textbook.bid(view)

    def play(self, view):
        return self.textbook.play(view) if self.care > 0.5 else view.legal_cards[-1]


@pytest.mark.slow
def test_a_parameter_of_card_play_is_tuned_unless_another_bot_plays():
    settings = {"rules": asc.Rules(schedule=[4]), "seed": 1, "rounds": 200, "trials": 12}
    found = asc.tune(Careless, {"care": (0, 1)}, **settings)
    assert (found.best["care"] > 0.5, found.low > 0, found.without_effect) == (True, True, ())
    bids_only = asc.tune(Careless, {"care": (0, 1)}, player="heuristic", **settings)
    assert "no effect on the bids" in str(bids_only)


@pytest.mark.parametrize("trials", [1, 2, 5, 7])
def test_too_few_trials_for_a_generation_are_not_exceeded(trials):
    tried = []

    def score(settings):
        tried.extend(settings)
        return [values["weight"] for values in settings]

    best = tuning._search(score, {"weight": (0, 1)}, trials, 1)
    assert len(tried) == trials
    assert best == max(tried, key=lambda values: values["weight"])
