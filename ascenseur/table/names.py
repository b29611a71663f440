"""Players' names, as people type them."""

import unicodedata


def tidy(text: str) -> str:
    """`text` without stray spaces or invisible marks, and with accents written one way."""
    visible = text.translate(dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\x1a")))
    return " ".join(unicodedata.normalize("NFC", visible).split())


def name_key(name: str) -> str:
    """Equal for two ways of writing the same player's name."""
    return tidy(name).casefold()
