"""What the text of one cell means, in English, French or Russian."""

import re
import unicodedata
from functools import lru_cache

from ..sheet import MISSED, OUT

# These words head a column of standings. Like points, standings follow from the bids and tricks,
# so they share the meaning "points". But no scoring can check them, so `heads_points` refuses them.
_STANDINGS = (
    *("rank", "place", "winner"),
    *("rang", "gagnant", "gagnante", "vainqueur"),
    *("место", "победитель"),
)
_WORDS = {
    "round": "round, rounds, deal, manche, manches, tour, donne, раунд, раунда, кон, тур, сдача, "
    "сдачи, раздача, раздачи",
    "hand": "hand, main",  # the round or the cards, as only the column's cells can show
    "cards": "cards, card, hand size, cards dealt, cards in hand, cards each, "
    "number of cards, no of cards, cartes, carte, "
    "nombre de cartes, nb cartes, nb de cartes, карты, карт, количество карт, кол во карт, "
    "число карт",
    "player": "player, players, name, player name, joueur, joueurs, joueuse, nom, prenom, игрок, "
    "игроки, имя",
    "bid": "bid, bids, tricks bid, call, annonce, annonces, plis annonces, pari, paris, contrat, "
    "enchere, mise, заказ, заказано, заявка, заявки, ставка, ставки",
    "tricks": "tricks, trick, tricks won, tricks taken, won, taken, took, plis, pli, plis faits, "
    "plis realises, plis gagnes, levees, levee, realise, взятки, взяток, взятка, взято, взял",
    "scoring": "scoring",
    "version": "sheet version",
    "game": "game, partie, игра, партия",
    "total": "total, totals, grand total, subtotal, sub total, sum, totaux, total general, "
    "sous total, somme, итого, итог, всего, сумма",
    "points": "points, point, pts, score, scores, scored, earned, running, cumulative, final, "
    f"cumul, cumule, cumules, очки, очков, баллы, счет, {', '.join(_STANDINGS)}",
    "adjustment": "adjustment, adjustments, adjust, adj, correction, corrections, ajustement, "
    "ajustements, поправка, поправки, корректировка",
    # These may be adjustments, or only a part of the points that the scoring already gives.
    "bonus": "bonus, penalty, penalties, penalite, penalites, malus, штраф, бонус",
    "reason": "reason, reasons, raison, motif, причина",
    "notes": "notes, note, comment, comments, remarks, commentaire, commentaires, remarque, "
    "remarques, заметки, примечание, примечания, комментарий",
}
# With these, as in `Hand no.` or `Numéro de donne`, a heading says that its column numbers things.
_NUMBERING = {"number", "no", "nr", "num", "n", "numero", "номер", "of", "de", "la"}
_COUNTED = {"round": "round", "hand": "round", "game": "game"}

BID_AND_TRICKS = ("bid", "tricks")
MADE = "made"
_OUTCOME_WORDS = {
    OUT: "out, sat out, away, absent, absente, пропуск, не играл, не играла",
    MADE: "made, reussi, reussie, сыграл, сыграла, сыграно",
    MISSED: "missed, miss, rate, ratee, manque, chute, мимо, промах",
}
_OUTCOME_SIGNS = {"✓": MADE, "✔": MADE, "✗": MISSED, "✘": MISSED}

_LONGEST_LABEL = 40  # only so much of a cell is looked up
_EMOJI_STYLE = "\ufe0f"  # a phone may put this after a tick or a cross

# A number as a spreadsheet may write it: 3, '3, +3, 3.0, 3,0 or 3.00E+00.
_WHOLE = re.compile(r"'?\+?(\d{1,7}(?:[.,]\d{0,15})?(?:[eE]\+?0*\d)?)")
# Any kind of dash as a minus sign, and then the rest.
_SIGNED = re.compile(r"'?(?:([-−–—]) ?|\+ )?(.+)")
# Words, a number, any ending that makes it an ordinal, and more words.
_NUMBERED = re.compile(r"(\D*?) ?(\d{1,6}) ?(?:st|nd|rd|th|e|er|re|ere|eme|и|я|ыи|ои|ии)?( \D+)?")


def plain_words(text: str) -> str:
    """Reduce a text to lower-case words, without accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()  # in this order, since № becomes No
    unaccented = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W_]+", unaccented))


def _by_word(words_by_meaning: dict[str, str]) -> dict[str, str]:
    """Turn a table of meanings round, so that a word can be looked up in it."""
    return {
        plain_words(word): meaning
        for meaning, words in words_by_meaning.items()
        for word in words.split(",")
    }


_MEANINGS = _by_word(_WORDS)
_OUTCOMES = _by_word(_OUTCOME_WORDS)


@lru_cache(maxsize=4096)
def meaning_of(cell: str) -> str | None:
    """Give what a heading or a label stands for, as one of the keys of `_WORDS`."""
    text = plain_words(cell[:_LONGEST_LABEL])
    if text in _MEANINGS:
        return _MEANINGS[text]
    counted = " ".join(word for word in text.split() if word not in _NUMBERING)
    return _COUNTED.get(_MEANINGS.get(counted, ""))


def heads_points(heading: str) -> bool:
    """Say whether a heading is one such as `Points`, `Round score` or `Running total`."""
    words = plain_words(heading).split()
    meanings = {meaning_of(word) for word in words} - {"round", "hand", "game"}
    is_standing = any(word in _STANDINGS for word in words)
    return bool(meanings) and meanings <= {"points", "total"} and not is_standing


@lru_cache(maxsize=4096)
def outcome_of(cell: str) -> str | None:
    """Give OUT, MADE or MISSED, for a word or a sign that stands in place of a number."""
    return _OUTCOME_SIGNS.get(cell.rstrip(_EMOJI_STYLE)) or _OUTCOMES.get(
        plain_words(cell[:_LONGEST_LABEL])
    )


def speaks_of_total(cell: str) -> bool:
    """Say whether a cell starts or ends with "total", as even `total disaster` does."""
    words = cell.split(" ")
    return "total" in (meaning_of(cell), meaning_of(words[0]), meaning_of(words[-1]))


def parse_whole(text: str) -> int | None:
    """Give the whole number from 0 up that a cell holds, or None if it holds anything else."""
    match = _WHOLE.fullmatch(text)
    if not match:
        return None
    number = float(match[1].replace(",", "."))
    return int(number) if number.is_integer() else None


def parse_signed(text: str) -> int | None:
    """Give a cell's whole number, which may follow any of the signs that people use for minus."""
    match = _SIGNED.fullmatch(text)
    if not match:
        return None
    minus, digits = match.groups()
    number = parse_whole(digits)
    return -number if minus and number else number


def is_number(text: str) -> bool:
    """Say whether a cell holds a number, which may be negative or have decimals."""
    match = _SIGNED.fullmatch(text)
    return match is not None and _WHOLE.fullmatch(match[2]) is not None


def round_number(label: str) -> int | None:
    """Give the number in a label such as `3`, `3.0`, `3rd`, `#3` or `Round 3`."""
    number = parse_whole(label)
    if number is not None:
        return number
    match = _NUMBERED.fullmatch(plain_words(label[:_LONGEST_LABEL]))
    if not match or is_number(label):
        return None
    before, digits, after = match.groups(default="")
    return int(digits) if _may_label_a_round(before) and _may_label_a_round(after) else None


def _may_label_a_round(word: str) -> bool:
    return word in ("", "r", "no", "n") or meaning_of(word) in ("round", "hand")
