"""Keyed randomness: every draw is a pure function of a key and a counter.

The generator is SplitMix64 (Steele, Lea and Flood, 2014), cut to 63 bits so that keys fit an
int64. Each use of a seed has its own stream, reached through a one-way hash, so the key that a
bot is given does not lead back to the deals. `batch/draws.py` is the compiled twin.
"""

import hashlib
import secrets
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from ..errors import whole_number

if TYPE_CHECKING:
    from numpy.random import Generator

Seed: TypeAlias = "int | Generator"

GOLDEN_GAMMA = 0x9E3779B97F4A7C15
MIX_1 = 0xBF58476D1CE4E5B9
MIX_2 = 0x94D049BB133111EB
MAX_SEED = 2**64 - 1
_WORD = 2**64 - 1
KEY_BITS = 63
KEYS_PER_MOVE = 8  # one for each seat that a table can have
_SHORT_SEEDS = 10**9
_SPARE_BITS = 64 - KEY_BITS  # dropped from a 64-bit word to make it a key
# `below` drops this many bits of a draw, so that its product fits the compiled twin's int64.
_ROOM_FOR_A_BOUND = 7


def checked_seed(seed: int | None) -> int:
    """Give `seed` back, or for None a new one that is short enough to type again."""
    if seed is None:
        return secrets.randbelow(_SHORT_SEEDS)
    return whole_number("seed", seed, 0, MAX_SEED)


def seed_from(seed: Seed) -> int:
    """Give a sampler's seed, drawing it first if a numpy `Generator` was given."""
    return int(seed.integers(2**KEY_BITS)) if hasattr(seed, "integers") else seed


def stream(seed: int, use: str) -> int:
    """Give the key at the root of one use of a seed, such as "deal" or "decision"."""
    return _stream(whole_number("seed", seed, 0, MAX_SEED), use)


def derived_seed(seed: int, use: str) -> int:
    """Give a second seed, whose deals have nothing to do with those of `seed`."""
    # The shift is arbitrary, but changing it would change every result that uses such a seed.
    return stream(seed, use) >> 1


@lru_cache(maxsize=256)
def _stream(seed: int, use: str) -> int:
    text = f"ascenseur {use} {seed}"
    first_word = hashlib.sha256(text.encode()).digest()[:8]
    return int.from_bytes(first_word, "big") >> _SPARE_BITS


def draw(key: int, *counters: int) -> int:
    """Give the n-th random number of the sequence that `key` names.

    Args:
        key: A key from `stream`, or an earlier draw.
        *counters: The n. With several, each result is the key for the next, so `draw(key, a, b)`
            equals `draw(draw(key, a), b)`.

    Returns:
        A random number of `KEY_BITS` bits.
    """
    for counter in counters:
        word = (key + (counter + 1) * GOLDEN_GAMMA) & _WORD
        word = ((word ^ (word >> 30)) * MIX_1) & _WORD
        word = ((word ^ (word >> 27)) * MIX_2) & _WORD
        key = (word ^ (word >> 31)) >> _SPARE_BITS
    return key


def below(drawn: int, bound: int) -> int:
    """Turn a draw into a number from 0 to `bound` − 1, for a bound of at most 64."""
    return ((drawn >> _ROOM_FOR_A_BOUND) * bound) >> (KEY_BITS - _ROOM_FOR_A_BOUND)


def deal_key(seed: int, block: int, round_index: int) -> int:
    """Give the key from which one round's cards are dealt."""
    return draw(stream(seed, "deal"), block, round_index)


def decision_key(seed: int, block: int, replay: int, round_index: int, seat: int, move: int) -> int:
    """Give the key in a seat's view, after so many moves of a round."""
    return draw(round_key(seed, block, replay, round_index), KEYS_PER_MOVE * move + seat)


def round_key(seed: int, block: int, replay: int, round_index: int) -> int:
    """Give the key from which each decision of a round draws its own key."""
    # A block plays the same deals several times, with the bots in other seats. `replay` says which
    # of those games this is.
    return _cached_draw(stream(seed, "decision"), block, replay, round_index)


_cached_draw = lru_cache(maxsize=256)(draw)
