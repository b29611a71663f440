"""The addresses that the server answers."""

import mimetypes
import sys
from collections.abc import Awaitable, Callable
from threading import Lock
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, ConfigDict
from starlette.exceptions import HTTPException

from ..errors import AscenseurError
from ..reporting.text import printable, printable_lines
from .guard import intercepted, refusal
from .pages import keeper_files, page
from .session import GameStuck, OutOfStep, Session

_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class _NewGame(_Body):
    bots: list[str]
    rules: dict[str, Any] = {}
    seat: int = 0


class _Turn(_Body):
    turn: str


class _Move(_Turn):
    move: int | str


class _Hint(_Turn):
    goal: str = "points"


class _Review(_Body):
    round: int | None = None


def application(session: Session, token: str | None = None) -> FastAPI:
    app, lock = FastAPI(openapi_url=None), Lock()
    table, keeper = page("play"), keeper_files()

    def in_turn(method: Callable[..., Any], *arguments: object) -> Any:
        with lock:
            return method(*arguments)

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        response = intercepted(request, token) or await answer(request)
        response.headers.update(_HEADERS)
        return response

    @app.get("/")
    def table_page() -> Response:
        return HTMLResponse(table)

    @app.get("/score/{name:path}")
    def keeper_file(name: str) -> Response:
        if (name := name or "index.html") not in keeper:
            raise HTTPException(404)
        # Windows takes its types from the registry, where .js may be plain text.
        kind = "text/javascript" if name.endswith(".js") else mimetypes.guess_type(name)[0]
        return Response(keeper[name], media_type=kind or "application/json")

    @app.get("/api/choices")
    def choices() -> Any:
        return session.choices()

    @app.get("/api/game")
    def state() -> Any:
        return in_turn(session.state)

    @app.post("/api/game")
    def start(body: _NewGame) -> Any:
        return in_turn(session.start, body.bots, body.rules, body.seat)

    @app.post("/api/move")
    def move(body: _Move) -> Any:
        return in_turn(session.move, body.turn, body.move)

    @app.post("/api/hint")
    def hint(body: _Hint) -> Any:
        return in_turn(session.hint, body.turn, body.goal)

    @app.post("/api/review")
    def review(body: _Review) -> Any:
        return in_turn(session.review, body.round)

    @app.get("/api/record")
    def record() -> Response:
        saved_as = {"Content-Disposition": 'attachment; filename="ascenseur-record.jsonl"'}
        return Response(in_turn(session.record), media_type="application/jsonl", headers=saved_as)

    for kind in (AscenseurError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _explained)
    return app


def _explained(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(400, printable(f"{'.'.join(map(str, first['loc']))[:80]}: {first['msg']}"))
    if isinstance(error, GameStuck):
        print(f"Error: {printable_lines(str(error))}", file=sys.stderr)
        return refusal(503, "the game cannot go on; the terminal where the server runs says why")
    return refusal(409 if isinstance(error, OutOfStep) else 400, printable(str(error)))
