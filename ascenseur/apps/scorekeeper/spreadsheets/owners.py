"""Whose column it is, from a heading such as `Zoé bid`, `Plis (Marc)` or `bid_Ann`."""

import re
from functools import lru_cache
from itertools import pairwise

import attrs

from ...names import name_key
from .words import ENTRY, meaning_of

_LONGEST_HEADING = 200
# What joins a name to its label. Anything else is part of the name.
_BEFORE_LABEL = re.compile(r"(?: ?[(\[]| [-–—/:_]+ ?|[-–—/:_. ])$")
_AFTER_LABEL = re.compile(r"^(?: [-–—/:_]+ |[-–—/:_] |[-–—/:_. ])")
# What may be either, by whether the name comes first. The other headings decide.
_USUAL_WRAPPING = {
    True: re.compile(r"(.+)['’][sS]|(.+[sS])['’]"),
    False: re.compile(r"(?:de |d['’]|of |for )(.+)|\( ?(.+?) ?\)|\[(.+)\]"),
}
_ANY_WRAPPING = re.compile(
    r"(?:de |d['’]|of |for )(.+)|\( ?(.+?) ?\)|\[(.+)\]|(.+)(?:['’]s|[-–—/:_])", re.IGNORECASE
)


@attrs.frozen
class Owned:
    name: str
    meaning: str  # "bid" or "tricks"
    column: int


@attrs.frozen
class _Split:
    """One way to cut a heading. `Bid won` has two."""

    name: str
    meaning: str
    name_is_first: bool

    @property
    def bare_name(self) -> str:
        found = _USUAL_WRAPPING[self.name_is_first].fullmatch(self.name)
        found = found or _ANY_WRAPPING.fullmatch(self.name)
        return next(filter(None, found.groups())) if found else self.name

    @property
    def wrapping(self) -> str:
        return self.name.replace(self.bare_name, "*", 1).casefold()


def owned_columns(row: list[str]) -> list[Owned]:
    """Empty unless the row heads a wide sheet."""
    options = {column: found for column, cell in enumerate(row) if (found := _splits(cell))}
    if len(options) < 3:
        return []
    name_is_first = max((True, False), key=lambda first: _fit(options, first))
    possible = {_key(each.bare_name, each.meaning) for found in options.values() for each in found}
    chosen = {
        column: max(
            found,
            key=lambda each: (
                _partner(each.bare_name, each.meaning) in possible,
                each.name_is_first == name_is_first,
            ),
        )
        for column, found in options.items()
    }
    written = {_key(each.name, each.meaning) for each in chosen.values()}
    unwrapped = _unwrapped(list(chosen.values()))
    owned = []
    for column, each in chosen.items():
        is_as_written = each not in unwrapped and _partner(each.name, each.meaning) in written
        owned.append(Owned(each.name if is_as_written else each.bare_name, each.meaning, column))
    keys = {_key(each.name, each.meaning) for each in owned}
    paired = {each for each in owned if _partner(each.name, each.meaning) in keys}
    # On its own, `Tricks won` is nobody's.
    return [e for e in owned if e in paired or not meaning_of(row[e.column])] if paired else []


def _key(name: str, meaning: str) -> tuple[str, str]:
    return name_key(name), meaning


def _partner(name: str, meaning: str) -> tuple[str, str]:
    return _key(name, "bid" if meaning == "tricks" else "tricks")


def _fit(options: dict[int, tuple[_Split, ...]], name_is_first: bool) -> tuple[int, int]:
    """How many headings can be cut this way, and how many then share a name with the next."""
    cuts = ([s for s in found if s.name_is_first == name_is_first] for found in options.values())
    names = [name_key(found[0].name) for found in cuts if found]
    return len(names), sum(one == other for one, other in pairwise(names))


def _unwrapped(splits: list[_Split]) -> set[_Split]:
    """`Ann's bid` is Ann's beside `Bo's bid`, but beside `Bo bid` the name is `Ann's`."""
    found: set[_Split] = set()
    for name_is_first, usual in _USUAL_WRAPPING.items():
        alike = [each for each in splits if each.name_is_first == name_is_first]
        wrappings = {each.wrapping for each in alike}
        if len(wrappings) == 1 and len({each.name for each in alike}) > 1:
            found.update(alike)
        elif name_is_first:
            found.update(alike if all(usual.fullmatch(each.name) for each in alike) else ())
        elif 2 * len(wrapped := [e for e in alike if usual.fullmatch(e.name)]) > len(alike):
            found.update(wrapped)
    return found


@lru_cache(maxsize=4096)
def _splits(cell: str) -> tuple[_Split, ...]:
    if len(cell) > _LONGEST_HEADING or cell.isalnum():
        return ()
    words = list(re.finditer(r"[^\W_]+", cell))
    splits = []
    for count in (2, 1)[len(words) < 2 :] if words else ():
        start, end = words[-count].start(), words[count - 1].end()
        for name, label, name_is_first in (
            (_BEFORE_LABEL.sub("", cell[:start]), cell[start:], True),
            (_AFTER_LABEL.sub("", cell[end:]), cell[:end], False),
        ):
            if name.strip() and (meaning := meaning_of(label)) in ENTRY:
                splits.append(_Split(name.strip(), str(meaning), name_is_first))
    return tuple(splits)
