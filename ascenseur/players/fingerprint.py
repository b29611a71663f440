"""What a stored run remembers of a user's own bot: its settings, and the files that they name."""

import os
import sys
from contextlib import suppress

from ..errors import BadInput
from .files_used import note_read
from .loading import definition_of, factory_of
from .names import Bot
from .specs import default_settings, spec_of

DEFINITION = "class"  # the key for the bot's class or factory. No parameter can have this name


def fingerprint(bot: Bot) -> dict[str, str]:
    """Give a bot's settings, and tell any `FileRecorder` of the files that define it.

    Args:
        bot: A spec, a class, a factory or an instance.

    Returns:
        Each parameter's value as text, defaults included, and the name of its class.
    """
    factory = factory_of(bot)
    settings = {name: str(value) for name, value in default_settings(factory).items()}
    if isinstance(bot, str | os.PathLike):
        settings |= given_settings(os.fspath(bot))
        definition = definition_of(factory)
    else:
        definition = definition_of(bot)
        _note_package(definition.__module__)
    for value in settings.values():
        _note_files_named_by(value)
    return settings | {DEFINITION: definition.__name__}


def given_settings(text: str) -> dict[str, str]:
    """Give the settings that the spec `text` spells out."""
    spec = spec_of(text)
    return {"command": spec.where} if spec.kind == "exec" else dict(spec.parameters)


def _note_files_named_by(value: str) -> None:
    """Record a setting that is a path, such as a network's weights, or any paths in a spec."""
    note_read(value)
    with suppress(BadInput):
        spec = spec_of(value)
        if spec.kind == "registered":
            for inner in spec.parameters.values():
                _note_files_named_by(inner)


def _note_package(module: str) -> None:
    """Record the loaded files of a package, which was imported before any recording began."""
    package = module.partition(".")[0]
    if package == "__main__":
        return  # a script also holds the call that runs the tournament, which may change freely
    for name, loaded in list(sys.modules.items()):
        file = name.partition(".")[0] == package and getattr(loaded, "__file__", None)
        if file:
            note_read(file)
