"""Every block of code in the README and the docs runs, in the order of its page."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, ascenseur, run_script

import ascenseur as asc
from ascenseur.players.external import view_to_json

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w/]+\.(?:py|toml))\n")


def steady(output):
    """The words of some output, without its timings or the widths that follow from them."""
    return re.sub(r"[\d.]+ [nµm]?s\b|-{2,}", "", output).split()


def run_command(line):
    return ascenseur(*shlex.split(line)[1:]).stdout


def edit(file, diff):
    old, new = ("".join(line[1:] for line in diff if line[0] != other) for other in "+-")
    assert file.read_text().count(old) == 1
    file.write_text(file.read_text().replace(old, new))


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] * (page.name != "README.md"))
        for page in PAGES
        if BLOCK.search(page.read_text())
    ],
)
def test_code_runs_and_prints_what_is_shown(page):
    script = ""
    for language, file, code in BLOCK.findall(page.read_text()):
        if named := FILE_NAME.match(code):
            file = named[1]
        if language == "diff":
            edit(Path(file), code.splitlines(keepends=True))
        elif file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(code)
        elif language == "python":
            script += code
        elif language == "console":
            command, shown = code.removeprefix("$ ").split("\n", 1)
            printed, shown = steady(run_command(command)), steady(shown)
            if shown[-1] == "...":
                printed[len(shown) - 1 :] = ["..."]
            assert printed == shown
        elif language == "sh":
            for line in code.splitlines():
                if line.startswith("pytest "):
                    subprocess.run([sys.executable, "-m", *shlex.split(line)], check=True)
                else:
                    assert line.startswith("make ") or run_command(line)
        else:
            assert language == "text"
    Path("page.py").write_text(script)
    run_script("page.py")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in ["-".join(re.findall(r"\w+", each.lower())) for each in headings]


def test_the_manual_and_the_help_say_alike_which_command_answers_which_question():
    page = (ROOT / "docs" / "bots.md").read_text()
    rows = re.findall(r"^\| ([^|]+\?) \| \[`(\w+)`\]\S+ \| ([^|]+) \|$", page, re.MULTILINE)
    lines = [" ".join(line.split()) for line in ascenseur("--help").stdout.splitlines()]
    in_help = [line for line in lines if "?" in line]
    assert [f"{question} {name} in {unit.lower()}" for question, name, unit in rows] == in_help
    assert len(rows) > 5


def test_the_message_shown_for_a_program_is_what_one_is_sent():
    blocks = BLOCK.findall((ROOT / "docs" / "bots.md").read_text())
    (shown,) = [json.loads(code) for _, _, code in blocks if code.startswith('{"type"')]
    facts = {"hand": "AH 3C", "turned": "9C", "bids": [1, 0, 0], "place": 2, "played": "KD"}
    sent = view_to_json(asc.make_view(**facts, rules=asc.Rules(3)))
    assert shown["view"] == json.loads(json.dumps(sent))
