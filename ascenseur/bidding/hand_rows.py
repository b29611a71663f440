"""The bench's hands as Parquet, a row each."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..batch.bits import Floats, Ints
from ..batch.unpacking import unpacked
from ..engine.cards import cards_text
from ..engine.round import moves_of
from ..engine.rules import Rules
from ..engine.view import View, bidding_place
from ..storage.files import PathLike, replacing
from ..storage.settings import rules_to_dict
from .hands import Hands

FORMAT, VERSION = "ascenseur-hands", 3

# Takes some hands, the bids of each bidder that still stands, and tricks and values by bid.
Writer = Callable[[Hands, Mapping[str, Any], Ints, Floats], None]


@contextmanager
def hand_writer(
    path: PathLike, bidders: Sequence[str], rule_sets: Sequence[Rules], seed: int
) -> Iterator[Writer]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    about = {"format": FORMAT, "version": VERSION, "seed": seed}
    schema = pa.schema(
        {
            **dict.fromkeys(("hand", "players", "round", "hand_size", "position"), pa.int32()),
            **dict.fromkeys(("cards", "shown", "turned", "trump"), pa.string()),
            "earlier_bids": pa.list_(pa.int8()),
            **{f"bid:{name}": pa.int8() for name in bidders},
            "tricks": pa.list_(pa.int8()),
            **dict.fromkeys(("points", "values"), pa.list_(pa.float64())),
        },
        {"ascenseur": json.dumps(about | {"rules": list(map(rules_to_dict, rule_sets))})},
    )

    def write(hands: Hands, bids: Mapping[str, Any], tricks: Ints, values: Floats) -> None:
        points = hands.points_for(tricks)
        rows = [
            {
                "hand": int(hands.numbers[row]),
                **_what_is_seen(view),
                **{f"bid:{name}": int(own[row]) for name, own in bids.items()},
                "tricks": [None if each < 0 else each for each in tricks[row].tolist()],
                "points": _by_bid(points[row]),
                "values": _by_bid(values[row]) if row < len(values) else None,
            }
            for row, view in enumerate(unpacked(hands.views))
        ]
        file.write_table(pa.Table.from_pylist(rows, schema))

    with replacing(path) as partial, pq.ParquetWriter(partial, schema, compression="zstd") as file:
        yield write


def _what_is_seen(view: View) -> dict[str, Any]:
    order = view.rules.bidding_order(view.dealer)
    return {
        "players": view.rules.players,
        "round": view.round_index,
        "hand_size": view.hand_size,
        "position": bidding_place(view) + 1,
        "cards": cards_text(view.hand),
        "shown": cards_text(card for seat in order for card in view.shown[seat]),
        "turned": str(view.turned) if view.turned else None,
        "trump": str(view.trump) if view.trump else None,
        "earlier_bids": moves_of(view),
    }


def _by_bid(points: Floats) -> list[float | None]:
    return [None if np.isnan(each) else each for each in points.tolist()]
