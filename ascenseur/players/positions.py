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

FORMAT, VERSION = "position", 3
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
    possible = Round.from_view(view, uniform_deals(view, 1)[0])
    position = _Position(
        view.rules,
        view.seat,
        view.dealer,
        [mask_of(hand) for hand in possible.start.hands],
        int(view.turned) if view.turned else None,
        str(view.trump) if view.trump else None,
        [int(move) for move in possible.moves],
        view.round_index,
        list(view.totals),
        view.key,
    )
    packed = zlib.compress(versioned_json(FORMAT, position, VERSION).encode(), 9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def view_from_code(code: str) -> View:
    if not isinstance(code, str):
        raise BadInput(f"a position's code is text, not {shown(code)}")
    try:
        packed = base64.urlsafe_b64decode("".join(code.split()) + "==")
        data = json.loads(zlib.decompressobj().decompress(packed, _MAX_BYTES))
    except (ValueError, zlib.error):
        raise BadInput("the position is cut off or mistyped; copy the whole of it") from None
    check_format(data, FORMAT, VERSION)
    at = structured(data, _Position)
    start = Round.from_hands(
        at.rules,
        [cards_in(hand) for hand in at.hands],
        at.dealer,
        at.turned,
        at.trump,
        round_index=at.round_index,
        totals=at.totals,
    )
    return start.after(at.moves).view(at.seat)._replace(key=at.key)
