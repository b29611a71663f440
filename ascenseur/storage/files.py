"""Reading files as people save them, and writing files so that nothing is lost."""

import io
import json
import os
import re
import shutil
import stat
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import BadInput

PathLike = str | os.PathLike[str]

MAX_TOML_BYTES = 1_000_000
_UNICODE = ("utf_8", "utf_16", "utf_16_le", "utf_16_be")
_QUOTED = r""""(?:\\.|[^"\\\n])*+"?|'[^'\n]*'"""  # a TOML string, in double or single quotes
_NO_BREAK_SPACE = "\xa0"


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to `action` a file into one clear message."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot {action} {path}: {error.strerror or error}") from error


def read_bytes(path: PathLike, limit: int) -> bytes:
    """Read a whole file, or raise `BadInput` if it has more than `limit` bytes."""
    with file_errors("read", path), Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise BadInput(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def encodings_of(data: bytes, legacy: tuple[str, ...] = ("cp1252",)) -> list[str]:
    """List the encodings, Unicode's or `legacy` ones, that fit `data`, the likeliest first."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=[*_UNICODE, *legacy], threshold=1.0)
    # Multi-byte characters that are valid UTF-8 are no accident, so UTF-8 then goes first. The
    # detector alone may rank it second for a short text.
    ranked = sorted(
        matches, key=lambda each: not (each.encoding == "utf_8" and each.multi_byte_usage)
    )
    return [match.encoding for match in ranked]


def decoded(data: bytes, encoding: str) -> str:
    """Decode `data`, with a newline for every kind of line end, and no byte-order mark."""
    return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")


def not_text(path: PathLike) -> BadInput:
    """Make the error for a file that no encoding fits."""
    return BadInput(f"{path} is cut off or is not text; save it as UTF-8")


def read_text(path: PathLike, limit: int) -> str:
    """Read a text file of up to `limit` bytes, in whichever usual encoding it has."""
    data = read_bytes(path, limit)
    encodings = encodings_of(data)
    if not encodings:
        raise not_text(path)
    return decoded(data, encodings[0])


def read_toml(path: PathLike) -> dict[str, Any]:
    """Read a TOML file, or raise `BadInput` with the cause."""
    text = read_text(path, MAX_TOML_BYTES)
    # Text copied from a web page has no-break spaces, which TOML allows only within quotes.
    text = re.sub(f"({_QUOTED})|{_NO_BREAK_SPACE}", lambda found: found[1] or " ", text)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from error


def read_json(path: PathLike, limit: int) -> Any:
    """Read a JSON file of up to `limit` bytes, or raise `BadInput` with the cause."""
    text = read_text(path, limit)
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is cut off or is not JSON: {error}") from error


def is_stream(path: PathLike) -> bool:
    """Say whether `path` is a pipe or a device, or names an open file as `/dev/stdout` does."""
    is_descriptor = re.match(r"/dev/(std|fd/)|/proc/\w+/fd/", Path(path).as_posix())
    return bool(is_descriptor) or (Path(path).exists() and not Path(path).is_file())


@contextmanager
def replacing(path: PathLike, scratch: Path | None = None) -> Iterator[Path]:
    """Give a file to write, which takes the place of `path` only once it is whole.

    Args:
        path: The file to make or replace.
        scratch: The folder for the unfinished file. By default it lies beside `path`.

    Yields:
        The path to write to.
    """
    if is_stream(path):
        with file_errors("write", path):
            yield Path(path)  # a pipe or a device is written to, not replaced
        return
    target = Path(path).resolve()
    partial = (scratch or target.parent) / f".{target.name}.{os.urandom(4).hex()}.partial"
    with file_errors("write", path):
        try:
            if target.exists():  # copy its permissions now, so a private file is never exposed
                partial.touch(stat.S_IMODE(target.stat().st_mode) | stat.S_IRUSR | stat.S_IWUSR)
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """Write `text` as UTF-8. If that is interrupted, the file stays as it was."""
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
