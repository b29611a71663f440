"""Players' names: tidying and comparing them as people type them, and putting them in sentences."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain, count

from ..errors import BadInput

LONGEST_NAME = 40
YOU = "You"  # the name of a person who is alone among bots

# Pasted text may hold a byte-order mark, a zero-width space, marks of direction, or an end of file.
_INVISIBLE = "\ufeff\u200b\u200e\u200f\x1a"
_WITHOUT_INVISIBLE = str.maketrans("", "", _INVISIBLE)
_SURROGATE = "Cs"  # Unicode's category for half of a character


def tidy(text: str) -> str:
    """Give `text` without stray spaces or invisible marks, and with accents written one way."""
    visible = text.translate(_WITHOUT_INVISIBLE)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def name_key(name: str) -> str:
    """Give a key that is equal for two ways of writing the same player's name."""
    return tidy(name).casefold()


def seat_name_key(name: str) -> str:
    """Give a key that is equal for two names that look alike at a table."""
    # The page shows the bot `expert#2` as "expert 2".
    return name_key(name.replace("#", " "))


def different_name(name: str, taken: Iterable[str]) -> str:
    """Give `name`, or that name with a number such as `#2` if it looks like one that is `taken`."""
    keys = {seat_name_key(each) for each in taken}
    stem = re.sub(r"#\d+$", "", name)
    candidates = chain([name], (f"{stem}#{number}" for number in count(2)))
    return next(each for each in candidates if seat_name_key(each) not in keys)


def checked_names(names: Iterable[str]) -> list[str]:
    """Tidy newly typed names, and refuse any that is blank, repeated or too long for a sheet."""
    tidied = [tidy(name) for name in names]
    if not all(tidied) or len(set(map(name_key, tidied))) < len(tidied):
        raise BadInput("each player needs a different name")
    if any(unicodedata.category(letter) == _SURROGATE for name in tidied for letter in name):
        raise BadInput("a name holds half of a character; type it again")
    if any(len(name) > LONGEST_NAME for name in tidied):
        raise BadInput(f"a name may have up to {LONGEST_NAME} characters")
    return tidied


def with_verb(name: str, verb: str) -> str:
    """Put a verb after a name, as in "Ann bids" and "You bid"."""
    return f"{name} {verb}" if name == YOU else f"{name} {verb}s"


def result_line(winners: Sequence[str], points: int, is_over: bool = True) -> str:
    """Say in a sentence who has won, or who leads, and with how many points."""
    verb = "win" if is_over else "lead"
    unit = "point" if abs(points) == 1 else "points"
    if len(winners) == 1:
        return f"{with_verb(winners[0], verb)} with {points} {unit}."
    return f"{' and '.join(winners)} share the {verb} with {points} {unit}."
