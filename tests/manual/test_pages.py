"""Every block of code in the README and the docs runs, in the order of its page."""

import re
import shlex
from pathlib import Path

import pytest
from support import ROOT, ascenseur, run_script

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"# ([\w/]+\.(?:py|toml))\n")


def steady(output):
    """The words of some output, without its timings or the widths that follow from them."""
    return re.sub(r"[\d.]+ [nµm]?s\b|-{2,}", "", output).split()


def run_command(line):
    return ascenseur(*shlex.split(line)[1:]).stdout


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
        if file:
            Path(file).parent.mkdir(parents=True, exist_ok=True)
            Path(file).write_text(code)
        elif language == "python":
            script += code
        elif language == "console":
            command, shown = code.removeprefix("$ ").split("\n", 1)
            assert steady(run_command(command)) == steady(shown)
        elif language == "sh":
            for line in code.splitlines():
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
