"""Dask, with workers that have a folder of their own."""

import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster
from faulty_bots import Raises
from leagues import hand_in, league, standing, write
from support import COMMAND, ROOT, SHORT, wait_until

import ascenseur as asc
from ascenseur.runtime import cluster as dask_backend
from ascenseur.runtime.sandbox import landlock_version
from ascenseur.tournament import dispatch

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
SLOW = [f"{ROOT}/tests/support.py:Dicey", "heuristic"]
SAVES = "atexit.register(open, 'seen', 'w')"
LOCAL = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
BOT = """
import os
from pathlib import Path
from helper import STEP

class Bot:
    def bid(self, view):
        assert not Path("only here").exists() or "DASK_PARENT" not in os.environ
        step = STEP + int(Path("weights.txt").read_text()) if view.round_index else 0
        return view.legal_bids[step % len(view.legal_bids)]
    def play(self, view):
        return view.legal_cards[0]
"""


def run(games, bots=SLOW, **settings):
    return asc.run_tournament(bots, SHORT, games, **{"seed": 1, "workers": 0, **settings})


def bots_on(client):
    found = [psutil.Process(pid).children(True) for pid in client.run(os.getpid).values()]
    return [child for children in found for child in children]


@pytest.fixture
def client(tmp_path_factory, monkeypatch):
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("elsewhere"))
        cluster = LocalCluster(n_workers=2, **LOCAL)
    with cluster, Client(cluster) as client:
        yield client


def test_simulate_gives_the_same_table_on_a_cluster(client, monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 16)
    here = asc.simulate(SLOW * 2, SHORT, games=100, seed=1, workers=0)
    assert asc.simulate(SLOW * 2, SHORT, games=100, seed=1, scheduler=client).equals(here)


def test_a_run_that_loses_a_worker_has_the_plain_digest(client, monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 80)
    victims = list(client.run(os.getpid).values())[:1]

    def kill_one(done, wanted):
        if done > 100 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    on_dask = run(1200, scheduler=client.scheduler.address, progress=kill_one)
    assert not victims
    assert on_dask.digest == run(1200).digest
    bots = ["heuristic", Raises]
    assert run(40, bots, scheduler=client).digest == run(40, bots).digest
    wait_until(lambda: not bots_on(client), 10)


def test_files_travel_a_terminated_client_leaves_nothing_and_releases_must_match(
    client, monkeypatch, tmp_path
):
    Path("subs").mkdir()
    files = {"subs/bot.py": BOT, "subs/helper.py": "STEP = 1", "weights.txt": "1", "only here": ""}
    files |= {
        "imported.py": BOT.replace("helper", "steps"),
        "steps.py": "STEP = 2",
        "rules.toml": "peak = 3",
    }
    for name, text in files.items():
        Path(name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    bots = [
        "subs/bot.py:Bot",
        importlib.import_module("imported").Bot,
        f"{tmp_path}/subs/bot.py:Bot",
    ]
    result = run(40, bots, scheduler=client, out="run")
    assert [each.faults for each in result.standings] == [0, 0, 0]
    assert result.digest == run(40, bots).digest
    assert run(44, bots, out="run").games == 44

    command = "tournament subs/bot.py:Bot random --rules rules.toml --games 9999999 --scheduler"
    with subprocess.Popen(
        [*COMMAND, *command.split(), client.scheduler.address], stderr=subprocess.PIPE
    ) as process:
        wait_until(lambda: bots_on(client))
        process.terminate()
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 143
    wait_until(lambda: not bots_on(client), 5)

    client.run(lambda: setattr(dask_backend, "release_digest", lambda: "another"))
    with pytest.raises(asc.AscenseurError, match="another release"):
        run(4, scheduler=client)


def test_a_cluster_without_workers_says_so(monkeypatch):
    monkeypatch.setattr(dask_backend, "SECONDS_WITHOUT_WORKERS", 1)
    with (
        LocalCluster(n_workers=0, **LOCAL) as cluster,
        pytest.warns(UserWarning, match="no workers yet"),
        pytest.raises(asc.AscenseurError, match="has had no workers"),
    ):
        run(4, ["random", "random"], scheduler=cluster.scheduler_address)


def test_a_scheduler_that_dies_gets_a_message_and_the_run_resumes():
    def dask(*arguments):
        module = [sys.executable, "-m", "distributed.cli.dask_" + arguments[0], *arguments[1:]]
        common = [
            "--host=127.0.0.1",
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
            "--scheduler-file=scheduler.json",
        ]
        return subprocess.Popen([*module, *common], stderr=subprocess.DEVNULL)

    with (
        dask("scheduler", "--port=0") as scheduler,
        dask("worker", "--nthreads=1", "--no-nanny") as worker,
    ):
        try:
            wait_until(
                lambda: Path("scheduler.json").exists() and Path("scheduler.json").read_text()
            )
            address = json.loads(Path("scheduler.json").read_text())["address"]
            command = "tournament heuristic random --peak=3 --seed=1 --games=9999999 --out=run"
            with subprocess.Popen(
                [*COMMAND, *command.split(), "--scheduler", address],
                stderr=subprocess.PIPE,
                text=True,
            ) as process:
                wait_until(lambda: list(Path().glob("run/rounds/*")))
                scheduler.kill()
                message = process.communicate(timeout=120)[1]
        finally:
            scheduler.kill()
            worker.kill()
    assert (process.returncode, "Traceback" in message) == (2, False)
    assert "scheduler was lost" in message
    games, bots = asc.read_run("run").games + 4, ["heuristic", "random"]
    assert run(games, bots, out="run").digest == run(games, bots).digest


def test_a_leagues_entrants_are_confined_on_the_workers_too(client, tmp_path):
    write("subs/shared.txt", "1")
    hand_in("ann", "int(open('shared.txt').read())")
    hand_in("eve", body=f"open({str(tmp_path / 'subs/ann.py')!r})")
    hand_in("keeps/bot.py", "os.path.exists('seen')", "import os, atexit\n" + SAVES)
    here = league(games=8)
    there = league(games=8, scheduler=client)
    assert there.digest == here.digest
    assert (standing(there, "ann").faults, standing(there, "keeps").faults) == (0, 0)
    if landlock_version():
        assert "PermissionError" in standing(there, "eve").fault_reports[0].fault.message
    wait_until(lambda: not bots_on(client), 10)


def test_every_file_of_a_release_counts(monkeypatch, tmp_path):
    shutil.copytree(ROOT / "bots", "bots", ignore=shutil.ignore_patterns("__pycache__"))
    digest_now = dask_backend.release_digest.__wrapped__
    released = digest_now()
    monkeypatch.setattr(
        dask_backend, "own_folders", lambda: (ROOT / "ascenseur", tmp_path / "bots")
    )
    assert digest_now() == released
    (tmp_path / "bots/heuristic/correction.npy").write_bytes(b"another")
    assert digest_now() != released
