"""Which devices are the host's. Knowing the host's code only lets a device ask to be one."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import NewType

import attrs

from .keys import Keys
from .refusals import Refused
from .seating import HOST, Visitor

Device = NewType("Device", str)  # the hash of the token in one browser's cookie

_MOST_ASKING = 8
_NUMBERS = range(1000, 10_000)


def device_number(device: Device) -> int:
    """Give the number by which the host tells one device from another. Both screens show it."""
    return _NUMBERS[int.from_bytes(device.encode(errors="replace")) % len(_NUMBERS)]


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
        """Take the request of a `device` that has opened the host's code.

        While no device of the host's has come, there is nobody to agree, so the first is let in.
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
                self._keep([each for each in self.granted if each != device])
        self.on_change()

    def _grant(self, device: Device) -> None:
        self._keep([*self.granted, device])
        self._seen.add(device)
        self.asking = self._others_asking(device)

    def _others_asking(self, device: Device) -> tuple[Device, ...]:
        return tuple(each for each in self.asking if each != device)

    def _keep(self, devices: list[Device]) -> None:
        keys = attrs.evolve(self.keys, host_devices=tuple(devices))
        keys.save_beside(self._save)
        self.keys = keys
