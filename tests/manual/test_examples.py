import re
import runpy
import sys
from pathlib import Path

import pytest
from support import ROOT, ascenseur, run_script


def example(name):
    return run_script(ROOT / "examples" / f"{name}.py")


@pytest.mark.parametrize(
    ("name", "bot"), [("custom_bot", "TrumpCounter"), ("vectorised_bot", "Vectorised")]
)
@pytest.mark.slow
def test_example_bots_rank_between_the_built_in_ones(name, bot):
    assert re.findall(r"^\d +(\w+)", example(name), re.MULTILINE) == ["heuristic", bot, "random"]


def test_the_example_program_keeps_the_contract():
    spec = f"exec:'{sys.executable}' '{ROOT / 'examples' / 'exec_bot.py'}'"
    assert "FAILED" not in ascenseur("check", spec, "--move-timeout", 30).stdout


@pytest.mark.slow
def test_the_hook_costs_the_dealer():
    with_hook, without = (
        [float(cost) for cost in line.split(":")[1].split()]
        for line in example("dealers_handicap").splitlines()
    )
    assert len(with_hook) == 10
    assert all(hooked > free for hooked, free in zip(with_hook, without, strict=True))
    assert Path("dealers_handicap.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_example_agent_learns():
    untrained, trained = map(float, re.findall(r"edge (\S+)", example("train_agent")))
    assert trained > max(untrained, 0) + 0.5


@pytest.mark.slow
def test_safe_bids_grow_rare_in_longer_hands():
    some, own, made = (
        [float(share) for share in line.split(":")[1].split()]
        for line in example("safe_bids").splitlines()
    )
    assert (some[0], own[0]) == (1, made[0])  # one card leaves nobody a choice
    assert own[-1] <= some[-1] < made[-1]
    assert Path("safe_bids.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_openspiel_begins_to_solve_the_example_game(capsys):
    runpy.run_path(str(ROOT / "examples" / "solve_by_cfr.py"))["main"](iterations=3, games=400)
    printed = capsys.readouterr().out
    first, last, *bots = map(float, re.findall(r"gives away ([\d.]+)", printed))
    assert last < first / 2
    assert len(bots) == 4
    assert re.search(r"random .* solution is -", printed)
