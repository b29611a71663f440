"""The hands that every bidder is given, what comes of a bid on them, and their Parquet file."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import attrs
import numpy as np

from ...batch.bits import Floats, Ints, bit_matrix
from ...batch.rounds import RoundBatch
from ...batch.rules import points_of
from ...batch.unpacking import unpacked
from ...batch.views import ViewBatch
from ...engine.cards import cards_text
from ...engine.round import moves_of
from ...engine.rules import Rules
from ...engine.view import View, bidding_place
from ...players.adapters import Seats, even_deals, play_on
from ...search.rollouts import slices
from ...storage.files import PathLike, replacing
from ...storage.settings import rules_to_dict

FORMAT = "ascenseur-hands"
VERSION = 3
_ROWS_PER_BATCH = 4096


@attrs.frozen(eq=False)
class Hands:
    """Some deals of one round of the game, at the moment when one seat is to bid."""

    views: ViewBatch
    dealt: Ints  # [row, seat]
    keys: Ints
    numbers: Ints  # each row's place among all the hands of the bench

    @property
    def seat(self) -> int:
        """The bidder's seat."""
        return int(self.views.seat[0])

    @property
    def size(self) -> int:
        """The number of cards in a hand."""
        return int(self.views.hand_size[0])

    def tricks_after(self, rows: Ints, bids: Ints, player: Seats, field: Seats) -> Ints:
        """Play some of the hands out. The later bidders respond to the bid that is made.

        Args:
            rows: Which hands. One may be listed several times.
            bids: The bid to make on each.
            player: The bot that plays the bidder's cards.
            field: The bot in the other seats.

        Returns:
            The tricks that the bidder takes on each.
        """
        tricks = np.empty(len(rows), np.int64)
        for part in slices(len(rows), _ROWS_PER_BATCH):
            some = rows[part]
            rounds = RoundBatch.from_views(self.views, some, self.dealt[some], self.keys[some])
            rounds.advance(bids[part])
            play_on(player, field, rounds, self.seat)
            tricks[part] = rounds.tricks_won[:, self.seat]
        return tricks

    def tricks_by_bid(self, player: Seats, field: Seats, wanted: Any = None) -> Ints:
        """Give the tricks by `[row, bid]` for the `wanted` or legal bids, and −1 for others."""
        wanted = bit_matrix(self.views.legal, self.size + 1) if wanted is None else wanted
        tricks = np.full(wanted.shape, -1)
        rows, bids = np.argwhere(wanted).T.copy()  # a kernel needs each to be contiguous
        tricks[wanted] = self.tricks_after(rows, bids, player, field)
        return tricks

    def points_for(self, tricks: Ints) -> Floats:
        """Turn tricks by `[row, bid]` into points, with NaN where there are none."""
        points = points_of(self.views.rules, self.size, np.arange(self.size + 1), tricks.clip(0))
        return np.where(tricks < 0, np.nan, points)


def in_whole_games(rounds: int, rules: Rules) -> int:
    """Round `rounds` up to whole games, so that each of a game's rounds weighs the same."""
    rounds_per_game = len(rules.hand_sizes)
    return math.ceil(rounds / rounds_per_game) * rounds_per_game


def deal_hands(rule_sets: Sequence[Rules], count: int, seed: int, field: Seats) -> Iterator[Hands]:
    """Deal `count` hands, spread evenly over the rules, their games' rounds and the seats."""
    for which, rules in enumerate(rule_sets):
        numbers = np.arange(which, count, len(rule_sets))
        for part, seat, rounds in even_deals(rules, len(numbers), seed, _ROWS_PER_BATCH):
            while rounds.to_act[0] != seat:
                field.new_games()
                rounds.advance(field.act(rounds.views(), np.arange(len(part))))
            yield Hands(rounds.views(), rounds.dealt.T, rounds.round_keys, numbers[part])


# Takes some hands, the bids of each bidder that has not failed, and tricks and values by bid.
Writer = Callable[[Hands, Mapping[str, Any], Ints, Floats], None]


@contextmanager
def hand_writer(
    path: PathLike, bidders: Sequence[str], rule_sets: Sequence[Rules], seed: int
) -> Iterator[Writer]:
    """Give a function that adds hands to a Parquet file, which is whole once the block ends."""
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
