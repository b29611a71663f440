"""Pushing the table to each page as server-sent events, as its own seat sees it.

Each open page has a stream, which sleeps until something changes. It then sends one piece of
*news*: the whole state of the table, with the frames since its previous news. So changes that
come close together need no queue.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from itertools import chain

import attrs

from ..play.match import Snapshot
from ..play.saved_game import Guest
from .frames import Data, frames_between, game_data, opening_frames
from .hosts import Device, Hosts, device_number
from .seating import HOST, Visitor, seat_of
from .session import Session

MAX_STREAMS = 4  # per device. One more ends the oldest, whose page may have closed unnoticed
_HEARTBEAT_SECONDS = 10


@attrs.define(eq=False)
class _Stream:
    """The connection to one page, and the game as it was last sent there."""

    device: Device
    page: str | None  # a page's own name for itself, which stays when it connects again
    loop: asyncio.AbstractEventLoop
    has_news: asyncio.Event = attrs.Factory(asyncio.Event)
    sent: Snapshot | None = None
    sent_seat: int | None = None
    is_crowded_out: bool = False


class Streams:
    """The open pages. Who a page stands for is asked afresh for each piece of news."""

    def __init__(self, session: Session, hosts: Hosts | None) -> None:
        self._session = session
        self._hosts = hosts
        self._open: tuple[_Stream, ...] = ()
        session.on_change = self._wake
        if hosts:
            hosts.on_change = self._wake

    async def events(self, device: Device, page: str | None) -> AsyncIterator[str]:
        """Yield the events for one `page` of a `device`, until it closes or is crowded out."""
        stream = _Stream(device, page, asyncio.get_running_loop())
        self._add(stream)
        try:
            yield "retry: 1000\n\n"
            while stream in self._open:
                try:
                    async with asyncio.timeout(_HEARTBEAT_SECONDS):
                        await stream.has_news.wait()
                except TimeoutError:
                    yield "event: alive\ndata: true\n\n"
                else:
                    stream.has_news.clear()
                    yield f"data: {json.dumps(self._news(stream))}\n\n"
            if stream.is_crowded_out:
                # Unless it is told, the page connects again and ends the next oldest.
                yield "event: crowded\ndata: true\n\n"
        finally:
            self._replace(self._open, ended=[stream])

    def _add(self, stream: _Stream) -> None:
        """Open a stream, and end the same page's earlier one and any that are too many."""
        own = [each for each in self._open if each.device == stream.device]
        superseded = [each for each in own if stream.page and each.page == stream.page]
        pages = [each for each in own if each not in superseded] + [stream]
        too_many = pages[:-MAX_STREAMS]
        for each in too_many:
            each.is_crowded_out = True
        self._replace((*self._open, stream), ended=superseded + too_many)

    def _replace(self, streams: tuple[_Stream, ...], ended: list[_Stream]) -> None:
        """Keep all `streams` but the `ended`, and wake every one, as who is present has changed."""
        self._open = tuple(each for each in streams if each not in ended)
        for each in streams:
            each.has_news.set()

    def _wake(self) -> None:
        """Have every stream send the news. Any thread may call this."""
        for each in self._open:
            each.loop.call_soon_threadsafe(each.has_news.set)

    def _visitor(self, device: Device) -> Visitor:
        return self._hosts.visitor(device) if self._hosts else HOST

    def _news(self, stream: _Stream) -> Data:
        """Describe the table for one page, as `News` in `play/api.js`."""
        session = self._session
        now = session.now
        visitor = self._visitor(stream.device)
        is_host = visitor == HOST
        is_asking = self._hosts is not None and stream.device in self._hosts.asking
        present = {self._visitor(each.device) for each in self._open}
        return {
            "isHost": is_host,
            "canInvite": is_host and self._hosts is not None,
            "isStuck": session.is_stuck,
            "wasEnded": session.was_ended,
            "gameId": now and now.saved.id,
            "names": now.game.names if now else [],
            "people": _people(now, present) if now else [],
            "ownName": session.table.friends.get(visitor),
            "isWaiting": visitor in session.table.waiting,
            "askingNumber": device_number(stream.device) if is_asking else None,
            "table": session.table.as_data() if is_host else None,
            "waiting": self._waiting(present) if is_host else [],
            "devices": self._devices(stream.device) if is_host else [],
            **_game_news(stream, now, visitor),
        }

    def _waiting(self, present: set[Visitor]) -> list[Data]:
        return [
            {
                "person": visitor,
                "name": each.name,
                "hasAsked": each.has_asked,
                "isHere": visitor in present,
            }
            for visitor, each in self._session.table.waiting.items()
            if self._visitor(Device(visitor)) != HOST
        ]

    def _devices(self, own: Device) -> list[Data]:
        """List the host's other devices, and those that ask to be one."""
        if self._hosts is None:
            return []
        asking = self._hosts.asking
        names = self._session.table.friends
        return [
            {
                "device": device,
                "number": device_number(device),
                "name": names.get(Visitor(device)),
                "isAsking": device in asking,
            }
            for device in (*asking, *self._hosts.granted)
            if device != own
        ]


def _game_news(stream: _Stream, now: Snapshot | None, visitor: Visitor) -> Data:
    """Give the game as a page's seat sees it, and whether that follows on from the last sent."""
    seat = seat_of(now.saved, visitor) if now else None
    before = stream.sent if stream.sent_seat == seat else None
    stream.sent = now
    stream.sent_seat = seat
    if now is None or seat is None:
        return {"game": None, "isSequel": False}
    if before and _leads_to(before, now):
        frames = list(frames_between(before.game, now.game, seat))
        return {"game": game_data(now, seat, frames), "isSequel": True}
    return {"game": game_data(now, seat, opening_frames(now.game, seat)), "isSequel": False}


def _people(now: Snapshot, present: set[Visitor]) -> list[Data]:
    """Describe the people's seats, the host's first. Those `present` have a page open."""
    saved = now.saved
    host = Guest(saved.seat, saved.name, HOST)
    return [
        {
            "seat": person.seat,
            "name": person.name,
            "isHost": person is host,
            "isFree": not person.holder,
            "isHere": person.holder in present,
            "hasStandIn": person.has_stand_in,
        }
        for person in (host, *saved.guests)
    ]


def _leads_to(before: Snapshot, now: Snapshot) -> bool:
    """Say whether `now` follows on from `before`, and is no other game or older copy of it."""
    earlier = list(chain.from_iterable(before.saved.moves))
    later = list(chain.from_iterable(now.saved.moves))
    return before.saved.id == now.saved.id and later[: len(earlier)] == earlier
