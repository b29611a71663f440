"""What a run is: its settings, its bots, and what has been found out about them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from ... import __version__
from ...engine.rules import Rules
from ...errors import BadInput
from ...storage.files import write_text
from ...storage.formats import read_versioned, versioned_json
from ...storage.settings import rules_to_dict
from ..faults import FaultReport
from ..folders import SetAside
from ..identity import BotEntry, FileLedger, change_in
from ..seating import Circle, Seating, Substitution
from .earlier_versions import converted

FORMAT = "ascenseur-run"
VERSION = 4
NAME = "manifest.json"
EVENT_NAME = "event.json"  # an event over several tables has this in place of `NAME`


@attrs.frozen
class Withdrawal:
    """An entrant that hung or died too often."""

    name: str
    faults: int
    reports: list[FaultReport]


@attrs.frozen
class Place:
    """How one entrant did in an earlier round of a league."""

    name: str
    rank: int
    mean_score: float
    win_rate: float


@attrs.frozen
class EarlierRound:
    """The standings of an earlier round of a league."""

    games: int
    places: list[Place]


@attrs.frozen(kw_only=True)
class Manifest:
    """All that is stored of a run but its games."""

    ascenseur: str = __version__
    id: str = ""  # each part carries it, so that a part from another run is recognised
    rules: Rules
    seed: int
    bots: list[BotEntry]
    field: int = 0  # how many of the last bots are a field, for each of the others to play alone
    move_timeout: float | None
    memory_limit: float | None = None
    rank_by: str = "points"
    is_league: bool = False  # entrants came from a folder, so the seed is kept out of sight
    set_aside: list[SetAside] = attrs.Factory(list)
    passed_over: list[str] = attrs.Factory(list)  # what else the entrants' folders hold
    withdrawn: list[Withdrawal] = attrs.Factory(list)
    strikes: list[FaultReport] = attrs.Factory(list)  # up to the last withdrawal
    unrepeatable: dict[str, str] = attrs.Factory(dict)  # by bot: why
    blocks_asked_again: int = 0  # the run's length at its last check of repeatability
    earlier: list[EarlierRound] = attrs.Factory(list)  # of its league, from the first
    generation: int = 0  # raised by an update, so that its parts get names of their own

    @classmethod
    def read(cls, folder: Path) -> Manifest:
        """Read the manifest of the run in `folder`, in any released version."""
        path = folder / NAME
        if not path.is_file():
            raise BadInput(f"{folder} is not a stored run: it has no {NAME}")
        return read_versioned(path, FORMAT, VERSION, cls, convert=converted)

    def write(self, folder: Path) -> None:
        """Write the manifest into the run's `folder`."""
        write_text(folder / NAME, versioned_json(FORMAT, self, indent=2, version=VERSION))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(bot.name for bot in self.bots)

    @property
    def entered(self) -> tuple[str, ...]:
        """The names of the entrants, without the field's."""
        return self.names[: len(self.bots) - self.field]

    @property
    def ranked(self) -> tuple[int, ...]:
        """The entrants that are still in the run, and not of its field."""
        withdrawn = {withdrawal.name for withdrawal in self.withdrawn}
        return tuple(number for number, name in enumerate(self.entered) if name not in withdrawn)

    @property
    def league_round(self) -> int:
        """Which round of its league the run is, from 1."""
        return len(self.earlier) + 1

    @property
    def seating(self) -> Seating:
        if not self.field:
            return Circle(self.ranked, self.rules.players, self.seed)
        field = tuple(range(len(self.entered), len(self.bots)))
        return Substitution(self.ranked, field, self.rules.players, self.seed)

    def blocks_for(self, games: int) -> int:
        """Count the blocks that hold `games` games. Against a field, those are each entrant's."""
        if not self.ranked:
            return 0
        games_per_block = self.rules.players if self.field else len(self.seating.replays)
        return (games + games_per_block - 1) // games_per_block

    def with_new_id(self) -> Manifest:
        """Give the manifest with an id that follows from all that decides its games."""
        bots = [(bot.name, bot.parameters, bot.files, bot.submitted) for bot in self.bots]
        described: list[Any] = [rules_to_dict(self.rules), self.seed, self.field, bots]
        text = json.dumps(described, sort_keys=True)
        return attrs.evolve(self, id=hashlib.sha256(text.encode()).hexdigest())

    def with_files(self, ledger: FileLedger) -> Manifest:
        """Give the manifest with all the files that `ledger` knows its bots to use."""
        bots = [attrs.evolve(bot, files=ledger.files_of(bot.name)) for bot in self.bots]
        return attrs.evolve(self, bots=bots)

    def with_unrepeatable(self, reasons: dict[str, str]) -> Manifest:
        """Give the manifest with more bots marked. One that is marked keeps its first reason."""
        return attrs.evolve(self, unrepeatable=reasons | self.unrepeatable)

    def resumed_as(self, wanted: Manifest) -> Manifest:
        """Give the manifest with whatever the command that resumes it may change, or add."""
        bots = [
            attrs.evolve(had, files=now.files | had.files, submitted=now.submitted)
            for had, now in zip(self.bots, wanted.bots, strict=True)
        ]
        return attrs.evolve(
            self,
            bots=bots,
            rank_by=wanted.rank_by,
            is_league=self.is_league or wanted.is_league,
            set_aside=wanted.set_aside,
            passed_over=wanted.passed_over,
        )

    def conflict_with(self, wanted: Manifest, homes: Sequence[Path]) -> str | None:
        """Say why a run with the `wanted` settings, and bots in `homes`, cannot go on from this."""
        settings = ["rules", "seed", "move_timeout", "memory_limit", "field"]
        # Namesakes were numbered in earlier releases. Their runs keep the names that they have.
        has_same_specs = [bot.spec for bot in self.bots] == [bot.spec for bot in wanted.bots]
        if not (has_same_specs and any("#" in name for name in self.names)):
            settings.append("names")
        changes = map(change_in, self.bots, wanted.bots, homes)
        return self.other_setting(wanted, *settings) or next(filter(None, changes), None)

    def other_setting(self, wanted: Manifest, *settings: str) -> str | None:
        """Name the first of the `settings` in which `wanted` differs, if any does."""
        for setting in settings:
            had = getattr(self, setting)
            now = getattr(wanted, setting)
            if had != now:
                return f"it was run with {setting} {had}, not {now}"
        return None
