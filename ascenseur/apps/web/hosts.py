"""The secret codes of a table on a network, and which devices are the host's.

There are two codes: the invitation for friends, and the host's. Knowing the host's code only lets a
device ask for the host's place, and a device that already has it must agree. The codes and those
devices are kept in a file of `Keys`, which lasts as long as the saved game.
"""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import NewType

import attrs

from ...storage.files import file_errors, write_text
from ...storage.formats import read_versioned
from .refusals import Refused
from .seating import HOST, Visitor

Device = NewType("Device", str)  # the hash of the token in one browser's cookie

_MOST_ASKING = 8
_DEVICE_NUMBERS = range(1000, 10_000)

FORMAT = "ascenseur-keys"
VERSION = 2
_TOKEN_BYTES = 16
_OWNER_ONLY = 0o600


def device_number(device: Device) -> int:
    """Give the number by which the host tells one device from another. Both screens show it."""
    return _DEVICE_NUMBERS[int.from_bytes(device.encode(errors="replace")) % len(_DEVICE_NUMBERS)]


class Hosts:
    """The devices that have the host's place at a table on a network, and those that ask for it."""

    def __init__(self, save: Path) -> None:
        self.keys = Keys.for_game(save)
        self.asking: tuple[Device, ...] = ()
        self.on_change: Callable[[], object] = lambda: None
        self._save = save
        self._lock = Lock()
        self._seen: set[Device] = set()  # since the server started

    @property
    def granted(self) -> list[Device]:
        """The host's devices."""
        return [Device(each) for each in self.keys.host_devices]

    def visitor(self, device: Device) -> Visitor:
        """Say who a `device` stands for at this moment: the host, or a guest of its own."""
        return HOST if device in self.keys.host_devices else Visitor(device)

    def note_request(self, device: Device) -> None:
        """Note that a `device` is in use. If it is the host's, there is now someone to ask."""
        if self.visitor(device) == HOST:
            self._seen.add(device)

    def ask(self, device: Device) -> None:
        """Take a request for the host's place, from a `device` that has opened the host's code.

        Until one of the host's devices has connected, nobody can agree, so the request is granted.
        """
        with self._lock:
            self.note_request(device)
            if self.visitor(device) == HOST:
                return
            if self._seen.intersection(self.granted):
                self.asking = (*self._others_asking(device), device)[-_MOST_ASKING:]
            else:
                self._grant(device)
        self.on_change()

    def agree(self, device: Device) -> None:
        """Give the host's place to a `device` that has asked for it."""
        with self._lock:
            if device not in self.asking:
                raise Refused("notWaiting", "that device is no longer asking")
            self._grant(device)
        self.on_change()

    def dismiss(self, device: Device) -> None:
        """Make a `device` a guest's, whether it had the host's place or only asked for it."""
        with self._lock:
            self.asking = self._others_asking(device)
            if device in self.granted:
                self._save_devices([each for each in self.granted if each != device])
        self.on_change()

    def _grant(self, device: Device) -> None:
        self._save_devices([*self.granted, device])
        self._seen.add(device)
        self.asking = self._others_asking(device)

    def _others_asking(self, device: Device) -> tuple[Device, ...]:
        return tuple(each for each in self.asking if each != device)

    def _save_devices(self, devices: list[Device]) -> None:
        keys = attrs.evolve(self.keys, host_devices=tuple(devices))
        keys.save_beside(self._save)
        self.keys = keys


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
        """Write the keys beside the saved game `save`, not in it, as a game may be shared."""
        path = _path_beside(save)
        with file_errors("write", path):
            path.touch(_OWNER_ONLY)
        write_text(path, json.dumps({"format": FORMAT, "version": VERSION, **attrs.asdict(self)}))


def _path_beside(save: Path) -> Path:
    return save.with_name(f".{save.name}.keys")
