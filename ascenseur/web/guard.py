"""Which requests the server answers: its own pages', from this machine or with the token."""

import ipaddress
import re
import secrets

from fastapi import Request, Response
from fastapi.responses import JSONResponse, RedirectResponse

MAX_REQUEST_BYTES = 100_000
_COOKIE, _COOKIE_SECONDS = "ascenseur-token", 30 * 24 * 3600
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([\w.-]+))(?::[0-9]+)?")


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)


def intercepted(request: Request, token: str | None) -> Response | None:
    """The answer to a request that must go no further. There is a `token` only with `--lan`."""
    headers, host = request.headers, request.headers.get("host", "").lower()
    if not _is_own(host, on_network=token is not None):
        return refusal(403, "the Host header does not name this machine; use the address printed")
    if headers.get("origin", f"http://{host}").lower() != f"http://{host}":
        return refusal(403, "the Origin header names another site")
    if token and _matches(request.query_params.get("token"), token) and request.method == "GET":
        # From here on a cookie holds it, which keeps it out of the address bar.
        welcome = RedirectResponse("/score/" if request.url.path == "/score/" else "/", 303)
        welcome.set_cookie(_COOKIE, token, _COOKIE_SECONDS, httponly=True)
        return welcome
    if token and not _matches(request.cookies.get(_COOKIE), token):
        return refusal(403, "this needs the token; scan the QR code where the server was started")
    return _unfit_body(request) if request.method == "POST" else None


def _unfit_body(request: Request) -> Response | None:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in request.headers:
        return refusal(411, "a request must give its Content-Length")
    if int(length) > MAX_REQUEST_BYTES:
        return refusal(413, f"a request may have up to {MAX_REQUEST_BYTES:,} bytes")
    if request.headers.get("content-type", "").partition(";")[0].strip() != "application/json":
        return refusal(415, "a request must be sent as application/json")
    return None


def _is_own(host: str, on_network: bool) -> bool:
    """No name but localhost will do, as another site can point its own name at this machine."""
    if not (found := _HOST.fullmatch(host)):
        return False
    try:
        return ipaddress.ip_address(found[1] or found[2]).is_loopback or on_network
    except ValueError:
        return found[2] == "localhost"


def _matches(given: str | None, token: str) -> bool:
    return secrets.compare_digest((given or "").encode(errors="replace"), token.encode())
