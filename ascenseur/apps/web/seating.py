"""Who sits where in a game, and how a seat changes hands."""

from typing import Literal, NewType

import attrs

from ...errors import BadInput
from ..names import YOU, checked_names, seat_name_key
from ..play.saved_game import SavedGame
from .refusals import Refused

Visitor = NewType("Visitor", str)  # HOST, or the hash of a guest's token
HOST = Visitor("host")

SeatChange = Literal["stand-in", "give-back", "free"]


def seat_of(saved: SavedGame, visitor: Visitor) -> int | None:
    """Give the seat of `visitor` in the game `saved`, or None if they have none."""
    if visitor == HOST:
        return saved.seat
    return next((guest.seat for guest in saved.guests if guest.holder == visitor), None)


def own_seat(saved: SavedGame, visitor: Visitor) -> int:
    """Give the seat of `visitor` in the game `saved`, or refuse one who has none."""
    seat = seat_of(saved, visitor)
    if seat is None:
        raise Refused("noSeat", "you have no seat in this game")
    return seat


def checked_name(typed: str) -> str:
    """Give a person's `typed` name tidied, or refuse one that cannot stand for them to others."""
    try:
        (name,) = checked_names([typed])
    except BadInput as error:
        raise Refused("badName", str(error)) from None
    if seat_name_key(name) == seat_name_key(YOU):
        raise Refused("badName", f"everyone is called {YOU} on their own screen")
    return name


def with_host_named(saved: SavedGame, typed: str) -> SavedGame:
    """Give the game `saved` with the host's name as `typed`, unless another seat has that name."""
    name = checked_name(typed)
    _check_unused(saved, saved.seat, name)
    return attrs.evolve(saved, name=name)


def seat_kept_for(saved: SavedGame, name: str) -> int | None:
    """Give the freed seat of the game `saved` in which someone of this `name` was playing."""
    for guest in saved.guests:
        if not guest.holder and seat_name_key(guest.name) == seat_name_key(name):
            return guest.seat
    return None


def with_seat_taken(saved: SavedGame, visitor: Visitor, seat: int, name: str) -> SavedGame:
    """Seat a guest where they have chosen. They may not choose a seat that was another person's.

    Args:
        saved: The game.
        visitor: The guest.
        seat: A seat in which nobody has sat yet, or the one that is kept for them.
        name: Their checked name.

    Returns:
        The game with them in that seat.

    Raises:
        Refused: The seat is not free, or another player has that name.
    """
    guest = saved.guest_at(seat)
    is_untouched = guest is not None and not guest.holder and not guest.name
    if not is_untouched and seat != seat_kept_for(saved, name):
        raise Refused("seatTaken", "that seat is not free")
    _check_unused(saved, seat, name)
    return saved.with_person(seat, name, visitor)


def with_seat_given(saved: SavedGame, visitor: Visitor, seat: int, name: str) -> SavedGame:
    """Seat a guest where the host has chosen, with the cards and the points of that seat.

    Args:
        saved: The game.
        visitor: The guest.
        seat: A seat that is free, or in which a bot plays.
        name: Their checked name.

    Returns:
        The game with them in that seat.

    Raises:
        Refused: A person plays in that seat.
    """
    guest = saved.guest_at(seat)
    is_left = guest is not None and (guest.has_stand_in or not guest.holder)
    if not is_left and seat not in saved.bot_seats:
        raise Refused("seatTaken", "a person plays in that seat")
    return saved.with_person(seat, name, visitor)


def with_seat_changed(saved: SavedGame, seat: int, change: SeatChange) -> SavedGame:
    """Give the game `saved` after the host's `change` to a guest's `seat`."""
    guest = saved.guest_at(seat)
    if guest is None:
        raise BadInput(f"seat {seat} is not a guest's")
    if change == "free":
        changed = attrs.evolve(guest, holder="")
    else:
        changed = attrs.evolve(guest, has_stand_in=change == "stand-in")
    return saved.with_guest(changed)


def _check_unused(saved: SavedGame, seat: int, name: str) -> None:
    for other, taken in enumerate(saved.names):
        if other != seat and seat_name_key(taken) == seat_name_key(name):
            raise Refused("badName", "each player needs a different name")
