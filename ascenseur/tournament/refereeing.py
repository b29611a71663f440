"""Playing a contest's blocks, as a job for workers."""

from __future__ import annotations

from contextlib import ExitStack, closing, suppress
from pathlib import Path

import attrs

from ..runtime.jobs import Notify
from ..runtime.parcel import Parcel
from .contest import Contest
from .examining import examined
from .folders import Entries, admitted
from .identity import path_of
from .referee import Order, Referee, StruckOut


@attrs.frozen
class Refereeing:
    contest: Contest
    at_once: int = 1  # how many users' bots may think at the same time; 0 keeps them in the process
    root: Path | None = None  # where its bots' files are, on a machine that they were sent to

    def start(self, notify: Notify) -> Referee:
        with ExitStack() as on_failure:
            host = on_failure.enter_context(self.contest.pool(self.at_once > 0, notify))
            referee = Referee(self.contest, host, notify, max(self.at_once, 1), self.root)
            referee.close = on_failure.pop_all().close  # type: ignore[method-assign]
        return referee

    def files(self) -> list[Path]:
        """Some games are played here first, as a bot may open a file only when it needs it."""
        entrants = [self.contest.entrants[index] for index in self.contest.seating.entrants]
        loaded, _ = admitted(entrants, examined(entrants, 1, self.contest.limits), Entries())
        used = {entry.name: entry.files or {} for _, entry in loaded}
        if self.contest.users_bots:
            with closing(self.start(lambda _: None)) as referee, suppress(StruckOut):
                for name, files in referee(Order(range(1))).files.items():
                    used[name] |= files
        return [path_of(name, each.home) for each in entrants for name in used.get(each.name, ())]

    def relocated(self, parcel: Parcel, root: Path) -> Refereeing:
        entrants = tuple(each.relocated(parcel, root) for each in self.contest.entrants)
        return Refereeing(attrs.evolve(self.contest, entrants=entrants), root=root)
