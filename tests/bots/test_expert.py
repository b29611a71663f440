import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from ascenseur.bots.expert.decisions import decisions_in
from ascenseur.bots.expert.features import ONE
from ascenseur.bots.expert.network import LEVELS, SHIPPED, shipped
from ascenseur.bots.expert.train import train
from ascenseur.bots.expert.training.settings import Settings
from scipy.special import log_softmax
from support import SAMPLES, SHORT

import ascenseur as asc
from ascenseur.batch.rounds import RoundBatch
from ascenseur.tournament.contract import some_views

TINY = Settings(iterations=4, decisions=200, width=8, depth=1)


def test_the_shipped_network_is_small_and_its_sums_are_exact_in_float32():
    assert SHIPPED.stat().st_size < 2_000_000
    for layer in shipped().layers:
        assert (layer.weights == np.rint(layer.weights)).all()
        assert np.abs(layer.weights).sum(axis=0, dtype=np.float64).max() * LEVELS < 2**24


def logits_of(views):
    return shipped().logits(decisions_in(asc.ViewBatch.from_views(views), shipped().tells))


def test_outputs_are_identical_in_any_batch():
    views = some_views(asc.Rules(), 2)
    one_by_one = np.vstack([logits_of([view]) for view in views])
    assert len(one_by_one) > 500
    assert (logits_of(views) == one_by_one).all()


def test_it_bids_high_and_makes_it_in_long_hands():
    rules = asc.Rules(3, schedule=[17])
    bids, made = {}, {}
    for spec in ("expert", "heuristic"):
        rounds = RoundBatch.deal(rules, 1, 0, np.arange(300))
        rounds.play_out(asc.load_bot(spec))
        bids[spec], made[spec] = rounds.bids, (rounds.bids == rounds.tricks_won).mean()
    assert (bids["expert"] >= 7).mean() > 0.1
    assert made["expert"] > made["heuristic"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 3, "tells": None}, "version 3 weights.*upgrade"),
        ({"version": 0}, "not a weights.npz"),
        ({"tells": None}, "not a weights.npz"),
        ({"tells": np.zeros((9, 13))}, "not a weights.npz"),
        ({"weights1": np.zeros((9, 96))}, "not a weights.npz"),
    ],
)
def test_weights_that_are_newer_or_damaged_are_refused(changes, cause):
    arrays = {**np.load(SAMPLES / "training-v2/weights.npz"), **changes}
    np.savez("weights.npz", **{name: each for name, each in arrays.items() if each is not None})
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.load_bot("expert:weights=weights.npz")


def test_playing_loads_no_torch():
    script = (
        "import sys, ascenseur as a; a.play_game(['expert'] * 3); assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_quantising_keeps_the_outputs(torch):
    from ascenseur.bots.expert.training.model import judge, new_model, quantised

    torch.manual_seed(0)
    model = new_model(64, 2)
    torch.nn.init.orthogonal_(model[-1].weight)
    asked = decisions_in(asc.ViewBatch.from_views(some_views(SHORT, 1)), shipped().tells)
    exact = model(torch.from_numpy(asked.inputs).float() / ONE).detach().numpy()
    network = quantised(model.state_dict())
    errors = (network(asked.inputs) - exact) / exact.std()
    # Each of three layers rounds its weights to 8 bits, for about 0.7% of error.
    assert errors.std() < 0.015
    assert np.abs(errors).max() < 6 * errors.std()

    legal = asked.moves[asked.rows] >= 0
    learned, _ = judge(model, *map(torch.from_numpy, (asked.inputs, asked.traits, legal)))
    played = log_softmax(np.where(legal, network.logits(asked), -np.inf), axis=1)
    assert np.abs(played - learned.detach().numpy())[legal].max() < 0.1 * played[legal].std()


def test_illegal_choices_get_no_chance_however_low_the_legal_logits_drift(torch):
    from ascenseur.bots.expert.training.model import judge, new_model

    model = new_model(8, 1)
    torch.nn.init.constant_(model[-1].bias, -200)
    asked = decisions_in(asc.ViewBatch.from_views(some_views(SHORT, 1)), shipped().tells)
    legal = torch.from_numpy(asked.moves[asked.rows] >= 0)
    log_chances, _ = judge(model, *map(torch.from_numpy, (asked.inputs, asked.traits)), legal)
    assert log_chances[~legal].exp().sum() < 1e-9


def test_training_can_start_from_trained_weights(torch):
    train(Path("run"), Settings(iterations=1, decisions=50, start_from=str(SHIPPED)))
    views = asc.ViewBatch.from_views(some_views(asc.Rules(), 1))
    before, after = (
        asc.load_bot(s).act(views) for s in ("expert", "expert:weights=run/weights.npz")
    )
    assert (before == after).mean() > 0.8
    with pytest.raises(asc.AscenseurError, match="another width"):
        train(Path("other"), Settings(width=8, start_from=str(SHIPPED)))


def test_a_short_training_learns(torch):
    train(Path("run"), Settings(iterations=25, decisions=800, width=48, depth=2))
    trained = asc.edge("expert:weights=run/weights.npz", "random", SHORT, 400, seed=1, workers=0)
    assert trained.low > 2


def test_training_resumes_to_the_same_weights_and_refuses_other_settings(torch):
    train(Path("unbroken"), TINY)
    train(Path("resumed"), TINY, stop_after=2)
    halfway = dict(np.load("resumed/weights.npz"))
    train(Path("resumed"), TINY)
    unbroken, resumed = np.load("unbroken/weights.npz"), np.load("resumed/weights.npz")
    assert all((unbroken[name] == resumed[name]).all() for name in unbroken)
    assert (halfway["bias1"] != resumed["bias1"]).any()
    with pytest.raises(asc.AscenseurError, match="was trained with"):
        train(Path("resumed"), Settings(iterations=9))


@pytest.mark.parametrize("version", [1, 2])
def test_each_version_of_the_weights_and_checkpoint_opens(torch, version):
    shutil.copytree(SAMPLES / f"training-v{version}", "run")
    assert len(asc.play_game(["expert:weights=run/weights.npz"] * 4, SHORT).rounds) == 5
    train(Path("run"), TINY)
    assert torch.load("run/checkpoint.pt")["iteration"] == 4


def test_version_1_weights_play_as_they_did():
    bot = asc.load_bot(f"expert:weights={SAMPLES / 'training-v1/weights.npz'}")
    moves = bot.act(asc.ViewBatch.from_views(some_views(asc.Rules(), 1)))
    assert zlib.crc32(bytes(moves.tolist())) == 2547286946
