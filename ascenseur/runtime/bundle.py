"""Users' files, sent to a machine that shares no folder with this one."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import attrs

from ..errors import BadInput
from ..storage.files import PathLike
from .processes import Surroundings

MAX_BYTES = 200_000_000
_PERMISSIONS = 0o777
_OWNER_MAY_READ_AND_WRITE = 0o600


class _File(NamedTuple):
    contents: bytes
    mode: int


@attrs.frozen
class Bundle:
    """Some files. They unpack as a copy of this machine's tree, so paths between them hold."""

    files: dict[str, _File]  # by absolute path
    folder: str  # the sender's working folder
    import_path: list[str]  # the sender's

    @classmethod
    def of(cls, paths: Iterable[Path]) -> Bundle:
        """Read the files at `paths`, or raise `BadInput` if they are too large to send."""
        found = {os.path.normpath(path): path.stat() for path in paths if path.is_file()}
        if sum(status.st_size for status in found.values()) > MAX_BYTES:
            largest = max(found, key=lambda path: found[path].st_size)
            raise BadInput(
                f"the bots' files are more than the {MAX_BYTES:,} bytes that can be sent to a "
                f"cluster, and the largest is {largest}; install them on its workers as a package"
            )
        files = {path: _File(Path(path).read_bytes(), found[path].st_mode) for path in found}
        import_path = [str(Path(entry).absolute()) for entry in sys.path]
        return cls(files, str(Path.cwd()), import_path)

    def unpack(self, root: Path) -> Surroundings:
        """Write the files under `root`, and give the surroundings in which bots will find them."""
        for path, file in self.files.items():
            copy = place_of(path, root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.contents)
            copy.chmod((file.mode & _PERMISSIONS) | _OWNER_MAY_READ_AND_WRITE)
        folder = place_of(self.folder, root)
        folder.mkdir(parents=True, exist_ok=True)
        copies = [place_of(entry, root) for entry in self.import_path]
        sent_path = [str(copy) for copy in copies if copy.is_dir()]
        return Surroundings(str(folder), sent_path + sys.path)

    def relocated_spec(self, spec: str, root: Path) -> str:
        """Give `spec` with each absolute path of a file that was sent leading to its copy."""
        if not self.files:
            return spec
        longest_first = sorted(self.files, key=len, reverse=True)
        any_path = "|".join(map(re.escape, longest_first))
        not_within_a_path = r"(?<![\w./\\])"
        return re.sub(
            f"{not_within_a_path}({any_path})", lambda found: str(place_of(found[0], root)), spec
        )


def place_of(path: PathLike, root: Path) -> Path:
    """Give the place under `root` of the sender's absolute `path`, from any system."""
    parts = re.split(r"[/\\:]", str(path))
    return root.joinpath(*filter(None, parts))
