"""Packing each page into one HTML file, and the score keeper into a folder for any web host.

A browser refuses to import a module from a file on disk. So each module travels inside the page, as
a `data:` address in its import map. The page also carries the engine's names and limits.
"""

import json
import re
from pathlib import Path
from urllib.parse import quote

import attrs

from ...engine import house_rules, rules, scoring
from ...engine.cards import FULL_DECK
from ...errors import BadInput
from ...reporting.pages import render
from ...storage.files import file_errors, replacing
from ..names import LONGEST_NAME
from ..scorekeeper.sheet import LONGEST_REASON

_HERE = Path(__file__).parent
_BESIDE_KEEPER = ("service-worker.js", "manifest.webmanifest", "icon-192.png", "icon-512.png")
_KEEPER_MARK = b'import "keeper/main.js"'  # by which an earlier copy of the page is known
# This matches an indent, with any comment or empty line that follows it.
_ONLY_FOR_READERS = re.compile(r"^ *(?://.*\n|/\*(?:[^*]|\*(?!/))*\*/\n|\n)?", re.MULTILINE)


def page(name: str) -> str:
    """Give the HTML of the page whose modules are in the folder `name`."""
    folders = [_HERE / "common", _HERE / name]
    modules = {
        f"{folder.name}/{file.name}": _data_url("text/javascript", file)
        for folder in folders
        for file in sorted(folder.glob("*.js"))
        if file.name not in _BESIDE_KEEPER
    }
    return render(
        _HERE / "page.html",
        name=name,
        icon=_data_url("image/svg+xml", _HERE / "common" / "icon.svg"),
        style="".join(_source(folder / "style.css") for folder in folders),
        engine=_engine_facts(),
        import_map=json.dumps({"imports": modules}, ensure_ascii=False).replace("<", r"\u003c"),
    )


def keeper_files() -> dict[str, bytes]:
    """Give the files of the score keeper, by name."""
    beside = {name: (_HERE / "keeper" / name).read_bytes() for name in _BESIDE_KEEPER}
    return {"index.html": page("keeper").encode(), **beside}


def write_keeper(folder: Path) -> Path:
    """Write the score keeper, over an earlier one but over nothing else, and give its page."""
    files = keeper_files()
    index = folder / "index.html"
    with file_errors("write to", folder):
        holds_a_keeper = index.is_file() and _KEEPER_MARK in index.read_bytes()
        if not holds_a_keeper:
            for name, data in files.items():
                if (folder / name).exists() and (folder / name).read_bytes() != data:
                    raise BadInput(f"the page would replace {folder / name}; give another folder")
        folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        with replacing(folder / name) as partial:
            partial.write_bytes(data)
    return index


def _source(file: Path) -> str:
    """Read a file without its indents, or the comments that have lines to themselves."""
    return _ONLY_FOR_READERS.sub("", file.read_text(encoding="utf-8"))


def _data_url(kind: str, file: Path) -> str:
    """Give a file as a `data:` address. To keep it small, only what must be is escaped."""
    escapes = {ord(character): quote(character) for character in "%#\n"}
    return f"data:{kind};charset=utf-8," + _source(file).translate(escapes)


def _engine_facts() -> dict[str, object]:
    """Give the engine's names and limits, so that the pages need not restate them."""
    return {
        "scorings": {name: dials.to_dict() for name, dials in scoring.SCORINGS.items()},
        "terms": list(attrs.fields_dict(scoring.Terms)),
        "dials": list(attrs.fields_dict(scoring.Dials)),
        "schedules": house_rules.SCHEDULES,
        "trumpRules": house_rules.TRUMP_RULES,
        "listedTrumps": house_rules.LISTED_TRUMPS,
        "roundsTrumps": house_rules.ROUNDS_TRUMPS,
        "rotation": house_rules.ROTATION,
        "choices": [_as_data(choice) for choice in house_rules.CHOICES.values()],
        "usualPeak": rules.USUAL_PEAK,
        "smallestDeck": rules.SMALLEST_DECK,
        "fullDeck": FULL_DECK,
        "fewestPlayers": rules.MIN_PLAYERS,
        "mostSeats": rules.MAX_PLAYERS,
        "mostPlayers": rules.CardlessRules.MOST_PLAYERS,
        "longestHand": scoring.MAX_HAND,
        "mostRounds": rules.MAX_ROUNDS,
        "mostPoints": scoring.MAX_POINTS,
        "longestName": LONGEST_NAME,
        "longestReason": LONGEST_REASON,
    }


def _as_data(choice: house_rules.Choice) -> dict[str, object]:
    """Give a rule's declaration in the shape of `Choice` in `common/engine.js`."""
    return {
        "name": choice.name,
        "label": choice.label,
        "isAboutCards": choice.is_about_cards,
        "values": [{"value": value, "label": each.label} for value, each in choice.values.items()],
    }
