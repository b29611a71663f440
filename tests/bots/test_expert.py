import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ascenseur.bots.expert.features import ONE, features
from ascenseur.bots.expert.network import LEVELS, SHIPPED, shipped
from ascenseur.bots.expert.train import Settings, train
from support import SAMPLES, SHORT

import ascenseur as asc
from ascenseur.tournament.contract import some_views

TINY = Settings(iterations=4, decisions=200, width=8, depth=1)


def test_the_shipped_network_is_small_and_its_sums_are_exact_in_float32():
    assert SHIPPED.stat().st_size < 2_000_000
    for layer in shipped().layers:
        assert (layer.weights == np.rint(layer.weights)).all()
        assert np.abs(layer.weights).sum(axis=0, dtype=np.float64).max() * LEVELS < 2**24


def test_outputs_are_identical_in_any_batch():
    inputs, _ = features(asc.ViewBatch.from_views(some_views(asc.Rules(), 2)))
    one_by_one = np.vstack([shipped()(inputs[row : row + 1]) for row in range(len(inputs))])
    assert (shipped()(inputs) == one_by_one).all()


def test_playing_loads_no_torch():
    script = (
        "import sys, ascenseur as a; a.play_game(['expert'] * 3); assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_quantising_keeps_the_outputs(torch):
    from ascenseur.bots.expert import ppo

    torch.manual_seed(0)
    model = ppo.new_model(64, 2)
    torch.nn.init.orthogonal_(model[-1].weight)
    inputs, _ = features(asc.ViewBatch.from_views(some_views(SHORT, 1)))
    exact = model(torch.from_numpy(inputs).float() / ONE).detach().numpy()
    assert np.abs(ppo.quantised(model.state_dict())(inputs) - exact).max() < 0.05 * exact.std()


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


def test_the_version_1_weights_and_checkpoint_open(torch):
    import shutil

    shutil.copytree(SAMPLES / "training-v1", "run")
    assert len(asc.play_game(["expert:weights=run/weights.npz"] * 4, SHORT).rounds) == 5
    train(Path("run"), TINY)
    assert torch.load("run/checkpoint.pt")["iteration"] == 4
