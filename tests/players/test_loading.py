import os
import re
import shlex
import sys
import tomllib
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from ascenseur.bots import HeuristicBot
from packaging.requirements import Requirement
from support import ROOT, SHORT, Cautious

import ascenseur as asc
from ascenseur.players.external import words_of
from ascenseur.players.names import by_name

MY_BOT = """
from __future__ import annotations
import dataclasses
from helper import BID

@dataclasses.dataclass
class MyBot:
    depth: int = 1
    label: str = ""
    inner: object = None
    def bid(self, view): return BID
    def play(self, view): return view.legal_cards[0]
"""


def write_bot(folder, bid):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "my_bot.py").write_text(MY_BOT)
    Path(folder, "helper.py").write_text(f"BID = {bid}\nclass Thing: pass")
    return f"{folder}/my_bot.py:MyBot"


def test_a_file_takes_typed_parameters_and_nested_specs():
    bot = asc.load_bot(
        write_bot("my bots", 0) + ":depth=3, label=007,inner=(heuristic:eager=1,ruffs=0)"
    )
    assert (bot.depth, bot.label, bot.inner) == (3, "007", "heuristic:eager=1,ruffs=0")


def test_two_authors_may_use_the_same_file_names():
    first, second = asc.load_bot(write_bot("ann", 0)), asc.load_bot(write_bot("bob", 1))
    assert (first.bid(None), second.bid(None)) == (0, 1)


def test_every_way_to_name_a_bot_plays_the_same_game():
    ways = [
        "support:Cautious",
        f"{ROOT}/tests/support.py:Cautious",
        Cautious,
        Cautious(),
        lambda: Cautious(),
    ]
    games = {asc.play_game([way, "random", "random", "random"], SHORT, 1).rounds for way in ways}
    assert len(games) == 1


def test_an_instance_is_copied():
    bot = Cautious()
    bot.memory = []
    asc.load_bot(bot).memory.append(1)
    assert bot.memory == []


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("huristic", "did you mean heuristic.*montecarlo"),
        ("montecarlo:sample=5", "did you mean samples.*rollout"),
        ("montecarlo:samples", "key=value"),
        ("montecarlo:samples=0", "whole number from 1"),
        ("montecarlo:objective=fun", "points, margin"),
        ("montecarlo:rollout=(random", "parentheses"),
        ("heuristic:eager=much", "must be a number"),
        ("nowhere.py:Bot", "cannot read nowhere.py"),
        ("no_such_module:Bot", "unknown bot or module"),
        ("helper.py", "holds no bot"),
        ("./my_bot.py:Mybot", "did you mean MyBot"),
        ("broken.py:Bot", "SyntaxError"),
        ("helper.py:Thing", "not a bot"),
        ("exec:no-such-program --fast", "no such executable"),
        ("expert:weights=helper.py", "not a weights.npz"),
        (42, "not a bot"),
    ],
)
def test_a_bad_spec_says_what_would_be_accepted(spec, message):
    write_bot(".", 0)
    Path("broken.py").write_text("class Bot(:")
    with pytest.raises(asc.AscenseurError, match=message):
        asc.load_bot(spec)


def test_names():
    bots = [
        Cautious,
        Cautious(),
        "a/b.py:Cautious",
        "montecarlo:samples=5",
        partial(HeuristicBot, eager=1),
    ]
    assert list(by_name(bots)) == [
        "Cautious", "Cautious#2", "Cautious#3", "montecarlo:samples=5", "HeuristicBot:eager=1",
    ]  # fmt: skip


def test_a_subclass_that_overrides_bid_is_heard_in_a_tournament():
    class Timid(HeuristicBot):
        def bid(self, view):
            return view.legal_bids[0]

    result = asc.run_tournament([Timid, "random"], SHORT, games=8, seed=1, workers=0)
    timid = next(each for each in result.standings if each.name == "Timid")
    assert sum(map(sum, timid.bids_and_tricks[2:])) == 0 < sum(timid.bids_and_tricks[0])


def test_a_bot_with_only_act_plays_at_the_readable_engine():
    class Lowest:
        def act(self, views):
            return np.log2(views.legal & -views.legal).astype(int)

    first = asc.play_game([Lowest] * 4, SHORT, seed=1).rounds[0]
    assert first.bids == (0, 0, 0, 0)


def test_play_game_lets_an_exception_straight_out():
    class Broken(Cautious):
        def play(self, view):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        asc.play_game([Broken, "random", "random"])


def test_the_example_program_plays_alike_at_both_engines():
    spec = "exec:" + shlex.join([sys.executable, str(ROOT / "examples" / "exec_bot.py")])
    result = asc.run_tournament({"program": spec, "random": "random"}, SHORT, 8, seed=1, workers=1)
    assert [each.faults for each in result.standings] == [0, 0]
    record = result.record(0)
    seated = [spec if name == "program" else name for name in record.names]
    assert asc.play_game(seated, SHORT, seed=1).rounds == record.rounds


def test_a_file_is_imported_again_when_its_helper_changes():
    spec = write_bot("mine", 0)
    assert asc.load_bot(spec).bid(None) == 0
    Path("mine/helper.py").write_text("BID = 11")
    assert asc.load_bot(spec).bid(None) == 11


@pytest.mark.parametrize(
    ("specs", "names"),
    [
        ("main/my_bot.py test/my_bot.py", "main/my_bot test/my_bot"),
        ("a/x/ann/bot.py b/x/ann/bot.py cy.py", "a/x/ann b/x/ann cy"),
        ("old.py:Bot new.py:Bot", "old:Bot new:Bot"),
        ("a/b.py:Bot:x=1 c/b.py:Bot:x=1", "a/b:Bot:x=1 c/b:Bot:x=1"),
        ("a/b.py:x=1 c/b.py:x=1", "a/b:x=1 c/b:x=1"),
        ("a/b.py a/../a/b.py", "b b#2"),
        ("b=a/b.py c/b.py", "b b#2"),
    ],
)
def test_namesakes_are_told_apart_by_their_files(specs, names):
    assert list(by_name(specs.split())) == names.split()


def test_the_library_never_imports_the_bots():
    imports = re.compile(r"^\s*(from|import) (ascenseur\.|\.\.)?bots\b", re.MULTILINE)
    sources = list(ROOT.glob("ascenseur/**/*.py"))
    assert sources
    assert [path for path in sources if imports.search(path.read_text())] == []


def test_on_windows_a_backslash_is_part_of_a_path(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(os, "sep", "\\")
        words = words_of(r'C:\Python\python.exe "my bots\bot.py" #1')
    assert words == [r"C:\Python\python.exe", r"my bots\bot.py", "#1"]


def allowed(package, version, **machine):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = map(Requirement, project["dependencies"] + project["optional-dependencies"]["web"])
    applying = (each for each in listed if not each.marker or each.marker.evaluate(machine))
    return all(each.specifier.contains(version) for each in applying if each.name == package)


def test_the_bounds_hold_at_both_ends():
    # numpy 1 has wheels up to Python 3.12, and pyarrow 26 needs numpy 2 without saying so.
    assert [allowed("pyarrow", "26", python_version=v) for v in ("3.12", "3.15")] == [False, True]
    macs = [{"sys_platform": "darwin", "platform_machine": chip} for chip in ("x86_64", "arm64")]
    assert [allowed("numba", "0.63", **mac) for mac in macs] == [False, True]
    assert allowed("numba", "0.62.1", **macs[0])
    assert not allowed("pydantic", "1.10")
