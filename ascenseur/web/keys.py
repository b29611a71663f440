"""The two secrets of a table on a network, which last as long as its saved game."""

from __future__ import annotations

import json
import secrets
from pathlib import Path

import attrs

from ..storage.files import file_errors, write_text
from ..storage.formats import read_versioned

FORMAT, VERSION = "ascenseur-keys", 1


def new_token() -> str:
    return secrets.token_urlsafe(16)


@attrs.frozen
class Keys:
    host: str
    invitation: str

    @classmethod
    def for_game(cls, save: Path) -> Keys:
        """They are kept apart from the game, which may be passed on."""
        path = save.with_name(f".{save.name}.keys")
        if save.exists() and path.exists() and path.stat().st_size:
            return read_versioned(path, FORMAT, VERSION, cls)
        keys = cls(new_token(), new_token())
        with file_errors("write", path):
            path.touch(0o600)
        write_text(path, json.dumps({"format": FORMAT, "version": VERSION, **attrs.asdict(keys)}))
        return keys
