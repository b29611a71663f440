"""Which requests the server answers, and whose they are."""

import hashlib
import ipaddress
import re
import secrets
from collections import Counter
from collections.abc import Callable

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .keys import Keys, new_token
from .refusals import refusal
from .seating import HOST, Visitor

MAX_REQUEST_BYTES = 100_000
MAX_OPEN_REQUESTS = 16  # of one person, or of all who have no seat together
_KEY_COOKIE, _OWN_COOKIE, _COOKIE_SECONDS = "ascenseur-token", "ascenseur-person", 30 * 24 * 3600
_HOST_HEADER = re.compile(r"(?:\[([0-9a-f:]+)\]|([\w.-]+))(?::[0-9]+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}
_SCAN_THE_CODE = """\
This needs the token. Scan the QR code of whoever runs the table.
Il faut le jeton. Scannez le code QR de la personne qui tient la table.
Нужен ключ. Отсканируйте QR-код у того, кто ведёт стол.
"""


class Guard:
    """Lets a request through with its `visitor`. Without `keys`, all come from the host."""

    def __init__(self, app: ASGIApp, keys: Keys | None, has_seat: Callable[[Visitor], bool]):
        self._app, self._keys, self._has_seat = app, keys, has_seat
        self._open = Counter[Visitor | None]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        visitor = scope["visitor"] = _visitor(request, self._keys)
        person = visitor if visitor and self._has_seat(visitor) else None
        answer = _intercepted(request, self._keys, visitor)
        if not answer and self._open[person] >= MAX_OPEN_REQUESTS:
            answer = refusal("tooMany", f"a person may have {MAX_OPEN_REQUESTS} requests open")
        self._open[person] += 1
        try:
            await (answer or self._app)(scope, receive, send_with_headers)
        finally:
            self._open[person] -= 1


def _visitor(request: Request, keys: Keys | None) -> Visitor | None:
    key, own = request.cookies.get(_KEY_COOKIE), request.cookies.get(_OWN_COOKIE)
    if not keys or _matches(key, keys.host):
        return HOST
    if own and _matches(key, keys.invitation):
        return Visitor(hashlib.sha256(own.encode(errors="replace")).hexdigest())
    return None


def _intercepted(request: Request, keys: Keys | None, visitor: Visitor | None) -> Response | None:
    """The answer to a request that must go no further."""
    headers, host = request.headers, request.headers.get("host", "").lower()
    if not _is_own(host, on_network=keys is not None):
        message = "the Host header does not name this machine; use the address printed"
        return refusal("badRequest", message, 403)
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return refusal("badRequest", "the Origin header names another site", 403)
    if keys and request.method == "GET":
        for key in (keys.host, keys.invitation):
            if _matches(request.query_params.get("token"), key):
                return _welcome(request, keys.host if visitor == HOST else key)
    if visitor is None and "text/html" in headers.get("accept", ""):
        return PlainTextResponse(_SCAN_THE_CODE, 403)
    if visitor is None:
        message = "this needs the token; scan the QR code where the server was started"
        return refusal("noToken", message)
    return _unfit_body(request) if request.method == "POST" else None


def _welcome(request: Request, key: str) -> Response:
    """From here on cookies hold the tokens, which keeps them out of the address bar."""
    welcome = RedirectResponse("/score/" if request.url.path == "/score/" else "/", 303)
    own = request.cookies.get(_OWN_COOKIE) or new_token()
    for name, token in ((_KEY_COOKIE, key), (_OWN_COOKIE, own)):
        welcome.set_cookie(name, token, _COOKIE_SECONDS, httponly=True)
    return welcome


def _unfit_body(request: Request) -> Response | None:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return refusal("badRequest", "a request must give its Content-Length", 411)
    if int(length) > MAX_REQUEST_BYTES:
        return refusal("badRequest", f"a request may have up to {MAX_REQUEST_BYTES:,} bytes", 413)
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        return refusal("badRequest", "a request must be sent as application/json", 415)
    return None


def _is_own(host: str, on_network: bool) -> bool:
    """No name but localhost will do, as another site can point its own name at this machine."""
    if not (found := _HOST_HEADER.fullmatch(host)):
        return False
    try:
        return ipaddress.ip_address(found[1] or found[2]).is_loopback or on_network
    except ValueError:
        return found[2] == "localhost"


def _matches(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())
