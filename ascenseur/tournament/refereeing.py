"""Playing a contest's blocks, as a job for workers."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import attrs

from ..errors import BadInput
from ..workers.heartbeat import STARTING_UP, WHOLE_BATCH, Heartbeat
from ..workers.jobs import Notify, WorkerLost
from ..workers.parcel import Parcel
from ..workers.supervisor import Supervisor
from .contest import Contest
from .examining import examined
from .folders import admitted
from .games import GameBatch
from .identity import path_of
from .referee import CALLS_A_ROUND, Order, Referee, StruckOut


@attrs.frozen
class Refereeing:
    """The job of playing a contest's blocks."""

    contest: Contest
    root: Path | None = None  # where its bots' files are, on a machine that they were sent to

    @property
    def move_timeout(self) -> float | None:
        return self.contest.move_timeout

    def start(self, heartbeat: Heartbeat, notify: Notify) -> Callable[[Order], GameBatch]:
        return Referee(self.contest, notify, heartbeat, self.root).play

    def files(self) -> list[Path]:
        """Some games are played here first, as a bot may open a file only when it needs it."""
        entrants = [self.contest.entrants[index] for index in self.contest.seating.entrants]
        loaded, _ = admitted(entrants, examined(entrants, workers=1), set())
        used = {entry.name: entry.files or {} for _, entry in loaded}
        if self.contest.needs_supervision:
            with closing(Supervisor(self)) as supervisor, suppress(StruckOut):
                for name, files in supervisor(Order(range(1))).files.items():
                    used[name] |= files
        return [path_of(name, each.home) for each in entrants for name in used[each.name]]

    def relocated(self, parcel: Parcel, root: Path) -> Refereeing:
        entrants = tuple(each.relocated(parcel, root) for each in self.contest.entrants)
        return Refereeing(attrs.evolve(self.contest, entrants=entrants), root)

    def after_loss(self, order: Order, lost: WorkerLost) -> Order:
        """Play the blocks again, without the call that lost the worker."""
        reading = lost.reading
        if reading.seat_id != WHOLE_BATCH:
            call = reading.bot, *divmod(reading.call, CALLS_A_ROUND)
            order.hung.setdefault(call, {})[reading.seat_id] = lost.kind, lost.message
        elif reading.activity == STARTING_UP:
            name = self.contest.entrants[reading.bot].name
            raise BadInput(f"cannot create the bot {name}: {lost.message}")
        else:
            order.row_by_row.add(reading.bot)
        return order
