"""From the bots and the folders that a user names to a run's entrants.

A bot that is named directly is the user's own, and runs in place. One from a folder is a
stranger's, and becomes a `Submission`, unless the user says that the folder can be trusted.
"""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import attrs

from ..errors import BadInput
from ..players.names import Bot, Naming, distinct_names, name_of, with_given_names
from ..players.specs import OWN_FOLDERS_FILE, PROGRAM_FILE
from ..reporting.text import printable
from ..runtime.bot_process import protection
from ..runtime.client import BotClient, BotPool
from ..runtime.sandbox import scripts_folder
from ..runtime.submissions import Archive, Submission, contents_of, write_archive
from ..storage.files import PathLike
from . import examining
from .contest import Entrant
from .folders import (
    FolderContents,
    SetAside,
    contents_of_league,
    entrants_name,
    is_folder,
    is_organisers_file,
)


class ConfinementWarning(UserWarning):
    """This system cannot wholly confine a league's entrants."""


@attrs.define
class Entries:
    """The entrants before they are loaded, and what else their folders hold.

    An entrant from a folder may yet turn out not to load.
    """

    entrants: list[Entrant] = attrs.Factory(list)
    set_aside: list[SetAside] = attrs.Factory(list)  # meant as entrants, but in no form that runs
    passed_over: list[str] = attrs.Factory(list)  # the folders' files that are no bots
    # By entrant: a hint to add to the error, if that entrant does not load.
    loading_hints: dict[str, str] = attrs.Factory(dict)
    is_league: bool = False  # whether any folder was named


@attrs.frozen
class _Candidate:
    """An entrant before its name has been made distinct from the others' names."""

    naming: Naming
    bot: Bot
    submission: Submission | None = None
    is_from_folder: bool = False
    loading_hint: str = ""


@contextmanager
def open_entries(
    given: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    *,
    trust: bool = False,
    run: Path | None = None,
) -> Iterator[Entries]:
    """Give the entries of a run. The archives of its submissions last until the `with` ends.

    Args:
        given: A folder, or a list or a dict of bots and folders.
        trust: Whether a folder's entrants run without the sandbox, from their original folders.
        run: Where the run is stored, which no entrant may see.

    Yields:
        The entrants, with whatever was set aside or passed over.
    """
    named = with_given_names([given] if is_folder(given) else given)  # type: ignore[arg-type]
    named = [(name, _bot_file_of(bot) if name else bot) for name, bot in named]
    folders = [Path(bot).expanduser() for _, bot in named if is_folder(bot)]
    entries = Entries(is_league=bool(folders))
    with ExitStack() as stack:
        named_specs = [bot for _, bot in named if isinstance(bot, str)]
        reader = _FolderReader(entries, run, named_specs)
        if folders and not trust:
            warn_of_gaps("This system")
            scratch = tempfile.TemporaryDirectory(prefix="ascenseur-", ignore_cleanup_errors=True)
            scratch_folder = Path(stack.enter_context(scratch)).resolve()
            reader.confine(folders, scratch_folder)
        candidates: list[_Candidate] = []
        for name, bot in named:
            if is_folder(bot):
                candidates += reader.candidates_in(Path(bot).expanduser(), name)
            else:
                candidates.append(_Candidate(Naming.of(name, bot), bot))
        _name_and_enter(candidates, entries)
        yield entries


def gaps_notice(system: str) -> str | None:
    """Say exactly what an entrant can still do on this machine, which is called `system`."""
    gaps = protection().gaps()
    if not gaps:
        return None
    return (
        f"{system} cannot wholly confine the entrants. Each plays from a private copy, but can "
        f"still {'; '.join(gaps)}."
    )


def warn_of_gaps(system: str) -> None:
    """Warn of what `gaps_notice` finds."""
    notice = gaps_notice(system)
    if notice:
        warnings.warn(notice, ConfinementWarning, stacklevel=1)


def _bot_file_of(bot: Bot) -> Bot:
    """Give the file that `NAME=FOLDER` stands for, if that is one bot's folder."""
    for file in (PROGRAM_FILE, OWN_FOLDERS_FILE):
        if is_folder(bot) and Path(bot, file).expanduser().is_file():
            return str(Path(bot, file).expanduser())
    return bot


def _name_and_enter(candidates: Sequence[_Candidate], entries: Entries) -> None:
    names = distinct_names([candidate.naming for candidate in candidates])
    for name, candidate in zip(names, candidates, strict=True):
        entrant = Entrant.of(name, candidate.bot, candidate.is_from_folder)
        if candidate.submission:
            entrant = attrs.evolve(entrant, bot=candidate.submission)
        entries.entrants.append(entrant)
        if candidate.loading_hint:
            entries.loading_hints[name] = candidate.loading_hint
    # A program that has been entered by name is not also set aside.
    entries.set_aside = [each for each in entries.set_aside if each.name not in names]


class _FolderReader:
    """Finds the entrants in folders, and notes all else that they hold in `entries`.

    Args:
        entries: Where to note what is set aside or passed over.
        run: Where the run is stored.
        named_specs: The specs that were given beside the folders.
    """

    def __init__(self, entries: Entries, run: Path | None, named_specs: Sequence[str]) -> None:
        self._entries = entries
        self._run = run
        self._programs = [spec for spec in named_specs if spec.startswith("exec:")]
        self._scratch: Path | None = None
        self._hidden: tuple[Path, ...] = ()
        self._archive_numbers = count()

    def confine(self, folders: Sequence[Path], scratch: Path) -> None:
        """Make submissions from now on, with their archives in `scratch`."""
        links = [path for folder in folders for path in folder.glob("*") if path.is_symlink()]
        hidden = [*folders, *links, *scripts_folder(), *filter(None, [self._run])]
        self._hidden = tuple(path.resolve() for path in hidden)
        self._scratch = scratch

    def candidates_in(self, folder: Path, given_name: str | None) -> list[_Candidate]:
        """List the entrants of `folder`. A `given_name` goes before each of their names."""
        prefix = f"{given_name}/" if given_name else ""
        if (folder / PROGRAM_FILE).is_file():  # it is one entrant's own folder
            contents = FolderContents(bot_files={folder: folder / PROGRAM_FILE})
        else:
            contents = contents_of_league(folder, self._run)
        for helper in self._find_helpers(folder, contents):
            contents.share(helper)
        shared = self._shared_archive(folder, contents, contents.shared)

        candidates = []
        for path, bot_file in contents.bot_files.items():
            place = path.absolute().with_name(entrants_name(path.absolute()))
            name = prefix + (name_of(path) if path == bot_file else place.name)
            try:
                submission = self._submission(path, bot_file, shared)
            except BadInput as error:
                self._set_aside(name, str(error))
                continue
            hint = _hint_on_imports(path, contents)
            naming = Naming(name, place)
            candidates.append(
                _Candidate(naming, bot_file, submission, is_from_folder=True, loading_hint=hint)
            )
        for path, reason in contents.unplayable.items():
            if not any(str(path) in spec for spec in self._programs):
                self._set_aside(prefix + path.name, reason)
        names = sorted(path.name for path in contents.shared)
        self._entries.passed_over += [printable(prefix + name) for name in names]
        return candidates

    def _set_aside(self, name: str, reason: str) -> None:
        self._entries.set_aside.append(SetAside(printable(name), printable(reason)))

    def _find_helpers(self, folder: Path, contents: FolderContents) -> list[Path]:
        """Find the modules and packages that other files import, and that hold no bot."""
        packages = [path for path in contents.imported if not contents.bot_files[path].exists()]
        modules = [path for path in contents.imported if path.is_file()]
        if not modules:
            return packages
        # A helper may import any other helper, so this trial import sees all the modules. That
        # gives nothing away: no card is dealt, and what the modules print is dropped.
        shared = self._shared_archive(folder, contents, [*contents.shared, *packages, *modules])
        with BotPool(printed=lambda printed: None, lets_bots_exit=False) as pool:

            def is_helper(module: Path) -> bool:
                bot: Bot = str(module)
                if shared:
                    bot = Submission((shared,), folder.resolve(), module.name, self._hidden)
                with closing(BotClient(pool, bot, module.stem)) as client:
                    try:
                        return not client.holds_a_bot(examining.LOADING_SECONDS)
                    except BadInput:  # the module will be set aside, with the reason
                        return False

            return packages + list(filter(is_helper, modules))

    def _shared_archive(
        self, folder: Path, contents: FolderContents, paths: Sequence[Path]
    ) -> Archive | None:
        """Archive the shared `paths`, of which each entrant that is a single file gets a copy."""
        if not self._scratch or not any(path.is_file() for path in contents.bot_files):
            return None
        try:
            return self._write_archive(paths)
        except BadInput as error:
            raise BadInput(
                f"cannot share the files of {folder} that are no bots: {error}"
            ) from None

    def _submission(self, path: Path, bot_file: Path, shared: Archive | None) -> Submission | None:
        if not self._scratch:
            return None
        if path.is_dir():
            entry = bot_file.relative_to(path).as_posix()
            archive = self._write_archive(contents_of(path))
            return Submission((archive,), path.resolve(), entry, self._hidden)
        archives = (self._write_archive([path], beside=shared), *filter(None, [shared]))
        return Submission(archives, path.parent.resolve(), path.name, self._hidden)

    def _write_archive(self, paths: Sequence[Path], beside: Archive | None = None) -> Archive:
        assert self._scratch
        archive = self._scratch / f"{next(self._archive_numbers)}.zip"
        return write_archive(archive, paths, partial(is_organisers_file, run=self._run), beside)


def _hint_on_imports(path: Path, contents: FolderContents) -> str:
    for other in contents.bot_files:
        if path in contents.importers_of(other):
            return (
                f"It imports {other.name}, which is an entrant too, and so is kept from it. "
                "To share a file that holds a bot, start its name with _"
            )
    return ""
