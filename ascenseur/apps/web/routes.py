"""The addresses that the server answers, and the bodies that they take.

Each route only hands its request to the `Session`. A route that is not `async` runs in a thread, so
a bot that is thinking holds up no other request.
"""

import mimetypes
from typing import Annotated, Any

import segno
from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from ...errors import AscenseurError
from ...reporting.text import printable
from .guard import Guard
from .hosts import Device, Hosts
from .pages import keeper_files, page
from .refusals import Refused, refusal
from .seating import HOST, SeatChange, Visitor
from .session import Session
from .streams import Streams

_LONGEST_FIELD_PATH = 80  # in an error message


class _Body(BaseModel):
    """The JSON body of a request, which must have exactly the declared fields and types."""

    model_config = ConfigDict(strict=True, extra="forbid")


class _Guest(_Body):
    seat: int
    person: Visitor | None = None


class _Sitting(_Body):
    name: str
    seat: int | None = None


class _Giving(_Body):
    seat: int
    person: Visitor


class _HostDevice(_Body):
    device: Device
    allowed: bool


class _NewGame(_Body):
    bots: list[str]
    rules: dict[str, Any] = {}
    seat: int = 0
    guests: list[_Guest] = []
    name: str | None = None
    hints: bool | None = None


class _Turn(_Body):
    turn: str


class _Move(_Turn):
    move: int | str


class _Hint(_Turn):
    goal: str = "points"


class _Game(_Body):
    game: str | None = None


class _Review(_Game):
    round: int | None = None


class _Seat(_Body):
    seat: int
    change: SeatChange


class _Hints(_Body):
    allowed: bool


class _Earlier(_Body):
    file: str


class _Deletion(_Earlier):
    stamp: str


async def _device(request: Request) -> Device:
    return Device(request.scope["device"])


async def _visitor(request: Request) -> Visitor:
    return Visitor(request.scope["visitor"])


_CallingDevice = Annotated[Device, Depends(_device)]
_Caller = Annotated[Visitor, Depends(_visitor)]


async def _host_only(visitor: _Caller) -> None:
    if visitor != HOST:
        raise Refused("notHost", "only the host may do that")


def application(session: Session, hosts: Hosts | None = None, invitation: str = "") -> FastAPI:
    """Put the routes together. `invitation` is the guests' address, if there are `hosts`."""
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, hosts=hosts, has_seat=session.has_seat)
    app.include_router(_pages())
    app.include_router(_for_everyone(session, Streams(session, hosts)))
    app.include_router(_for_the_host(session, invitation if hosts else ""))
    if hosts:
        app.include_router(_for_devices(hosts))
    for kind in (AscenseurError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _error_response)
    return app


def _pages() -> APIRouter:
    """Make the routes that serve the table's page and the score keeper."""
    routes = APIRouter()
    table = page("play")
    keeper = keeper_files()

    @routes.get("/")
    async def table_page() -> Response:
        return HTMLResponse(table)

    @routes.get("/score/{name:path}")
    async def keeper_file(name: str) -> Response:
        name = name or "index.html"
        if name not in keeper:
            raise HTTPException(404)
        # Windows takes its types from the registry, where .js may be plain text.
        kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
        return Response(keeper[name], media_type=kind or "application/json")

    return routes


def _for_everyone(session: Session, streams: Streams) -> APIRouter:
    """Make the routes that the host and the guests may all call."""
    routes = APIRouter(prefix="/api")

    @routes.get("/events")
    async def events(device: _CallingDevice, page: str | None = None) -> Response:
        return StreamingResponse(streams.events(device, page), media_type="text/event-stream")

    @routes.get("/game")
    def state(visitor: _Caller) -> Any:
        return session.state(visitor)

    @routes.post("/sit")
    def sit(visitor: _Caller, body: _Sitting) -> None:
        session.sit(visitor, body.seat, body.name)

    @routes.post("/move")
    def move(visitor: _Caller, body: _Move) -> Any:
        return session.move(visitor, body.turn, body.move)

    @routes.post("/hint")
    def hint(visitor: _Caller, body: _Hint) -> Any:
        return session.hint(visitor, body.turn, body.goal)

    @routes.post("/review")
    def review(visitor: _Caller, body: _Review) -> Any:
        return session.review(visitor, body.game, body.round)

    @routes.post("/rating")
    def rating(visitor: _Caller, body: _Game) -> Any:
        return session.rating(visitor, body.game)

    @routes.get("/record")
    def record(visitor: _Caller, game: str | None = None) -> Response:
        return _as_download(session.record(visitor, game))

    return routes


def _for_the_host(session: Session, invitation: str) -> APIRouter:
    """Make the routes that only the host may call."""
    routes = APIRouter(prefix="/api", dependencies=[Depends(_host_only)])

    @routes.get("/table")
    async def table() -> Any:
        return session.table.as_data()

    @routes.post("/game")
    def start(body: _NewGame) -> Any:
        if body.guests and not invitation:
            raise Refused("badRequest", "guests need a server that was started with --lan")
        guests = [(guest.seat, guest.person) for guest in body.guests]
        return session.start(body.bots, body.rules, body.seat, guests, body.name, body.hints)

    @routes.post("/end")
    def end() -> None:
        session.end()

    @routes.get("/earlier")
    def earlier_games() -> Any:
        return session.earlier_games()

    @routes.post("/earlier")
    def reopen(body: _Earlier) -> Any:
        return session.reopen(body.file)

    @routes.get("/earlier/record")
    def earlier_record(file: str) -> Response:
        return _as_download(session.earlier_record(file))

    @routes.post("/earlier/delete")
    def delete(body: _Deletion) -> None:
        session.delete(body.file, body.stamp)

    @routes.get("/invitation")
    def invite() -> Any:
        if not invitation:
            return None
        code = segno.make_qr(invitation).svg_data_uri(light="#fff", omitsize=True)
        return {"address": invitation, "code": code}

    @routes.post("/seat")
    def change_seat(body: _Seat) -> None:
        session.change_seat(body.seat, body.change)

    @routes.post("/give")
    def give_seat(body: _Giving) -> None:
        session.give_seat(body.seat, body.person)

    @routes.post("/hints")
    def allow_hints(body: _Hints) -> None:
        session.allow_hints(body.allowed)

    return routes


def _for_devices(hosts: Hosts) -> APIRouter:
    """Make the routes by which a device gets the host's place, or gives it up."""
    routes = APIRouter(prefix="/api")

    @routes.post("/device", dependencies=[Depends(_host_only)])
    def decide(body: _HostDevice) -> None:
        if body.allowed:
            hosts.agree(body.device)
        else:
            hosts.dismiss(body.device)

    @routes.post("/as-friend")
    def stop_asking(device: _CallingDevice) -> None:
        hosts.dismiss(device)

    return routes


def _as_download(record: bytes) -> Response:
    saved_as = {"Content-Disposition": 'attachment; filename="ascenseur-record.jsonl"'}
    return Response(record, headers=saved_as, media_type="application/jsonl")


def _error_response(_: Request, error: Exception) -> Response:
    """Turn an error into a refusal that the page can show."""
    if isinstance(error, HTTPException):
        return refusal("badRequest", error.detail, error.status_code)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))[:_LONGEST_FIELD_PATH]
        return refusal("badRequest", printable(f"{where}: {first['msg']}"))
    cause = error.cause if isinstance(error, Refused) else "badRequest"
    return refusal(cause, printable(str(error)))
