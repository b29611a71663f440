"""The errors that Ascenseur raises on purpose, and the checks of input that raise them."""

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
    """This is the base of every error that Ascenseur raises on purpose."""


class BadInput(AscenseurError, ValueError):
    """An argument, a spec or a file cannot be used."""


class MissingExtra(AscenseurError, ImportError):
    """An optional dependency is not installed."""


class IllegalMove(AscenseurError, ValueError):
    """The rules do not allow a bid or a card.

    Args:
        seat: Who tried to make the move, or None if it was nobody's turn.
        move: What was tried.
        rule: The rule that forbids it, in words.
        legal: The moves that were allowed.
    """

    def __init__(self, seat: int | None, move: object, rule: str, legal: tuple[int, ...]) -> None:
        super().__init__(seat, move, rule, legal)
        self.seat = seat
        self.move = move
        self.rule = rule
        self.legal = legal

    def __str__(self) -> str:
        who = "nobody can" if self.seat is None else f"seat {self.seat} cannot"
        legal = " ".join(map(str, self.legal)) or "none"
        return f"{who} choose {shown(self.move)}: {self.rule} (legal moves: {legal})"


_LONGEST_SHOWN = 80  # characters of a value in a message
_MOST_BITS_SHOWN = 200  # printing a far larger number would be slow, or refused
_SHORT = reprlib.Repr()
_SHORT.maxstring = _LONGEST_SHOWN
_SHORT.maxother = _LONGEST_SHOWN


def shown(value: object) -> str:
    """Write a value for a message: quoted, and short however large it is."""
    if isinstance(value, int) and value.bit_length() > _MOST_BITS_SHOWN:
        return f"(a number of about {value.bit_length() * math.log10(2):,.0f} digits)"
    try:
        return (
            str(value)[:_LONGEST_SHOWN] if isinstance(value, numbers.Real) else _SHORT.repr(value)
        )
    except Exception:  # it holds a number too long to print, or its own repr is broken
        return f"(a {type(value).__name__} that cannot be printed)"


def unknown(kind: str, name: object, known: Iterable[str]) -> BadInput:
    """Make the error for a `name` that is not among the `known` ones, with a suggestion."""
    known = list(known)
    close = difflib.get_close_matches(str(name)[:_LONGEST_SHOWN], known, n=1)
    hint = f" (did you mean {close[0]}?)" if close else ""
    return BadInput(f"unknown {kind} {shown(name)}{hint}; known: {', '.join(known) or 'none'}")


def as_whole(value: object) -> int | None:
    """Give a whole number as a plain int, and None for anything else, even a bool or an enum."""
    if type(value) is int:
        return value
    if isinstance(value, bool | Enum) or not isinstance(value, numbers.Integral):
        return None
    return int(value)


def whole_number(name: str, value: object, low: int, high: int | None = None) -> int:
    """Give `value` as an int from `low` to `high`, or raise `BadInput` about `name`."""
    number = as_whole(value)
    if number is None or number < low or (high is not None and number > high):
        span = f"of {low:,} or more" if high is None else f"from {low:,} to {high:,}"
        raise BadInput(f"{name} must be a whole number {span}, not {shown(value)}")
    return number


def number_between(name: str, value: object, low: float, high: float) -> float:
    """Give `value` as a float strictly between `low` and `high`, or raise `BadInput`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, numbers.Real)
        or not low < float(value) < high
    ):
        span = f"above {low:g}" + ("" if high == float("inf") else f" and below {high:g}")
        raise BadInput(f"{name} must be a number {span}, not {shown(value)}")
    return float(value)


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or raise `MissingExtra` with the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs the '{extra}' extra, as {error.name} is not installed: "
            f"run pip install '.[{extra}]' in a clone of Ascenseur"
        ) from error


def truth_value(name: str, value: object) -> bool:
    """Give `value` back if it is a bool, or raise `BadInput` about `name`."""
    if not isinstance(value, bool):
        raise BadInput(f"{name} must be true or false, not {shown(value)}")
    return value


def as_meant(value: object) -> object:
    """Give `5.0` or `"5"` as the int 5, and any other kind of value as it is."""
    if not isinstance(value, str | float):
        return value
    match = re.fullmatch(r"(-?[0-9]{1,20})(\.0)?", str(value))
    return int(match[1]) if match else value


def known_keys(kind: str, data: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    """Copy `data` with its keys spelled as in `known`. Case and hyphens in them are forgiven."""
    values: dict[str, Any] = {}
    for written, value in data.items():
        key = str(written).strip().lower().replace("-", "_")
        if key not in known:
            raise unknown(kind, written, known)
        if key in values:
            raise BadInput(f"the {kind} {key} is given twice")
        values[key] = value
    return values


def one_of(kind: str, name: object, known: Iterable[str]) -> str:
    """Give the one of the `known` names that `name` spells, or raise `BadInput`."""
    tidied = name.strip().lower().replace("_", "-") if isinstance(name, str) else None
    if tidied is None or tidied not in known:
        raise unknown(kind, name, known)
    return tidied
