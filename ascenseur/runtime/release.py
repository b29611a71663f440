"""Which release this is. Two with one version number may still play differently."""

import hashlib
from functools import cache

from ..errors import BadInput
from ..players.files_used import own_folders


@cache
def release_digest() -> str:
    package, bots = own_folders()
    files = [path for path in package.rglob("*.py") if not path.is_relative_to(bots)]
    files += [path for path in bots.rglob("*") if path.suffix in (".py", ".json", ".npz")]
    contents = (path.read_bytes().replace(b"\r\n", b"\n") for path in files)
    return hashlib.sha256(b"".join(sorted(contents))).hexdigest()


def check_release(found: str | None, wanted: str, worker: str) -> None:
    if found != wanted:
        raise BadInput(
            f"the Dask worker {worker} lacks Ascenseur, or has another release of it; "
            "install this one on every worker"
        )
