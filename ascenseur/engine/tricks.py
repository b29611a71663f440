"""Who takes a trick, which cards may be played to it, and what a card played gives away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import attrs

from .cards import DECK, SUIT_MASKS, Card, Suit, cards_in, mask_of
from .house_rules import TrumpLead
from .rules import Rules

Play = tuple[int, Card]

_ANY_CARD = sum(SUIT_MASKS)
_BARS_TO_TRUMP_LEADS = {
    "broken": "it must not lead a trump until one has been played",
    "last": "it must not lead a trump while it holds another suit",
}


class Duty(NamedTuple):
    """A player who has any of `cards`, among those that earlier duties allow, must play one."""

    cards: int  # a mask
    wording: str


def beats(best: Card, trump: Suit | None) -> int:
    """Give the mask of the cards that beat `best`: higher ones of its suit, and any trump."""
    up_to_best = (1 << (best + 1)) - 1
    higher = SUIT_MASKS[best.suit] & ~up_to_best
    if trump and trump != best.suit:
        return higher | SUIT_MASKS[trump]
    return higher


def takers_of(trick: Sequence[Play], trump: Suit | None) -> int:
    """Give the mask of the cards that would be the best of `trick`, if they were played next."""
    takers = _ANY_CARD
    for _, card in trick:
        if (takers >> card) & 1:
            takers = beats(card, trump)
    return takers


def trick_winner(trick: Sequence[Play], trump: Suit | None) -> int:
    """Give the seat that played the best card of `trick`."""
    winner, best = trick[0]
    for seat, card in trick[1:]:
        if (beats(best, trump) >> card) & 1:
            winner = seat
            best = card
    return winner


@attrs.frozen
class Step:
    """What comes of playing one card to a trick."""

    card_mask: int
    takes_the_lead: bool  # whether it is now the best card of the trick
    trick: Trick  # the trick after it
    shown_lacking: int  # the mask of the cards that its player cannot hold


class Trick:
    """All that the rules need to know of the trick in progress.

    There are only a few hundred such states. So each is made once, by `_trick`, and keeps in
    `steps` what each card does to it. That makes a move in a search cheap.

    Args:
        duty: The rule on what a player must play.
        trump: The suit of trumps.
        trump_lead: When a trump may be led. "broken" becomes "any" once a trump has been played.
        led: The suit led, or None before the lead.
        best: The best card so far.
    """

    def __init__(
        self,
        duty: str,
        trump: Suit | None,
        trump_lead: TrumpLead,
        led: Suit | None,
        best: Card | None,
    ) -> None:
        self._duty = duty
        self._trump = trump
        self._trump_lead = trump_lead
        self.led = led
        self.best = best
        self.taken_by = beats(best, trump) if best else _ANY_CARD
        self.duties = tuple(self._duties())
        self.duty_masks = tuple(duty.cards for duty in self.duties)
        self.steps = _Steps(self)
        # The empty trick that follows this one. The two Nones are its `led` and its `best`.
        self.gathered = _trick(duty, trump, trump_lead, None, None) if best else self

    def _duties(self) -> Iterator[Duty]:
        """Yield the duties of the next seat to play, the most binding first."""
        trumps = SUIT_MASKS[self._trump] if self._trump else 0
        if self.led is None:
            if self._trump_lead != "any":
                yield Duty(_ANY_CARD ^ trumps, _BARS_TO_TRUMP_LEADS[self._trump_lead])
            return
        yield Duty(SUIT_MASKS[self.led], f"it must follow suit in {self.led}")
        if self._duty != "follow":
            yield Duty(trumps, "it must play a trump when it cannot follow suit")
        if self._duty == "beat":
            yield Duty(self.taken_by, f"it must beat {self.best}")

    def playable(self, hand: int) -> int:
        """Give the mask of the cards of `hand` that may be played next."""
        for duty_cards in self.duty_masks:
            if hand & duty_cards:
                hand &= duty_cards
        return hand

    def unmet_by(self, card: int) -> Iterator[Duty]:
        """Yield each duty that `card` does not meet, with the cards that its player must lack."""
        allowed = _ANY_CARD
        for duty in self.duties:
            if (duty.cards >> card) & 1:
                allowed &= duty.cards
            else:
                yield duty._replace(cards=duty.cards & allowed)

    def step(self, card: Card) -> Step:
        """Work out what `card` does to this trick. `steps` remembers the answer."""
        lacking = 0
        for duty in self.unmet_by(card):
            lacking |= duty.cards
        takes_the_lead = bool((self.taken_by >> card) & 1)
        breaks_trumps = self._trump_lead == "broken" and card.suit == self._trump
        trump_lead = "any" if breaks_trumps else self._trump_lead
        best = card if takes_the_lead else self.best
        after = _trick(self._duty, self._trump, trump_lead, self.led or card.suit, best)
        return Step(1 << card, takes_the_lead, after, lacking)


class _Steps(dict[int, Step]):
    """A trick's steps by card, each worked out when it is first asked for."""

    def __init__(self, trick: Trick) -> None:
        self._trick = trick

    def __missing__(self, card: int) -> Step:
        self[card] = self._trick.step(DECK[card])
        return self[card]


_trick = cache(Trick)


class Tricks(NamedTuple):
    """What follows from a round's plays so far."""

    trick: Trick  # the trick in progress, which may be empty
    winner: int | None  # the seat that is winning that trick, or that won the last trick
    won: list[int]  # by seat
    lacking: list[int]  # by seat: the mask of the cards that its plays have ruled out
    played: int  # a mask
    slip: Play | None  # the first play that was out of turn, or of a card that was ruled out


def tricks_in(rules: Rules, plays: Sequence[Play], trump: Suit | None) -> Tricks:
    """Go through a round's `plays`, up to the first that cannot have been made."""
    players = rules.players
    trump_lead = rules.trump_lead if trump else "any"
    trick = _trick(rules.duty, trump, trump_lead, None, None)  # no suit led, and no best card
    won = [0] * players
    lacking = [0] * players
    played = 0
    winner = None
    seat_due = plays[0][0] if plays else 0
    cards_due = players
    for seat, card in plays:
        step = trick.steps[card]
        if seat != seat_due or lacking[seat] & step.card_mask:
            return Tricks(trick, winner, won, lacking, played, slip=(seat, card))
        lacking[seat] |= step.shown_lacking
        played |= step.card_mask
        if step.takes_the_lead:
            winner = seat
        cards_due -= 1
        if cards_due:
            trick = step.trick
            seat_due = (seat + 1) % players
        else:
            trick = step.trick.gathered
            seat_due = winner or 0
            won[seat_due] += 1
            cards_due = players
    return Tricks(trick, winner, won, lacking, played, slip=None)


def playable(
    rules: Rules, hand: tuple[Card, ...], plays: Sequence[Play], trump: Suit | None
) -> tuple[Card, ...]:
    """Give those cards of `hand` that may be played after a round's `plays` so far."""
    return cards_in(tricks_in(rules, plays, trump).trick.playable(mask_of(hand)))
