"""What tells one game from another, in every copy of its file."""

import re
import secrets
from datetime import UTC, datetime

from ..errors import BadInput, shown


def new_id() -> str:
    return secrets.token_hex(8)


def date_now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def check_identity(game_id: str | None, date: str | None) -> None:
    """A game that an earlier release saved has neither."""
    if game_id is not None and not re.fullmatch(r"[\w-]{1,64}", game_id, re.ASCII):
        raise BadInput(f"an id is up to 64 letters, digits and hyphens, not {shown(game_id)}")
    try:
        if date is not None:
            datetime.fromisoformat(date)
    except ValueError:
        raise BadInput(f"a date is written as 2027-01-31T20:00:00Z, not {shown(date)}") from None
