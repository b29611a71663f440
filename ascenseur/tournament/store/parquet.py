"""Games to and from Parquet, with a row for each seat of each round."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ...batch.kernels import count_illegal
from ...errors import BadInput
from ...storage.formats import check_format, marking, structured
from ..faults import FaultReport
from ..games import GameBatch, move_spans
from ..rounds import stored_table
from .manifest import FORMAT, VERSION, Manifest

_METADATA = b"ascenseur"
_ROWS_PER_GROUP = 2**18


def write_part(batch: GameBatch, manifest: Manifest, path: Path) -> None:
    """Write the games of `batch`, from the run that `manifest` describes, to `path`."""
    table = stored_table(batch, manifest.names)
    about = {
        **marking(FORMAT, VERSION),
        "run": manifest.id,
        "seconds": batch.seconds.tolist(),
        "repeatable": batch.is_repeatable,
    }
    table = table.replace_schema_metadata({_METADATA: json.dumps(about)})
    pq.write_table(
        table, path, compression="zstd", write_page_checksum=True, row_group_size=_ROWS_PER_GROUP
    )


def read_part(path: Path, manifest: Manifest, blocks: range) -> GameBatch:
    """Read the games of a part, and replay them to check every move. Damage raises `BadInput`."""
    try:
        return _read_and_replay(
            pq.ParquetFile(path, page_checksum_verification=True), manifest, blocks
        )
    except (OSError, ValueError, KeyError, TypeError, IndexError, pa.ArrowException) as error:
        raise BadInput(
            f"cannot use {path}: {error}. If it is damaged, delete it, and the command that made "
            "the run will play those games again"
        ) from error


def _read_and_replay(file: Any, manifest: Manifest, blocks: range) -> GameBatch:
    about = json.loads(file.schema_arrow.metadata[_METADATA])
    check_format(about, FORMAT, VERSION)
    if about.get("run", manifest.id) != manifest.id:
        raise BadInput("it is from a run with other settings or bots")
    # A wrong name could claim billions of blocks, so this comes before any room is made for them.
    if len(blocks) > file.metadata.num_rows:
        raise BadInput("it does not hold the blocks that its name says")
    lineups = manifest.seating.lineups(np.arange(blocks.start, blocks.stop))
    batch = GameBatch.blank(manifest.rules, manifest.seed, blocks, lineups, len(manifest.bots))
    batch.seconds[:] = about["seconds"]
    batch.is_repeatable = about.get("repeatable", True)

    table = file.read(["block", "bot", "bid", "cards", "faults"], use_threads=False)
    _check_rows(table, batch, manifest.names)
    for index, span in enumerate(move_spans(manifest.rules)):
        _replay_round(table.slice(index * lineups.size, lineups.size), batch, index, span)
    reports = [
        structured(report, FaultReport)
        for text in table["faults"].drop_null().to_pylist()
        for report in json.loads(text)
    ]
    for report in sorted(reports, key=lambda each: (each.fault.round_index, each.fault.move)):
        batch.add_fault(report)
    return batch


def _check_rows(table: pa.Table, batch: GameBatch, names: tuple[str, ...]) -> None:
    if len(table) != batch.bids.size:
        raise BadInput(f"it has {len(table):,} rows, not {batch.bids.size:,}")
    if table["block"][0].as_py() != batch.blocks.start:
        raise BadInput("it does not hold the blocks that its name says")
    seated = table["bot"].slice(0, batch.lineups.size).cast(pa.string())
    expected = pa.array(names).take(batch.lineups.ravel())
    if not seated.equals(pa.chunked_array([expected])):
        raise BadInput("it is from a run with other bots")


def _replay_round(rows: pa.Table, batch: GameBatch, index: int, span: slice) -> None:
    """Play one round of every game from its `rows`, and keep it in `batch`."""
    players = batch.rules.players
    cards = rows["cards"].combine_chunks().flatten().to_numpy().reshape(len(rows), -1)
    # A seat's first turn is its bid, and each turn after that is a card.
    moves_by_turn = np.vstack([rows["bid"].to_numpy(), cards.T]).astype(np.int64)
    first_rows = np.arange(len(batch.games)) * players
    rounds = batch.deal(index)
    for step in range(span.stop - span.start):
        moves = moves_by_turn[step // players].take(first_rows + rounds.to_act)
        if count_illegal(rounds.legal, moves):
            raise BadInput(f"round {index + 1} holds a move that its deal does not allow")
        rounds.advance(moves)
    batch.keep(index, span, rounds)
