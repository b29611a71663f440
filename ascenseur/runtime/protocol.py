"""What a `BotClient` and a bot's process say to each other.

Requests to the bot are pickles. Replies are not, because reading a pickle runs its author's code,
and an entrant can write whatever it likes to its pipe. A reply is a header, some JSON and the
bytes of an array, and every field is checked as it is read.
"""

from __future__ import annotations

import json
import math
import struct
from enum import IntEnum
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..players.failures import KINDS, WHOLE_BATCH, Failure

# A bot's process prints this marker at `new_games`, so the client knows that it has all the output.
END_OF_OUTPUT = b"\0ascenseur: all printed\0"

_HEADER = struct.Struct("<BII")  # the kind, the length of the JSON, and that of the array
_MAX_JSON_BYTES = 2**27
_ARRAY_TYPES = {name: np.dtype(name) for name in ("int8", "int64", "float64")}
_ARRAY_TYPE_NAMES = {array_type: name for name, array_type in _ARRAY_TYPES.items()}


class Traits(NamedTuple):
    """What a loaded bot is like."""

    in_batches: bool  # it takes a `ViewBatch`, and not one `View` at a time
    learns: bool = False  # it has `round_over`
    is_repeatable: bool = True  # false if the bot declares `repeatable = False`
    gave_way: bool = False  # it searches, so its own rollout bot answers in its place
    states_chances: bool = False  # it answers with its `move_chances`, in place of moves


class Question(NamedTuple):
    """Some views for a bot to answer, with a row for each."""

    method: str  # "act" or "round_over"
    views: Any  # a `ViewBatch` for a bot that answers in batches, and otherwise `View`s
    seat_ids: bytes  # for a plain bot: an int64 per row, naming the instance that gets the row
    max_failures: int  # after this many, it leaves the other rows unanswered
    row_by_row: bool = False  # a batch bot gets one row at a time


class Answer(NamedTuple):
    """What a bot made of a `Question`."""

    values: NDArray[Any]  # moves or estimates, by row. A failed row's value means nothing
    failures: list[Failure]
    seconds: float  # of thinking


class ReplyKind(IntEnum):
    """The kinds of reply. The first two end a request, and the others may come at any time."""

    RESULT = 0
    REFUSAL = 1  # the text of an error
    FILE_USED = 2  # a path, and its hash or None
    COMPILING = 3  # a `KernelRequest`


class Reply(NamedTuple):
    """One message from a bot's process."""

    kind: ReplyKind
    content: Any  # anything that JSON can hold
    array: bytes = b""


class BrokenReply(Exception):
    """What came from a bot's process is no reply to the request."""


def encoded(reply: Reply) -> bytes:
    """Give `reply` as the bytes that `read_reply` reads."""
    text = json.dumps(reply.content).encode()
    return _HEADER.pack(reply.kind, len(text), len(reply.array)) + text + reply.array


def read_reply(pipe: BinaryIO) -> Reply:
    """Read the next reply from `pipe`.

    Returns:
        The reply.

    Raises:
        EOFError: The pipe was closed first.
        BrokenReply: The bytes are not a reply.
    """
    kind, text_length, array_length = _HEADER.unpack(_read_exactly(pipe, _HEADER.size))
    if kind > max(ReplyKind) or text_length > _MAX_JSON_BYTES:
        raise BrokenReply
    body = _read_exactly(pipe, text_length + array_length)
    try:
        content = json.loads(body[:text_length].decode())
    except (ValueError, RecursionError):
        raise BrokenReply from None
    return Reply(ReplyKind(kind), content, body[text_length:])


def result_reply(result: object) -> Reply:
    """Give the reply that carries a request's `result`: an `Answer`, or plain data."""
    if not isinstance(result, Answer):
        return Reply(ReplyKind.RESULT, result)
    values = result.values
    failures = [failure._replace(error=None) for failure in result.failures]
    content = [_ARRAY_TYPE_NAMES[values.dtype], values.shape, failures, result.seconds]
    return Reply(ReplyKind.RESULT, content, values.tobytes())


def answer_in(reply: Reply, rows: int) -> Answer:
    """Read the `Answer` to a question of so many `rows`, or raise `BrokenReply`."""
    try:
        type_name, shape, failures, seconds = reply.content
        values = np.frombuffer(reply.array, _ARRAY_TYPES[type_name]).reshape(shape)
        failures = [Failure(*fields) for fields in failures]
        is_sound = 0 <= float(seconds) < math.inf
    except (ValueError, TypeError, KeyError, OverflowError):
        raise BrokenReply from None
    if not is_sound or not all(_is_sound(failure, rows) for failure in failures):
        raise BrokenReply
    return Answer(values, failures, float(seconds))


def traits_in(reply: Reply) -> Traits:
    """Read the `Traits` that answer a request to load, or raise `BrokenReply`."""
    try:
        return Traits(*map(bool, reply.content))
    except TypeError:
        raise BrokenReply from None


def _is_sound(failure: Failure, rows: int) -> bool:
    texts = (failure.kind, failure.message, failure.where, failure.traceback)
    return (
        type(failure.row) is int
        and WHOLE_BATCH <= failure.row < rows
        and all(type(text) is str for text in texts)
        and failure.kind in KINDS
        and failure.error is None
    )


def _read_exactly(pipe: BinaryIO, count: int) -> bytes:
    try:
        data = pipe.read(count)
    except (OSError, ValueError):  # another thread has closed it
        raise EOFError from None
    if data is None or len(data) < count:  # None comes from a pipe that does not block
        raise EOFError
    return data
