"""Reading files as people save them, and writing files so that nothing is lost."""

import io
import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import BadInput

PathLike = str | os.PathLike[str]

MAX_TOML_BYTES = 1_000_000
_UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be")


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to `action` a file into one clear message."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot {action} {path}: {error.strerror or error}") from error


def read_bytes(path: PathLike, limit: int) -> bytes:
    with file_errors("read", path), Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise BadInput(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def encodings_of(data: bytes, legacy: tuple[str, ...] = ("cp1252",)) -> list[str]:
    """The encodings in which `data` is text, the likeliest first: Unicode's, or `legacy` ones."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=[*_UNICODE, *legacy], threshold=1.0)
    # Accents that are valid UTF-8 are no accident, though in a short text they may rank second.
    ranked = sorted(
        matches, key=lambda each: not (each.encoding == "utf_8" and each.multi_byte_usage)
    )
    return [match.encoding for match in ranked]


def decoded(data: bytes, encoding: str) -> str:
    """With `\\n` for every line end, and no byte-order mark."""
    return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")


def not_text(path: PathLike) -> BadInput:
    return BadInput(f"{path} is cut off or is not text; save it as UTF-8")


def read_text(path: PathLike, limit: int) -> str:
    data = read_bytes(path, limit)
    if not (encodings := encodings_of(data)):
        raise not_text(path)
    return decoded(data, encodings[0])


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path, MAX_TOML_BYTES)
    # Text copied from a web page has no-break spaces, which TOML allows only within quotes.
    text = re.sub(
        r"""("(?:\\.|[^"\\\n])*+"?|'[^'\n]*')|\xa0""", lambda found: found[1] or " ", text
    )
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from error


def read_json(path: PathLike, limit: int) -> Any:
    text = read_text(path, limit)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is cut off or is not JSON: {error}") from error


def is_stream(path: PathLike) -> bool:
    """Whether it is a pipe or a device, or stands for one, as `/dev/stdout` does for a file too."""
    is_descriptor = re.match(r"/dev/(std|fd/)|/proc/\w+/fd/", Path(path).as_posix())
    return bool(is_descriptor) or (Path(path).exists() and not Path(path).is_file())


@contextmanager
def replacing(path: PathLike, scratch: Path | None = None) -> Iterator[Path]:
    """A file to write, in `scratch` or beside `path`, that becomes `path` only once it is whole."""
    if is_stream(path):
        with file_errors("write", path):
            yield Path(path)  # a pipe or a device is written to, not replaced
        return
    target = Path(path).resolve()
    partial = (scratch or target.parent) / f".{target.name}.{os.urandom(4).hex()}.partial"
    with file_errors("write", path):
        try:
            if target.exists():  # so that what is private never shows, even half written
                partial.touch(target.stat().st_mode & 0o777 | 0o600)
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
