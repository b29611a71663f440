import subprocess
from pathlib import Path

import pytest
from support import COMMAND, SAMPLES, ascenseur, refusal

import ascenseur as asc

SMALL = "tournament", "random", "random", "--peak=1", "--games=4"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a device that is always full")
@pytest.mark.parametrize(
    "command", [(*SMALL, "--csv=kept.csv"), ("score", SAMPLES / "long.csv"), ("--help",)]
)
def test_a_full_standard_output_gets_one_line(command):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, *command], stdout=full, stderr=subprocess.PIPE, text=True)
    lines = [line for line in done.stderr.splitlines() if not line.startswith("Compiling")]
    assert lines == ["Error: cannot write to standard output: No space left on device"]
    assert done.returncode == 2
    assert Path("kept.csv").exists() == (command[0] == "tournament")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ((*SMALL, "--records=out", "--csv=./out"), "two outputs would go to"),
        ((*SMALL, "--records=/dev/stdout", "--csv=/dev/stdout"), "two outputs would go to"),
        (("bidding", "zero", "--csv=out", "--html=out"), "two outputs would go to"),
        ((*SMALL, "--out=.", "--csv=manifest.json"), "would damage the run"),
    ],
)
def test_one_output_never_replaces_another(command, cause):
    assert cause in refusal(*command)
    assert not list(Path().iterdir())


def test_records_go_to_standard_output_whole():
    piped = ascenseur(*SMALL, "--seed=1", "--records=/dev/stdout")
    with Path("games.jsonl").open("w") as file:
        subprocess.run(
            [*COMMAND, *SMALL, "--seed=1", "--records=/dev/stdout"], stdout=file, check=True
        )
    assert Path("games.jsonl").read_text() == piped.stdout
    assert len(list(asc.read_records("games.jsonl"))) == 4
    assert "Digest" in piped.stderr


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_mode(mode):
    Path("games.jsonl").touch()
    Path("games.jsonl").chmod(mode)
    asc.write_records("games.jsonl", asc.read_records(SAMPLES / "game-v1.jsonl"))
    assert Path("games.jsonl").stat().st_mode & 0o777 == mode


def test_a_tilde_is_the_home_folder_in_every_path(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    (home / "rules.toml").write_text("peak = 1")
    (home / "cup.toml").write_text('bots = ["random", "random"]\ngames = 4\nout = "~/cup"')
    ascenseur(*SMALL[:3], "--rules=~/rules.toml", "--out=~/league", "--csv=~/table.csv")
    ascenseur("report", "~/league", "--html=~/report.html")
    ascenseur("tournament", "~/cup.toml", "--records=~/games.jsonl")
    made = {"league", "table.csv", "report.html", "cup", "games.jsonl"}
    assert {path.name for path in home.iterdir()} == made | {"rules.toml", "cup.toml"}
    assert not list(tmp_path.rglob("~"))


def test_the_default_workers_keep_within_a_containers_quota(monkeypatch):
    import builtins
    import io
    import os

    from ascenseur.runtime.workers import worker_count

    quota, real_open, exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == quota or exists(path))
    for text, workers in (("max 100000", 64), ("200000 100000", 2)):
        with monkeypatch.context() as patch:
            patch.setattr(
                builtins,
                "open",
                lambda path, *more, text=text, **named: (
                    io.StringIO(text) if path == quota else real_open(path, *more, **named)
                ),
            )
            assert worker_count(None) == workers
