"""A position as a player would tell it, in text and in HTML."""

from typing import NamedTuple

from ..engine.cards import Card, Suit, cards_text
from ..engine.round import turned_text
from ..engine.tricks import tricks_in
from ..engine.view import View, bidding_place, is_bidding_blind


class SeatNote(NamedTuple):
    """What a view shows of one seat."""

    is_mine: bool
    bid: int | None
    won: int
    card: Card | None  # in the trick in progress, or on show in a blind round
    voids: tuple[Suit, ...]


class Description(NamedTuple):
    """A position, ready to be shown. The macro `position` in `parts.html` makes it HTML."""

    hand: tuple[Card, ...] | None  # from the highest; None if its holder may not see it
    trumps: str
    is_bidding: bool
    seats: tuple[SeatNote, ...]  # in the order of the bidding, or of the trick
    task: str  # the bids so far, or how the seat's tricks stand against its bid

    def __str__(self) -> str:
        hand = "unseen" if self.hand is None else cards_text(self.hand) or "empty"
        parts = [f"Hand {hand}", self.trumps]
        if not self.is_bidding:
            return "; ".join(
                [*parts, self.task, "trick: " + ", ".join(map(_seat_text, self.seats))]
            )
        shown = [seat.card for seat in self.seats if seat.card]
        if shown:
            parts.append(f"the others hold {cards_text(shown)}")
        return "; ".join([*parts, f"{len(self.seats)} players", self.task])


def describe(view: View) -> str:
    """Tell the position of `view` in one line."""
    return str(description(view))


def description(view: View) -> Description:
    """Gather what a player would say of the position in `view`."""
    rules = view.rules
    is_bidding = None in view.bids
    so_far = tricks_in(rules, view.plays, view.trump)
    if is_bidding:
        order = list(rules.bidding_order(view.dealer))
        on_foreheads = view.shown if rules.is_blind(view.hand_size) else ()
        cards = {seat: held[0] for seat, held in enumerate(on_foreheads) if held}
    else:
        leader = view.trick[0][0] if view.trick else so_far.winner
        first = rules.opening_leader(view.dealer, view.bids) if leader is None else leader
        order = [(first + step) % rules.players for step in range(rules.players)]
        cards = dict(view.trick)
    seats = tuple(
        SeatNote(
            is_mine=seat == view.seat,
            bid=view.bids[seat],
            won=view.tricks_won[seat],
            card=cards.get(seat),
            voids=tuple(sorted(view.voids[seat])) if seat != view.seat else (),
        )
        for seat in order
    )
    trumps = f"trumps {view.trump}" if view.trump else "no trumps"
    return Description(
        hand=None if is_bidding_blind(view) else view.hand[::-1],
        trumps=trumps + (f" ({turned_text(view)})" if view.turned else ""),
        is_bidding=is_bidding,
        seats=seats,
        task=_bids_text(view, seats) if is_bidding else need_text(view),
    )


def need_text(view: View) -> str:
    """Say how the seat's tricks stand against its bid."""
    need = view.tricks_needed
    if need > 0:
        return f"need {need} more"
    return f"{-need} too many" if need else "need no more"


def move_text(move: int) -> str:
    """Write a card as `AS`, and a bid as `bid 2`."""
    return str(move) if isinstance(move, Card) else f"bid {move}"


def _bids_text(view: View, seats: tuple[SeatNote, ...]) -> str:
    if view.rules.bidding == "sealed":
        return f"bids sealed; bid in place {bidding_place(view) + 1}"
    bids = ", ".join(str(seat.bid) for seat in seats if seat.bid is not None)
    return f"bids so far {bids or 'none'}"


def _seat_text(seat: SeatNote) -> str:
    who = ("me" if seat.is_mine else "opponent") + (f" {seat.card}" if seat.card else "")
    voids = "".join(f", no {suit}" for suit in seat.voids)
    return f"{who} (bid {seat.bid}, won {seat.won}{voids})"
