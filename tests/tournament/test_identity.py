"""A stored run never blends two versions of a bot, and counts each block once."""

import importlib
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support import SAMPLES, SHORT, ascenseur, refusal

import ascenseur as asc
from ascenseur.runtime.client import BotClient
from ascenseur.tournament import dispatch
from ascenseur.tournament.store import folder

BOT = """
from pathlib import Path
from . import LEVEL

class Bot:
    def __init__(self):
        self.weight = int(Path(__file__).with_name("weight.txt").read_text())
    def bid(self, view):
        if view.round_index == 2:
            late = __import__("importlib").import_module("late").LATE + int(open("book.txt").read())
            open("log.txt", "a").write(open("log.txt").read()[-1:] + ".")
        return view.legal_bids[(LEVEL + self.weight) % len(view.legal_bids)]
    def play(self, view):
        return view.legal_cards[0]
    def unused(self):
        import plots
"""
FILES = {
    "club/__init__.py": "LEVEL = 0",
    "club/bot.py": BOT,
    "club/weight.txt": "0",
    "late.py": "LATE = 0",
    "book.txt": "0",
    "plots.py": "0",
}


def write_files(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def command(spec, games, workers=1):
    return (
        "tournament",
        spec,
        "random",
        "--peak=3",
        f"--games={games}",
        "--out=run",
        f"--workers={workers}",
    )


@pytest.mark.parametrize(("spec", "workers"), [("club.bot:Bot", 1), ("main.py:Bot", 0)])
def test_a_change_to_any_file_that_a_bot_ran_on_is_refused_by_name(spec, workers):
    write_files(FILES | {"main.py": "from club.bot import Bot"})
    ascenseur(*command(spec, 4, workers))
    for name in ("club/__init__.py", "club/weight.txt", "late.py", "book.txt"):
        Path(name).write_text(FILES[name].replace("0", "11"))
        message = refusal(*command(spec, 8, workers))
        assert "of Bot have changed" in message
        assert name in message
        Path(name).write_text(FILES[name])
    Path("plots.py").write_text("never imported")
    assert "8 games" in ascenseur(*command(spec, 8, workers)).stdout


def test_a_class_that_was_imported_earlier_is_known_by_its_package(monkeypatch, tmp_path):
    write_files(FILES)
    monkeypatch.syspath_prepend(tmp_path)
    bot = importlib.import_module("club.bot").Bot
    asc.run_tournament([bot, "random"], SHORT, 4, 1, workers=0, out="run")
    Path("club/__init__.py").write_text("LEVEL = 11")
    with pytest.raises(asc.AscenseurError, match=r"Bot have changed \(club/__init__.py\)"):
        asc.run_tournament([bot, "random"], SHORT, 8, 1, workers=0, out="run")


def test_a_file_that_changes_between_workers_stops_the_run(monkeypatch):
    write_files(FILES | {"main.py": "from club.bot import Bot"})
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 4)

    def with_a_new_process_each_time(guest):
        guest.close()
        guest.used = {}
        guest.load()

    def edit(done, wanted):
        Path("club/__init__.py").write_text("LEVEL = " + "1" * done + "0")

    monkeypatch.setattr(BotClient, "new_games", with_a_new_process_each_time)
    with pytest.raises(asc.AscenseurError, match=r"Bot uses .*club/__init__.py, which has changed"):
        asc.run_tournament(["main.py:Bot", "random"], SHORT, 12, 1, workers=1, progress=edit)


def test_a_built_in_bots_weights_and_a_programs_files_count():
    shutil.copy(SAMPLES / "training-v2" / "weights.npz", "mine.npz")
    shutil.copy(SAMPLES.parents[1] / "examples" / "exec_bot.py", "program.py")
    Path("book.txt").write_text("one")
    program = "exec:" + shlex.join([sys.executable, "program.py", "--book=book.txt"])
    bots = {"net": "expert:weights=mine.npz", "program": program}
    asc.run_tournament(bots, SHORT, 4, 1, workers=0, out="run")
    Path("book.txt").write_text("two")
    with pytest.raises(asc.AscenseurError, match=r"program have changed \(./book.txt"):
        asc.run_tournament(bots, SHORT, 8, 1, workers=0, out="run")
    shutil.copy(SAMPLES / "training-v1" / "weights.npz", "mine.npz")
    with pytest.raises(asc.AscenseurError, match=r"net have changed \(./mine.npz"):
        asc.run_tournament(bots, SHORT, 8, 1, workers=0, out="run")


def test_a_run_of_an_earlier_releases_built_in_bots_opens_and_is_not_resumed():
    shutil.copytree(SAMPLES / "built-in-v1", "run")
    stored, bots = asc.read_run("run"), ["heuristic", "random"]
    with pytest.raises(asc.AscenseurError, match="changed"):
        asc.run_tournament(bots, stored.rules, 2 * stored.games, stored.seed, workers=0, out="run")
    assert asc.read_run("run").digest == stored.digest


def test_a_run_from_before_files_were_recorded_resumes():
    shutil.copytree(SAMPLES / "resumable-v1", "event")
    bots = {"a": "event/bot.py:Bot", "b": "event/bot.py:Bot:step=2"}
    resumed = asc.run_tournament(bots, SHORT, 8, workers=0, out="event/run")
    assert resumed.digest == asc.run_tournament(bots, SHORT, 8, 1, workers=0).digest
    Path("event/level.py").write_text("LEVEL = 22")
    with pytest.raises(asc.AscenseurError, match="of a have changed"):
        asc.run_tournament(bots, SHORT, 12, workers=0, out="event/run")


def run(out, games=300, seed=1, bots=("heuristic", "random")):
    return asc.run_tournament(bots, SHORT, games, seed, workers=0, out=out)


def test_overlapping_parts_count_each_block_once(monkeypatch):
    monkeypatch.setattr(folder, "_ROWS_A_PART", 1)
    for out, size in (("run", 28), ("other", 44)):
        monkeypatch.setattr(dispatch, "_MOST_GAMES", size)
        run(out)
    shutil.copytree("other/rounds", "run/rounds", dirs_exist_ok=True)
    plain = run(None)
    for result in (run("run"), asc.read_run("run")):
        assert (result.games, result.digest) == (300, plain.digest)
        assert result.standings[0].mean_score == plain.standings[0].mean_score
        assert [result.record(n) for n in (45, 299)] == [plain.record(n) for n in (45, 299)]
    assert run("run", 400).digest == run(None, 400).digest


@pytest.mark.parametrize(
    "change", [{"seed": 2}, {"bots": {"heuristic": "random", "random": "random"}}]
)
def test_a_part_of_another_run_is_refused(change):
    run("run", 4)
    run("other", 4, **change)
    shutil.copytree("other/rounds", "run/rounds", dirs_exist_ok=True)
    with pytest.raises(asc.AscenseurError, match="from a run with other settings or bots"):
        asc.read_run("run")
