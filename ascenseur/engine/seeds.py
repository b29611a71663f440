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


def checked_seed(seed: int | None) -> int:
    """The seed given, or a new one that is short enough to type again."""
    return secrets.randbelow(10**9) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def seed_from(seed: Seed) -> int:
    """A sampler's seed, which may be given as a numpy `Generator` to draw one from."""
    return int(seed.integers(2**63)) if hasattr(seed, "integers") else seed


def stream(seed: int, use: str) -> int:
    """The key at the root of one use of a seed, such as "deal" or "decision"."""
    return _stream(whole_number("seed", seed, 0, MAX_SEED), use)


@lru_cache(maxsize=256)
def _stream(seed: int, use: str) -> int:
    text = f"ascenseur {use} {seed}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], "big") >> 1


def draw(key: int, *counters: int) -> int:
    """The draw numbered `counter` under `key`, which is itself a key for the next counter."""
    for counter in counters:
        word = (key + (counter + 1) * GOLDEN_GAMMA) & _WORD
        word = (word ^ word >> 30) * MIX_1 & _WORD
        word = (word ^ word >> 27) * MIX_2 & _WORD
        key = (word ^ word >> 31) >> 1
    return key


def below(drawn: int, bound: int) -> int:
    """A draw as a number from 0 to `bound` − 1, for a bound of at most 64."""
    return (drawn >> 7) * bound >> 56


def deal_key(seed: int, block: int, round_index: int) -> int:
    return draw(stream(seed, "deal"), block, round_index)


def decision_key(seed: int, block: int, replay: int, round_index: int, seat: int, move: int) -> int:
    return draw(round_key(seed, block, replay, round_index), 8 * move + seat)


def round_key(seed: int, block: int, replay: int, round_index: int) -> int:
    """What a round's decisions draw their keys from."""
    return _draw_once(stream(seed, "decision"), block, replay, round_index)


_draw_once = lru_cache(maxsize=256)(draw)
