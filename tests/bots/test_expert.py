import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import attrs
import numpy as np
import pytest
from ascenseur.bots.expert.decisions import ONE, decisions_in
from ascenseur.bots.expert.hand import IS_TRUMP, KEEPS_BID_ALIVE
from ascenseur.bots.expert.network import SHIPPED, SHIPPED_RARE, judge, shipped
from ascenseur.bots.expert.train import train
from ascenseur.bots.expert.training.settings import Settings
from support import SAMPLES, SHORT

import ascenseur as asc
from ascenseur.analysis.check import some_views
from ascenseur.analysis.make_view import view_of_hand
from ascenseur.batch.rounds import RoundBatch

TINY = Settings(iterations=4, decisions=200, width=8, depth=1)


@pytest.fixture(autouse=True)
def few_tables(request, monkeypatch):
    if "torch" in request.fixturenames:
        request.getfixturevalue("torch")
        monkeypatch.setattr("ascenseur.bots.expert.training.trainer.TABLES", 4)
        monkeypatch.setattr("ascenseur.bots.expert.training.learning.BATCH", 200)


def test_the_shipped_network_is_small():
    assert SHIPPED.stat().st_size + SHIPPED_RARE.stat().st_size < 2_000_000


def asked_about(views):
    return decisions_in(
        asc.ViewBatch.from_views(views), shipped().belief_weights, np.full(len(views), 5.0)
    )


@pytest.mark.kernels
def test_outputs_are_identical_in_any_batch():
    views = some_views(asc.Rules(), 2)
    one_by_one = np.vstack([judge(shipped().layers, asked_about([view]))[0] for view in views])
    assert len(one_by_one) > 500
    assert (judge(shipped().layers, asked_about(views))[0] == one_by_one).all()


def test_the_inputs_that_other_code_reads_are_where_it_looks():
    view = view_of_hand(asc.Rules(), "AD TS", "3S", [1, 0, 1, 2], place=4, played="5C 6C 7C")
    assert asked_about([view]).cards[:, [IS_TRUMP, KEEPS_BID_ALIVE]].tolist() == [
        [0, 0],
        [ONE, ONE],
    ]


def test_it_bids_high_and_beats_the_heuristic_in_long_hands():
    rules = asc.Rules(3, schedule=[17])
    rounds = RoundBatch.deal(rules, 1, 0, np.arange(300))
    rounds.play_out(asc.load_bot("expert"))
    assert (rounds.bids >= 7).mean() > 0.1
    assert asc.edge("expert", "heuristic", rules, 300, seed=1, workers=0).low > 1


@pytest.mark.parametrize(
    ("rules", "rare_sizes"),
    [(asc.Rules(3, schedule=[14, 13, 17]), [14, 17]), (asc.Rules(2, deck=16, schedule=[6]), [6])],
)
def test_rare_rounds_have_a_network_of_their_own(rules, rare_sizes):
    views = asc.ViewBatch.from_views(some_views(rules, 2))
    usual, rare = (asc.load_bot(f"expert:weights={w}").act(views) for w in (SHIPPED, SHIPPED_RARE))
    assert (usual != rare).any()
    expected = np.where(np.isin(views.hand_size, rare_sizes), rare, usual)
    assert (asc.load_bot("expert").act(views) == expected).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 4, "tells": None}, "version 4 weights.*upgrade"),
        ({"version": 0}, "not a weights.npz"),
        ({"tells": None}, "not a weights.npz"),
        ({"tells": np.zeros((9, 13))}, "not a weights.npz"),
        ({"weights1": np.zeros((9, 96))}, "not a weights.npz"),
    ],
)
@pytest.mark.parametrize("version", [2, 3])
def test_weights_that_are_newer_or_damaged_are_refused(changes, cause, version):
    arrays = {**np.load(SAMPLES / f"training-v{version}/weights.npz"), **changes}
    np.savez("weights.npz", **{name: each for name, each in arrays.items() if each is not None})
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.load_bot("expert:weights=weights.npz")


def test_playing_loads_no_torch():
    script = (
        "import sys, ascenseur as a; a.play_game(['expert'] * 3); assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.slow
def test_the_network_that_plays_is_the_one_that_learns(torch):
    from ascenseur.bots.expert.training import model
    from ascenseur.bots.expert.training.experience import Experience

    asked = asked_about(some_views(asc.Rules(), 1))
    worth, forecasts = judge(shipped().layers, asked)
    is_open = asked.moves[asked.rows] >= 0
    inputs = asked.tables[: len(asked.rows)], asked.cards, np.diff(asked.first_cards), asked.is_bid
    layers = model.working_copy([torch.tensor(each) for each in shipped().real_valued()])
    learned = [
        each.detach().numpy()
        for each in model.judge(layers, Experience(*inputs, is_open, None, None))
    ]
    for real, whole in ((learned[0][is_open], worth[asked.rows][is_open]), (learned[1], forecasts)):
        assert np.abs(real - whole).mean() < 0.04 * whole.std()


@pytest.mark.slow
def test_training_can_start_from_trained_weights(torch):
    train(Path("run"), Settings(iterations=1, decisions=50, start_from=str(SHIPPED)))
    views = asc.ViewBatch.from_views(some_views(asc.Rules(), 1))
    before, after = (
        asc.load_bot(s).act(views) for s in ("expert", "expert:weights=run/weights.npz")
    )
    assert (before == after).mean() > 0.8
    with pytest.raises(asc.AscenseurError, match="another width"):
        train(Path("other"), Settings(width=8, start_from=str(SHIPPED)))


@pytest.mark.slow
def test_a_short_training_learns(torch):
    train(Path("run"), Settings(iterations=5, decisions=800, width=96, depth=1))
    trained = asc.edge("expert:weights=run/weights.npz", "random", SHORT, 400, seed=1, workers=0)
    assert trained.low > 2


@pytest.mark.slow
def test_a_trained_response_gains_more_than_the_expert_it_starts_from(torch):
    train(Path("run"), Settings(6, 800, against="random", players=2, hand_size=2))
    rules = asc.Rules(2, schedule=[2])
    before, after = (
        asc.research.exploit("random", rules, 40_000, 1, exact=False, responder=spec).gain
        for spec in ("expert", "expert:weights=run/weights.npz")
    )
    assert after > before + 0.1


@pytest.mark.slow
def test_training_for_rare_rounds_deals_only_those(torch):
    from ascenseur.bots.expert.training.curriculum import draw_table

    rng = np.random.default_rng(1)
    views = [draw_table(n, 100, True, rng, rare=True).rounds.views() for n in range(30)]
    assert {each.rules.deck <= 16 for each in views} == {True, False}
    assert all(each.rules.deck <= 16 or each.hand_size.min() >= 14 for each in views)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Settings(against="mine.py"), "unknown built-in bot"),
        (Settings(against="expert", hand_size=14), "from 1 to 13"),
        (Settings(against="expert", objective="win"), "unknown objective"),
        (Settings(players=3), "only for training with --against"),
        (Settings(against="expert", rounds="rare"), "only for training without --against"),
    ],
)
def test_settings_that_make_no_sense_are_refused(torch, settings, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        train(Path("run"), settings)
    assert not Path("run").exists()


@pytest.mark.slow
def test_training_resumes_to_the_same_weights_and_refuses_other_settings(torch):
    train(Path("unbroken"), TINY)
    train(Path("resumed"), TINY, stop_after=2)
    halfway = dict(np.load("resumed/weights.npz"))
    train(Path("resumed"), TINY)
    unbroken, resumed = np.load("unbroken/weights.npz"), np.load("resumed/weights.npz")
    assert all((unbroken[name] == resumed[name]).all() for name in unbroken)
    assert (halfway["bias1"] != resumed["bias1"]).any()
    with pytest.raises(asc.AscenseurError, match="was trained with --iterations 4 --decisions 200"):
        train(Path("resumed"), Settings(iterations=9))
    written, released = (
        torch.load(f"{f}/checkpoint.pt") for f in ("resumed", SAMPLES / "training-v3")
    )
    assert (written["version"], written["settings"]) == (
        4,
        attrs.asdict(Settings(**released["settings"])),
    )


@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.slow
def test_each_version_of_the_weights_and_checkpoint_opens(torch, version):
    sample = SAMPLES / f"training-v{version}"
    shutil.copytree(sample, "run")
    assert len(asc.play_game(["expert:weights=run/weights.npz"] * 4, SHORT).rounds) == 5
    train(Path("run"), attrs.evolve(TINY, rounds="rare") if version == 4 else TINY)
    state = torch.load("run/checkpoint.pt")
    assert state["version"] == 4
    assert (state["iteration"], "teacher" in state) == (4, version < 3)
    for file in sample.iterdir() if version < 3 else []:
        assert Path(f"run/version-{version}", file.name).read_bytes() == file.read_bytes()


@pytest.mark.slow
def test_version_1_weights_play_as_they_did():
    bot = asc.load_bot(f"expert:weights={SAMPLES / 'training-v1/weights.npz'}")
    moves = bot.act(asc.ViewBatch.from_views(some_views(asc.Rules(), 1)))
    assert zlib.crc32(bytes(moves.tolist())) == 2547286946


@pytest.mark.slow
def test_version_2_weights_play_as_they_did_and_hand_other_rules_to_montecarlo():
    bot = asc.load_bot(f"expert:weights={SAMPLES / 'weights-v2.npz'}")
    rules = asc.Rules(4, schedule=[1, 2, 5, 10], no_trump_peak=True)
    assert (
        asc.run_tournament([bot, "random"], rules, 12, 3, workers=0).digest[:12] == "a3e9e0153ac7"
    )
    views = asc.ViewBatch.from_views(some_views(asc.Rules(2, schedule=[3]), 2))
    assert (bot.act(views) == asc.load_bot("montecarlo").act(views)).all()
