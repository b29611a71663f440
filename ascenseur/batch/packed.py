"""Views packed for a plain bot, whose process reads them without loading a compiler.

They are pickles of `View`'s fields, which `unpacking.py` writes. Python reads those in one loop of
C, several times as fast as its own code could build the tuples.
"""

import io
import pickle
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

from ..engine.cards import DECK, FULL_DECK, Suit
from ..engine.rules import Rules
from ..engine.view import View

# The pickles refer to these objects by their places in the unpickler's memo.
RULES, NOTHING_SHOWN, HAND, SUITS = range(4)
CARDS = SUITS + len(Suit)
PLAYS = CARDS + FULL_DECK  # by seat, and then by card
RECENT = PLAYS + FULL_DECK * Rules.MOST_PLAYERS  # and from here, tuples that they have made
ROWS_A_PICKLE = 80  # few enough tuples that they stay in the processor's cache

Reader = tuple[io.BytesIO, pickle.Unpickler]


class PackedViews:
    def __init__(self, rules: Rules, pickles: bytes, count: int) -> None:
        self._rules, self._pickles, self._count = rules, pickles, count

    def __reduce__(self) -> tuple[Any, ...]:
        return with_rules, (PackedViews, pickled_rules(self._rules), self._pickles, self._count)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[View]:
        return map(tuple.__new__, repeat(View), chain.from_iterable(self._parts()))

    def _parts(self) -> Iterator[tuple[Any, ...]]:
        idle = _idle_readers(self._rules)
        try:
            source, reader = idle.pop()
        except IndexError:
            source, reader = _primed_for(self._rules)
        source.__init__(self._pickles)  # type: ignore[misc]
        for _ in range(0, self._count, ROWS_A_PICKLE):
            yield reader.load()
        idle.append((source, reader))


@lru_cache(maxsize=64)
def pickled_rules(rules: Rules) -> bytes:
    return pickle.dumps(rules)


def with_rules(kind: type, rules: bytes, *arguments: Any) -> Any:
    """Every message of a run carries the same rules, so they are read only once."""
    return kind(_unpickled(rules), *arguments)


_unpickled = lru_cache(maxsize=64)(pickle.loads)


@lru_cache(maxsize=64)
def _idle_readers(rules: Rules) -> list[Reader]:
    """Filling a memo takes far longer than reading a few views."""
    return []


def _primed_for(rules: Rules) -> Reader:
    plays = ((seat, card) for seat in range(rules.players) for card in DECK)
    things = (rules, ((),) * rules.players, (), *Suit, *DECK, *plays)
    next_thing = iter(things).__next__

    class Primed(pickle.Unpickler):
        def persistent_load(self, _: object) -> object:
            return next_thing()

    remember_one = pickle.NONE + pickle.BINPERSID + pickle.MEMOIZE
    reader = Primed(source := io.BytesIO(remember_one * len(things) + pickle.STOP))
    reader.load()
    return source, reader
