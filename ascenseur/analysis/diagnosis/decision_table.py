"""A diagnosis's judged decisions as a table, with the features that a rule would test."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...batch.bits import Floats, Ints
from ...batch.unpacking import unpacked
from ...batch.views import ViewBatch
from ...engine.cards import Card, cards_text
from ...engine.view import View, bidding_place
from ...errors import BadInput
from ...players.positions import position_code
from ...reporting.tables import csv_text
from ...reporting.views import move_text
from ...search.judge import KINDS
from ...storage.files import PathLike, replacing, write_text

FORMAT = "ascenseur-judged-decisions"
VERSION = 1

# Each name is part of a column of the decisions' table. A side card is any that is not a trump.
PLAIN_MOVES = {
    "one_more": "bid one more",
    "one_less": "bid one less",
    "lowest_side": "lead the lowest side card",
    "highest_side": "lead the highest side card",
    "lowest_trump": "lead the lowest trump",
    "highest_trump": "lead the highest trump",
    "lowest_winner": "play the lowest winner",
    "highest_winner": "play the highest winner",
    "lowest_loser": "play the lowest loser",
    "highest_loser": "play the highest loser",
}

# The columns, in order, each with the name of its Arrow type.
_ABOUT_A_CARD = {
    "rank": "int64",
    "is_trump": "bool",
    "would_win": "bool",
    "higher_unseen": "int64",
    "suit_length": "int64",
    "later_seats_void": "int64",
}
_COLUMNS = {
    "block": "int64",
    "kind": "string",
    "chosen": "string",
    "better": "string",
    "points_lost": "float64",
    "hand": "string",
    "trump": "string",
    "trick": "string",
    "hand_size": "int64",
    "cards_left": "int64",
    "trumps_held": "int64",
    "seats_after": "int64",
    "total_bids": "int64",
    "tricks_needed": "int64",
    "others_need": "int64",
    "later_seats_needing": "int64",
    "can_win": "bool",
    "can_lose": "bool",
    **{f"chosen_{name}": kind for name, kind in _ABOUT_A_CARD.items()},
    **{f"better_{name}": kind for name, kind in _ABOUT_A_CARD.items()},
    **{f"gain_if_{name}": "float64" for name in PLAIN_MOVES},
    "code": "string",
}


class Decision(NamedTuple):
    """This is one judged decision. Noise may put its loss below 0."""

    view: View
    round_number: int
    kind: str
    chosen: int
    better: int  # the best move that was found, which may be the chosen one
    points_lost: float
    gains: dict[int, float]  # for each legal move, its points less the chosen one's


class Judged(NamedTuple):
    """These are some judged decisions, with a row of each array for each."""

    views: ViewBatch
    round_numbers: Ints
    kinds: Ints  # places in `KINDS`
    chosen: Ints
    better: Ints
    lost: Floats
    gains: Floats  # as in `Decision`, flattened: the first row's legal moves, then the next row's

    def decisions(self) -> Iterator[Decision]:
        """Yield the rows one by one."""
        gains = iter(self.gains.tolist())
        for row, view in enumerate(unpacked(self.views)):
            yield Decision(
                view=view,
                round_number=int(self.round_numbers[row]),
                kind=KINDS[self.kinds[row]],
                chosen=view.checked_move(int(self.chosen[row])),
                better=view.checked_move(int(self.better[row])),
                points_lost=float(self.lost[row]),
                gains={move: next(gains) for move in view.legal_bids or view.legal_cards},
            )


def later_seats(view: View) -> tuple[int, ...]:
    """Give the seats that move after the view's own, in the bidding or in this trick."""
    if view.legal_bids:
        return view.rules.bidding_order(view.dealer)[bidding_place(view) + 1 :]
    players = view.rules.players
    return tuple((view.seat + step) % players for step in range(1, players - len(view.trick)))


def decision_table(parts: Iterable[Judged]) -> Any:
    """Give an Arrow table with a row for each decision, round by round."""
    import pyarrow as pa

    fields = {name: pa.type_for_alias(kind) for name, kind in _COLUMNS.items()}
    about = json.dumps({"format": FORMAT, "version": VERSION})
    schema = pa.schema(fields, {"ascenseur": about})
    batches = [
        pa.RecordBatch.from_pylist([_row(each) for each in part.decisions()], schema)
        for part in parts
    ]
    return pa.Table.from_batches(batches, schema).sort_by("block")


def check_decisions_file(path: PathLike) -> None:
    """Raise `BadInput` unless the file's name ends in `.csv` or `.parquet`."""
    if Path(path).suffix.lower() not in (".csv", ".parquet"):
        raise BadInput(f"the decisions' file must end in .csv or .parquet, but {path} does not")


def write_decision_table(table: Any, path: PathLike) -> None:
    """Write a `decision_table` as CSV or as Parquet, whichever the file's name says."""
    import pyarrow.parquet as pq

    check_decisions_file(path)
    if Path(path).suffix.lower() == ".csv":
        rows = [[*row.values(), VERSION] for row in table.to_pylist()]
        write_text(path, csv_text([*table.column_names, "table_version"], rows))
        return
    with replacing(path) as partial:
        pq.write_table(table, partial, compression="zstd")


def _row(decision: Decision) -> dict[str, Any]:
    view = decision.view
    row = {
        "block": decision.round_number,  # the name by which `mean_by` knows the independent unit
        "kind": decision.kind,
        "chosen": move_text(decision.chosen),
        "better": move_text(decision.better),
        "points_lost": decision.points_lost,
        "hand": cards_text(reversed(view.hand)),
        "trump": str(view.trump) if view.trump else None,
        "hand_size": view.hand_size,
        "cards_left": len(view.hand) or view.hand_size,  # a blind bidder does not see its card
        "trumps_held": len(view.in_suit(view.trump)),
        "seats_after": len(later_seats(view)),
        "total_bids": sum(bid for bid in view.bids if bid is not None),
        "code": position_code(view),
    }
    for name, move in plain_moves_in(view, decision.chosen).items():
        row[f"gain_if_{name}"] = decision.gains[move]
    if view.legal_bids:
        # A bid's kind says which way it erred, so a correct bid needs a kind of its own. A card's
        # kind only describes the position, so it holds for a correct card too.
        if decision.better == decision.chosen:
            row["kind"] = "sound bid"
        return row
    row |= _about_the_trick(view)
    for which, card in (("chosen", decision.chosen), ("better", decision.better)):
        for name, value in _about_a_card(view, Card(card)).items():
            row[f"{which}_{name}"] = value
    return row


def _about_the_trick(view: View) -> dict[str, Any]:
    others = [seat for seat in range(view.rules.players) if seat != view.seat]
    would_win = [view.would_win(card) for card in view.legal_cards]
    return {
        "trick": cards_text(card for _, card in view.trick),
        "tricks_needed": view.tricks_needed,
        "others_need": sum(max(view.tricks_needed_by(seat), 0) for seat in others),
        "later_seats_needing": sum(view.tricks_needed_by(seat) > 0 for seat in later_seats(view)),
        "can_win": any(would_win),
        "can_lose": not all(would_win),
    }


def _about_a_card(view: View, card: Card) -> dict[str, Any]:
    return {
        "rank": int(card.rank),
        "is_trump": card.suit == view.trump,
        "would_win": view.would_win(card),
        "higher_unseen": sum(other.suit == card.suit and other > card for other in view.unseen),
        "suit_length": len(view.in_suit(card.suit)),
        "later_seats_void": sum(card.suit in view.voids[seat] for seat in later_seats(view)),
    }


def plain_moves_in(view: View, chosen: int) -> dict[str, int]:
    """Give those of `PLAIN_MOVES` that are open in a position where the bot made `chosen`."""
    if view.legal_bids:
        bids = {"one_more": chosen + 1, "one_less": chosen - 1}
        return {name: bid for name, bid in bids.items() if bid in view.legal_bids}
    cards = sorted(view.legal_cards, key=lambda card: (card.suit == view.trump, card.rank))
    if view.trick:
        winners = [card for card in cards if view.would_win(card)]
        losers = [card for card in cards if card not in winners]
        return _ends_of(winners, "winner") | _ends_of(losers, "loser")
    trumps = [card for card in cards if card.suit == view.trump]
    side_cards = [card for card in cards if card not in trumps]
    return _ends_of(side_cards, "side") | _ends_of(trumps, "trump")


def _ends_of(cards: Sequence[Card], name: str) -> dict[str, int]:
    return {f"lowest_{name}": cards[0], f"highest_{name}": cards[-1]} if cards else {}
