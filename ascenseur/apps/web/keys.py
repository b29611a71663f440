"""The secrets of a table on a network, which last as long as its saved game."""

from __future__ import annotations

import json
import secrets
from pathlib import Path

import attrs

from ...storage.files import file_errors, write_text
from ...storage.formats import read_versioned

FORMAT = "ascenseur-keys"
VERSION = 2
_TOKEN_BYTES = 16
_OWNER_ONLY = 0o600


def new_token() -> str:
    """Draw a secret that can stand in an address or a cookie."""
    return secrets.token_urlsafe(_TOKEN_BYTES)


@attrs.frozen
class Keys:
    """The tokens in the two codes, and the devices that have been granted the host's place."""

    host: str
    invitation: str
    host_devices: tuple[str, ...] = ()  # version 1 has none, so its first device is let in

    @classmethod
    def for_game(cls, save: Path) -> Keys:
        """Give the keys for one run of the server.

        The host's code can let a first device in unasked. So once it has been used, each run has
        a new one, which only those who see the terminal can know.

        Args:
            save: The saved game. Without one, both codes are new.

        Returns:
            The keys, which have been saved.
        """
        path = _path_beside(save)
        if save.exists() and path.exists() and path.stat().st_size:
            keys = read_versioned(path, FORMAT, VERSION, cls)
        else:
            keys = cls(new_token(), new_token())
        if keys.host_devices:
            keys = attrs.evolve(keys, host=new_token())
        keys.save_beside(save)
        return keys

    def save_beside(self, save: Path) -> None:
        """Write the keys beside the saved game `save`, and not in it, as it may be passed on."""
        path = _path_beside(save)
        with file_errors("write", path):
            path.touch(_OWNER_ONLY)
        write_text(path, json.dumps({"format": FORMAT, "version": VERSION, **attrs.asdict(self)}))


def _path_beside(save: Path) -> Path:
    return save.with_name(f".{save.name}.keys")
