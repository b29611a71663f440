"""Why the server says no. Each cause has a name, so that a page can say it in its own language."""

from fastapi import Response
from fastapi.responses import JSONResponse

from ...errors import BadInput

STATUSES = {
    **dict.fromkeys(("badRequest", "badRules", "badName", "badFile", "seatedTwice"), 400),
    **dict.fromkeys(("noToken", "notHost", "noSeat", "hintsOff", "botsNotNamed"), 403),
    **dict.fromkeys(("movedOn", "seatTaken", "gameGone", "notWaiting"), 409),
    "tooMany": 429,
    "stuck": 503,
}


class Refused(BadInput):
    """A request that cannot be granted. Its `cause` is one of `STATUSES`."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(message)
        self.cause = cause


def refusal(cause: str, message: str, status: int | None = None) -> Response:
    """Make the answer that refuses a request, with the usual status for its cause or `status`."""
    return JSONResponse({"error": message, "cause": cause}, status or STATUSES[cause])
