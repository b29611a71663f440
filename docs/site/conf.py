"""Sphinx's settings, for `make docs`.

The site is built from the repository's root, so that the pages' own links work in both places. Its
menu comes from the README's table of pages, and its API reference from `public_names.toml`.
"""

import inspect
import pkgutil
import re
import shutil
import tomllib
from enum import Enum
from pathlib import Path
from typing import Any

from pygments.lexers.special import TextLexer
from sphinx.application import Sphinx
from sphinx.util.logging import getLogger

import ascenseur

project = "Ascenseur"
release = ascenseur.__version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md"]
exclude_patterns = [".*", "build", "node_modules"]
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
default_role = "literal"
smartquotes_action = "D"  # only dashes, for the lists of arguments

autodoc_typehints = "none"  # each docstring says in words what its arguments are
napoleon_use_ivar = True
toc_object_entries_show_parents = "hide"
maximum_signature_line_length = 90

html_theme = "furo"
html_show_copyright = False
html_show_search_summary = False  # it needs a server, and the site should work from a folder
html_show_sourcelink = False
html_static_path = ["static"]
html_css_files = ["manual.css"]

_PUBLIC_NAMES = tomllib.loads(Path(__file__).with_name("public_names.toml").read_text())
_RESULTS = "Results"  # the section whose classes are not imported, and so show no module
_BEFORE_NAPOLEON = 100  # a handler's priority, where the usual one is 500
_RESULT_PATHS = set(_PUBLIC_NAMES[_RESULTS])


def _menu(readme: str) -> str:
    """Give a hidden table of contents for each row of the README's table of pages."""
    _, table = readme.split("\n## Manual\n")
    menu = ""
    for job, links in re.findall(r"^\| (.+?) \| (\[.+) \|$", table, re.MULTILINE):
        pages = re.findall(r"\[(.+?)\]\((.+?)\.md\)", links)
        entries = "\n".join(f"{title} <{page}>" for title, page in pages)
        menu += f"\n```{{toctree}}\n:hidden:\n:caption: {job}\n{entries}\n```\n"
    return menu


def _entry(path: str, about: list[str] | str) -> str:
    """Give the directive that documents one public name."""
    if isinstance(about, str):
        return f".. py:data:: {path}\n\n   {about}\n"
    if not inspect.isclass(pkgutil.resolve_name(path)):
        return f".. autofunction:: {path}\n"
    members = f"   :members: {', '.join(about)}\n   :member-order: bysource\n" if about else ""
    return f".. autoclass:: {path}\n{members}"


def _reference() -> str:
    sections = []
    for title, names in _PUBLIC_NAMES.items():
        entries = "\n".join(_entry(path, about) for path, about in names.items())
        sections.append(f"\n## {title}\n\n```{{eval-rst}}\n{entries}```\n")
    return "".join(sections)


def _complete_page(app: Sphinx, page: str, source: list[str]) -> None:
    if page == root_doc:
        source[0] += _menu(source[0])
    if page == "docs/reference":
        source[0] += _reference()


def _keep_listed_member(app: Sphinx, *details: Any) -> bool:
    """Skip no member. Autodoc would leave out one that has no docstring, and say nothing."""
    return False


def _require_docstring(
    app: Sphinx, kind: str, name: str, value: Any, options: Any, lines: list[str]
) -> None:
    if not any(lines):
        getLogger(__name__).warning("the public name %s has no docstring", name)


def _prepare_docstring(
    app: Sphinx, kind: str, name: str, value: Any, options: Any, lines: list[str]
) -> None:
    """Put a built-in bot's docstring into the form that napoleon expects."""
    if kind == "class" and name.startswith("ascenseur.bots."):
        # A bot lists its parameters with no heading, which is how `ascenseur bots` shows them.
        parameters = [line for line in lines if re.match(r"\w+: ", line)]
        if parameters:
            prose = [line for line in lines if line not in parameters]
            lines[:] = [*prose, "Args:", *(f"    {line}" for line in parameters), ""]


def _hide_constructor(app: Sphinx, kind: str, name: str, *details: Any) -> tuple[str, str] | None:
    """Show no arguments for a class that users never call: a result, or an enumeration."""
    if kind == "class" and (name in _RESULT_PATHS or issubclass(details[0], Enum)):
        return "", ""
    if name == "ascenseur.bots.HeuristicBot":  # which has a hundred of them
        return "(**weights)", ""
    return None


def _hide_module(app: Sphinx, domain: str, kind: str, content: Any) -> None:
    """Show a result's class without its module, which is not public."""
    signature = content.parent[0]
    if f"{signature.get('module')}.{signature.get('fullname')}" in _RESULT_PATHS:
        signature.children = [each for each in signature if each.tagname != "desc_addname"]


def _add_index(app: Sphinx, error: Exception | None) -> None:
    if not error:
        shutil.copyfile(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Sphinx) -> None:
    app.add_lexer("csv", TextLexer)
    app.connect("source-read", _complete_page)
    app.connect("autodoc-skip-member", _keep_listed_member)
    app.connect("autodoc-process-docstring", _require_docstring, priority=_BEFORE_NAPOLEON)
    app.connect("autodoc-process-docstring", _prepare_docstring, priority=_BEFORE_NAPOLEON)
    app.connect("autodoc-process-signature", _hide_constructor)
    app.connect("object-description-transform", _hide_module)
    app.connect("build-finished", _add_index)
