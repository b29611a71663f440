"""Loading each entrant once before a run, to see whether it loads and what it runs on."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from typing import NamedTuple

import attrs

from ..errors import BadInput
from ..players.files_used import FilesUsed, recording
from ..players.fingerprint import fingerprint, modules_of
from ..players.importing import note_imported
from ..players.loading import factory_of, is_built_in
from ..players.registry import BOTS, default_settings, registered
from ..players.seats import BotSeats
from ..players.specs import parse_spec
from ..workers.backends import Workers, usable_cores
from ..workers.heartbeat import MOVE, STARTING_UP, Heartbeat
from ..workers.jobs import Notify, WorkerLost
from ..workers.packing import received
from .entrants import Entrant
from .identity import BotEntry, named_from

LOADING_SECONDS = 20.0  # for an entrant from a folder, or its time for a move if that is longer


def examined(
    entrants: Sequence[Entrant],
    workers: int | None,
    *,
    from_folders: Collection[str] = (),
    move_timeout: float | None = None,
    as_first_released: bool = False,
) -> list[BotEntry | BadInput]:
    """Each entrant's entry, or why it does not load."""
    job = _Examining(as_first_released, max(LOADING_SECONDS, move_timeout or 0))

    def needs_worker(entrant: Entrant) -> bool:
        """An object is loaded already, and only here does it have all its source to hash."""
        is_users = isinstance(entrant.bot, str) and not is_built_in(entrant.bot)
        return is_users and (workers != 0 or entrant.name in from_folders)

    count = min(workers or usable_cores(), sum(map(needs_worker, entrants)))
    with closing(Workers(job, max(count, 1), lambda _: None)) as pool:
        answers = {
            each.name: pool.submit(_Exam(each, each.name in from_folders))
            for each in entrants
            if needs_worker(each)
        }
        return [
            answers[each.name]()[0] if each.name in answers else job.entry(each)
            for each in entrants
        ]


class _Exam(NamedTuple):
    entrant: Entrant
    is_from_folder: bool
    failure: str = ""  # how an earlier worker was lost to it


@attrs.frozen
class _Examining:
    as_first_released: bool
    move_timeout: float

    def start(self, heartbeat: Heartbeat, notify: Notify) -> Callable[[_Exam], BotEntry | BadInput]:
        def examine(exam: _Exam) -> BotEntry | BadInput:
            if exam.failure:
                return BadInput(exam.failure)
            heartbeat.calling(MOVE if exam.is_from_folder else STARTING_UP, 0)
            with heartbeat.listening():
                return self.entry(exam.entrant, and_a_player=exam.is_from_folder)

        return examine

    def after_loss(self, exam: _Exam, lost: WorkerLost) -> _Exam:
        cause = lost.message.replace("it gave no answer", "it did not finish loading")
        return exam._replace(failure=f"cannot create the bot {exam.entrant.name}: {cause}")

    def entry(self, entrant: Entrant, and_a_player: bool = False) -> BotEntry | BadInput:
        used: FilesUsed = {}
        try:
            with recording(used):
                bot = received(entrant.bot)
                settings = default_settings(factory_of(bot))
                source_hash = fingerprint(bot, as_first_released=self.as_first_released)
                note_imported(modules_of(bot))
                if and_a_player:
                    BotSeats(bot, entrant.name)
        except BadInput as error:
            return BadInput(str(error))
        except KeyboardInterrupt:
            if not and_a_player:
                raise
            return BadInput("it raised KeyboardInterrupt")
        if isinstance(bot, str):
            spec = parse_spec(bot, tuple(registered(BOTS)))
            settings |= {"command": spec.where} if spec.kind == "exec" else spec.parameters
        parameters = {name: str(value) for name, value in settings.items()}
        files = named_from(entrant.home, used)
        return BotEntry(entrant.name, entrant.spec, parameters, source_hash, files)
