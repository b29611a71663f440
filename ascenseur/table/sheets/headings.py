"""Finding a sheet's headings, in English, French or Russian, and what each column holds."""

import re
import unicodedata

import attrs

from ...errors import BadInput, shown
from ...reporting.text import text_of_cell
from ..names import name_key
from .grids import Grid

_WORDS = {
    "round": "round, rounds, round no, round number, deal, manche, manches, no manche, n manche, "
    "no de manche, tour, donne, раунд, кон, тур, сдача, раздача, номер раунда, no раунда",
    "cards": "cards, card, hand size, cards dealt, number of cards, no of cards, cartes, carte, "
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
    "total": "total, totals, grand total, sum, totaux, total general, somme, итого, итог, "
    "всего, сумма",
}
_LOOKS_AHEAD = 200  # rows in which the headings must come


def _plain(text: str) -> str:
    """Lower-case words without accents or punctuation."""
    letters = (
        c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c)
    )
    return " ".join(re.findall(r"[^\W_]+", "".join(letters)))


_MEANINGS = {
    _plain(word): meaning for meaning, words in _WORDS.items() for word in words.split(",")
}


def meaning_of(cell: str) -> str | None:
    return _MEANINGS.get(_plain(cell[:40]))


@attrs.frozen
class Layout:
    """A long sheet has the columns "player", "bid" and "tricks". A wide one has `players`."""

    headings: Grid
    first_row: int  # the index of the row after the headings
    columns: dict[str, int]
    players: dict[str, dict[str, int]]  # by name, the columns of "bid" and "tricks"


def find_layout(grid: Grid) -> Layout | None:
    for index, row in enumerate(grid[:_LOOKS_AHEAD]):
        meanings = [meaning_of(cell) for cell in row]
        above = grid[index - 1] if index else []
        if meanings.count("bid") >= 3 and meanings.count("tricks") >= 3:
            general = [meaning_of(cell) for cell in above] + [None] * len(row)
            meanings = [own or shared for own, shared in zip(meanings, general, strict=False)]
            named = _under_names(above, meanings, index)
            return Layout(
                [above, row], index + 1, _columns(meanings, index), _players(named, index)
            )
        if {"player", "bid", "tricks"} <= set(meanings):
            return Layout(
                [row], index + 1, _columns(meanings, index, "player", "bid", "tricks"), {}
            )
        named = [(*found, column) for column, cell in enumerate(row) if (found := _with_name(cell))]
        if len(named) >= 4 and {meaning for _, meaning, _ in named} == {"bid", "tricks"}:
            return Layout([row], index + 1, _columns(meanings, index), _players(named, index))
    return None


def _columns(meanings: list[str | None], index: int, *more: str) -> dict[str, int]:
    wanted = ("round", "cards", "scoring", "version", *more)
    for meaning in wanted:
        if meanings.count(meaning) > 1:
            raise BadInput(f"row {index + 1}: two columns could be the {meaning}; rename one")
    return {meaning: meanings.index(meaning) for meaning in wanted if meaning in meanings}


def _with_name(cell: str) -> tuple[str, str] | None:
    """The name and the meaning in a heading such as `Zoé bid`, `Plis (Marc)` or `bid_Ann`."""
    words = list(re.finditer(r"[^\W_]+", cell[:200]))
    if meaning_of(cell):
        return None
    for count in (2, 1):
        if len(words) < count:
            continue
        start, end = words[-count].start(), words[count - 1].end()
        for name, label in ((cell[:start], cell[start:]), (cell[end:], cell[:end])):
            name = re.sub(
                r"^(de|of|for) |['’]s$", "", name.strip(" _:()[]/–—-"), flags=re.IGNORECASE
            )
            if name and (meaning := meaning_of(label)) in ("bid", "tricks"):
                return name, str(meaning)
    return None


def _under_names(
    above: list[str], meanings: list[str | None], index: int
) -> list[tuple[str, str, int]]:
    """A name in the row above covers the columns up to the next name, as a merged cell does."""
    named, name = [], ""
    for column, meaning in enumerate(meanings):
        if column < len(above) and above[column]:
            name = above[column]
        if meaning in ("bid", "tricks"):
            if not name:
                raise BadInput(
                    f"row {index + 1}: the row above must name the player of column {column + 1}"
                )
            named.append((name, str(meaning), column))
    return named


def _players(named: list[tuple[str, str, int]], index: int) -> dict[str, dict[str, int]]:
    spellings: dict[str, str] = {}
    players: dict[str, dict[str, int]] = {}
    for written, meaning, column in named:
        if meaning_of(written) == "total":
            continue
        name = spellings.setdefault(name_key(written), text_of_cell(written))
        if players.setdefault(name, {}).setdefault(meaning, column) != column:
            raise BadInput(f"row {index + 1}: {shown(name)} has two {meaning} columns; rename one")
    for name, columns in players.items():
        for missing in {"bid", "tricks"} - set(columns):
            raise BadInput(f"row {index + 1}: {shown(name)} has no {missing} column")
    return players
