"""What `.ci/check-windows` runs. It passes on any system."""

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
for folder in ("run", "league", "subs"):
    shutil.rmtree(folder, ignore_errors=True)
assert "FAILED" not in ascenseur("check", "faulty_bots.py:BatchLowest")
program = f'exec:"{sys.executable}" {Path("exec_bot.py").absolute()}'
assert "FAILED" not in ascenseur("check", program, "--players", "3")

bots = ["faulty_bots.py:Loops", "faulty_bots.py:Exits", "faulty_bots.py:Lowest", "expert"]
flags = "--peak 3 --games 48 --seed 1 --workers 2 --move-timeout 1 --out run --json"
standings = json.loads(ascenseur("tournament", *bots, *flags.split()))["standings"]
assert {each["name"] for each in standings if each["withdrawn"]} == {"Loops", "Exits"}
ascenseur("tournament", *bots, *flags.replace("48", "96").split())
ascenseur("report", "run")
Path("subs").mkdir(exist_ok=True)
LOWEST = Path("faulty_bots.py").read_text().partition("class Raises")[0]
for name, line in {
    "prints": "print('Зоя')",
    "hog": "KEPT.append(b'x' * 50_000_000)",
    "counts": "KEPT.append(1); return view.legal_bids[len(KEPT) % len(view.legal_bids)]",
}.items():
    bot = f"class Bot(Lowest):\n def bid(self, view): {line}; return view.legal_bids[0]"
    Path("subs", f"{name}.py").write_text(f"{LOWEST}KEPT = []\n{bot}", "utf-8")
league = asc.run_tournament(
    "subs", asc.Rules(peak=3), 40, 1, 1, "league", field="random", memory_limit=300
)
assert [each.name for each in league.standings if each.withdrawn] == ["hog"]
assert (list(league.unrepeatable), league.log("prints")[:3]) == (["counts"], "Зоя")
assert sorted(path.name for path in Path("subs").iterdir()) == ["counts.py", "hog.py", "prints.py"]
Path("subs", "hog.py").unlink()
updated = asc.run_tournament(
    "subs", asc.Rules(peak=3), 4, out="league", field="random", update=True
)
assert (len(updated.earlier), updated.seed != league.seed) == (1, True)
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
