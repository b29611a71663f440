"""Players' names, as people type them."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, count

from ..errors import BadInput

LONGEST_NAME = 40
YOU = "You"  # a person alone among bots


def does(name: str, verb: str) -> str:
    """As in "Ann bids" and "You bid"."""
    return f"{name} {verb}{'s' * (name != YOU)}"


def tidy(text: str) -> str:
    """`text` without stray spaces or invisible marks, and with accents written one way."""
    visible = text.translate(dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a")))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def name_key(name: str) -> str:
    """Equal for two ways of writing the same player's name."""
    return tidy(name).casefold()


def seat_name_key(name: str) -> str:
    """Give a key that is equal for two names that look alike at a table.

    The page shows the bot `expert#2` as "expert 2".
    """
    return name_key(name.replace("#", " "))


def different_name(name: str, taken: Iterable[str]) -> str:
    """Give `name`, or that name with a number such as `#2` if it looks like one that is `taken`."""
    keys = {seat_name_key(each) for each in taken}
    stem = re.sub(r"#\d+$", "", name)
    candidates = chain([name], (f"{stem}#{number}" for number in count(2)))
    return next(each for each in candidates if seat_name_key(each) not in keys)


def checked_names(names: Iterable[str]) -> list[str]:
    """Newly typed names, tidied. They must be different, and short enough for a sheet."""
    tidied = [tidy(name) for name in names]
    if not all(tidied) or len(set(map(name_key, tidied))) < len(tidied):
        raise BadInput("each player needs a different name")
    if any(unicodedata.category(letter) == "Cs" for name in tidied for letter in name):
        raise BadInput("a name holds half of a character; type it again")
    if any(len(name) > LONGEST_NAME for name in tidied):
        raise BadInput(f"a name may have up to {LONGEST_NAME} characters")
    return tidied
