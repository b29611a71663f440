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
from ..folders import SetAside
from ..identity import BotEntry, change_in, merged
from ..seating import Circle, Seating, Substitution

FORMAT, VERSION = "ascenseur-run", 3
NAME = "manifest.json"
FIXED_SETTINGS = ("rules", "seed", "move_timeout", "memory_limit")  # not even for an update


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
    field: int = 0  # how many of the last bots are a field, for each of the others to play alone
    rank_by: str = "points"
    set_aside: list[SetAside] = attrs.Factory(list)
    hashes_neighbours: bool = True  # as runs did that were begun before files were recorded
    generation: int = 0  # raised by an update, so that its parts get names of their own
    memory_limit: float | None = None
    passed_over: list[str] = attrs.Factory(list)  # what else the entrants' folders hold
    unrepeatable: dict[str, str] = attrs.Factory(dict)  # by bot: why
    blocks_asked_again: int = 0  # how long the run was when a sample of it was last asked again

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
        described = json.dumps(
            [rules_to_dict(self.rules), self.seed, self.field, bots], sort_keys=True
        )
        return hashlib.sha256(described.encode()).hexdigest()

    @property
    def ranked(self) -> tuple[int, ...]:
        """The entrants that are still in the run, and not of its field."""
        out = {withdrawal.name for withdrawal in self.withdrawn}
        entered = self.names[: len(self.names) - self.field]
        return tuple(index for index, name in enumerate(entered) if name not in out)

    @property
    def seating(self) -> Seating:
        if not self.field:
            return Circle(self.ranked, self.rules.players, self.seed)
        field = tuple(range(len(self.bots))[-self.field :])
        return Substitution(self.ranked, field, self.rules.players, self.seed)

    def blocks_for(self, games: int) -> int:
        """Against a field, `games` are each entrant's."""
        if not self.ranked:
            return 0
        return -(-games // (self.rules.players if self.field else len(self.seating.replays)))

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        path = folder / NAME
        if not path.is_file():
            raise BadInput(f"{folder} is not a stored run: it has no {NAME}")
        return read_versioned(path, FORMAT, VERSION, cls)

    def write(self, folder: Path) -> None:
        """In the lowest version whose readers would miss nothing."""
        is_league = self.field or self.generation or self.set_aside or self.rank_by != "points"
        version = 3 if self.memory_limit or self.unrepeatable else 2 if is_league else 1
        write_text(folder / NAME, versioned_json(FORMAT, self, indent=2, version=version))

    def asked_again(self, blocks: int, unrepeatable: dict[str, str]) -> Manifest:
        found = unrepeatable | self.unrepeatable
        return attrs.evolve(self, blocks_asked_again=blocks, unrepeatable=found)

    def conflict_with(self, wanted: Manifest, homes: Sequence[Path]) -> str | None:
        """Why a run with the `wanted` settings cannot go on from this one."""
        changes = filter(None, map(change_in, self.bots, wanted.bots, homes))
        return self.other_setting(wanted, *FIXED_SETTINGS, "names", "field") or next(changes, None)

    def other_setting(self, wanted: Manifest, *settings: str) -> str | None:
        for setting in settings:
            if (had := getattr(self, setting)) != (now := getattr(wanted, setting)):
                return f"it was run with {setting} {had}, not {now}"
        return None

    def with_files(self, files: Mapping[str, FilesUsed]) -> Manifest:
        """With more of the files that its bots use, by name. One that has changed is refused."""
        bots = [
            bot
            if bot.files is None
            else attrs.evolve(bot, files=merged(bot.name, bot.files, files.get(bot.name, {})))
            for bot in self.bots
        ]
        return attrs.evolve(self, bots=bots)
