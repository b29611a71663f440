"""Users' files, sent to a machine that shares no folder with this one."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

import attrs

from ..errors import BadInput
from ..storage.files import PathLike
from .jobs import Workplace

MAX_BYTES = 200_000_000


@attrs.frozen
class Parcel:
    """It unpacks as a copy of this machine's tree, so that paths between the files still hold."""

    files: dict[str, tuple[bytes, int]]  # by absolute path: the contents and the mode
    workplace: Workplace

    @classmethod
    def of(cls, paths: Iterable[Path]) -> Parcel:
        found = {os.path.normpath(path): path.stat() for path in paths if path.is_file()}
        if sum(each.st_size for each in found.values()) > MAX_BYTES:
            largest = max(found, key=lambda path: found[path].st_size)
            raise BadInput(
                f"the bots' files are more than the {MAX_BYTES:,} bytes that can be sent to a "
                f"cluster, and the largest is {largest}; install them on its workers as a package"
            )
        files = {path: (Path(path).read_bytes(), each.st_mode) for path, each in found.items()}
        return cls(files, Workplace(import_path=[str(Path(each).absolute()) for each in sys.path]))

    def unpack(self, root: Path) -> Workplace:
        for path, (contents, mode) in self.files.items():
            (copy := self.place_of(path, root)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents)
            copy.chmod(mode & 0o777 | 0o600)
        (folder := self.place_of(self.workplace.folder, root)).mkdir(parents=True, exist_ok=True)
        sent = (self.place_of(each, root) for each in self.workplace.import_path)
        return Workplace(str(folder), [*(str(each) for each in sent if each.is_dir()), *sys.path])

    def renamed(self, spec: str, root: Path) -> str:
        """`spec`, with each absolute path of a file that was sent leading to its copy."""
        paths = "|".join(map(re.escape, sorted(self.files, key=len, reverse=True))) or "(?!)"
        return re.sub(rf"(?<![\w./\\])({paths})", lambda at: str(self.place_of(at[0], root)), spec)

    @staticmethod
    def place_of(path: PathLike, root: Path) -> Path:
        return root.joinpath(*filter(None, re.split(r"[/\\:]", str(path))))
