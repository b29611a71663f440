"""Telling the rows and columns that add others up from rounds, and from a player called Total."""

from itertools import pairwise

import attrs

from ....engine.cards import FULL_DECK
from ....errors import BadInput, shown
from ...names import name_key
from .headings import Layout
from .rows import Row, WrittenRound
from .words import ENTRY, meaning_of, speaks_of_total, whole


def without_sum_columns(layout: Layout, rows: list[Row]) -> Layout:
    players = dict(layout.players)
    for name, own in reversed(layout.players.items()):
        is_a_heading = all(meaning_of(layout.heading(column)) for column in own.values())
        if meaning_of(name) == "total" or (is_a_heading and not layout.above):
            others = [columns for other, columns in players.items() if other != name]
            votes = [_adds_up(row, own, others) for row in rows]
            is_sum = votes.count(True) > votes.count(False)
            if is_sum or "bid" not in own or ("tricks" not in own and False not in votes):
                del players[name]
            elif "tricks" not in own:
                raise BadInput(f"row {layout.first_row}: {shown(name)} has no tricks column")
    return attrs.evolve(layout, players=players)


def _adds_up(row: Row, own: dict[str, int], others: list[dict[str, int]]) -> bool | None:
    """Whether `own` columns are sums in this row, or None if the row cannot tell."""
    bids, tricks = (
        [whole(row.at(columns[meaning])) for columns in others if meaning in columns]
        for meaning in ENTRY
    )
    own_bid, own_tricks = (whole(row.at(own.get(meaning))) for meaning in ENTRY)
    if None in tricks or len(tricks) < 2:
        return None
    if own_tricks is None:
        return own_bid is None or own_bid >= sum(filter(None, bids))
    taken = sum(filter(None, tricks))
    if "cards" not in row.layout.columns:
        return (own_bid, own_tricks) == (sum(filter(None, bids)), taken)
    return None if row.cards is None else own_tricks >= row.cards and taken >= row.cards


def is_headed_total(row: Row) -> bool:
    """Whether a word such as `Total` stands where the round's number or its cards would."""
    if row.round is not None:
        return meaning_of(row.text("cards")) == "total"
    label = row.text("round")
    return (
        speaks_of_total(row.text("cards"))
        or meaning_of(label) == "total"
        or (row.cards is None and speaks_of_total(label))
        or (row.cards is None and meaning_of(row.text("cards")) == "points")
        or (row.cards is None and meaning_of(label) == "points" and not row.is_complete)
    )


def _total_notes(row: Row) -> dict[int, str]:
    """The cells that may label a row of totals, and may as well be notes."""
    cells = dict(row.unread)
    if "round" in row.layout.columns:
        cells[row.layout.columns["round"]] = row.text("round")
    return {column: cell for column, cell in cells.items() if speaks_of_total(cell)}


@attrs.define
class WideSums:
    """The sums of a wide sheet's rounds so far."""

    values: list[int]
    hands: list[int] = attrs.Factory(list)
    cards: int = 0
    are_numbered: bool = True

    def add(self, row: Row) -> None:
        if not row.is_blank:
            self.values = [a + (b or 0) for a, b in zip(self.values, row.values, strict=True)]
            self.hands.append(_hand(row))
            self.cards += _hand(row)
            self.are_numbered &= row.round is not None

    def are_in(self, row: Row, is_last: bool) -> bool:
        if row.round is not None or row.is_blank:
            return False
        notes = _total_notes(row)
        is_equal = row.values == self.values and bool(self.hands)
        if not notes and not (is_equal and is_last and not row.label):
            return False
        lacks_cards = row.cards is None and "cards" in row.layout.columns
        if not self.hands:
            return lacks_cards
        if lacks_cards or (self.are_numbered and not row.label):
            is_plain = any(meaning_of(note) == "total" for note in notes.values())
            return is_equal or is_plain or not row.is_complete or self._are_cards_in(row)
        if not is_equal:
            return self._are_cards_in(row) if row.cards else not row.is_complete
        is_labelled = any(meaning_of(row.layout.heading(column)) != "notes" for column in notes)
        if abs(_hand(row) - self.hands[-1]) <= 1:  # just what the next round would have
            if notes and not is_labelled:
                raise _round_or_totals(row)
            return is_labelled
        if notes:
            return True
        is_regular = all(abs(one - other) == 1 for one, other in pairwise(self.hands))
        if is_regular or _hand(row) * len(row.layout.players) > FULL_DECK:
            return True
        raise _round_or_totals(row)

    def _are_cards_in(self, row: Row) -> bool:
        """Whether it adds up the cards, beside figures that no round could have."""
        is_playable = row.is_complete and sum(filter(None, row.values[1::2])) == row.cards
        return row.cards == self.cards > self.hands[-1] + 1 and not is_playable


def _hand(row: Row) -> int:
    return row.cards or sum(filter(None, row.values[1::2]))


def _round_or_totals(row: Row) -> BadInput:
    return BadInput(
        f"row {row.number} could be a round or the sum of the rows above; "
        "number the rounds in a round column, or delete the row"
    )


@attrs.define
class LongSums:
    """The sums of a long sheet's bids and tricks so far."""

    by_player: dict[str, list[int]] = attrs.Factory(dict)
    by_round: dict[str, list[int]] = attrs.Factory(dict)
    overall: list[int] = attrs.Factory(lambda: [0, 0])

    def add(self, row: Row, label: str) -> None:
        own = self.by_player.setdefault(name_key(row.text("player")), [0, 0])
        for sums in (own, self.by_round.setdefault(label, [0, 0]), self.overall):
            sums[:] = [a + (b or 0) for a, b in zip(sums, row.values, strict=True)]

    def are_in(self, row: Row, name: str, current: WrittenRound | None, is_last: bool) -> bool:
        if current is None:
            return False
        if speaks_of_total(name) and self._is_no_player(row, name, current, is_last):
            return True
        if row.round is not None or not _total_notes(row):
            return False
        if not name or row.label:
            return not name or row.values == self.by_player.get(name_key(name))
        if name not in current.entries:
            return False
        if "round" in row.layout.columns or (row.cards is None and "cards" in row.layout.columns):
            return True
        is_next = row.cards is None or abs(row.cards - (current.cards or 0)) <= 1
        if row.values != self.by_player.get(name_key(name)) or (is_next and row.cards):
            return False
        raise _round_or_totals(row)

    def _is_no_player(self, row: Row, name: str, current: WrittenRound, is_last: bool) -> bool:
        is_new = name_key(name) not in self.by_player
        if row.label not in ("", current.label):
            # A spreadsheet's own row of sums adds up the rounds' numbers too.
            return is_new and is_last and row.values == self.overall
        if is_new and not row.label and len(self.by_round) > 1:
            return True  # a player would have been in the first round
        if not is_new:
            is_spare = name in current.entries and not row.label
            return is_spare and is_last and row.values == self.overall
        in_round = self.by_round.get(current.label, [0, 0])
        is_full = in_round[1] == current.cards and len(current.entries) > 1
        return is_full and row.values[1] == in_round[1] and row.values[0] in (None, in_round[0])
