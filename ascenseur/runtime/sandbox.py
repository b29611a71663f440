"""Confining a stranger's bot with what Linux offers to any user.

Landlock does the main work. A confined process reads Python, the system and its own folder, writes
only to that folder, and has no network and no signals to others. The rules pass to every process
that it starts, and cannot be lifted.

Namespaces close what Landlock leaves open, where the system lets users make them. The process sees
no other process, cannot change even a file's permissions outside its folder, and has shared memory
of its own. (It needs shared memory for any process pool, and could otherwise pass cards by it.)

`Protection.gaps` says exactly what does not hold on a system that lacks some of this.
"""

from __future__ import annotations

import ctypes
import os
import signal
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NoReturn

import attrs

from ..players.files_used import own_folders
from . import c_library

_SYSTEM_FOLDERS = "/bin /etc /gnu /lib /lib32 /lib64 /nix /opt /sbin /snap /sys /usr"
_DEVICES = "/dev/full /dev/null /dev/random /dev/urandom /dev/zero"
_MACHINE_FACTS = "/proc/cpuinfo /proc/meminfo /proc/stat /proc/sys /proc/self"
_SHARED_MEMORY = Path("/dev/shm")

# The first version of Landlock that refuses each of these.
_TRUNCATING = 3  # Linux 6.2
_TCP = 4  # Linux 6.7
_SIGNALS = 6  # Linux 6.12
_NAMED_SOCKETS = 9
_UDP = 10

# From the kernel's headers.
_NEW_MOUNTS = 0x0002_0000
_NEW_IPC = 0x0800_0000
_NEW_USERS = 0x1000_0000
_NEW_PIDS = 0x2000_0000
_NEW_NETWORK = 0x4000_0000
_MOUNT_BIND = 0x1000
_MOUNT_NO_SUID_DEVICES_OR_PROGRAMS = 0xE
_MOUNT_READ_ONLY = 0x1
_MOUNT_SETATTR = 442  # a system call that older C libraries lack
_AT_WORKING_FOLDER = -100
_AT_RECURSIVE = 0x8000
_SET_PARENT_DEATH_SIGNAL = 1
_CAPABILITIES_VERSION = 0x2008_0522
_MAY_READ_ANY_FILE = 1 << 2


@cache
def landlock_version() -> int:
    """Give the version of the kernel's Landlock, or 0 if this system has none."""
    if sys.platform != "linux":
        return 0
    import landlockpy

    with suppress(OSError):  # a container may forbid the very question
        return int(landlockpy.abi_version())
    return 0


@attrs.frozen
class Protection:
    """What a system offers for confining a process."""

    landlock: int  # its version, or 0
    namespaces: bool

    def gaps(self) -> list[str]:
        """List what an entrant can still do here, each as words that follow "can"."""
        if not self.landlock:
            return [
                "read and change any file that you can, rivals' files and the stored seed included",
                "use the network",
                "see and signal your other processes",
            ]
        gaps = []
        if self.landlock < _NAMED_SOCKETS:
            gaps.append("connect to local services that listen on socket files")
        if self.namespaces:
            return gaps
        gaps.append("pass data between its processes through shared memory")
        gaps.append("change the permissions and dates of your files")
        gaps.append("change the priority and limits of your other processes")
        open_until = {
            "empty your files": _TRUNCATING,
            "use TCP": _TCP,
            "signal your other processes": _SIGNALS,
            "use UDP": _UDP,
        }
        return gaps + [gap for gap, version in open_until.items() if self.landlock < version]


@attrs.frozen
class Sandbox:
    """What entrants may read, worked out once for all their processes."""

    protection: Protection
    readable: tuple[Path, ...]
    import_path: tuple[Path, ...]  # the folders of Python's that are readable as a whole
    linked_modules: tuple[Path, ...]  # what is readable in the other folders of its import path

    @classmethod
    def hiding(
        cls, hidden: Iterable[Path], protection: Protection, more: Iterable[Path]
    ) -> Sandbox:
        """Make a sandbox that shows Python and the system.

        Args:
            hidden: Paths to keep out of sight, even where they lie under a folder that is shown.
            protection: What this system offers.
            more: Other paths to show.

        Returns:
            The sandbox, which a bot's process has yet to enter.
        """
        hidden = [path.resolve() for path in hidden]
        libraries = [folder for folder in _library_folders() if folder not in hidden]
        roots = [*_system_paths(), *libraries, *own_folders(), *more]
        readable = {path for root in roots for path in _visible_parts(root.resolve(), hidden)}
        # Python must list a folder to import from it, and the right to list would reach what is
        # hidden below. So the rest of such a folder is imported through links.
        partly_hidden = [folder for folder in libraries if folder not in readable]
        return cls(
            protection,
            readable=tuple(sorted(readable)),
            import_path=tuple(folder for folder in libraries if folder in readable),
            linked_modules=tuple(path for path in sorted(readable) if path.parent in partly_hidden),
        )

    def confine(self, private: Path) -> int:
        """Confine this process for good. It must have only one thread.

        Args:
            private: The one folder that it may write in.

        Returns:
            The process's pid, as it is seen from outside.

        Raises:
            OSError: The system refused some step.
        """
        self._set_import_path(private / "modules")
        pid = os.getpid()
        if self.protection.namespaces:
            pid = _enter_namespaces(private)
        if self.protection.landlock:
            _drop_capabilities()
            self._apply_landlock(private)
            os.listdir(own_folders()[0])  # noqa: PTH208  it must still be able to import
        return pid

    def _set_import_path(self, modules: Path) -> None:
        modules.mkdir()
        if self.protection.landlock and not self.protection.namespaces:
            # There a child process cannot read its own part of /proc. Libraries such as joblib
            # crash if psutil fails, but do without it if it is missing.
            (modules / "psutil.py").write_text("raise ImportError('psutil cannot run confined')")
        if self.protection.landlock:
            for path in self.linked_modules:
                with suppress(FileExistsError):
                    (modules / path.name).symlink_to(path)
            sys.path[:] = [str(modules), *map(str, self.import_path)]
            os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)

    def _apply_landlock(self, private: Path) -> None:
        from landlockpy import AccessFS, Ruleset, Scope

        read = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
        use_file = AccessFS.READ_FILE | AccessFS.WRITE_FILE | AccessFS.TRUNCATE
        everything = ~(AccessFS.MAKE_CHAR | AccessFS.MAKE_BLOCK)
        rights = dict.fromkeys(self.readable, read)
        rights |= dict.fromkeys(map(Path, _DEVICES.split()), use_file)
        rights[private] = everything
        if self.protection.namespaces:
            rights[Path("/proc")] = read
            rights[_SHARED_MEMORY] = everything
        else:
            rights |= dict.fromkeys(map(Path, _MACHINE_FACTS.split()), read)
            # Without the right to list it, a bot finds nothing there that it did not name itself.
            rights[_SHARED_MEMORY] = use_file | AccessFS.MAKE_REG | AccessFS.REMOVE_FILE
        with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
            for path, allowed in rights.items():
                with suppress(FileNotFoundError, PermissionError):
                    if not path.is_dir():
                        allowed &= use_file | AccessFS.EXECUTE
                    rules.allow_path(path, allowed)
            rules.restrict()


def _library_folders() -> list[Path]:
    """List the folders of Python's import path, each once."""
    folders = dict.fromkeys(Path(entry).resolve() for entry in sys.path)
    return [folder for folder in folders if folder.exists()]


def scripts_folder() -> list[Path]:
    """List the folder of the user's script, if one is running. It is on the import path."""
    script = getattr(sys.modules["__main__"], "__file__", None)
    if not script:
        return []
    folder = Path(script).resolve().parent
    is_an_installed_command = folder.name in ("bin", "Scripts")
    return [folder] if folder in _library_folders() and not is_an_installed_command else []


def _system_paths() -> Iterator[Path]:
    """Yield the system's folders, this Python's, and those of the programs on the PATH."""
    yield from map(Path, _SYSTEM_FOLDERS.split())
    yield Path(sys.prefix, "pyvenv.cfg")
    yield from (Path(sys.prefix, "share"), Path(sys.base_prefix, "share"))
    program_folders = [Path(sys.executable).parent, Path(sys.base_prefix, "bin")]
    program_folders += map(Path, os.environ.get("PATH", "").split(os.pathsep))
    for folder in filter(Path.is_absolute, program_folders):
        yield folder
        if folder.name == "bin":
            yield from (folder.with_name(name) for name in ("lib", "lib64", "libexec"))
    library_folders = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    yield from filter(Path.is_absolute, library_folders)


def _visible_parts(root: Path, hidden: Sequence[Path]) -> Iterator[Path]:
    """Yield the fewest paths that cover all of `root` but what is hidden.

    Landlock can only allow, so a folder with something hidden in it is allowed piece by piece.
    """
    if root in hidden or not os.path.exists(root):  # noqa: PTH110  which never raises
        return
    if not any(path.is_relative_to(root) for path in hidden):
        yield root
        return
    with suppress(OSError):
        for child in root.iterdir():
            if not child.is_symlink():  # a link is judged by where it leads
                yield from _visible_parts(child, hidden)


def _enter_namespaces(private: Path) -> int:
    """Go on as the first process of new namespaces, and give its pid outside them."""
    user = os.geteuid()
    group = os.getegid()
    c_library.call("unshare", _NEW_USERS | _NEW_MOUNTS | _NEW_PIDS | _NEW_IPC | _NEW_NETWORK)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")

    # Only a child enters the new namespace of processes. When it ends, so does all that it started.
    child = os.fork()
    if child:
        _exit_as(child)
    c_library.call("prctl", _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
    pid = int(Path("/proc/self").readlink().name)

    shared_memory = private / "shared-memory"
    shared_memory.mkdir()
    c_library.call("mount", b"proc", b"/proc", b"proc", _MOUNT_NO_SUID_DEVICES_OR_PROGRAMS, None)
    c_library.call("mount", bytes(private), bytes(private), None, _MOUNT_BIND, None)
    c_library.call("mount", bytes(shared_memory), bytes(_SHARED_MEMORY), None, _MOUNT_BIND, None)
    _set_read_only(Path("/"), is_read_only=True)
    _set_read_only(private, is_read_only=False)
    _set_read_only(_SHARED_MEMORY, is_read_only=False)
    return pid


def _exit_as(child: int) -> NoReturn:
    """Wait for a child process, and end in the same way as it did."""
    _, status = os.waitpid(child, 0)
    code = os.waitstatus_to_exitcode(status)
    if code < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


def _set_read_only(mount: Path, is_read_only: bool) -> None:
    """Change a mount and all those below it."""
    to_set, to_clear = (_MOUNT_READ_ONLY, 0) if is_read_only else (0, _MOUNT_READ_ONLY)
    change = struct.pack("4Q", to_set, to_clear, 0, 0)
    arguments = (_AT_WORKING_FOLDER, bytes(mount), _AT_RECURSIVE, change, len(change))
    c_library.call("syscall", _MOUNT_SETATTR, *arguments)


def _drop_capabilities() -> None:
    """Give up the powers of root, or of a namespace's owner, which could undo the mounts.

    Root keeps its power to read, within Landlock's rules, in case Python is in another's home.
    """
    kept = _MAY_READ_ANY_FILE if os.geteuid() == 0 else 0
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITIES_VERSION, 0))
    held = (ctypes.c_uint32 * 6)()  # effective, permitted and inheritable, in two halves
    c_library.call("capget", header, held)
    permitted = held[1]
    kept &= permitted
    c_library.call("capset", header, (ctypes.c_uint32 * 6)(kept, kept))
