"""Players' names, as people type them."""

import unicodedata
from collections.abc import Iterable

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
