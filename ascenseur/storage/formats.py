"""What the stored formats share: a version check and strict fields."""

import json
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from ..engine.rules import Rules
from ..errors import BadInput, as_meant, shown
from .files import PathLike, read_json
from .settings import rules_from_dict, rules_to_dict

if TYPE_CHECKING:
    import cattrs

T = TypeVar("T")

_MAX_JSON_BYTES = 20_000_000


def check_format(data: object, name: str, newest: int) -> None:
    """Refuse `data` unless it is marked as format `name`, in a version that can be read."""
    if not isinstance(data, dict) or data.get("format") != name:
        raise BadInput(f'expected a JSON object with "format": "{name}"')
    version = as_meant(data.get("version"))
    if type(version) is not int or version < 1:
        raise BadInput(f'"version" must be a whole number from 1 to {newest}, not {shown(version)}')
    if version > newest:
        raise BadInput(
            f"it is in version {version} of the {name} format, and this release reads up to "
            f"version {newest}; upgrade Ascenseur to open this newer file"
        )


def read_versioned(
    path: PathLike,
    name: str,
    newest: int,
    shape: type[T],
    convert: Callable[[dict[str, Any]], dict[str, Any]] | None = None,
) -> T:
    """Read a JSON file in one of the project's formats.

    Args:
        path: The file.
        name: Its format.
        newest: The latest version of that format.
        shape: The attrs class to read it as.
        convert: Turns the data of any earlier version into that of the newest.

    Returns:
        An instance of `shape`.

    Raises:
        BadInput: It is not a sound file of that format, or is of a later version.
    """
    data = read_json(path, _MAX_JSON_BYTES)
    try:
        check_format(data, name, newest)
        if convert and as_meant(data["version"]) != newest:
            data = convert(data)
        return structured(data, shape)
    except BadInput as error:
        raise BadInput(f"cannot use {path}: {error}") from error


def marking(name: str, version: int) -> dict[str, Any]:
    """Give the keys that mark a file as being of format `name`, in that `version`."""
    return {"format": name, "version": version}


def versioned_json(name: str, value: Any, version: int, indent: int | None = None) -> str:
    """Give an attrs `value` as the text of a file of format `name`, in that `version`."""
    return json.dumps(marking(name, version) | unstructured(value), indent=indent) + "\n"


def structured(data: object, shape: type[T]) -> T:
    """Turn parsed JSON into the attrs class `shape`, or raise `BadInput` naming a field."""
    import cattrs

    def describe(error: BaseException, expected: type | None) -> str:
        if isinstance(error, BadInput):
            return str(error)
        return cattrs.v.format_exception(error, expected)

    try:
        return _converter().structure(data, shape)
    except cattrs.BaseValidationError as error:
        first_message = cattrs.transform_error(error, format_exception=describe)[0]
        # cattrs ends its message with the field's path, as in " @ $.rounds[0].bids".
        raise BadInput(first_message.replace(" @ $.", ", at ").removesuffix(" @ $")) from None


def unstructured(value: object) -> Any:
    """Turn an attrs value into data for JSON."""
    return _converter().unstructure(value)


@cache
def _converter() -> "cattrs.Converter":
    import cattrs

    def require_exact_type(value: object, kind: type) -> object:
        # By default cattrs would read 1.9 as the bid 1.
        if kind is int and isinstance(value, float) and value.is_integer():
            return int(value)
        if type(value) is not kind:
            raise BadInput(f"expected {kind.__name__}, not {shown(value)}")
        return value

    converter = cattrs.Converter()
    for kind in (int, str, bool):
        converter.register_structure_hook(kind, require_exact_type)
    converter.register_structure_hook(Rules, rules_from_dict)
    converter.register_unstructure_hook(Rules, rules_to_dict)
    return converter
