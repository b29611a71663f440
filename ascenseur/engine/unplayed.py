"""Variants that people ask for and that are not played, so that a refusal can say so."""

from ..errors import BadInput, shown

_JOKERS, _TWO_DECKS = "jokers are not played", "two decks are not played"
_CHOSEN_TRUMPS = "a dealer who chooses trumps is not played"
_MOST_WITH_JOKERS = 60
_BY_WORD = {
    "joker": _JOKERS,
    "decks": _TWO_DECKS,
    "double": _TWO_DECKS,
    "dealer": _CHOSEN_TRUMPS,
    "choose": _CHOSEN_TRUMPS,
    "chosen": _CHOSEN_TRUMPS,
    "choice": _CHOSEN_TRUMPS,
}


def refuse_unplayed(name: str, context: str = "") -> None:
    """Refuse a key, a flag or a value that names such a variant."""
    for word, message in _BY_WORD.items():
        is_about_trumps = "trump" in name.lower() + context
        if word in name.lower() and (message != _CHOSEN_TRUMPS or is_about_trumps):
            raise BadInput(context + message)


def refuse_larger_deck(cards: int, full_deck: int) -> None:
    if cards > full_deck:
        reason = _JOKERS if cards <= _MOST_WITH_JOKERS else _TWO_DECKS
        raise BadInput(f"a deck has at most {full_deck} cards, not {shown(cards)}: {reason}")
