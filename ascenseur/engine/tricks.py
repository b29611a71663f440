"""Who takes a trick, which cards may be played to it, and what a card played gives away."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ..errors import BadInput
from .cards import DECK, Card, Suit, mask_of
from .rules import Rules

Play = tuple[int, Card]

_SUITS = [mask_of(card for card in DECK if card.suit == suit) for suit in Suit]


class Duty(NamedTuple):
    """A player who has any of `cards`, among those that earlier duties allow, must play one."""

    cards: int  # a mask
    wording: str


def trick_winner(trick: Sequence[Play], trump: Suit | None) -> int:
    """The seat with the highest trump, or else the highest card of the suit led."""
    led = trick[0][1].suit
    seat, _ = max(trick, key=lambda p: (p[1].suit == trump, p[1].suit == led, p[1].rank))
    return seat


def duties(rules: Rules, plays: Sequence[Play], trump: Suit | None) -> Iterator[Duty]:
    """Those of the seat whose turn it is after `plays`, the most binding first."""
    trick, trumps = plays[len(plays) - len(plays) % rules.players :], _SUITS[trump] if trump else 0
    if not trick:
        if rules.trump_lead == "broken" and trump and all(c.suit != trump for _, c in plays):
            yield Duty(sum(_SUITS) ^ trumps, "it must not lead a trump until one has been played")
        return
    led = trick[0][1].suit
    yield Duty(_SUITS[led], f"it must follow suit in {led}")
    if rules.duty != "follow":
        yield Duty(trumps, "it must play a trump when it cannot follow suit")
    if rules.duty == "beat":
        best = dict(trick)[trick_winner(trick, trump)]
        higher = _SUITS[best.suit] >> best + 1 << best + 1
        yield Duty(higher | (0 if best.suit == trump else trumps), f"it must beat {best}")


def playable(
    rules: Rules, hand: tuple[Card, ...], plays: Sequence[Play], trump: Suit | None
) -> tuple[Card, ...]:
    for duty in duties(rules, plays, trump):
        hand = tuple(card for card in hand if duty.cards >> card & 1) or hand
    return hand


def ruled_out(
    rules: Rules, card: Card, plays: Sequence[Play], trump: Suit | None
) -> Iterator[Duty]:
    """The cards that a player cannot hold who plays `card` after `plays`, by the duty unmet."""
    allowed = -1
    for duty in duties(rules, plays, trump):
        if duty.cards >> card & 1:
            allowed &= duty.cards
        else:
            yield duty._replace(cards=duty.cards & allowed)


@lru_cache(maxsize=4096)  # a round's views each add a card or two to the plays of the last
def cannot_hold(rules: Rules, plays: tuple[Play, ...], trump: Suit | None) -> tuple[int, ...]:
    """By seat, as a mask: all the cards that its plays have ruled out."""
    if not plays:
        return (0,) * rules.players
    (seat, card), masks = plays[-1], list(cannot_hold(rules, plays[:-1], trump))
    if masks[seat] >> card & 1:
        raise BadInput(f"seat {seat} played {card}, but an earlier play shows that it lacked it")
    for duty in ruled_out(rules, card, plays[:-1], trump):
        masks[seat] |= duty.cards
    return tuple(masks)


def suits_within(mask: int) -> list[Suit]:
    return [suit for suit in Suit if mask & _SUITS[suit] == _SUITS[suit]]
