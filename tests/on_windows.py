"""What `.ci/check-windows` runs. It passes on any system, given the README's digest."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import faulty_bots
import numpy as np
import psutil

import ascenseur as asc
from ascenseur import research

COMMAND = [sys.executable, "-m", "ascenseur"]


def ascenseur(*arguments, status=0, typed=""):
    done = subprocess.run([*COMMAND, *arguments], input=typed, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    print("ok:", *arguments)
    return done.stdout


def others():
    return set(psutil.pids())


print(sys.platform, sys.version, "numpy", np.__version__)
before = others()
shutil.rmtree("run", ignore_errors=True)
readme = "tournament montecarlo heuristic random --games 60 --seed 1 --workers 2"
assert sys.argv[1] in ascenseur(*readme.split())
assert "FAILED" not in ascenseur("check", "faulty_bots.py:BatchLowest")
program = f'exec:"{sys.executable}" {Path("exec_bot.py").absolute()}'
assert "FAILED" not in ascenseur("check", program, "--players", "3")

bots = ["faulty_bots.py:Loops", "faulty_bots.py:Exits", "faulty_bots.py:Lowest", "expert"]
flags = "--peak 3 --games 48 --seed 1 --workers 2 --move-timeout 1 --out run --json"
standings = json.loads(ascenseur("tournament", *bots, *flags.split()))["standings"]
assert {each["name"] for each in standings if each["withdrawn"]} == {"Loops", "Exits"}
ascenseur("tournament", *bots, *flags.replace("48", "96").split())
ascenseur("report", "run")
ascenseur("replay", "run", "--review", "faulty_bots.py:Lowest", "--samples", "4")
ascenseur(
    "bidding", "faulty_bots.py:Exits", "point-count", "--rounds", "200", "--regret-hands", "20"
)
ascenseur("advise", "--hand", "AS KS", "--bot", "faulty_bots.py:CallsExit", status=2)
ascenseur("play", "--new", typed="hint\n0\nquit\n")

rules = asc.Rules(8, peak=2, deck=32, blind=True, bidding="sealed", duty="beat")
result = asc.run_tournament(["expert:samples=2", faulty_bots.Lowest], rules, 8, seed=1, workers=1)
assert research.write_decisions(result, "decisions.parquet")
table = research.BatchEnv(asc.Rules(peak=2), 4, bots={1: "expert:samples=2"})
step = table.reset()
while not step.done:
    step = table.step(step.masks.argmax(axis=1))

INTERRUPTED = """
import _thread, ascenseur as asc, faulty_bots, threading
threading.Timer(12, _thread.interrupt_main).start()
try:
    asc.run_tournament([faulty_bots.Loops, "random"], workers=2)
except KeyboardInterrupt:
    print("interrupted")
"""
assert (
    subprocess.check_output([sys.executable, "-c", INTERRUPTED], timeout=50, text=True)
    == "interrupted\n"
)
time.sleep(1)
assert not others() - before, "a process is left, or another has started on this machine"
print("All passed, and no process is left.")
