"""What the text of one cell means, in English, French or Russian."""

import re
import unicodedata
from functools import lru_cache

from ..counts import MISSED, OUT

# These are worked out from the points, as a total is, but say nothing of the scoring.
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
# With these, as in `Hand no.` or `Numéro de donne`, a heading says that its column counts.
_NUMBERING = {"number", "no", "nr", "num", "n", "numero", "номер", "of", "de", "la"}
_COUNTED = {"round": "round", "hand": "round", "game": "game"}
ENTRY = ("bid", "tricks")
MADE = "made"
_OUTCOME_WORDS = {
    OUT: "out, sat out, away, absent, absente, пропуск, не играл, не играла",
    MADE: "made, reussi, reussie, сыграл, сыграла, сыграно",
    MISSED: "missed, miss, rate, ratee, manque, chute, мимо, промах",
}
_OUTCOME_SIGNS = {"✓": MADE, "✔": MADE, "✗": MISSED, "✘": MISSED}

_WHOLE = re.compile(r"'?\+?(\d{1,7}(?:[.,]\d{0,15})?(?:[eE]\+?0*\d)?)")
_SIGNED = re.compile(r"'?(?:([-−–—]) ?|\+ )?(.+)")
_NUMBERED = re.compile(r"(\D*?) ?(\d{1,6}) ?(?:st|nd|rd|th|e|er|re|ere|eme|и|я|ыи|ои|ии)?( \D+)?")


def plain(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    letters = (
        c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c)
    )
    return " ".join(re.findall(r"[^\W_]+", "".join(letters)))


_MEANINGS, _OUTCOMES = (
    {plain(word): meaning for meaning, words in each.items() for word in words.split(",")}
    for each in (_WORDS, _OUTCOME_WORDS)
)


@lru_cache(maxsize=4096)
def meaning_of(cell: str) -> str | None:
    """Give what a heading or a label stands for, as one of the keys of `_WORDS`."""
    text = plain(cell[:40])
    if text in _MEANINGS:
        return _MEANINGS[text]
    counted = " ".join(word for word in text.split() if word not in _NUMBERING)
    return _COUNTED.get(_MEANINGS.get(counted, ""))


def heads_points(heading: str) -> bool:
    """Say whether a heading is one such as `Points`, `Round score` or `Running total`."""
    words = plain(heading).split()
    meanings = {meaning_of(word) for word in words} - {"round", "hand", "game"}
    is_standing = any(word in _STANDINGS for word in words)
    return bool(meanings) and meanings <= {"points", "total"} and not is_standing


@lru_cache(maxsize=4096)
def outcome_of(cell: str) -> str | None:
    """OUT, MADE or MISSED, for a word that stands in place of a number."""
    return _OUTCOME_SIGNS.get(cell.rstrip("\ufe0f")) or _OUTCOMES.get(plain(cell[:40]))


def speaks_of_total(cell: str) -> bool:
    """True of `Total`, `Total points` and `Ann total`, but also of `total disaster`."""
    words = cell.split(" ")
    return "total" in (meaning_of(cell), meaning_of(words[0]), meaning_of(words[-1]))


def whole(text: str) -> int | None:
    match = _WHOLE.fullmatch(text)
    number = float(match[1].replace(",", ".")) if match else None
    return int(number) if number is not None and number.is_integer() else None


def signed(text: str) -> int | None:
    """A whole number that may follow any of the signs that people use for minus."""
    found = _SIGNED.fullmatch(text)
    number = whole(found[2]) if found else None
    return -number if found and found[1] and number else number


def is_number(text: str) -> bool:
    return _WHOLE.fullmatch(text.lstrip("-−–")) is not None


def round_number(label: str) -> int | None:
    """The number in a label such as `3`, `3.0`, `3rd`, `#3` or `Round 3`."""
    if (number := whole(label)) is not None:
        return number
    match = _NUMBERED.fullmatch(plain(label[:40]))
    if match and not is_number(label):
        around = (match[1], match[3] or "")
        names = ("round", "hand")
        if all(word in ("", "r", "no", "n") or meaning_of(word) in names for word in around):
            return int(match[2])
    return None
