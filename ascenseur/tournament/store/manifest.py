"""What a run is: its settings, and who has been withdrawn from it."""

from __future__ import annotations

from pathlib import Path

import attrs

from ... import __version__
from ...engine.rules import Rules
from ...errors import BadInput
from ...storage.files import write_text
from ...storage.formats import read_versioned, versioned_json
from ..entrants import Entrant
from ..faults import FaultReport
from ..seating import Circle

FORMAT, VERSION = "ascenseur-run", 2
NAME = "manifest.json"


@attrs.frozen
class BotEntry:
    name: str
    spec: str
    parameters: dict[str, str]
    source_hash: str

    @classmethod
    def of(cls, entrant: Entrant) -> BotEntry:
        return cls(entrant.name, entrant.spec, entrant.parameters, entrant.source_hash)


@attrs.frozen
class Withdrawal:
    name: str
    faults: int
    reports: list[FaultReport]


@attrs.frozen(kw_only=True)
class Manifest:
    ascenseur: str = __version__
    rules: Rules
    seed: int
    bots: list[BotEntry]
    move_timeout: float | None
    withdrawn: list[Withdrawal] = attrs.Factory(list)
    strikes: list[FaultReport] = attrs.Factory(list)  # up to the last withdrawal

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(bot.name for bot in self.bots)

    @property
    def seating(self) -> Circle:
        out = {withdrawal.name for withdrawal in self.withdrawn}
        seated = tuple(index for index, name in enumerate(self.names) if name not in out)
        return Circle(seated, self.rules.players, self.seed)

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        path = folder / NAME
        if not path.is_file():
            raise BadInput(f"{folder} is not a stored run: it has no {NAME}")
        return read_versioned(path, FORMAT, VERSION, cls)

    def write(self, folder: Path) -> None:
        write_text(folder / NAME, versioned_json(FORMAT, self, indent=2))

    def conflict_with(self, wanted: Manifest) -> str | None:
        """Why a run with the `wanted` settings cannot go on from this one."""
        for setting in ("rules", "seed", "names", "move_timeout"):
            if (had := getattr(self, setting)) != (now := getattr(wanted, setting)):
                return f"it was run with {setting} {had}, not {now}"
        for had, now in zip(self.bots, wanted.bots, strict=True):
            if had.parameters != now.parameters:
                changed = [
                    k
                    for k in had.parameters | now.parameters
                    if had.parameters.get(k) != now.parameters.get(k)
                ]
                return f"{had.name} had other parameters ({', '.join(changed)})"
            if had.source_hash != now.source_hash:
                return f"the code or the settings of {had.name} have changed"
        return None
