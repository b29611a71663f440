"""Who takes a trick, which cards may be played to it, and what a card played gives away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from .cards import DECK, SUIT_MASKS, Card, Suit, cards_in, mask_of
from .house_rules import TrumpLead
from .rules import Rules

Play = tuple[int, Card]

# What comes of a card: its mask, whether it is now the best, the trick after it, and the cards that
# its player is shown to lack.
Step = tuple[int, bool, "Trick", int]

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
    """The mask of the cards that take a trick from `best`: higher ones of its suit, and trumps."""
    higher = SUIT_MASKS[best.suit] >> best + 1 << best + 1
    return higher | (SUIT_MASKS[trump] if trump and trump != best.suit else 0)


def takers_of(trick: Sequence[Play], trump: Suit | None) -> int:
    """Give the mask of the cards that would be the best of `trick`, if they were played next."""
    takers = _ANY_CARD
    for _, card in trick:
        if takers >> card & 1:
            takers = beats(card, trump)
    return takers


def trick_winner(trick: Sequence[Play], trump: Suit | None) -> int:
    winner, best = trick[0]
    for seat, card in trick[1:]:
        if beats(best, trump) >> card & 1:
            winner, best = seat, card
    return winner


class Trick:
    """All that the rules need to know of the trick in progress.

    There are only a few hundred such states, so each is worked out once and knows its successors.
    """

    def __init__(
        self,
        duty: str,
        trump: Suit | None,
        trump_lead: TrumpLead,
        led: Suit | None,
        best: Card | None,
    ) -> None:
        """`trump_lead` is the rule as it now binds: "broken" becomes "any" with the first trump."""
        self._duty, self._trump, self._trump_lead = duty, trump, trump_lead
        self.led, self.best = led, best
        self.taken_by = beats(best, trump) if best else _ANY_CARD
        self.duties = tuple(self._duties())
        self.duty_masks = tuple(each.cards for each in self.duties)
        self.steps: list[Step | None] = [None] * len(DECK)  # by card, once `step` has met it
        self.gathered = _trick(duty, trump, trump_lead, None, None) if best else self

    def _duties(self) -> Iterator[Duty]:
        """Those of the next seat to play, the most binding first."""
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
        for cards in self.duty_masks:
            hand = hand & cards or hand
        return hand

    def unmet_by(self, card: int) -> Iterator[Duty]:
        """The cards that a player cannot hold who plays `card`, by the duty unmet."""
        allowed = _ANY_CARD
        for duty in self.duties:
            if duty.cards >> card & 1:
                allowed &= duty.cards
            else:
                yield duty._replace(cards=duty.cards & allowed)

    def step(self, number: int) -> Step:
        card, lacking = DECK[number], 0
        for duty in self.unmet_by(card):
            lacking |= duty.cards
        takes = bool(self.taken_by >> card & 1)
        breaks_trumps = self._trump_lead == "broken" and card.suit == self._trump
        trump_lead = "any" if breaks_trumps else self._trump_lead
        best = card if takes else self.best
        after = _trick(self._duty, self._trump, trump_lead, self.led or card.suit, best)
        self.steps[card] = step = 1 << card, takes, after, lacking
        return step


_trick = cache(Trick)


class Tricks(NamedTuple):
    """What follows from a round's plays so far."""

    trick: Trick  # the one in progress, which may be empty
    winner: int | None  # the seat that is winning it, or that won the last
    won: list[int]  # by seat
    lacking: list[int]  # by seat: the mask of the cards that its plays have ruled out
    played: int  # a mask
    slip: Play | None  # the first play that was out of turn, or of a card that was ruled out


def tricks_in(rules: Rules, plays: Sequence[Play], trump: Suit | None) -> Tricks:
    players = to_play = rules.players
    trick = _trick(rules.duty, trump, rules.trump_lead if trump else "any", None, None)
    won, lacking, played = [0] * players, [0] * players, 0
    winner, slip, due = None, None, plays[0][0] if plays else 0
    for seat, card in plays:
        bit, takes, after, lacks = trick.steps[card] or trick.step(card)
        if seat != due or lacking[seat] & bit:
            slip = seat, card
            break
        if lacks:
            lacking[seat] |= lacks
        if takes:
            winner = seat
        trick, played, due = after, played | bit, (seat + 1) % players
        if not (to_play := to_play - 1):
            trick, to_play, due = trick.gathered, players, winner or 0
            won[due] += 1
    return Tricks(trick, winner, won, lacking, played, slip)


def playable(
    rules: Rules, hand: tuple[Card, ...], plays: Sequence[Play], trump: Suit | None
) -> tuple[Card, ...]:
    return cards_in(tricks_in(rules, plays, trump).trick.playable(mask_of(hand)))
