"""Which of a saved game's bots may run without asking the user.

A saved game is a file that anyone could have written, and a spec in it can name any program. So
this module lists what is known to be harmless, and everything else needs the user's consent.
"""

import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ...errors import BadInput
from ...players.loading import is_built_in
from ...players.names import by_name
from ...players.specs import BIDDERS, BOTS, parameter_value, registered, spec_of
from ...reporting.text import printable
from ...search.rollouts import OBJECTIVES
from ...search.winning import GOALS

# Is given a saved game's path and some of its specs, and says whether the user lets them run.
Consent = Callable[[Path, list[str]], bool]

_PARAMETERS_THAT_ARE_SPECS = ("rollout", "bidder")
_HARMLESS_WORDS = (*GOALS, *OBJECTIVES)


def nobody_to_ask(path: Path, specs: list[str]) -> bool:
    """Refuse consent, as a program must that has no user at hand."""
    return False


def needing_consent(saved: Iterable[str], named: Iterable[str]) -> list[str]:
    """List the specs of a saved game that could run code that the user has not chosen.

    Args:
        saved: The bots of a saved game, each as `SPEC` or `NAME=SPEC`.
        named: The bots that the user has named, in the same forms.

    Returns:
        Each such spec once, without the name that it was given.
    """
    named_specs = set(by_name(named).values())
    saved_specs = dict.fromkeys(by_name(saved).values())
    return [spec for spec in saved_specs if spec not in named_specs and not _is_harmless(spec)]


def check_consent(path: Path, saved: Sequence[str], named: Iterable[str], consent: Consent) -> None:
    """Refuse a saved game unless each of its bots is harmless, named or agreed to.

    Args:
        path: Where the game is saved.
        saved: The bots of the saved game.
        named: The bots that the user has named.
        consent: Asks the user about the others.

    Raises:
        BadInput: The user did not agree.
    """
    specs = needing_consent(saved, named)
    if not specs or consent(path, specs):
        return
    listed = "".join(f"\n  {printable(spec)}" for spec in specs)
    arguments = printable(shlex.join(saved))
    raise BadInput(
        f"{path} names bots that would run with your rights, so it was left as it is:{listed}\n"
        f"If you trust them, name the game's bots by adding this to the command: {arguments}\n"
        "Or add --new, which sets that game aside and runs none of them"
    )


def _is_harmless(text: str) -> bool:
    """Say whether a spec names an installed bot, and hands it no code and no file."""
    spec = spec_of(text)
    if spec.kind != "registered" or spec.where not in registered(BIDDERS, BOTS):
        return False
    if not is_built_in(spec.where):
        # Another package's bot may take any parameter for a command, a module or a pickle.
        return not spec.parameters
    return all(_is_harmless_setting(key, value) for key, value in spec.parameters.items())


def _is_harmless_setting(key: str, text: str) -> bool:
    """Say whether one parameter of a built-in bot is a harmless bot, a number or a known word."""
    if key in _PARAMETERS_THAT_ARE_SPECS:
        return _is_harmless(text)
    is_text = isinstance(parameter_value(text), str)
    return not is_text or text in _HARMLESS_WORDS
