"""Games as an Arrow table, with a row for each seat of each round."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.compute as pc

from ..batch import layout as at
from ..batch.bits import Ints
from ..batch.jit import kernel
from ..batch.rules import bidding_places
from ..batch.views import Bytes
from ..engine.cards import DECK, Suit
from ..engine.rules import Rules
from ..errors import BadInput
from ..players.names import unused_name
from ..storage.formats import unstructured
from .games import GameBatch, move_spans

_SUIT_NAMES = [str(suit) for suit in Suit]
_SUIT_OF_CARD = np.array([card.suit for card in DECK], np.int8)
_TEXT_OF_CARD = np.array([list(f"{card} ".encode()) for card in DECK], np.uint8)
_SHARE_OF_FREE_MEMORY = 0.5
_BYTES_PER_GIGABYTE = 1e9
_BYTES_PER_ROW = 46
_BYTES_PER_CARD = 4  # one in `cards`, and three in `hand`


def stored_table(batch: GameBatch, names: Sequence[str]) -> pa.Table:
    """Give the columns of a stored run, with the rows by round, then game, then seat.

    Args:
        batch: The games.
        names: The entrants' names, by number.

    Returns:
        An Arrow table with a row for each seat of each round.
    """
    return pa.Table.from_batches(map(pa.record_batch, _stored_columns(batch, names)))


def rounds_table(batch: GameBatch, names: Sequence[str]) -> pa.Table:
    """Give the columns for research, with the rows by game, then round, then seat.

    Args:
        batch: The games.
        names: The entrants' names, by number.

    Returns:
        An Arrow table with a row for each seat of each round.
    """
    rounds = [
        pa.record_batch(stored | _more_columns(batch, index, stored))
        for index, stored in enumerate(_stored_columns(batch, names))
    ]
    rows_by_round = np.arange(batch.bids.size).reshape(batch.bids.shape)
    return pa.Table.from_batches(rounds).take(rows_by_round.transpose(1, 0, 2).ravel())


def with_rules_column(tables: Sequence[pa.Table], labels: Sequence[Any]) -> pa.Table:
    """Join `tables`, with a first column `rules` that holds the label of each row's table."""
    categories = pa.array(labels)
    labelled = []
    for number, table in enumerate(tables):
        numbers = np.full(len(table), number, np.int16)
        if pa.types.is_string(categories.type):
            column = pa.DictionaryArray.from_arrays(numbers, categories)
        else:
            column = categories.take(numbers)
        labelled.append(table.add_column(0, "rules", column))
    return pa.concat_tables(labelled)


def numbered_on(table: pa.Table, first_game: int, first_block: int) -> pa.Table:
    """Give `table` with its games and blocks numbered from `first_game` and `first_block`."""
    for name, first in (("game", first_game), ("block", first_block)):
        table = table.set_column(table.column_names.index(name), name, pc.add(table[name], first))
    return table


def names_of_rules(variants: Sequence[Rules]) -> list[str]:
    """Give each set of rules a name of its own, in words."""
    names: list[str] = []
    for rules in variants:
        names.append(unused_name(str(rules), names))
    return names


def bytes_per_game(rules: Rules) -> int:
    """Estimate the memory that one game takes in `rounds_table`."""
    return rules.players * sum(_BYTES_PER_ROW + _BYTES_PER_CARD * size for size in rules.hand_sizes)


def check_room(needed: int) -> None:
    """Raise `BadInput` if a table of so many bytes would leave no memory to work on it in."""
    free = psutil.virtual_memory().available
    if needed > _SHARE_OF_FREE_MEMORY * free:
        raise BadInput(
            f"this table would take {needed / _BYTES_PER_GIGABYTE:,.1f} GB, and "
            f"{free / _BYTES_PER_GIGABYTE:,.1f} GB of memory is free. Play fewer games, or make a "
            "stored run with run_tournament(..., out=FOLDER) and query the Parquet in FOLDER/rounds"
        )


def _stored_columns(batch: GameBatch, names: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield the columns of each round in turn."""
    rules = batch.rules
    games, players = batch.lineups.shape
    rows = games * players
    game = np.arange(batch.games.start, batch.games.stop, dtype=np.int64).repeat(players)
    bots = pa.DictionaryArray.from_arrays(batch.lineups.ravel().astype(np.int16), list(names))
    faults = _faults_by_round(batch)
    for index, span in enumerate(move_spans(rules)):
        hand_size = rules.hand_sizes[index]
        dealt = batch.deal(index)
        setup_bytes = dealt.words[at.SETUP].view(np.int8).reshape(games, -1)
        turned = setup_bytes[:, at.TURNED].repeat(players)
        trump = setup_bytes[:, at.TRUMP].repeat(players)
        plays = batch.moves[:, span.start + players : span.stop].copy()
        cards = _cards_by_seat(plays, dealt.dealt)
        positions = bidding_places(rules)[rules.dealer(index)].astype(np.int8) + 1
        yield {
            "game": game,
            "block": game // batch.games_per_block,
            "round": np.full(rows, index, np.int16),
            "hand_size": np.full(rows, hand_size, np.int8),
            "seat": np.tile(np.arange(players, dtype=np.int8), games),
            "position": np.tile(positions, games),
            "bot": bots,
            "trump": pa.DictionaryArray.from_arrays(trump, _SUIT_NAMES, mask=trump < 0),
            "turned": pa.array(turned, mask=turned < 0),
            "cards": pa.ListArray.from_arrays(_offsets(rows, hand_size), cards.ravel()),
            "bid": batch.bids[index].ravel(),
            "tricks": batch.tricks[index].ravel(),
            "points": batch.points(index).ravel().astype(np.int32),
            "faults": _fault_texts(faults[index], rows),
        }


def _more_columns(batch: GameBatch, index: int, stored: dict[str, Any]) -> dict[str, Any]:
    """Give the columns of one round that follow from its `stored` ones."""
    rules = batch.rules
    hands = np.sort(stored["cards"].values.to_numpy().reshape(-1, rules.hand_sizes[index]))
    trump = stored["trump"].indices.fill_null(-1).to_numpy()
    is_forfeited = batch.forfeits[index].ravel()
    return {
        "made": (stored["bid"] == stored["tricks"]) & ~is_forfeited,
        "is_dealer": stored["seat"] == rules.dealer(index),
        "total_bids": batch.bids[index].sum(axis=1, dtype=np.int16).repeat(rules.players),
        "hand": _as_text(hands),
        "trumps_held": (_SUIT_OF_CARD[hands] == trump[:, None]).sum(axis=1, dtype=np.int8),
    }


def _as_text(hands: Bytes) -> pa.Array:
    """Spell each row of cards, as in "2C TH AS"."""
    with_last_space = _TEXT_OF_CARD[hands].reshape(len(hands), -1)
    letters = np.ascontiguousarray(with_last_space[:, :-1])
    offsets = _offsets(*letters.shape)
    return pa.StringArray.from_buffers(len(hands), pa.py_buffer(offsets), pa.py_buffer(letters))


def _offsets(rows: int, length: int) -> Any:
    return np.arange(rows + 1, dtype=np.int32) * length


def _faults_by_round(batch: GameBatch) -> dict[int, dict[int, list[Any]]]:
    """Give the faults as data for JSON, by round and then by row."""
    faults: dict[int, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for report in batch.faults:
        row = (report.game - batch.games.start) * batch.rules.players + report.fault.seat
        faults[report.fault.round_index][row].append(unstructured(report))
    return faults


def _fault_texts(faults: dict[int, list[Any]], rows: int) -> pa.Array:
    if not faults:
        return pa.nulls(rows, pa.string())
    return pa.array([json.dumps(faults[row]) if row in faults else None for row in range(rows)])


@kernel
def _cards_by_seat(plays: Bytes, hands: Ints) -> Bytes:
    """Give `[game, seat, trick]`, from `plays[game, n]` in the order played."""
    players, games = hands.shape
    tricks = plays.shape[1] // players
    cards = np.empty((games, players, tricks), np.int8)
    for game in range(games):
        for trick in range(tricks):
            for place in range(players):
                card = np.int64(plays[game, trick * players + place])
                holder = 0
                for seat in range(players):
                    holds_it = (hands[seat, game] >> card) & 1
                    holder += seat * holds_it
                cards[game, holder, trick] = card
    return cards
