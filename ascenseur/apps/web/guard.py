"""Which requests the server answers, and whose they are.

Every request must name this machine and come from its own pages, so that no other site can play.
On a network it must also carry the token from a scanned code, which the first visit turns into a
cookie. A second cookie tells one device from another.
"""

import hashlib
import ipaddress
import re
import secrets
from collections import Counter
from collections.abc import Callable
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.responses import PlainTextResponse, RedirectResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .hosts import Device, Hosts, new_token
from .refusals import refusal
from .seating import HOST, Visitor

MAX_REQUEST_BYTES = 100_000
MAX_OPEN_REQUESTS = 16  # per seated device; all devices without a seat share one such limit
_INVITATION_COOKIE = "ascenseur-token"
_DEVICE_COOKIE = "ascenseur-person"
_COOKIE_SECONDS = 30 * 24 * 3600
_THIS_MACHINE = Device("this machine")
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
    """Middleware that refuses a request, or lets it in with its `device` and `visitor`."""

    def __init__(self, app: ASGIApp, hosts: Hosts | None, has_seat: Callable[[Visitor], bool]):
        self._app = app
        self._hosts = hosts
        self._has_seat = has_seat
        self._open_requests = Counter[Device | None]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        device, visitor = self._identify(request)
        scope["device"] = device
        scope["visitor"] = visitor
        counted_as = device if visitor and self._has_seat(visitor) else None
        answer = _early_answer(request, self._hosts, visitor)
        if not answer and self._open_requests[counted_as] >= MAX_OPEN_REQUESTS:
            answer = refusal("tooMany", f"a device may have {MAX_OPEN_REQUESTS} requests open")
        self._open_requests[counted_as] += 1
        try:
            await (answer or self._app)(scope, receive, send_with_headers)
        finally:
            self._open_requests[counted_as] -= 1

    def _identify(self, request: Request) -> tuple[Device | None, Visitor | None]:
        """Say whose a request is, if it is invited. Without `hosts`, it is the host's."""
        if self._hosts is None:
            return _THIS_MACHINE, HOST
        device_token = request.cookies.get(_DEVICE_COOKIE)
        invitation = self._hosts.keys.invitation
        is_invited = any(_matches(value, invitation) for value in request.cookies.values())
        if not device_token or not is_invited:
            return None, None
        device = _device_of(device_token)
        self._hosts.note_request(device)
        return device, self._hosts.visitor(device)


def _device_of(device_token: str) -> Device:
    return Device(hashlib.sha256(device_token.encode(errors="replace")).hexdigest())


def _early_answer(
    request: Request, hosts: Hosts | None, visitor: Visitor | None
) -> Response | None:
    """Give the answer to a request that must go no further, or None if it may."""
    headers = request.headers
    host = headers.get("host", "").lower()
    if not _names_this_machine(host, on_network=hosts is not None):
        message = "the Host header does not name this machine; use the address printed"
        return refusal("badRequest", message, HTTPStatus.FORBIDDEN)
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return refusal("badRequest", "the Origin header names another site", HTTPStatus.FORBIDDEN)
    if hosts and request.method == "GET":
        token = request.query_params.get("token")
        if _matches(token, hosts.keys.host):
            return _welcome(request, hosts, hosts.ask)
        if _matches(token, hosts.keys.invitation):
            return _welcome(request, hosts, hosts.dismiss)
    if visitor is None and "text/html" in headers.get("accept", ""):
        return PlainTextResponse(_SCAN_THE_CODE, HTTPStatus.FORBIDDEN)
    if visitor is None:
        message = "this needs the token; scan the QR code where the server was started"
        return refusal("noToken", message)
    return _body_refusal(request) if request.method == "POST" else None


def _welcome(request: Request, hosts: Hosts, admit: Callable[[Device], None]) -> Response:
    """Let in a device that has opened a code, and move its tokens from the address to cookies."""
    # No cookie makes a device the host's. Only `admit` can, and the server remembers that.
    device_token = request.cookies.get(_DEVICE_COOKIE) or new_token()
    admit(_device_of(device_token))
    page = "/score/" if request.url.path == "/score/" else "/"
    welcome = RedirectResponse(page, HTTPStatus.SEE_OTHER)
    # A browser shares its cookies among all the ports of a machine, so each table names its own.
    _, port = request.scope["server"]
    cookies = {f"{_INVITATION_COOKIE}-{port}": hosts.keys.invitation, _DEVICE_COOKIE: device_token}
    for name, token in cookies.items():
        welcome.set_cookie(name, token, _COOKIE_SECONDS, httponly=True)
    return welcome


def _body_refusal(request: Request) -> Response | None:
    """Give the refusal of a body that is too large or not JSON, or None if it is fine."""
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return refusal(
            "badRequest", "a request must give its Content-Length", HTTPStatus.LENGTH_REQUIRED
        )
    if int(length) > MAX_REQUEST_BYTES:
        return refusal(
            "badRequest",
            f"a request may have up to {MAX_REQUEST_BYTES:,} bytes",
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
        )
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        return refusal(
            "badRequest",
            "a request must be sent as application/json",
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE,
        )
    return None


def _names_this_machine(host: str, on_network: bool) -> bool:
    """Say whether a Host header names this machine."""
    found = _HOST_HEADER.fullmatch(host)
    if not found:
        return False
    ipv6_address, name_or_address = found.groups()
    try:
        return ipaddress.ip_address(ipv6_address or name_or_address).is_loopback or on_network
    except ValueError:
        # No other name will do, as another site can point its own name at this machine.
        return name_or_address == "localhost"


def _matches(given: str | None, token: str) -> bool:
    """Compare with a secret, in a time that gives nothing of it away."""
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())
