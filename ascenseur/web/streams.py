"""Pushing the table to each page as server-sent events, as its own seat sees it."""

import asyncio
import json
from collections.abc import AsyncIterator

import attrs

from ..table.match import Snapshot
from ..table.saved_game import Guest
from .frames import Data, frames_between, game_data, opening_frames
from .seating import HOST, Visitor, seat_of
from .session import Session

MAX_STREAMS = 4  # of one person. Another ends the oldest, whose phone may have gone without a word
_HEARTBEAT_SECONDS = 10


@attrs.define(eq=False)
class _Stream:
    visitor: Visitor
    loop: asyncio.AbstractEventLoop
    has_news: asyncio.Event = attrs.Factory(asyncio.Event)
    sent: Snapshot | None = None


class Streams:
    def __init__(self, session: Session, can_invite: bool) -> None:
        self._session, self._can_invite = session, can_invite
        self._open: tuple[_Stream, ...] = ()
        session.on_change = self._wake

    async def events(self, visitor: Visitor) -> AsyncIterator[str]:
        stream = _Stream(visitor, asyncio.get_running_loop())
        own = [each for each in (*self._open, stream) if each.visitor == visitor]
        self._replace((*self._open, stream), ended=own[:-MAX_STREAMS])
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
        finally:
            self._replace(self._open, ended=[stream])

    def _replace(self, streams: tuple[_Stream, ...], ended: list[_Stream]) -> None:
        self._open = tuple(each for each in streams if each not in ended)
        for each in streams:
            each.has_news.set()

    def _wake(self) -> None:
        """From any thread."""
        for each in self._open:
            each.loop.call_soon_threadsafe(each.has_news.set)

    def _news(self, stream: _Stream) -> Data:
        now, before, visitor = self._session.now, stream.sent, stream.visitor
        stream.sent, is_host = now, visitor == HOST
        news: Data = {
            "isHost": is_host,
            "canInvite": is_host and self._can_invite,
            "company": [guest.name for guest in self._session.company] if is_host else [],
            "isStuck": self._session.is_stuck,
            "gameId": now and now.saved.id,
            "names": now.game.names if now else [],
            "people": self._people(now) if now else [],
            "game": None,
            "isSequel": False,  # whether its frames follow on from the last that were sent
        }
        if not now or (seat := seat_of(now.saved, visitor)) is None:
            return news
        if before and _leads_to(before, now) and seat_of(before.saved, visitor) == seat:
            frames = list(frames_between(before.game, now.game, seat))
            return news | {"game": game_data(now, seat, frames), "isSequel": True}
        return news | {"game": game_data(now, seat, opening_frames(now.game, seat))}

    def _people(self, now: Snapshot) -> list[Data]:
        saved, here = now.saved, {each.visitor for each in self._open}
        host = Guest(saved.seat, saved.name, HOST)
        return [
            {
                "seat": person.seat,
                "name": person.name,
                "isHost": person is host,
                "isFree": not person.holder,
                "isHere": person.holder in here,
                "hasStandIn": person.has_stand_in,
            }
            for person in (host, *saved.guests)
        ]


def _leads_to(before: Snapshot, now: Snapshot) -> bool:
    """An older copy of the same game may have been opened meanwhile."""
    earlier, later = ([move for moves in s.saved.moves for move in moves] for s in (before, now))
    return before.saved.id == now.saved.id and later[: len(earlier)] == earlier
