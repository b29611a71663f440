"""A league's entrants, as archives of their files and as private copies of those.

The files are archived once, as a run begins, so that an edit during the run changes nothing. Each
process of an entrant then unpacks a copy for itself, which is thrown away when the process ends.
So nothing that an entrant writes reaches the submissions, a rival, or a later process of its own.
"""

from __future__ import annotations

import hashlib
import os
import stat
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import attrs

from ..errors import AscenseurError, BadInput
from ..storage.files import file_errors
from .processes import Surroundings
from .sandbox import Sandbox

MAX_BYTES = 500_000_000  # of one entrant's copy, shared files included
MAX_FILES = 20_000

_NEVER_COPIED = (".git", ".venv", ".DS_Store", "__pycache__", "__MACOSX")
_CHUNK_BYTES = 2**20
_MODE_SHIFT = 16  # where a zip file keeps a file's mode, among its attributes
# An entrant gets only these of the organiser's variables. Any other could hold a secret.
_VARIABLES = ("PATH", "LANG", "TZ", "LD_LIBRARY_PATH", "JAVA_HOME", "NODE_PATH", "PYTHONHOME")
_WINDOWS_VARIABLES = ("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT")
_VARIABLE_FAMILIES = ("LC_", "NUMBA_", "OMP_", "OPENBLAS_", "MKL_", "WINE")
_FOLDER_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")


@attrs.frozen
class Archive:
    """Some files and folders, as they were at one moment."""

    path: Path  # of the zip file
    digests: dict[str, str]  # a hash for each name at its top
    size: int  # in bytes
    count: int  # of files and folders


@attrs.frozen
class Submission:
    """An entrant from a league's folder. It can stand wherever a bot can."""

    archives: tuple[Archive, ...]  # unpacked together, they make its private copy
    origin: Path  # the submitted folder, which the private copy stands in for
    entry: str  # the path of its bot's file within the copy
    hidden: tuple[Path, ...]  # what it must never see: the submissions, and the run

    @property
    def digests(self) -> dict[str, str]:
        """A hash for each name at the top of its copy."""
        return {name: digest for each in self.archives for name, digest in each.digests.items()}


def write_archive(
    path: Path,
    contents: Iterable[Path],
    is_left_out: Callable[[Path], bool],
    beside: Archive | None = None,
) -> Archive:
    """Archive some files and folders.

    Args:
        path: The zip file to write.
        contents: What goes at its top, each under its own name.
        is_left_out: Says which folders to pass over.
        beside: Another archive for the same copy, which counts towards the limits.

    Returns:
        The archive, from which each private copy is unpacked.

    Raises:
        BadInput: The files are past the limits, or cannot be read.
        AscenseurError: The archive cannot be written.
    """
    members = _list_within_limits(_members(contents, is_left_out), beside)
    digests: dict[str, Any] = {}
    try:
        with zipfile.ZipFile(path, "w") as archive:
            for name, source in members:
                top = name.partition("/")[0]
                digest = digests.setdefault(top, hashlib.sha256())
                digest.update(ascii(name).encode() + _write_member(archive, name, source))
            size = sum(member.file_size for member in archive.infolist())
    except OSError as error:
        raise AscenseurError(f"cannot copy the entrants to {path.parent}: {error}") from error
    return Archive(
        path, {top: each.hexdigest() for top, each in digests.items()}, size, len(members)
    )


def _members(
    contents: Iterable[Path], is_left_out: Callable[[Path], bool], prefix: str = ""
) -> Iterator[tuple[str, Path]]:
    """Yield each file and folder under its name in the archive. A folder's name ends in "/"."""
    for source in sorted(contents):
        if source.name in _NEVER_COPIED:
            continue
        if source.is_file():
            yield prefix + source.name, source
        elif source.is_dir() and not is_left_out(source):
            name = f"{prefix}{source.name}/"
            yield name, source
            yield from _members(contents_of(source), is_left_out, name)


def contents_of(folder: Path) -> list[Path]:
    """List a submitted folder, without any link that leads out of it or to another folder."""
    # Following such a link would hand the entrant a copy of any file that the organiser can read.
    with file_errors("read", folder):
        inside = folder.resolve()
        return [
            path
            for path in folder.iterdir()
            if not path.is_symlink() or (path.is_file() and path.resolve().is_relative_to(inside))
        ]


def _list_within_limits(
    members: Iterable[tuple[str, Path]], beside: Archive | None
) -> list[tuple[str, Path]]:
    listed = []
    size = beside.size if beside else 0
    count = beside.count if beside else 0
    for name, source in members:
        listed.append((name, source))
        count += 1
        with file_errors("read", name):
            size += source.stat().st_size if source.is_file() else 0
        if size > MAX_BYTES or count > MAX_FILES:
            raise BadInput(
                f"an entrant's files may come to {MAX_BYTES // 10**6} MB and number "
                f"{MAX_FILES:,}, and these pass that limit at {name}"
            )
    return listed


def _write_member(archive: zipfile.ZipFile, name: str, source: Path) -> bytes:
    """Write one member, and give a hash of its contents."""
    digest = hashlib.sha256()
    # A name that is not valid text, from a foreign archive, would stop the zip file's writer.
    member = zipfile.ZipInfo(name.encode(errors="replace").decode())
    if member.is_dir():
        archive.writestr(member, b"")
        return digest.digest()
    with file_errors("read", name):
        member.external_attr = (source.stat().st_mode & stat.S_IXUSR) << _MODE_SHIFT
        file = source.open("rb")
    with file, archive.open(member, "w") as copy:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
            copy.write(chunk)
    return digest.digest()


def entrants_surroundings(kernel_cache: Path) -> Surroundings:
    """Give what an entrant's process starts with. It looks for kernels in `kernel_cache` too."""
    environment = {
        name: value
        for name, value in os.environ.items()
        if name in _VARIABLES + _WINDOWS_VARIABLES or name.startswith(_VARIABLE_FAMILIES)
    }
    # So that `python` in a bot.toml is the Python that runs the league.
    folders = [str(Path(sys.executable).parent), environment.get("PATH", os.defpath)]
    environment["PATH"] = os.pathsep.join(folders)
    environment["NUMBA_CACHE_DIR"] = str(kernel_cache)
    import_path = [str(Path(entry).absolute()) for entry in sys.path]
    return Surroundings(tempfile.gettempdir(), import_path, environment)


@attrs.frozen
class PrivateCopy:
    """Where one process of an entrant lives. The client makes `root`, and removes it afterwards."""

    root: Path
    name: str  # of the folder for the entrant's files
    archives: Sequence[Path]
    sandbox: Sandbox

    @property
    def folder(self) -> Path:
        """The copy of the entrant's files."""
        return self.root / "copy" / self.name

    def enter(self) -> int:
        """Unpack the copy, and confine this process to it.

        Returns:
            The process's pid, as it is seen from outside.

        Raises:
            AscenseurError: That failed, which is never the entrant's doing.
        """
        try:
            self._unpack()
            temporary = self.root / "tmp"
            temporary.mkdir()
            os.environ.update(dict.fromkeys(_FOLDER_VARIABLES, str(temporary)))
            tempfile.tempdir = None  # it remembers the last one
            pid = self.sandbox.confine(self.root)
            os.chdir(self.folder)
        except OSError as error:
            raise AscenseurError(f"cannot set up an entrant in {self.root}: {error}") from error
        return pid

    def _unpack(self) -> None:
        self.folder.mkdir(parents=True)
        for path in self.archives:
            with zipfile.ZipFile(path) as archive:
                for member in archive.infolist():
                    copy = Path(archive.extract(member, self.folder))
                    if (member.external_attr >> _MODE_SHIFT) & stat.S_IXUSR:
                        copy.chmod(stat.S_IRWXU)
