"""Telling the rows and columns that add others up from rounds, and from a player called Total.

The word "total" is not enough. It may be a name or part of a note, and a row of sums may have no
label at all. So `WideSums` and `LongSums` add up the rounds as they are read, and compare each new
row with the sums so far. Where a row could be either, the sheet is refused.
"""

from itertools import pairwise

import attrs

from ....engine.cards import FULL_DECK
from ....engine.rules import MIN_PLAYERS
from ....errors import BadInput, shown
from ...names import name_key
from .headings import Layout
from .rows import Row, WrittenRound
from .words import meaning_of, parse_whole, speaks_of_total


def without_sum_columns(layout: Layout, rows: list[Row]) -> Layout:
    """Give a wide sheet's `layout` without any "player" whose columns add up the others'."""
    players = dict(layout.players)
    for name, own in reversed(layout.players.items()):
        # In a single row of headings, `Tricks bid` reads as the bid of a player called Tricks. But
        # it may head a column of sums.
        is_a_heading = all(meaning_of(layout.heading(column)) for column in own.values())
        is_suspect = meaning_of(name) == "total" or (is_a_heading and not layout.above)
        if not is_suspect:
            continue
        others = [columns for other, columns in players.items() if other != name]
        votes = [_adds_up(row, own, others) for row in rows]
        is_sum = votes.count(True) > votes.count(False)
        if is_sum or "bid" not in own:
            del players[name]
        elif "tricks" not in own:
            if False in votes:
                raise BadInput(f"row {layout.first_row}: {shown(name)} has no tricks column")
            del players[name]
    return attrs.evolve(layout, players=players)


def _adds_up(row: Row, own: dict[str, int], others: list[dict[str, int]]) -> bool | None:
    """Say whether `own` columns are sums in this row, or give None if the row cannot tell."""
    bids = [parse_whole(row.at(each["bid"])) for each in others if "bid" in each]
    tricks = [parse_whole(row.at(each["tricks"])) for each in others if "tricks" in each]
    if None in tricks or len(tricks) < MIN_PLAYERS:
        return None
    others_bid = sum(bid or 0 for bid in bids)
    others_took = sum(won or 0 for won in tricks)
    own_bid = parse_whole(row.at(own.get("bid")))
    own_tricks = parse_whole(row.at(own.get("tricks")))
    if own_tricks is None:
        return own_bid is None or own_bid >= others_bid
    if "cards" not in row.layout.columns:
        return own_bid == others_bid and own_tricks == others_took
    if row.cards is None:
        return None
    # A player cannot take every trick while the others do too.
    return own_tricks >= row.cards and others_took >= row.cards


def is_headed_total(row: Row) -> bool:
    """Say whether a word such as `Total` stands where the round's number or its cards would."""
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
    """Give the cells that say "total", which may label a row of sums or be mere notes."""
    cells = dict(row.unread)
    if "round" in row.layout.columns:
        cells[row.layout.columns["round"]] = row.text("round")
    return {column: cell for column, cell in cells.items() if speaks_of_total(cell)}


@attrs.define
class WideSums:
    """The sums of a wide sheet's rounds so far."""

    values: list[int]  # for each column of bids or tricks
    hands: list[int] = attrs.Factory(list)  # the size of each round
    cards: int = 0  # the sum of those sizes
    are_numbered: bool = True  # whether every round has had a number

    def add(self, row: Row) -> None:
        """Count a round's row."""
        if not row.is_blank:
            self.values = _plus(self.values, row)
            self.hands.append(_hand_size(row))
            self.cards += _hand_size(row)
            self.are_numbered &= row.round is not None

    def is_totals_row(self, row: Row, is_last: bool) -> bool:
        """Say whether `row` holds totals. `is_last` is true if no bids or tricks follow it."""
        # Only a row without a round's number can. Take unnumbered rounds of 1, 2 and 3 cards:
        #
        #   The row                                              Holds
        #   says "Total", and lacks the cards that rounds have   totals
        #   says "total" in a note, and has 6 cards              totals, as 1 + 2 + 3 is 6
        #   is last, has 6 cards, and equals the sums            totals, as 6 cannot follow 3
        #   is last, has 4 cards, and equals the sums            the next round, by coincidence
        #   the same, and says "total" in a column of notes      either, so the sheet is refused
        if row.round is not None or row.is_blank:
            return False
        # It must say "total", or else be a last row, with no label, that equals the sums.
        notes = _total_notes(row)
        equals_sums = row.values == self.values and bool(self.hands)
        if not notes and not (equals_sums and is_last and not row.label):
            return False

        lacks_cards = row.cards is None and "cards" in row.layout.columns
        if not self.hands:
            return lacks_cards
        lacks_number = self.are_numbered and not row.label
        if lacks_cards or lacks_number:  # no round so far did, so one more sign is enough
            says_only_total = any(meaning_of(note) == "total" for note in notes.values())
            return (
                equals_sums or says_only_total or not row.is_complete or self._sums_the_cards(row)
            )
        if not equals_sums:
            return self._sums_the_cards(row) if row.cards else not row.is_complete
        return self._is_no_coincidence(row, notes)

    def _is_no_coincidence(self, row: Row, notes: dict[int, str]) -> bool:
        """Decide on a row that equals the sums, and yet has all that a round has."""
        could_be_next_round = abs(_hand_size(row) - self.hands[-1]) <= 1
        if could_be_next_round:
            headings = [row.layout.heading(column) for column in notes]
            says_total_outside_notes = any(meaning_of(heading) != "notes" for heading in headings)
            if notes and not says_total_outside_notes:
                raise _round_or_totals(row)
            return says_total_outside_notes
        if notes:
            return True
        hands_go_by_ones = all(abs(one - other) == 1 for one, other in pairwise(self.hands))
        if hands_go_by_ones or _hand_size(row) * len(row.layout.players) > FULL_DECK:
            return True
        raise _round_or_totals(row)

    def _sums_the_cards(self, row: Row) -> bool:
        """Say whether `row` adds up the cards, beside figures that no round could have."""
        is_playable = row.is_complete and row.tricks_taken == row.cards
        is_beyond_next_round = self.cards > self.hands[-1] + 1
        return row.cards == self.cards and is_beyond_next_round and not is_playable


def _hand_size(row: Row) -> int:
    return row.cards or row.tricks_taken


def _plus(sums: list[int], row: Row) -> list[int]:
    """Give `sums` with a row's bids and tricks added."""
    return [total + (value or 0) for total, value in zip(sums, row.values, strict=True)]


def _round_or_totals(row: Row) -> BadInput:
    return BadInput(
        f"row {row.number} could be a round or the sum of the rows above; "
        "number the rounds in a round column, or delete the row"
    )


@attrs.define
class LongSums:
    """The sums of a long sheet's rows so far, each as `[bids, tricks]`."""

    by_player: dict[str, list[int]] = attrs.Factory(dict)
    by_round: dict[str, list[int]] = attrs.Factory(dict)
    overall: list[int] = attrs.Factory(lambda: [0, 0])

    def add(self, row: Row, label: str) -> None:
        """Count a player's row in the round that has this `label`."""
        player = name_key(row.text("player"))
        self.by_player[player] = _plus(self.by_player.get(player, [0, 0]), row)
        self.by_round[label] = _plus(self.by_round.get(label, [0, 0]), row)
        self.overall = _plus(self.overall, row)

    def is_totals_row(
        self, row: Row, name: str, current: WrittenRound | None, is_last: bool
    ) -> bool:
        """Tell a row of totals from a player's row.

        Args:
            row: The row.
            name: What it has in the player's column.
            current: The round that is being read, if one has begun.
            is_last: Whether no bids or tricks follow it.

        Returns:
            Whether it holds totals.

        Raises:
            BadInput: It could be either.
        """  # noqa: DOC501
        if current is None:
            return False
        if speaks_of_total(name) and self._is_no_player(row, name, current, is_last):
            return True
        if row.round is not None or not _total_notes(row):
            return False

        # It has no round's number, and says "total" somewhere.
        if not name:
            return True
        equals_own_sums = row.values == self.by_player.get(name_key(name))
        if row.label:
            return equals_own_sums
        if name not in current.entries:  # the current round still needs this player's row
            return False
        lacks_cards = row.cards is None and "cards" in row.layout.columns
        if "round" in row.layout.columns or lacks_cards:
            return True
        if not equals_own_sums:
            return False
        if row.cards and abs(row.cards - (current.cards or 0)) <= 1:  # as the next round would
            return False
        raise _round_or_totals(row)

    def _is_no_player(self, row: Row, name: str, current: WrittenRound, is_last: bool) -> bool:
        """Say whether a `name` such as `Total` labels sums, and is not somebody's name."""
        is_new = name_key(name) not in self.by_player
        is_grand_total = is_last and row.values == self.overall
        if row.label not in ("", current.label):
            # A spreadsheet's own row of sums adds up the rounds' numbers too.
            return is_new and is_grand_total
        if not is_new:
            # A player really has this name. The row holds sums only if that player already has a
            # row in this round.
            is_spare = name in current.entries and not row.label
            return is_spare and is_grand_total
        if not row.label and len(self.by_round) > 1:
            return True  # a player would have been in the first round

        # The row may add up the current round, if all that round's tricks are accounted for.
        round_bids, round_tricks = self.by_round.get(current.label, [0, 0])
        bid, tricks = row.values
        is_full = round_tricks == current.cards and len(current.entries) > 1
        return is_full and tricks == round_tricks and bid in (None, round_bids)
