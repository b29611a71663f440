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
RULES = 0
NOTHING_SHOWN = 1
HAND = 2  # the hand of the view that is being read, which is often its legal cards too
SUITS = 3
CARDS = SUITS + len(Suit)
PLAYS = CARDS + FULL_DECK  # by seat, and then by card
RECENT = PLAYS + FULL_DECK * Rules.MOST_PLAYERS  # from here on: tuples built by earlier rows
ROWS_PER_PICKLE = 80  # few enough tuples that they stay in the processor's cache

Reader = tuple[io.BytesIO, pickle.Unpickler]


class PackedViews:
    """Some views as pickles, which become `View`s as they are iterated over."""

    def __init__(self, rules: Rules, pickles: bytes, count: int) -> None:
        self._rules = rules
        self._pickles = pickles
        self._count = count

    def __reduce__(self) -> tuple[Any, ...]:
        return with_rules, (PackedViews, pickled_rules(self._rules), self._pickles, self._count)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[View]:
        fields = chain.from_iterable(self._parts())
        return map(tuple.__new__, repeat(View), fields)  # as `View._make`, with no Python call

    def _parts(self) -> Iterator[tuple[Any, ...]]:
        """Yield each pickle's rows, as tuples of `View`'s fields."""
        idle = _idle_readers(self._rules)
        try:
            source, reader = idle.pop()
        except IndexError:
            source, reader = _new_reader(self._rules)
        source.__init__(self._pickles)  # type: ignore[misc]  # refills it in place
        for _ in range(0, self._count, ROWS_PER_PICKLE):
            yield reader.load()
        idle.append((source, reader))


@lru_cache(maxsize=64)
def pickled_rules(rules: Rules) -> bytes:
    """Pickle the rules, once for all the messages that carry them."""
    return pickle.dumps(rules)


def with_rules(kind: type, rules: bytes, *arguments: Any) -> Any:
    """Unpickle an object of the class `kind`. Rules that messages share are unpickled once."""
    return kind(_unpickled(rules), *arguments)


_unpickled = lru_cache(maxsize=64)(pickle.loads)


@lru_cache(maxsize=64)
def _idle_readers(rules: Rules) -> list[Reader]:
    """Give the readers that are free to reuse. A new reader costs more than a few views do."""
    return []


def _new_reader(rules: Rules) -> Reader:
    """Make an unpickler whose memo holds the objects that the pickles refer to."""
    plays = ((seat, card) for seat in range(rules.players) for card in DECK)
    nothing_shown = ((),) * rules.players
    no_hand_yet = ()
    memo = (rules, nothing_shown, no_hand_yet, *Suit, *DECK, *plays)
    next_for_memo = iter(memo).__next__

    class Primed(pickle.Unpickler):
        def persistent_load(self, _: object) -> object:
            return next_for_memo()

    # These opcodes ask `persistent_load` for an object, and put it in the memo's next place.
    remember_one = pickle.NONE + pickle.BINPERSID + pickle.MEMOIZE
    source = io.BytesIO(remember_one * len(memo) + pickle.STOP)
    reader = Primed(source)
    reader.load()
    return source, reader
