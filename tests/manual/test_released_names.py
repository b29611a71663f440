"""A program written against a release keeps working."""

import importlib.util
import inspect
import pkgutil
import re
import subprocess
import sys
import tomllib

import typer
from support import ROOT, SAMPLES, SHORT

import ascenseur as asc
from ascenseur import botkit, bots, research
from ascenseur.cli.main import app_for

LINES = (SAMPLES / "released-names.txt").read_text().splitlines()
SECTIONS = tomllib.loads((ROOT / "docs" / "site" / "public_names.toml").read_text())
REFERENCE = {path: about for names in SECTIONS.values() for path, about in names.items()}


def listed(kind):
    found = [line.split()[1:] for line in LINES if line.startswith(kind + " ")]
    assert found
    return found


def test_names_and_their_arguments():
    names = [line for line in LINES if line.startswith("ascenseur.")]
    assert len(names) > 150
    for line in names:
        path, _, arguments = line.removesuffix(")").partition("(")
        found = pkgutil.resolve_name(path)
        if arguments:
            in_order, _, by_name = (part.split() for part in arguments.partition("*"))
            now = inspect.signature(found).parameters
            assert list(now)[: len(in_order)] == in_order, line
            inspect.signature(found).bind(*in_order, **dict.fromkeys(by_name))


def test_the_reference_has_exactly_the_exported_names():
    modules = (asc, bots, botkit, research)
    exported = {f"{module.__name__}.{name}" for module in modules for name in module.__all__}
    exported -= {module.__name__ for module in modules}
    assert set(REFERENCE) - set(SECTIONS["Results"]) == exported


def test_the_reference_has_each_released_member_of_a_class():
    paths = [line.partition("(")[0] for line in LINES if line.startswith("ascenseur.")]
    members = [path.rpartition(".")[::2] for path in paths]
    members = [(owner, name) for owner, name in members if owner in REFERENCE]
    assert len(members) > 100
    for owner, name in members:
        found = pkgutil.resolve_name(owner)
        described = re.findall(r"^    (\w+): ", inspect.getdoc(found), re.MULTILINE)
        if issubclass(found, botkit.BatchBot):
            described += REFERENCE["ascenseur.botkit.BatchBot"]
        assert name.isupper() or name in [*REFERENCE[owner], *described], (owner, name)


def test_commands_and_their_flags():
    commands = typer.main.get_command(app_for([name for name, *_ in listed("$")])).commands
    for name, *flags in listed("$"):
        offered = {flag for p in commands[name].params for flag in p.opts + p.secondary_opts}
        assert set(flags) <= offered, name


def test_modules_and_specs():
    assert all(importlib.util.find_spec(module) for (module,) in listed("module"))
    assert all(asc.load_bot(spec) for (spec,) in listed("spec"))
    for module, *flags in listed("python"):
        usage = subprocess.check_output([sys.executable, "-m", module, "--help"], text=True)
        assert set(flags) <= set(usage.split())


def test_what_results_hold():
    tournament = asc.run_tournament(["random"] * 2, SHORT, 4, workers=0)
    results = {
        "tournament": tournament,
        "standing": tournament.standings[0],
        "comparison": asc.compare("random", "random", max_games=8, workers=0),
        "edge": asc.edge("random", "random", SHORT, 4, workers=0),
        "bidder": asc.bench_bidders(["zero"], rounds=4, regret_hands=0).bidders[0],
        "value": asc.evaluate_moves(asc.Game().view(0), 2)[0],
    }
    for result, *names in listed("result"):
        assert [name for name in names if not hasattr(results[result], name)] == []
