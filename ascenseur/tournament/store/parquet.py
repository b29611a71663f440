"""Games to and from Parquet, with a row for each seat of each round."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...batch import layout as at
from ...batch.bits import Ints
from ...batch.jit import kernel
from ...batch.kernels import count_illegal
from ...batch.rules import bidding_places
from ...batch.views import Bytes
from ...engine.cards import Suit
from ...errors import BadInput
from ...storage.formats import check_format, marking, structured, unstructured
from ..faults import FaultReport
from ..games import GameBatch, move_spans
from .manifest import FORMAT, VERSION, Manifest

_METADATA = b"ascenseur"


def write_part(batch: GameBatch, manifest: Manifest, path: Path) -> None:
    """Rows are ordered by round, then game, then seat."""
    faults: dict[int, dict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for report in batch.faults:
        row = (report.game - batch.games.start) * batch.rules.players + report.fault.seat
        faults[report.fault.round_index][row].append(unstructured(report))
    spans, names = move_spans(batch.rules), manifest.names
    table = pa.Table.from_batches(
        [_round_rows(batch, index, span, names, faults[index]) for index, span in enumerate(spans)]
    )
    about = {
        **marking(FORMAT, batch.rules, VERSION),
        "run": manifest.id,
        "seconds": batch.seconds.tolist(),
        "repeatable": batch.is_repeatable,
    }
    table = table.replace_schema_metadata({_METADATA: json.dumps(about)})
    pq.write_table(
        table, path, compression="zstd", write_page_checksum=True, row_group_size=1 << 18
    )


def _round_rows(
    batch: GameBatch, index: int, span: slice, names: tuple[str, ...], faults: dict[int, list[Any]]
) -> Any:
    rules, (games, players) = batch.rules, batch.lineups.shape
    hand_size, rows = rules.hand_sizes[index], games * players
    dealt = batch.deal(index)
    setups = dealt.words[at.SETUP].view(np.int8).reshape(-1, 8).repeat(players, axis=0)
    turned, trump = setups[:, at.TURNED].copy(), setups[:, at.TRUMP].copy()
    cards = _cards_by_seat(batch.moves[:, span.start + players : span.stop].copy(), dealt.dealt)
    game = np.arange(batch.games.start, batch.games.stop, dtype=np.int64).repeat(players)
    seat = np.tile(np.arange(players, dtype=np.int8), games)
    fault_texts = pa.nulls(rows, pa.string())
    if faults:
        fault_texts = pa.array(
            [json.dumps(faults[r]) if r in faults else None for r in range(rows)]
        )
    return pa.record_batch(
        {
            "game": game,
            "block": game // batch.games_a_block,
            "round": np.full(rows, index, np.int16),
            "hand_size": np.full(rows, hand_size, np.int8),
            "seat": seat,
            "position": np.tile(
                bidding_places(rules)[rules.dealer(index)].astype(np.int8) + 1, games
            ),
            "bot": pa.DictionaryArray.from_arrays(batch.lineups.ravel().astype(np.int16), names),
            "trump": pa.DictionaryArray.from_arrays(trump, [str(s) for s in Suit], mask=trump < 0),
            "turned": pa.array(turned, mask=turned < 0),
            "cards": pa.ListArray.from_arrays(
                np.arange(rows + 1, dtype=np.int32) * hand_size, cards.ravel()
            ),
            "bid": batch.bids[index].ravel(),
            "tricks": batch.tricks[index].ravel(),
            "points": batch.points(index).ravel().astype(np.int32),
            "faults": fault_texts,
        }
    )


@kernel
def _cards_by_seat(plays: Bytes, hands: Ints) -> Bytes:
    """`[game, seat, trick]`, from the cards in the order played."""
    players, games = hands.shape
    cards = np.empty((games, players, plays.shape[1] // players), np.int8)
    for game in range(games):
        for trick in range(cards.shape[2]):
            for place in range(players):
                card, holder = np.int64(plays[game, trick * players + place]), 0
                for seat in range(players):
                    holder += seat * (hands[seat, game] >> card & 1)
                cards[game, holder, trick] = card
    return cards


def read_part(path: Path, manifest: Manifest, blocks: range) -> GameBatch:
    """The games of a part, replayed on the batch engine, which checks every move."""
    try:
        return _replayed(pq.ParquetFile(path, page_checksum_verification=True), manifest, blocks)
    except (OSError, ValueError, KeyError, TypeError, IndexError, pa.ArrowException) as error:
        raise BadInput(
            f"cannot use {path}: {error}. If it is damaged, delete it, and the command that made "
            "the run will play those games again"
        ) from error


def _replayed(file: Any, manifest: Manifest, blocks: range) -> GameBatch:
    about = json.loads(file.schema_arrow.metadata[_METADATA])
    check_format(about, FORMAT, VERSION)
    rules = manifest.rules
    if about.get("run", manifest.id) != manifest.id:
        raise BadInput("it is from a run with other settings or bots")
    if len(blocks) > file.metadata.num_rows:
        raise BadInput("it does not hold the blocks that its name says")
    lineups = manifest.seating.lineups(np.arange(blocks.start, blocks.stop))
    batch = GameBatch.blank(rules, manifest.seed, blocks, lineups, len(manifest.bots))
    batch.seconds[:], batch.is_repeatable = about["seconds"], about.get("repeatable", True)
    table = file.read(["block", "bot", "bid", "cards", "faults"], use_threads=False)
    if len(table) != batch.bids.size:
        raise BadInput(f"it has {len(table):,} rows, not {batch.bids.size:,}")
    if table["block"][0].as_py() != blocks.start:
        raise BadInput("it does not hold the blocks that its name says")
    seated = table["bot"].slice(0, lineups.size).cast(pa.string())
    if not seated.equals(pa.chunked_array([pa.array(manifest.names).take(lineups.ravel())])):
        raise BadInput("it is from a run with other bots")
    first_rows = np.arange(len(lineups)) * rules.players
    for index, span in enumerate(move_spans(rules)):
        rows = table.slice(index * lineups.size, lineups.size)
        cards = rows["cards"].combine_chunks().flatten().to_numpy().reshape(lineups.size, -1)
        turns = np.vstack([rows["bid"].to_numpy(), cards.T]).astype(np.int64)
        rounds = batch.deal(index)
        for move in range(span.stop - span.start):
            moves = turns[move // rules.players].take(first_rows + rounds.to_act)
            if count_illegal(rounds.legal, moves):
                raise BadInput(f"round {index + 1} holds a move that its deal does not allow")
            rounds.advance(moves)
        batch.keep(index, span, rounds)
    reports = [
        structured(report, FaultReport)
        for text in table["faults"].drop_null().to_pylist()
        for report in json.loads(text)
    ]
    for report in sorted(reports, key=lambda each: (each.fault.round_index, each.fault.move)):
        batch.add_fault(report)
    return batch
