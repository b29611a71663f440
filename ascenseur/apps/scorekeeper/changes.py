"""The changes that can be written in a score book, and their form in its file.

A late player renumbers the seats, so a change uses the seat numbers in force when it was written.

In a file, each change but an `Entry` has its class's name, in lower case, as its `kind`. A bid or
tricks may be "out", and tricks may be "missed". The file's `rules.players` counts the players who
began, and its `names` has everyone, as they sit at the end.
"""

from typing import Any, Literal

import attrs

from ...errors import BadInput, as_meant, shown, unknown
from ...storage.formats import structured
from .sheet import Count


def _as_meant(counts: list[Count]) -> list[Count]:
    return [as_meant(count) for count in counts]


@attrs.frozen
class Entry:
    """All that is known of one round once something has been entered or corrected."""

    round_index: int
    bids: list[Count] = attrs.field(converter=_as_meant)
    tricks: list[Count] = attrs.field(converter=_as_meant)
    cards: int | None = None  # only where the entry changes them


@attrs.frozen
class Adjust:
    """A player is given points, or loses some, by hand."""

    seat: int
    points: int
    reason: str = ""


@attrs.frozen
class Join:
    """A late player takes `seat`, and those from it on move up one."""

    seat: int


@attrs.frozen
class Presence:
    """A player sits out from now on, or comes back."""

    seat: int
    plays: bool


@attrs.frozen
class Dealer:
    """From the round in progress on, the deal goes round from `seat`."""

    seat: int


@attrs.frozen
class Deal:
    """The size of the hands in one round, and how its trumps are set."""

    cards: int
    trump: str  # as `Rules.trump_in` gives it


@attrs.frozen
class Plan:
    """New `deals` replace all the rounds from `round_index` on. With none, the game ends there."""

    round_index: int
    deals: list[Deal]
    # Skipping the last round and ending the game give the same deals, so each says which it is.
    action: Literal["skip", "end"] | None = None


@attrs.frozen
class Amend:
    """The adjustment at `index` is changed. With no points, it is struck out."""

    index: int
    seat: int
    points: int
    reason: str = ""


@attrs.frozen
class Rename:
    """The players were given other names. `before` has the old ones, which undoing brings back."""

    before: list[str]


Part = Entry | Adjust | Join | Presence | Dealer | Plan | Amend | Rename


@attrs.frozen
class Together:
    """One action that makes several changes, which are undone as one. The first describes it."""

    changes: list[Part]


Change = Part | Together

_KINDS: dict[str, type[Part]] = {
    kind.__name__.lower(): kind for kind in (Adjust, Join, Presence, Dealer, Plan, Amend, Rename)
}


def parts_of(change: Change) -> list[Part]:
    """List the simple changes that make up one action."""
    return change.changes if isinstance(change, Together) else [change]


def as_data(change: Change) -> dict[str, Any]:
    """Give a change as data for JSON."""
    if isinstance(change, Together):
        return {"kind": "together", "changes": [as_data(each) for each in change.changes]}
    data = {key: value for key, value in attrs.asdict(change).items() if value is not None}
    return data if isinstance(change, Entry) else {"kind": type(change).__name__.lower(), **data}


def from_data(data: object) -> Change:
    """Read a change from what `as_data` gave."""
    if not isinstance(data, dict) or data.get("kind") != "together":
        return _part_from(data)
    parts = data.get("changes")
    if not isinstance(parts, list) or not parts:
        raise BadInput(f"expected a list of changes, not {shown(parts)}")
    return Together([_part_from(each) for each in parts])


def _part_from(data: object) -> Part:
    if not isinstance(data, dict):
        raise BadInput(f"expected a JSON object, not {shown(data)}")
    if "kind" not in data:
        return structured(data, Entry)
    if str(data["kind"]) not in _KINDS:
        raise unknown("kind of entry", data["kind"], _KINDS)
    part: Part = structured(data, _KINDS[data["kind"]])
    return part
