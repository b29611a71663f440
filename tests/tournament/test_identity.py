"""A stored run never blends two versions of a bot, and counts each block once."""

import importlib
import json
import shlex
import shutil
import sqlite3
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from leagues import grade, hand_in, league, write
from support import SAMPLES, SHORT, Cautious, ascenseur, refusal

import ascenseur as asc
from ascenseur.runtime.client import BotClient
from ascenseur.tournament import dispatch
from ascenseur.tournament.store import folder
from ascenseur.tournament.store.manifest import Manifest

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

    def with_a_new_process_each_time(client):
        client.close()
        client.load()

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


def test_a_run_of_an_earlier_heuristic_opens_and_is_not_resumed():
    shutil.copytree(SAMPLES / "built-in-v1", "run")
    stored, bots = asc.read_run("run"), ["heuristic", "random"]
    with pytest.raises(asc.AscenseurError, match="heuristic has changed"):
        asc.run_tournament(bots, stored.rules, 2 * stored.games, stored.seed, workers=0, out="run")
    assert asc.read_run("run").digest == stored.digest


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        (
            ("heuristic:spoil=1,finesse=0.5", {"spoil": "1", "finesse": "0.5"}),
            ("heuristic:spoil=1,correction=0.5", {"spoil": "1", "correction": "0.5"}),
        ),
        (
            ("heuristic", {"correction": "1.0", "finesse": "None"}),
            ("heuristic", {"correction": "1.0"}),
        ),
        (
            ("montecarlo:rollout=(heuristic:finesse=0)", {"rollout": "heuristic:finesse=0"}),
            ("montecarlo:rollout=(heuristic:correction=0)", {"rollout": "heuristic:correction=0"}),
        ),
        (("mine.py:finesse=2", {"finesse": "2"}), ("mine.py:finesse=2", {"finesse": "2"})),
    ],
)
def test_the_heuristics_finesse_is_read_as_its_correction(stored, read):
    shutil.copytree(SAMPLES / "built-in-v1", "run")
    data = json.loads(Path("run/manifest.json").read_text())
    data["bots"][0]["spec"], data["bots"][0]["parameters"] = stored
    Path("run/manifest.json").write_text(json.dumps(data))
    bot = Manifest.read(Path("run")).bots[0]
    assert (bot.spec, bot.parameters) == read
    assert asc.read_run("run").digest == asc.read_run(SAMPLES / "built-in-v1").digest


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("version", [1, 2, 3, 4])
@pytest.mark.slow
def test_a_league_of_each_version_opens_reports_resumes_and_goes_on_to_its_next_round(version):
    shutil.copytree(SAMPLES / f"resumable-league-v{version}", ".", dirs_exist_ok=True)
    assert json.loads(Path("run/manifest.json").read_text())["version"] == version
    stored = asc.read_run("run")
    settings = {"workers": 1, "memory_limit": 500 if version == 3 else None}
    settings["field"] = "random" if version > 1 else None
    ascenseur("report", "run", "--authors")
    assert str(stored.seed) not in Path("run/report-ann.html").read_text("utf-8")

    resumed = asc.run_tournament("subs", stored.rules, 12, out="run", **settings)
    fresh = asc.run_tournament("subs", stored.rules, 12, stored.seed, **settings)
    assert 0 < resumed.games_played == fresh.games - stored.games
    assert resumed.digest == fresh.digest == asc.read_run("run").digest
    updated = asc.run_tournament("subs", stored.rules, 4, out="run", update=True, **settings)
    assert {s.previous_score for s in updated.standings} == {s.mean_score for s in fresh.standings}


def test_a_run_whose_namesakes_were_numbered_resumes_under_those_names():
    shutil.copytree(SAMPLES / "namesakes-v1", ".", dirs_exist_ok=True)
    resumed = asc.run_tournament(["main/my_bot.py", "test/my_bot.py"], SHORT, 8, out="run")
    assert (resumed.names, resumed.games_played) == (("my_bot", "my_bot#2"), 4)


READERS = {
    "sqlite": (
        "import sqlite3; [(STEP,)] = sqlite3.connect('book').execute('pragma user_version')",
        lambda step: sqlite3.connect("subs/book").execute(f"pragma user_version = {step}"),
    ),
    "parquet": (
        "import pyarrow.parquet as pq; STEP = pq.ParquetFile('book').read()['step'][0].as_py()",
        lambda step: pq.write_table(pa.table({"step": [step]}), "subs/book"),
    ),
    "a file that was missing": (
        "import os; STEP = os.path.exists('book')",
        lambda step: step and Path("subs/book").touch(),
    ),
}


@pytest.mark.parametrize("kind", READERS)
@pytest.mark.slow
def test_a_change_that_no_audit_event_shows_is_refused_and_an_update_takes_it(kind):
    top, save = READERS[kind]
    bot = hand_in("reader", "STEP", top)
    save(0)
    league([bot], 8, out="by name")
    league(games=8, out="from a folder")
    save(1)
    with pytest.raises(asc.AscenseurError, match=r"reader (has|have) changed"):
        league([bot], 16, out="by name")
    with pytest.raises(asc.AscenseurError, match=r"files of reader have changed \(book\)"):
        league(games=16, out="from a folder")
    updated = league(games=8, out="from a folder", update=True)
    assert grade(updated, "reader") == grade(league({"reader": hand_in("one", 1)}, 8), "reader")


def test_a_bot_that_wraps_a_built_in_one_is_refused_once_that_plays_otherwise(monkeypatch):
    write("wraps.py", "from ascenseur.bots import TextbookBot\nclass Wraps(TextbookBot): pass")
    league(["wraps.py"], 8, workers=0, out="run")
    monkeypatch.setattr(asc.bots.TextbookBot, "play", lambda self, view: view.legal_cards[0])
    with pytest.raises(asc.AscenseurError, match="wraps has changed: it now makes another move"):
        league(["wraps.py"], 16, workers=0, out="run")


@pytest.mark.slow
def test_an_object_with_other_settings_is_refused():
    class Stepper(Cautious):
        def __init__(self, step):
            self.step = step

        def bid(self, view):
            return view.legal_bids[self.step]

    league({"a": Stepper(0)}, 4, out="run")
    assert league({"a": Stepper(0)}, 8, out="run").games_played == 4
    with pytest.raises(asc.AscenseurError, match="a has changed"):
        league({"a": Stepper(-1)}, 12, out="run")
    with pytest.raises(asc.AscenseurError, match=r"a had other parameters \(class\)"):
        league({"a": Cautious}, 12, out="run")


def test_a_run_from_before_files_were_recorded_resumes():
    shutil.copytree(SAMPLES / "resumable-v1", "event")
    bots = {"a": "event/bot.py:Bot", "b": "event/bot.py:Bot:step=2"}
    level = Path("event/level.py").read_text()
    Path("event/level.py").write_text("LEVEL = 22")
    with pytest.raises(asc.AscenseurError, match="a has changed: it now makes another move"):
        asc.run_tournament(bots, SHORT, 8, workers=0, out="event/run")
    Path("event/level.py").write_text(level)
    resumed = asc.run_tournament(bots, SHORT, 8, workers=0, out="event/run")
    assert resumed.digest == asc.run_tournament(bots, SHORT, 8, 1, workers=0).digest
    Path("event/level.py").write_text("LEVEL = 22")
    with pytest.raises(asc.AscenseurError, match=r"files of a have changed \(level.py\)"):
        asc.run_tournament(bots, SHORT, 12, workers=0, out="event/run")


def run(out, games=300, seed=1, bots=("heuristic", "random")):
    return asc.run_tournament(bots, SHORT, games, seed, workers=0, out=out)


def test_overlapping_parts_count_each_block_once(monkeypatch):
    monkeypatch.setattr(folder, "_ROWS_PER_PART", 1)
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
