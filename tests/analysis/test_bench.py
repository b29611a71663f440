import csv
import io
import math
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from ascenseur.bots import bidders as classic
from support import HOSTILE_NAME, SHORT, Cautious

import ascenseur as asc
from ascenseur.analysis.bench.results import bench_csv, bench_page
from ascenseur.analysis.make_view import view_of_hand

ONE_CARD = asc.Rules(3, schedule=[1], trump="spades")


def bench(bidders, **settings):
    result = asc.bench_bidders(
        bidders, **{"rules": SHORT, "rounds": 600, "regret_hands": 0, "seed": 1, **settings}
    )
    return {each.name: each for each in result.bidders}


@cache
def one_card_values():
    """By enumeration, for each (earlier bids, card): its chance, and each legal bid's points."""
    field, cards = asc.load_bot("heuristic"), np.array(list(permutations(range(52), 3)))

    def view(earlier, card):
        return view_of_hand(ONE_CARD, str(asc.Card(card)), None, earlier)

    first = np.array([field.bid(view([], card)) for card in range(52)])[cards[:, 0]]
    second = np.array([[field.bid(view([b], c)) for c in range(52)] for b in (0, 1)])[
        first, cards[:, 1]
    ]
    suits = cards // 13
    winner = (cards % 13 + 13 * (suits == suits[:, :1]) + 26 * (suits == 3)).argmax(axis=1)
    values = {}
    for earlier in [(), (0,), (1,), (0, 0), (0, 1), (1, 0), (1, 1)]:
        seat = len(earlier)
        reached = (np.stack([first, second], axis=1)[:, :seat] == earlier).all(axis=1)
        for card in range(52):
            if (rows := reached & (cards[:, seat] == card)).any():
                wins = (winner[rows] == seat).mean()
                points = {
                    bid: 11 * wins if bid else 10 * (1 - wins)
                    for bid in view(earlier, card).legal_bids
                }
                values[earlier, card] = rows.mean() / 3, points
    return values


@pytest.mark.slow
def test_regret_agrees_with_enumeration_on_one_card_rounds():
    values = one_card_values()

    def best_response(view):
        _, points = values[view.bids[: view.seat], view.hand[0]]
        return max(points, key=points.get)

    def always_one(view):
        return 1

    found = bench(
        [best_response, "zero", always_one], rules=ONE_CARD, rounds=3000, regret_hands=3000
    )
    regret = found["best_response"].intervals["regret"]
    assert -0.01 < regret.low <= 0  # it may beat the judge, whose best bid comes of samples
    assert regret.high < 0.02
    for name, bid in (("zero", 0), ("always_one", 1)):
        exact = sum(p * (max(v.values()) - v.get(bid, max(v.values()))) for p, v in values.values())
        assert found[name].intervals["regret"].low < exact < found[name].intervals["regret"].high


def test_regret_and_points_rank_alike_wherever_intervals_are_apart():
    names = ["zero", "fair-share", "aces-trumps", "point-count", "heuristic", "random"]
    found = [
        each.intervals for each in bench(names, rounds=4000, regret_hands=400, samples=60).values()
    ]
    apart = [(a, b) for a, b in permutations(found, 2) if a["points"].low > b["points"].high]
    assert len(apart) >= 8
    assert all(a["regret"].low <= b["regret"].high for a, b in apart)
    assert found[0]["regret"].high < found[-1]["regret"].low


def test_every_kind_of_bidder_gets_the_same_hands():
    @asc.batch_bidder
    def batch(views):
        return np.zeros(len(views))

    class OnlyBids:
        def bid(self, view):
            return 0

    Path("mine.py").write_text("def level(view, at=5):\n    return at")
    found = bench(
        [batch, "zero", OnlyBids, Cautious(), "mine.py:level:at=0", lambda view: -3],
        regret_hands=20,
    )
    assert len(found) == 6
    assert len({(each.points, each.bias, each.regret) for each in found.values()}) == 1
    assert bench(["zero"], regret_hands=20)["zero"].intervals == found["zero"].intervals


def test_the_figures_are_those_of_real_games():
    def points(block, index):
        seat = block % 4
        bots = [
            asc.with_bidder(Cautious, "fair-share") if s == seat else "heuristic" for s in range(4)
        ]
        finished = asc.play_game(bots, SHORT, 1, block=block).rounds[index]
        return finished.scores[seat], finished.bids[seat] - finished.tricks_won[seat]

    scores, errors = np.array([points(block, index) for block in range(8) for index in range(5)]).T
    found = bench(["fair-share"], player=Cautious, rounds=40)["fair-share"]
    expected = scores.mean(), (errors == 0).mean(), errors.mean(), np.abs(errors).mean()
    assert (found.points, found.hit_rate, found.bias, found.mean_error) == pytest.approx(expected)


def test_estimates_and_forbidden_bids_go_to_the_nearest_legal_bid_and_are_counted():
    dealer = view_of_hand(asc.Rules(3), "AS KS QS", None, [1, 0])
    bids = [
        asc.load_bot(asc.with_bidder("random", lambda v, n=n: n)).bid(dealer)
        for n in (1.6, 2, 2.1, 9, -1)
    ]
    assert bids == [1, 1, 3, 3, 0]
    found = bench({"zero": "zero", "tenth": lambda view: 0.1})
    assert (found["zero"].rounded, found["tenth"].rounded) == (0, 600)
    assert 0 < found["zero"].redirected == found["tenth"].redirected < 150


@pytest.mark.parametrize(
    "answer", [lambda: 1 / 0, lambda: None, lambda: math.nan, lambda: True, lambda: "2"]
)
@pytest.mark.parametrize("in_batches", [False, True])
@pytest.mark.filterwarnings("ignore:bad failed")
def test_a_failing_bidder_is_named_with_its_hand_and_the_others_stand(answer, in_batches):
    def plain(view):
        return answer() if 51 in view.hand else 0

    batch = asc.batch_bidder(
        lambda views: [answer()] * len(views) if (views.hand >> 51).any() else views.seat
    )
    found = bench({"bad": batch if in_batches else plain, "zero": "zero"})
    assert "Hand AS" in found["bad"].error
    assert found["zero"].points == bench(["zero"])["zero"].points


@pytest.mark.kernels
def test_breakdowns_and_the_matrix():
    tables = [asc.Rules(players, peak=3) for players in (3, 5)]
    found = bench(["heuristic"], rules=tables, player=["heuristic", "random"], rounds=3000)[
        "heuristic"
    ]
    assert {by: list(groups) for by, groups in found.breakdowns.items()} == {
        "hand_size": [1, 2, 3],
        "table_size": [3, 5],
        "position": [1, 2, 3, 4, 5],
        "trumps": ["no trumps", "trumps"],
        "hook": ["all bids open", "a bid forbidden"],
    }
    by_table = [group["points"].mean for group in found.breakdowns["table_size"].values()]
    assert np.mean(by_table) == pytest.approx(found.points)
    assert found.by_player["heuristic"].mean == found.points > found.by_player["random"].mean


def test_the_classic_bidders():
    view = view_of_hand(asc.Rules(), "AS KS 7S AH QD 2C", "9S", [])
    found = [
        bidder(view)
        for bidder in (
            classic.zero,
            classic.fair_share,
            classic.aces_and_trumps,
            classic.point_count,
        )
    ]
    assert found == pytest.approx([0, 1.5, 3, 13 / 8 + 3 * 0.45])


def test_the_page_and_the_csv_keep_names_as_text(open_page):
    result = asc.bench_bidders(
        {HOSTILE_NAME: "zero", "b": "heuristic"}, SHORT, rounds=400, regret_hands=40
    )
    Path("bench.html").write_text(bench_page(result), encoding="utf-8")
    page = open_page(Path("bench.html"), 360)
    assert (page.locator("img, script").count(), page.locator("svg").count()) == (0, 2)
    assert "lower bound" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert {row["bidder"][:3] for row in csv.DictReader(io.StringIO(bench_csv(result)))} == {
        "b",
        "'=1",
    }


@pytest.mark.parametrize(
    ("hand", "turned", "bids", "message"),
    [
        ("AS AS", None, [], "AS is dealt twice"),
        ("AS KS", "KS", [], "KS is dealt twice"),
        ("AS XX", None, [], "not a card"),
        ("", None, [], "empty"),
        ("AS", None, [0, 0, 0, 0], "at most 3 bids"),
        ("AS", None, [2], "earlier bid 2 is impossible"),
        (" ".join(rank + "S" for rank in "23456789TJQKA"), "2H", [], "do not fit"),
    ],
)
def test_an_impossible_hand_is_refused_with_the_reason(hand, turned, bids, message):
    with pytest.raises(asc.AscenseurError, match=message):
        view_of_hand(asc.Rules(), hand, turned, bids)


@pytest.mark.slow
def test_a_bid_is_played_out_once_whoever_makes_it(tmp_path):
    class Counts(Cautious):
        def play(self, view):
            with (tmp_path / "cards").open("a") as file:
                file.write(".")
            return super().play(view)

    def cards_played(bidders, **settings):
        (tmp_path / "cards").write_text("")
        rules = asc.Rules(schedule=[2], hook=False)
        bench(bidders, rules=rules, player=Counts, rounds=40, **settings)
        return len((tmp_path / "cards").read_text())

    once = cards_played(["zero"])
    assert cards_played({"a": "zero", "b": "zero"}) == once > 0
    assert cards_played(["zero", "random"], hands_file="hands.parquet") == 3 * once
