"""Starting from a position of one's own."""

import json
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import HOSTILE_NAME, ROOT, SHORT, ascenseur, house_rules, positions

import ascenseur as asc
from ascenseur import research
from ascenseur.bidding.advice import view_of_hand


@settings(max_examples=25)
@given(house_rules(), st.integers(0, 999))
def test_the_batch_environment_goes_on_from_given_positions(rules, seed):
    rows = list(positions(asc.Round.deal(rules, seed, totals=range(rules.players)), seed))[::3]
    table = research.BatchEnv(rules, len(rows), seed=1)
    step = table.reset(positions=rows)
    while not step.done:
        masks, observations = step.masks, step.observations
        for row, each in enumerate(rows):
            assert masks[row].any() != each.is_over
            if not each.is_over:
                assert (observations[row] == research.encode(each.view(each.to_act))).all()
                rows[row] = each.after([min(each.legal_bids or each.legal_cards)])
        step = table.step(masks.argmax(axis=1))
    assert step.rewards.tolist() == [list(each.scores) for each in rows]
    assert (table.totals == step.rewards + np.arange(rules.players)).all()


def test_one_position_for_every_row_and_bots_in_some_seats():
    start = asc.Round.deal(SHORT, 1, 2)
    table = research.BatchEnv(SHORT, 50, seed=1, bots=dict.fromkeys([1, 2, 3], "random"))
    step = table.reset(positions=start)
    while not step.done:
        assert (step.seats == 0).all()
        step = table.step(step.masks.argmax(axis=1))
    assert len(np.unique(step.rewards, axis=0)) > 1
    assert table.reset().views.round_index[0] == 0
    with pytest.raises(asc.AscenseurError, match="from seat to bot"):
        research.BatchEnv(bots=["heuristic"])
    for wrong, cause in [([start] * 2, "each of 50"), (asc.Round.deal(asc.Rules(), 1), "rules")]:
        with pytest.raises(asc.AscenseurError, match=cause):
            table.reset(positions=wrong)


def test_advice_in_the_middle_of_a_round():
    flags = "--hand", "AH 3H", "--bids", "0,1,0,0", "--place", 4, "--played", "5H 9H 7H"
    advice = json.loads(ascenseur("advise", *flags, "--json").stdout)
    assert (advice["best"], [each["made"] for each in advice["cards"]][1]) == ("3H", 0)


@pytest.mark.parametrize(
    ("hand", "bids", "place", "cards", "cause"),
    [
        ("AH 3H", [0, 1, 0, 0], 3, "5H 9H 7H", "turn of place 4"),
        ("AH 3H", [0, 1, 0], 4, "5H 9H 7H", "all 4 bids"),
        ("AH 3H", [0, 1, 0, 0], None, "5H 9H 7H", "--place"),
        ("AH 3H", [0, 1, 0, 1], 4, "5H 9H 7H", "hook"),
        ("AH 5H", [0, 1, 0, 0], 4, "5H 9H 7H", "5H is in two places"),
        ("AH", [0, 1, 0, 0], 4, "5H 9H 7H 2H 3H 4H 6H", "turn of place 1"),
        ("AH", [0, 0, 0, 0], 4, "9H 5H 7H 2C 3H 4H 6H", "lacks it"),
        ("AD", [0, 1, 0, 0], 4, "5H 9H 7H 2C 3H 4H 6H", "lacked it"),
    ],
)
def test_positions_that_no_deal_fits(hand, bids, place, cards, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        view_of_hand(asc.Rules(), hand, None, bids, place=place, played=cards)


def test_deals_weighed_by_the_bids():
    hands = ["AS KS", "2H 3H", "2D 3D"]
    view = asc.Round.from_hands(asc.Rules(3), hands, turned="2S").after([2]).view(1)

    def trumps_of_the_bidder(**how):
        deals = asc.sample_deals(view, 1500, **how)
        assert asc.Round.from_view(view, deals[-1]).view(1) == view
        return (deals[:, :1] >> np.arange(39, 52) & 1).sum(axis=1).mean()

    assert trumps_of_the_bidder(inference=True) > trumps_of_the_bidder() + 0.3
    silent = ["heuristic:bidder=zero", "heuristic", "heuristic"]
    assert trumps_of_the_bidder(inference=silent) == pytest.approx(2 * 12 / 49, abs=0.08)


def test_each_seat_is_played_on_by_its_own_bot():
    view, seats = asc.Round.deal(SHORT, 1, 2).view(2), set()

    class Watcher:
        def act(self, views):
            seats.update(views.seat.tolist())
            return asc.load_bot("heuristic").act(views)

    mixed = asc.evaluate_moves(view, 40, ["heuristic", Watcher, "heuristic", Watcher])
    assert (mixed, seats) == (asc.evaluate_moves(view, 40), {1, 3})
    with pytest.raises(asc.AscenseurError, match="each of the 4 seats"):
        asc.evaluate_moves(view, 40, ["heuristic"] * 3)


def test_gymnasium_makes_and_renders_the_environment(capsys):
    env = gymnasium.make("ascenseur.research:Ascenseur-v1", rules=SHORT, render_mode="ansi")
    env.reset(seed=1)
    assert env.render().startswith("Round 1; totals (0, 0, 0, 0). Hand ")
    research.gym_env(SHORT, render_mode="human").reset(seed=1)
    assert capsys.readouterr().out == env.render() + "\n"
    assert research.gym_env(render_mode=None).render_mode is None


@pytest.mark.slow
def test_the_manual_s_masked_policy_trains():
    pytest.importorskip("sb3_contrib")
    page = (ROOT / "docs" / "research.md").read_text()
    Path("ppo.py").write_text(re.search(r"```python ppo.py\n(.*?)```", page, re.DOTALL)[1])
    script = [sys.executable, "-W", "error:an illegal action", "ppo.py"]
    done = subprocess.run(script, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_rounds_and_records_are_short_and_legible():
    game = asc.Game(asc.Rules(2, schedule=[1], trump="none"), 1, [HOSTILE_NAME, "Bo"])
    start = asc.Round.from_hands(game.rules, ["AS", "2S"])
    assert str(start.after([1, 1, asc.Card.parse("AS")])).splitlines() == [
        "Round 1: hands of 1, no trumps",
        "Seat 0: bid 1, took 0, holds nothing",
        "Seat 1 (dealer): bid 1, took 0, holds 2S",
        "Seat 0 led AS",
    ]
    while not game.is_over:
        game = game.move(min(game.round.legal_bids or game.round.legal_cards))
    assert "\x1b" not in str(game.record())
    record = asc.play_game(["random"] * 4, seed=1)
    assert str(record).split()[-7::2] == [str(total) for total in record.totals]
    step = research.BatchEnv(size=200).reset()
    assert all(len(repr(each)) < 120 for each in (record, record.rounds[9], step))
