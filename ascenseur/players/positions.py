"""A view as one word of text, so that a command can put a bot back in a position."""

import base64
import json
import zlib

import attrs

from ..engine.cards import cards_in, mask_of
from ..engine.round import Round
from ..engine.rules import Rules
from ..engine.view import View
from ..errors import BadInput, shown
from ..search.sampling import uniform_deals
from ..storage.formats import check_format, structured, versioned_json

FORMAT = "position"
VERSION = 3
_MAX_BYTES = 100_000


@attrs.frozen
class _Position:
    rules: Rules
    seat: int
    dealer: int
    hands: list[int]  # any deal that fits the view, as dealt: the view is rebuilt by the rules
    turned: int | None
    trump: str | None
    moves: list[int]
    round_index: int
    totals: list[int]
    key: int


def position_code(view: View) -> str:
    """Write `view` as one word. It holds nothing that the seat could not see."""
    (sampled_deal,) = uniform_deals(view, count=1)
    possible = Round.from_view(view, sampled_deal)
    position = _Position(
        rules=view.rules,
        seat=view.seat,
        dealer=view.dealer,
        hands=[mask_of(hand) for hand in possible.start.hands],
        turned=int(view.turned) if view.turned else None,
        trump=str(view.trump) if view.trump else None,
        moves=[int(move) for move in possible.moves],
        round_index=view.round_index,
        totals=list(view.totals),
        key=view.key,
    )
    packed = zlib.compress(
        versioned_json(FORMAT, position, VERSION).encode(), zlib.Z_BEST_COMPRESSION
    )
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def view_from_code(code: str) -> View:
    """Give the view that `position_code` wrote, or raise `BadInput`."""
    if not isinstance(code, str):
        raise BadInput(f"a position's code is text, not {shown(code)}")
    try:
        packed = base64.urlsafe_b64decode("".join(code.split()) + "==")
        data = json.loads(zlib.decompressobj().decompress(packed, _MAX_BYTES))
    except (ValueError, zlib.error):
        raise BadInput("the position is cut off or mistyped; copy the whole of it") from None
    check_format(data, FORMAT, VERSION)
    position = structured(data, _Position)
    start = Round.from_hands(
        position.rules,
        [cards_in(hand) for hand in position.hands],
        position.dealer,
        position.turned,
        position.trump,
        round_index=position.round_index,
        totals=position.totals,
    )
    return start.after(position.moves).view(position.seat)._replace(key=position.key)
