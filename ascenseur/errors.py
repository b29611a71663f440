"""The errors raised on purpose, and the checks and wording that they share."""

import difflib
import importlib
import math
import numbers
import re
import reprlib
from collections.abc import Iterable, Mapping
from enum import Enum
from types import ModuleType
from typing import Any


class AscenseurError(Exception):
    """The base of every error raised on purpose."""


class BadInput(AscenseurError, ValueError):
    """An argument, a spec or a file that cannot be used."""


class MissingExtra(AscenseurError, ImportError):
    """An optional dependency that is not installed."""


class IllegalMove(AscenseurError, ValueError):
    """A bid or a card that the rules do not allow."""

    def __init__(self, seat: int | None, move: object, rule: str, legal: tuple[int, ...]) -> None:
        super().__init__(seat, move, rule, legal)
        self.seat, self.move, self.rule, self.legal = seat, move, rule, legal

    def __str__(self) -> str:
        who = "nobody can" if self.seat is None else f"seat {self.seat} cannot"
        legal = " ".join(map(str, self.legal)) or "none"
        return f"{who} choose {shown(self.move)}: {self.rule} (legal moves: {legal})"


_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 80


def shown(value: object) -> str:
    """A value as it appears in a message: quoted, and short however large it is."""
    if isinstance(value, int) and value.bit_length() > 200:
        return f"(a number of about {value.bit_length() * math.log10(2):,.0f} digits)"
    try:
        return str(value)[:80] if isinstance(value, numbers.Real) else _SHORT.repr(value)
    except Exception:  # it holds a number too long to print, or its own repr is broken
        return f"(a {type(value).__name__} that cannot be printed)"


def unknown(kind: str, name: object, known: Iterable[str]) -> BadInput:
    """The error for a name that is not among the `known` ones."""
    known = list(known)
    close = difflib.get_close_matches(str(name)[:80], known, n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    return BadInput(f"unknown {kind} {shown(name)}{hint}; known: {', '.join(known) or 'none'}")


def as_whole(value: object) -> int | None:
    """`value` as a plain int, or None for anything else, bools and enums included."""
    if type(value) is int:
        return value
    if isinstance(value, bool | Enum) or not isinstance(value, numbers.Integral):
        return None
    return int(value)


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`, or an error that says so."""
    number = as_whole(value)
    if number is None or number < low or (high is not None and number > high):
        span = f"of {low:,} or more" if high is None else f"from {low:,} to {high:,}"
        raise BadInput(f"{name} must be a whole number {span}, not {shown(value)}")
    return number


def number_between(name: str, value: object, low: float, high: float) -> float:
    """`value` as a float strictly between `low` and `high`, or an error that says so."""
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not low < float(value) < high
    ):
        span = f"above {low:g}" + ("" if high == float("inf") else f" and below {high:g}")
        raise BadInput(f"{name} must be a number {span}, not {shown(value)}")
    return float(value)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs the '{extra}' extra, as {error.name} is not installed: "
            f"run pip install '.[{extra}]' in a clone of Ascenseur"
        ) from error


def truth_value(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise BadInput(f"{name} must be true or false, not {shown(value)}")
    return value


def as_meant(value: object) -> object:
    """5 for `5.0` or `"5"`, and anything else as it is."""
    match = isinstance(value, str | float) and re.fullmatch(r"(-?[0-9]{1,20})(\.0)?", str(value))
    return int(match[1]) if match else value


def known_keys(kind: str, data: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """`data` by the `known` keys, which may be written in any case and with hyphens."""
    found: dict[str, Any] = {}
    for written, value in data.items():
        key = str(written).strip().lower().replace("-", "_")
        if key not in known:
            raise unknown(kind, written, known)
        if key in found:
            raise BadInput(f"the {kind} {key} is given twice")
        found[key] = value
    return found


def one_of(kind: str, name: object, known: Iterable[str]) -> str:
    """`name` as it stands among the `known` ones, however it was typed."""
    tidied = name.strip().lower().replace("_", "-") if isinstance(name, str) else None
    if tidied is None or tidied not in known:
        raise unknown(kind, name, known)
    return tidied
