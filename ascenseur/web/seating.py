"""Who sits where, and how a seat changes hands."""

from collections.abc import Sequence
from typing import Literal, NewType

import attrs

from ..errors import BadInput
from ..table.names import checked_names, name_key
from ..table.saved_game import Guest, SavedGame
from .refusals import Refused

Visitor = NewType("Visitor", str)  # HOST, or the hash of a guest's token
HOST = Visitor("host")

SeatChange = Literal["stand-in", "give-back", "free"]


def seat_of(saved: SavedGame, visitor: Visitor) -> int | None:
    if visitor == HOST:
        return saved.seat
    return next((guest.seat for guest in saved.guests if guest.holder == visitor), None)


def own_seat(saved: SavedGame, visitor: Visitor) -> int:
    if (seat := seat_of(saved, visitor)) is None:
        raise Refused("noSeat", "you have no seat in this game")
    return seat


def invited(seats: Sequence[tuple[int, str]], company: Sequence[Guest]) -> list[Guest]:
    """Each of `seats` is kept for the one of the last `company` who is named, or else is free."""
    holders = {guest.name: guest.holder for guest in company}
    return [
        Guest(seat, name, holders.pop(name)) if name and name in holders else Guest(seat)
        for seat, name in seats
    ]


def with_host_named(saved: SavedGame, name: str) -> SavedGame:
    return attrs.evolve(saved, name=_unused_name(saved, saved.seat, name))


def with_seat_taken(saved: SavedGame, visitor: Visitor, seat: int, name: str) -> SavedGame:
    if seat_of(saved, visitor) is not None:
        raise Refused("seatTaken", "you already have a seat")
    if not any(guest.seat == seat and not guest.holder for guest in saved.guests):
        raise Refused("seatTaken", "that seat is not free")
    return saved.with_guest(Guest(seat, _unused_name(saved, seat, name), visitor))


def with_seat_changed(saved: SavedGame, seat: int, change: SeatChange) -> SavedGame:
    guest = next((guest for guest in saved.guests if guest.seat == seat), None)
    if guest is None:
        raise BadInput(f"seat {seat} is not a guest's")
    if change == "free":
        return saved.with_guest(attrs.evolve(guest, holder=""))
    return saved.with_guest(attrs.evolve(guest, has_stand_in=change == "stand-in"))


def _unused_name(saved: SavedGame, seat: int, name: str) -> str:
    try:
        (name,) = checked_names([name])
        for other, taken in enumerate(saved.names):
            if other != seat and name_key(taken) == name_key(name):
                raise BadInput("each player needs a different name")
    except BadInput as error:
        raise Refused("badName", str(error)) from None
    return name
