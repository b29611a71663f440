"""What can be written in a score book. A seat is as the table stood when it was written."""

from typing import Any

import attrs

from ..errors import BadInput, as_meant, shown, unknown
from ..storage.formats import structured
from .counts import MISSED, OUT, Count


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
    seat: int
    points: int
    reason: str = ""


@attrs.frozen
class Join:
    """A late player takes `seat`, and those from it on move up one."""

    seat: int


@attrs.frozen
class Presence:
    seat: int
    plays: bool


@attrs.frozen
class Dealer:
    seat: int


@attrs.frozen
class Deal:
    cards: int
    trump: str  # "turned", "none" or a suit's name


@attrs.frozen
class Plan:
    """The rounds from `round_index` to the end: with one skipped, added or resized, or none."""

    round_index: int
    deals: list[Deal]


Change = Entry | Adjust | Join | Presence | Dealer | Plan

_KINDS: dict[str, type[Change]] = {
    kind.__name__.lower(): kind for kind in (Adjust, Join, Presence, Dealer, Plan)
}


def is_tidy(change: Change) -> bool:
    """Whether versions 1 and 2 of the file can hold it."""
    return (
        isinstance(change, Entry)
        and change.cards is None
        and not any(count in (OUT, MISSED) for count in change.tricks)
    )


def as_data(change: Change) -> dict[str, Any]:
    data = {key: value for key, value in attrs.asdict(change).items() if value is not None}
    return data if isinstance(change, Entry) else {"kind": type(change).__name__.lower(), **data}


def from_data(data: object) -> Change:
    if not isinstance(data, dict):
        raise BadInput(f"expected a JSON object, not {shown(data)}")
    if "kind" not in data:
        return structured(data, Entry)
    if str(data["kind"]) not in _KINDS:
        raise unknown("kind of entry", data["kind"], _KINDS)
    change: Change = structured(data, _KINDS[data["kind"]])
    return change
