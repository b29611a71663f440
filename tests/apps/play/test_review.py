"""Hints, reviews and a person's rating, which all ask one judge."""

import json
from pathlib import Path

import attrs
import numpy as np
import pytest
from faulty_bots import Lowest
from support import HOSTILE_NAME, SHORT, ascenseur, played

import ascenseur as asc
from ascenseur.analysis.make_view import view_of_hand, with_standings
from ascenseur.apps.play.review import SAMPLES, hint, marks_in
from ascenseur.apps.play.seat_rating import rate_seat
from ascenseur.reporting.views import describe
from ascenseur.search.judge import KINDS, Judge, kinds_of
from ascenseur.stats import Estimate

TWO_CARDS = asc.Rules(3, schedule=[2], trump="none")


def judge(samples=SAMPLES):
    return Judge.trusting(asc.load_bot("heuristic"), samples)


class ByTheHint:
    def bid(self, view):
        return hint(view, "points").best[0]

    play = bid


@pytest.mark.slow
def test_the_judge_finds_no_mistake_in_the_hints_moves():
    record = asc.play_game([ByTheHint(), *["expert"] * 3], asc.Rules(peak=4), seed=12)
    marks = [m for each in record.rounds for m in marks_in(each, judge(), 0, spares_hints=False)]
    assert len(marks) > 8
    assert [mark for mark in marks if mark.lost] == []


def test_a_loss_is_a_mistake_only_when_it_is_clear_of_its_noise():
    views = asc.ViewBatch.from_views([view_of_hand(asc.Rules(), "AS KS 7H 2D", "9S", [1, 0])] * 40)
    keys, made, better = np.arange(40), np.full(40, 3), np.full(40, 2)
    hasty = judge(1).checked(views, keys, made, better)
    assert (hasty.lost > 0).mean() > 0.8 > 0.3 > hasty.is_mistake.mean()
    assert judge(32).checked(views, keys, made, better).is_mistake.all()
    assert not judge(1).checked(views, keys, better, made).is_mistake.any()


def test_playing_to_win_a_lost_game_falls_back_on_points_and_says_so():
    view = view_of_hand(asc.Rules(), "AS", "9S", [0])
    lost, close = (hint(with_standings(view, [lead, 0, 0, 0], 0), "win") for lead in (200, 0))
    assert (lost.goal, lost.best, lost[1].points) == ("points", (1,), 11)
    assert "0% whatever you do" in lost.remark
    assert (close.goal, close.remark) == ("win", "")


@pytest.mark.parametrize(
    ("bids", "cards", "kind"),
    [
        ([1, 0, 0], "5H", "leading, needing tricks"),
        ([0, 1, 0], "5H", "leading, ducking"),
        ([0, 1, 0], "5H 6H", "following, needing tricks"),
        ([1, 0, 0], "5H 6H", "following, ducking"),
        ([0, 0, 1], "5H 6H 2D", "ruffing or discarding, needing tricks"),
        ([1, 0, 0], "5H 6H 2D", "ruffing or discarding, ducking"),
    ],
)
def test_the_kind_of_a_card(bids, cards, kind):
    *earlier, last = cards.split()
    start = asc.Round.from_hands(TWO_CARDS, ["5H 4C", "6H 7H", "2D 3D"]).after(bids)
    position, made = played(start, " ".join(earlier)), np.array([asc.Card.parse(last)])
    views = asc.ViewBatch.from_views([position.view(position.to_act)])
    assert KINDS[kinds_of(views, made, made)[0]] == kind


def test_a_position_in_words():
    start = asc.Round.from_hands(asc.Rules(3), ["5H 4C AS", "6H 7H 2C", "2D 3D 3C"], turned="9S")
    assert describe(start.bid(2).view(1)) == (
        "Hand 7H 6H 2C; trumps spades (9S turned); 3 players; bids so far 2"
    )
    assert describe(played(start.after([2, 2, 0]), "5H 6H 2D 7H 3D").view(0)) == (
        "Hand AS 4C; trumps spades (9S turned); need 2 more; "
        "trick: opponent 7H (bid 2, won 1), opponent 3D (bid 0, won 0, no hearts), "
        "me (bid 2, won 0)"
    )


def test_advice_explains_itself():
    flags = "--hand", "AS 7H 2D", "--turned", "9S", "--bids", "1,0", "--samples", 200, "--explain"
    assert "each of your cards takes a trick" in ascenseur("advise", *flags).stdout
    for each in json.loads(ascenseur("advise", *flags, "--json").stdout)["bids"]:
        takes, totals = each["takes"], each["totals"]
        assert takes["AS"] == 1 > takes["7H"] > 0 == totals[0]
        assert totals[each["bid"]] == pytest.approx(each["made"])
        assert np.dot(totals, range(4)) == pytest.approx(sum(takes.values()))


def game_of(person, opponents, seed=1, rules=SHORT):
    record = asc.play_game([person, *opponents], rules, seed)
    return attrs.evolve(record, names=("You", *record.names[1:]))


@pytest.mark.slow
def test_a_person_who_plays_as_expert_does_owes_the_rest_to_luck():
    record = game_of("expert", ["heuristic", "random", "textbook"])
    found = rate_seat(record.rounds, record.names, 0)
    assert (found.mean, found.skill, found.is_exact) == (0, 0, True)
    assert found.luck == record.totals[0] - found.par != 0


@pytest.mark.slow
def test_an_opponent_that_cannot_be_foretold_is_flagged():
    record = game_of(Lowest, ["random"] * 3)
    for names in (("You", "Ann", "random", "random"), ("You", "heuristic", "random", "random")):
        assert not rate_seat(record.rounds, names, 0).is_exact


@pytest.mark.slow
def test_a_persons_rating_is_that_of_rate_and_luck_averages_nothing():
    rules = asc.Rules(3, schedule=[2] * 30)
    records = [game_of(Lowest, ["expert"] * 2, seed, rules) for seed in range(12)]
    found = [rate_seat(each.rounds, each.names, 0) for each in records]
    mean, luck = (Estimate.of([getattr(each, name) for each in found]) for name in ("mean", "luck"))
    long_run = asc.rate(Lowest, rules, rounds=6_000, seed=1, samples=4)
    assert max(mean.low, long_run.low) < min(mean.high, long_run.high) < 0
    assert luck.low < 0 < luck.high


@pytest.mark.slow
def test_a_review_rates_the_people_and_not_the_bots(open_page):
    record = game_of("random", ["expert"] * 3, rules=asc.Rules(4, peak=5))
    asc.write_records("game.jsonl", [attrs.evolve(record, names=(HOSTILE_NAME, *record.names[1:]))])
    (rating,) = json.loads(ascenseur("replay", "game.jsonl", "--review", "--json").stdout)[
        "ratings"
    ]
    assert rating["low"] < rating["mean"] < 0
    shown = ascenseur("replay", "game.jsonl", "--review", "--html", "page.html").stdout
    page = open_page(Path("page.html"), 360)
    for text in (shown, page.inner_text("body")):
        assert f"{rating['mean']:+.2f}" in text
        assert "\x1b" not in text
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.slow
def test_a_game_of_two_rounds_gets_words_for_an_interval():
    record = game_of("random", ["expert"] * 3, rules=asc.Rules(4, schedule=[3, 4]))
    asc.write_records("game.jsonl", [record])
    assert "needs more rounds" in ascenseur("replay", "game.jsonl", "--review").stdout
