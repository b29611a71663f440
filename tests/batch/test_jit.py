import os
import subprocess
import sys
from pathlib import Path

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


def test_the_cache_is_used_until_a_helper_in_another_file_changes():
    Path("main.py").write_text(KERNEL)
    assert [run(1), run(1), run(2)] == [(1, True), (1, False), (2, True)]


def test_kernels_run_where_no_cache_can_be_written():
    Path("main.py").write_text(KERNEL)
    Path("__pycache__").write_text("a file in the folder's place")
    nowhere = str(Path("__pycache__", "below").absolute())
    assert run(3, HOME=nowhere, XDG_CACHE_HOME=nowhere, NUMBA_CACHE_DIR=nowhere)[0] == 3
