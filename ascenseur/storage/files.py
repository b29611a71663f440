"""Reading files as people save them, and writing files so that nothing is lost."""

import codecs
import json
import os
import re
import secrets
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import BadInput

PathLike = str | os.PathLike[str]

MAX_TOML_BYTES = 1_000_000


@contextmanager
def file_errors(action: str, path: PathLike) -> Iterator[None]:
    """Turn the system's refusal to `action` a file into one clear message."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot {action} {path}: {error.strerror or error}") from error


def encoding_of(head: bytes) -> str:
    """The Unicode encoding of a text that starts with `head`."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in head[:2]:
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return "utf-8-sig"


def read_bytes(path: PathLike, limit: int) -> bytes:
    with file_errors("read", path), Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise BadInput(f"{path} is larger than the limit of {limit:,} bytes")
    return data


def decoded(data: bytes, fallback: str = "cp1252") -> str:
    """Text from UTF-8, UTF-16 or else `fallback`, with `\\n` for every line end."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:
        text = data.decode(fallback, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_toml(path: PathLike) -> dict[str, Any]:
    text = decoded(read_bytes(path, MAX_TOML_BYTES))
    # Text copied from a web page has no-break spaces, which TOML allows only within quotes.
    text = re.sub(
        r"""("(?:\\.|[^"\\\n])*+"?|'[^'\n]*')|\xa0""", lambda found: found[1] or " ", text
    )
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from error


def read_json(path: PathLike, limit: int) -> Any:
    text = decoded(read_bytes(path, limit))
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is cut off or is not JSON: {error}") from error


@contextmanager
def replacing(path: PathLike, scratch: Path | None = None) -> Iterator[Path]:
    """A file to write, in `scratch` or beside `path`, that becomes `path` only once it is whole."""
    if Path(path).exists() and not Path(path).is_file():
        with file_errors("write", path):
            yield Path(path)  # a pipe or a device is written to, not replaced
        return
    target = Path(path).resolve()
    partial = (scratch or target.parent) / f".{target.name}.{secrets.token_hex(4)}.partial"
    with file_errors("write", path):
        try:
            yield partial
            with partial.open("rb+") as file:
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="")
