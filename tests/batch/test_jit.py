import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, in_new_process

from ascenseur import botkit

KERNEL = """
from ascenseur.batch.jit import kernel
from inlined import constant

@kernel
def answer():
    return constant()

print(answer())
"""


def run(constant, **environment):
    source = (
        f"from ascenseur.batch.jit import helper\n@helper\ndef constant():\n    return {constant}\n"
    )
    Path("inlined.py").write_text(source)
    done = subprocess.run(
        [sys.executable, "-B", "main.py"],
        capture_output=True,
        text=True,
        check=True,
        env={**os.environ, **environment},
    )
    return int(done.stdout), "Compiling" in done.stderr


@pytest.mark.slow
def test_the_cache_is_used_until_a_helper_in_another_file_changes():
    Path("main.py").write_text(KERNEL)
    assert [run(1), run(1), run(2)] == [(1, True), (1, False), (2, True)]


@pytest.mark.slow
def test_a_run_says_once_that_its_workers_are_compiling():
    bot = "class Bot:\n    def bid(self, view):\n        return view.legal_bids[answer()]\n"
    bot += "    def play(self, view):\n        return view.legal_cards[answer()]\n"
    Path("inlined.py").write_text(
        "from ascenseur.botkit import helper\nconstant = helper(lambda: 0)"
    )
    Path("bot.py").write_text(KERNEL.replace("print(answer())", bot))
    command = "tournament", "bot.py", "random", "--peak=2", "--games=8", "--workers=2"
    assert [in_new_process(*command).stderr.count("Compiling") for _ in range(2)] == [1, 0]


@pytest.mark.slow
def test_kernels_run_where_no_cache_can_be_written():
    Path("main.py").write_text(KERNEL)
    Path("__pycache__").write_text("a file in the folder's place")
    nowhere = str(Path("__pycache__", "below").absolute())
    assert run(3, HOME=nowhere, XDG_CACHE_HOME=nowhere, NUMBA_CACHE_DIR=nowhere)[0] == 3


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="it has no limit on a file's size")
def test_a_write_that_fails_leaves_no_stale_kernel():
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))"
    source = "import os\nif 'FULL' in os.environ: " + full_disk + KERNEL
    Path("main.py").write_text(source.replace("constant()", "constant() + 1"))
    assert run(0) == (1, True)
    Path("main.py").write_text(source.replace("constant()", "constant() + 1000"))
    assert [run(0, FULL="1"), run(0), run(0)] == [(1000, True), (1000, True), (1000, False)]
    assert len(list(Path("__pycache__").glob("*.nbc"))) == 1


@pytest.mark.slow
def test_a_file_that_is_edited_between_its_import_and_its_first_call_poisons_no_cache():
    edit = "import pathlib\npathlib.Path('inlined.py').write_text({!r})\nprint(answer())"
    edited = "from ascenseur.batch.jit import helper\n@helper\ndef constant():\n    return 2\n"
    Path("main.py").write_text(KERNEL.replace("print(answer())", edit.format(edited)))
    assert [run(1)[0], run(2)[0]] == [1, 2]


@pytest.mark.parametrize("length", [0, 40])
@pytest.mark.slow
def test_a_damaged_cache_compiles_again_once(length):
    Path("main.py").write_text(KERNEL)
    run(1)
    (file,) = Path("__pycache__").glob("*.nbc")
    file.write_bytes(file.read_bytes()[:length])
    assert [run(1), run(1)] == [(1, True), (1, False)]


def test_one_module_has_all_use_of_numbas_internals():
    # numba.core.event, which the heartbeat listens to, is a documented interface.
    private = re.compile(r"numba\.(core|misc)\b(?!\.event| import event)")
    sources = [*ROOT.glob("ascenseur/**/*.py"), *ROOT.glob("bots/**/*.py")]
    users = [file.name for file in sources if private.search(file.read_text("utf-8"))]
    assert users == ["numba_internals.py"]


def test_a_helper_can_print_and_raise(capsys):
    @botkit.helper
    def checked(number):
        print("got", number)
        if number < 0:
            raise ValueError("negative")

    @botkit.kernel
    def check(number):
        checked(number)

    with pytest.raises(ValueError, match="negative"):
        check(-1)
    assert capsys.readouterr().out == "got -1\n"


@pytest.mark.slow
def test_a_forked_process_can_compile():
    forked = "import multiprocessing as m\ndef ask(): return answer()\n"
    forked += "with m.get_context('fork').Pool(1) as pool: print(pool.apply(ask))"
    Path("main.py").write_text(KERNEL.replace("print(answer())", forked))
    assert run(4)[0] == 4


GAMES = """
import ascenseur as asc
rules = [
    asc.Rules(4, schedule=[2], duty="beat", deck=32),
    asc.Rules(8, schedule=[1], blind=True, bidding="sealed"),
]
for each in rules:
    bots = ["random", "heuristic", "expert", "montecarlo:samples=1"][: 11 - each.players]
    result = asc.run_tournament(bots, each, 1, seed=1, workers=0, out=f"{OUT}{each.players}")
    asc.research.write_decisions(result, "decisions")
    print(result.digest, [standing.mean_score for standing in result.standings])
    print(pq.read_table("decisions")["observation"].to_pylist())
"""


@pytest.mark.slow
def test_without_the_compiler_the_games_are_the_same(capsys):
    script = "import pyarrow.parquet as pq" + GAMES
    slowly = subprocess.run(
        [sys.executable, "-c", "OUT = 'slow'\n" + script],
        capture_output=True,
        text=True,
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
    )
    exec(script, {"OUT": "fast"})
    assert (slowly.stderr, hash(slowly.stdout)) == ("", hash(capsys.readouterr().out))
