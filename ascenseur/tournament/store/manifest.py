"""What a run is: its settings, and who has been withdrawn from it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from ... import __version__
from ...engine.rules import Rules
from ...errors import BadInput
from ...players.files_used import FilesUsed
from ...storage.files import write_text
from ...storage.formats import read_versioned, versioned_json
from ...storage.settings import rules_to_dict
from ..faults import FaultReport
from ..identity import BotEntry, change_in, merged
from ..seating import Circle

FORMAT, VERSION = "ascenseur-run", 2
NAME = "manifest.json"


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
    def files(self) -> dict[str, FilesUsed]:
        return {bot.name: bot.files for bot in self.bots if bot.files}

    @property
    def digest(self) -> str:
        """Of all that decides its games. Each part carries it, so that a stranger is known."""
        bots = [(bot.name, bot.parameters, bot.source_hash) for bot in self.bots]
        described = json.dumps([rules_to_dict(self.rules), self.seed, bots], sort_keys=True)
        return hashlib.sha256(described.encode()).hexdigest()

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

    def conflict_with(self, wanted: Manifest, homes: Sequence[Path]) -> str | None:
        """Why a run with the `wanted` settings cannot go on from this one."""
        for setting in ("rules", "seed", "names", "move_timeout"):
            if (had := getattr(self, setting)) != (now := getattr(wanted, setting)):
                return f"it was run with {setting} {had}, not {now}"
        return next(filter(None, map(change_in, self.bots, wanted.bots, homes)), None)

    def with_files(self, files: Mapping[str, FilesUsed]) -> Manifest:
        """With more of the files that its bots use, by name. One that has changed is refused."""
        bots = [
            bot
            if bot.files is None
            else attrs.evolve(bot, files=merged(bot.name, bot.files, files.get(bot.name, {})))
            for bot in self.bots
        ]
        return attrs.evolve(self, bots=bots)
