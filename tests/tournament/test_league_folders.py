"""What a league's folder may hold, and what each entrant gets of it."""

import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from leagues import BOT, SEED, contents, grade, hand_in, ignores_faults, league, standing, write
from support import ROOT, ascenseur

import ascenseur as asc
from ascenseur.runtime import submissions

pytestmark = ignores_faults
PROGRAM = (ROOT / "examples" / "exec_bot.py").read_text()
LISTS_ITS_COPY = "import pathlib; print(*sorted(p.as_posix() for p in pathlib.Path().rglob('*')))"


def files_seen(result, name):
    (line,) = set(result.log(name).splitlines())
    return line.split()


def test_nothing_in_a_folder_vanishes():
    for name in (
        "UP.PY",
        "bot.py.txt",
        "nest/inner/bot.py",
        "two/a/bot.py",
        "two/b/bot.py",
        "_old",
    ):
        hand_in(name)
    hand_in("user", top="import tools")
    subclass = "class Mine(Bot):\n    def bid(self, view): return view.legal_bids[0]"
    write("subs/kin.py", BOT.format(top="", body="", step="1 / 0") + subclass)
    for name in ("bot.ipynb", "eve.zip", "tools.py", "README.md", "fay/work.ipynb", "data/w.json"):
        write(f"subs/{name}", "")
    write("subs/.DS_Store", "")
    result = league(games=4, out="run")
    assert result.names[:-1] == ("UP", "kin", "nest", "user")
    assert [each.faults for each in result.standings] == [0] * 4
    advice = {
        "bot.ipynb": "notebook",
        "bot.py.txt": "rename it bot.py",
        "eve.zip": "unpack",
        "fay": "notebook",
        "two": "several files named bot.py",
    }
    assert [each.name for each in result.set_aside] == list(advice)
    assert all(advice[each.name] in each.reason for each in result.set_aside)
    assert result.passed_over == ("README.md", "_old.py", "data", "tools.py")
    assert "README.md, _old.py, data, tools.py" in str(asc.read_run("run"))


def test_a_copy_holds_the_entrants_own_files_and_the_shared_ones():
    hand_in("ann", top="import tools, kit.parts\n" + LISTS_ITS_COPY)
    hand_in("bo/bot.py", top=LISTS_ITS_COPY)
    hand_in("rival")
    write("subs/tools.py", "import inner")
    write("subs/broken.py", "class Bot(:")
    write("subs/league.toml", f"bots = ['.']\nseed = {SEED}")
    for name in ("inner.py", "botless.py", "kit/parts.py", "data/w.json", ".secret", "bo/own.txt"):
        write(f"subs/{name}", "")
    league(["random"], 4, out="subs/data/week0")
    result = league(games=4, out="subs/week1")
    shared = ["data", "data/w.json", "inner.py", "kit", "kit/parts.py", "tools.py"]
    assert files_seen(result, "ann") == ["ann.py", *shared]
    assert files_seen(result, "bo") == ["bot.py", "own.txt"]
    assert [each.name for each in result.set_aside] == ["botless", "broken"]
    assert league(games=8, out="subs/week1").games_played == 3 * 4


def test_an_entrant_that_imports_a_rival_is_told_why_it_cannot():
    hand_in("ann")
    write("subs/eve.py", "import ann\nclass Mine(ann.Bot): pass")
    (set_aside,) = league(games=4).set_aside
    assert "No module named 'ann'" in set_aside.reason
    assert "start its name with _" in set_aside.reason


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_a_link_brings_nothing_from_outside_into_a_copy(tmp_path):
    hand_in("ann/bot.py")
    hand_in("eve/bot.py", top=LISTS_ITS_COPY)
    write("subs/eve/own.txt", "")
    links = {"rival": "../ann/bot.py", "folder": tmp_path, "loop": ".", "fine": "own.txt"}
    for name, target in links.items():
        Path("subs/eve", name).symlink_to(target)
    os.mkfifo("subs/eve/pipe")
    assert files_seen(league(games=4, out="run"), "eve") == ["bot.py", "fine", "own.txt"]


def test_a_copy_past_the_limit_is_set_aside_and_shared_files_past_it_are_refused():
    hand_in("ann")
    hand_in("big/bot.py")
    with Path("subs/big/table.bin").open("wb") as file:
        file.truncate(submissions.MAX_BYTES + 1)
    assert "may come to 500 MB" in str(*league(games=4).set_aside)
    shutil.move("subs/big/table.bin", "subs")
    with pytest.raises(asc.AscenseurError, match=r"cannot share .* limit at table.bin"):
        league(games=4)


CACHES_A_TABLE = """
import pathlib
table = pathlib.Path("table.json")
if not table.exists(): table.write_text("{}")
STEP = int(table.read_text())
pathlib.Path("model.json").write_text("overwritten")
"""


def test_entrants_that_write_files_of_one_name_keep_their_grades_and_change_nothing():
    write("subs/model.json", "ann's")
    hand_in("bo", "STEP", CACHES_A_TABLE.format(-1))
    alone = league()
    hand_in("ann", "STEP", CACHES_A_TABLE.format(0))
    before = contents("subs")
    together = league()
    assert grade(together, "bo") == grade(alone, "bo") != grade(together, "ann")
    ascenseur("check", "subs", "--players=2", "--peak=1")
    assert contents("subs") == before
    league(games=4, trust=True)
    assert Path("subs/model.json").read_text() == "overwritten"


def test_an_edit_during_a_run_reaches_none_of_its_games():
    hand_in("ann", 0)
    before = league()
    assert league(progress=lambda *_: hand_in("ann", 1)).digest == before.digest


@pytest.mark.parametrize("trust", [False, True])
def test_a_program_enters_by_its_bot_toml(trust):
    write("subs/cy/program.py", PROGRAM)
    write("subs/cy/bot.toml", f"command = {shlex.join([sys.executable, 'program.py'])!r}")
    write("subs/di/src/bot.js", "")
    write("subs/ed/bot", "#!/bin/sh")
    write("subs/fay/bot.toml", "comand = 'node bot.js'")
    result = league(games=4, trust=trust)
    by_command = "exec:" + shlex.join([sys.executable, "subs/cy/program.py"])
    assert result.digest == league({"cy": by_command}, 4).digest
    assert standing(result, "cy").faults == 0
    reasons = {each.name: each.reason for each in result.set_aside}
    assert ["bot.toml" in reasons[name] for name in ("di", "ed")] == [True, True]
    assert "did you mean command" in reasons["fay"]
    assert result.passed_over == ()


def test_a_program_that_is_entered_by_name_too_is_ranked_and_not_also_set_aside():
    hand_in("ann")
    write("subs/cy/bot.sh", PROGRAM)
    command = "exec:" + shlex.join([sys.executable, "subs/cy/bot.sh"])
    for name in ("cy", "other"):
        result = league(["subs", f"{name}={command}"], 4)
        assert (result.names[:2], result.set_aside, result.passed_over) == (("ann", name), (), ())


def test_an_author_can_check_a_programs_folder_or_its_bot_toml():
    write("cy/program.py", PROGRAM)
    write("cy/bot.toml", f"command = {shlex.join([sys.executable, '-S', 'program.py'])!r}")
    assert ascenseur("check", "cy", "--players=2", "--peak=1").stdout.split()[:2] == ["ok", "cy:"]
    assert league(["cy/bot.toml"], 4).names[0] == "cy"
