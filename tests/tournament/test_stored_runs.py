import errno
import hashlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from faulty_bots import Raises
from support import COMMAND, HOSTILE_NAME, ROOT, SAMPLES, SHORT, Cautious, processes_in, wait_until

import ascenseur as asc
from ascenseur.tournament import dispatch
from ascenseur.tournament.report import report_page
from ascenseur.tournament.store import folder as store

pytestmark = pytest.mark.filterwarnings("ignore::ascenseur.tournament.faults.FaultWarning")
BOTS = ["heuristic", "random", Raises]
SLOW = [f"{ROOT}/tests/support.py:Dicey", "heuristic"]


def run(games=200, bots=BOTS, **settings):
    return asc.run_tournament(
        bots, **{"rules": SHORT, "seed": 1, "workers": 0, **settings}, games=games
    )


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def parts():
    return sorted(Path("run").glob("rounds/*"))


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 40)
    monkeypatch.setattr(store, "_ROWS_PER_PART", 1)


@pytest.mark.kernels
def test_the_parts_hold_a_row_for_each_seat_of_each_round(small_parts):
    result, rows = run(out="run"), pq.read_table("run/rounds").to_pylist()
    assert len(rows) == 200 * 5 * 4
    assert (
        sum(bool(row["faults"]) for row in rows)
        == max(each.faults for each in result.standings)
        > 0
    )
    records = list(run().records())
    assert list(asc.read_run("run").records()) == records
    for row in rows:
        record, seat = records[row["game"]], row["seat"]
        finished = record.rounds[row["round"]]
        assert (row["bot"], row["turned"]) == (record.names[seat], finished.turned)
        assert row["trump"] == (finished.trump and str(finished.trump))
        assert (row["bid"], row["tricks"]) == (finished.bids[seat], finished.tricks_won[seat])
        assert (row["points"], row["position"] == 4) == (
            finished.scores[seat],
            seat == finished.dealer,
        )
        assert row["cards"] == [card for by, card in finished.plays if by == seat]


def test_a_run_extends_shrinks_and_fills_its_gaps_with_the_stored_seed(small_parts):
    run(100, out="run")
    assert run(200, out="run", seed=None).digest == run(200).digest
    before = contents("run")
    shorter = run(60, out="run")
    assert (shorter.digest, len(list(shorter.records())), contents("run")) == (
        run(60).digest,
        60,
        before,
    )
    parts()[1].unlink()
    with pytest.raises(asc.AscenseurError, match="lacks the part"):
        asc.read_run("run")
    assert run(200, out="run").digest == asc.read_run("run").digest == run(200).digest


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.slow
def test_a_run_stopped_at_random_moments_resumes_to_the_same_digest(stop, tmp_path):
    command = [
        *COMMAND,
        "tournament",
        *SLOW,
        "--peak=3",
        "--games=12000",
        "--seed=1",
        "--out=run",
        "--json",
    ]
    rng = random.Random(int(stop))
    for _ in range(2):
        had = len(parts())
        with subprocess.Popen([*command, "--workers=2"], stderr=subprocess.PIPE) as process:
            wait_until(lambda: len(parts()) > had)  # noqa: B023
            time.sleep(rng.random() / 10)
            process.send_signal(stop)
            assert b"Traceback" not in process.communicate()[1]
        assert process.returncode == (130 if stop == signal.SIGINT else -9)
        wait_until(lambda: not processes_in(tmp_path), 10)
    kept = asc.read_run("run")
    resumed = run(kept.games + 40, SLOW, out="run")
    assert resumed.digest == run(kept.games + 40, SLOW).digest


def test_a_full_disk_is_named_and_loses_nothing(small_parts, monkeypatch):
    write_part = store.write_part

    def fills_up(played, manifest, path):
        write_part(played, manifest, path)
        if len(parts()) == 2:
            os.truncate(path, 100)
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(asc.AscenseurError, match="No space left"):
        patch.setattr(store, "write_part", fills_up)
        run(out="run")
    assert (len(parts()), list(Path("run").glob(".*.partial"))) == (2, [])
    assert run(out="run").digest == run().digest


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed 1, not 2"),
        ({"rules": asc.Rules(peak=2)}, "with rules"),
        ({"bots": {"a": "mine.py:Cautious", "c": "heuristic"}}, "with names"),
        (
            {"bots": {"a": "mine.py:Cautious", "b": "heuristic:eager=0"}},
            r"other parameters \(eager\)",
        ),
        ({}, r"files of a have changed \(mine.py\)"),
    ],
)
def test_a_folder_from_other_settings_or_code_is_refused_untouched(change, message):
    bots = {"a": "mine.py:Cautious", "b": "heuristic"}
    source = "class Cautious:\n def bid(s, v): return v.legal_bids[0]\n"
    source += " def play(s, v): return v.legal_cards[0]"
    Path("mine.py").write_text(source)
    run(8, bots, out="run")
    Path("mine.py").write_text(source if change else source.replace("[0]", "[-1]"))
    before = contents("run")
    with pytest.raises(asc.AscenseurError, match=message):
        run(16, **{"bots": bots, **change}, out="run")
    assert contents("run") == before


def test_other_folders_that_are_refused():
    Path("notes").mkdir()
    Path("notes/mine.txt").write_text("mine")
    with pytest.raises(asc.AscenseurError, match="holds other files"):
        run(out="notes")
    with pytest.raises(asc.AscenseurError, match="another run is writing"):
        run(out="run", progress=lambda *_: run(out="run"))
    run(out="run")
    parts()[0].write_bytes(parts()[0].read_bytes()[:-50])
    with pytest.raises(asc.AscenseurError, match="If it is damaged, delete it"):
        asc.read_run("run")
    Path("run/manifest.json").write_text(json.dumps({"format": "ascenseur-run", "version": 5}))
    with pytest.raises(asc.AscenseurError, match="upgrade"):
        asc.read_run("run")


def test_the_version_1_sample_opens():
    shutil.copytree(SAMPLES / "run-v1", "run")
    result = asc.read_run("run")
    moves = hashlib.sha256(b"".join(part.moves.tobytes() for part in result.parts()))
    assert moves.hexdigest() == "5bbb81943b498c055ac9ca51ed40f6bc37a0a62a3955b2de96186cb9c9bda5c0"
    assert result.digest == "5c5177a975379b32aef0da3a1c5f74655e9631173f356e685a9cf466f6e32586"
    assert [(s.name, s.withdrawn) for s in result.standings][-1] == ("CallsExit", True)
    assert sum(len(record.faults) for record in result.records()) > 0


@pytest.mark.parametrize("width", [1100, 360])
def test_the_report_fits_its_window_and_keeps_names_as_text(open_page, width):
    result = run(bots={HOSTILE_NAME: Raises, "Ирина": "heuristic", "c": Cautious})
    Path("report.html").write_text(report_page(result), encoding="utf-8")
    page = open_page(Path("report.html"), width)
    text = page.inner_text("body")
    assert "<img src=x onerror=alert(1)>" in text
    assert f"{result.standings[0].mean_score:.1f}" in text
    assert "ZeroDivisionError" in text
    assert (page.locator("img, script").count(), page.locator("svg").count()) == (0, 2)
    assert page.locator(".bar").count() == 3
    assert page.locator("#head-to-head tbody td").count() == 9
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_version_3_sample_opens():
    assert json.loads((SAMPLES / "league-v3" / "manifest.json").read_text())["version"] == 3
    result = asc.read_run(SAMPLES / "league-v3")
    assert {each.name: each.repeatable for each in result.standings} == {"ann": True, "bo": False}
    assert (result.passed_over, result.log("ann")) == (("notes.md",), "ready\n")
