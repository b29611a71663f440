"""The table, which outlives a game: who is at it, the rules, and whether hints are on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

from ...engine.rules import Rules
from ...errors import BadInput, unknown
from ...players.loading import is_built_in
from ...players.names import by_name
from ...players.specs import BOTS, registered
from ...storage.settings import rules_to_dict
from ..names import YOU
from ..play.match import DEFAULT_BOT
from ..play.saved_game import Guest, SavedGame
from .frames import Data
from .refusals import Refused
from .seating import Visitor

_MOST_WAITING = 32


@attrs.frozen
class Waiting:
    """A guest who has a name and no seat."""

    name: str
    has_asked: bool  # or else they played in an earlier game, and may have gone home


class Table:
    """What the next game starts from.

    The session's lock guards each change. Values are replaced and never altered, so that the
    streams can read them from another thread.
    """

    def __init__(self, bots: Sequence[str], rules: Mapping[str, Any]) -> None:
        """Lay a table from the `bots` and the `rules` that the command line gave."""
        checked = rules_to_dict(Rules(**rules))
        # Only what was given is kept, so that the rest follows whatever is chosen in the page.
        self._flags = {key: value for key, value in checked.items() if key in rules}
        # `checked` omits a rule that is classic, but such a flag must override the last game too.
        self._flags |= {key: value for key, value in rules.items() if key not in checked}
        self._named_bots = list(bots)
        self._latest: SavedGame | None = None
        self.offered: dict[str, str] = {}  # each bot's spec, by the name that the page shows
        self.waiting: dict[Visitor, Waiting] = {}
        self.host_name = ""
        self._offer([*bots, *_built_in_bots()])

    @property
    def hints(self) -> bool:
        """Whether hints are on."""
        return self._latest is None or self._latest.hints

    @property
    def seated(self) -> dict[Visitor, str]:
        """The names of the guests who hold a seat, or did when the last game was ended."""
        guests = self._latest.guests if self._latest else []
        return {Visitor(guest.holder): guest.name for guest in guests if guest.holder}

    @property
    def friends(self) -> dict[Visitor, str]:
        """The names of all the guests who can be dealt into the next game."""
        return self.seated | {visitor: each.name for visitor, each in self.waiting.items()}

    def follow(self, saved: SavedGame) -> None:
        """Take the table from the game being played. Whoever a new game leaves out is waiting."""
        is_another_game = self._latest is not None and self._latest.id != saved.id
        left_out = self.seated if is_another_game else {}
        self._offer(saved.bots)
        self._latest = saved
        if saved.name != YOU:
            self.host_name = saved.name
        unseated = {visitor: Waiting(name, has_asked=False) for visitor, name in left_out.items()}
        unseated |= self.waiting
        seated = self.seated
        self.waiting = {
            visitor: each for visitor, each in unseated.items() if visitor not in seated
        }

    def forget_flags(self) -> None:
        """Let the table alone decide from now on, once the host has dealt from the form."""
        self._flags = {}
        self._named_bots = []

    def add_waiting(self, visitor: Visitor, name: str) -> None:
        """Note that `visitor` asks for a seat, under this `name`."""
        waiting = self.waiting | {visitor: Waiting(name, has_asked=True)}
        self.waiting = dict(list(waiting.items())[-_MOST_WAITING:])

    def spec_of(self, name: str) -> str:
        """Give the spec of the bot that is offered under `name`. A page can run no other."""
        if name not in self.offered:
            raise unknown("bot", name, self.offered)
        return self.offered[name]

    def guests(self, seats: Sequence[tuple[int, Visitor | None]]) -> list[Guest]:
        """Make the guests of a new game.

        Args:
            seats: Each seat, with the friend who is to sit there, or None to leave it free.

        Returns:
            The guests. A seat is free too if its friend has left the table meanwhile.

        Raises:
            Refused: One friend is chosen for two seats.
        """
        chosen = [visitor for _, visitor in seats if visitor]
        if len(set(chosen)) < len(chosen):
            raise Refused("seatedTwice", "a person can have only one seat")
        friends = self.friends
        return [
            Guest(seat, friends[visitor], visitor) if visitor in friends else Guest(seat)
            for seat, visitor in seats
        ]

    def as_data(self) -> Data:
        """Describe the table for the host's form. The command line's flags override it."""
        latest = self._latest
        rules = self._rules_with_flags()
        opponents = self._opponents(rules["players"])
        return {
            "bots": list(self.offered),
            "friends": [{"person": each, "name": name} for each, name in self.friends.items()],
            "opponents": opponents,
            "seat": min(latest.seat, len(opponents)) if latest else 0,
            "name": self.host_name,
            "rules": rules,
            "hints": self.hints,
            "hasPlayed": latest is not None,
        }

    def _offer(self, specs: Iterable[str]) -> None:
        """Add bots to those that the form offers."""
        different = list(dict.fromkeys([*self.offered.values(), *specs]))
        if len(different) > len(self.offered):
            self.offered = dict(zip(by_name(different), different, strict=True))

    def _rules_with_flags(self) -> Data:
        """Give the last game's rules overridden by the flags, or only the flags if they clash."""
        flags_alone = {"players": Rules(**self._flags).players} | self._flags
        if self._latest is None:
            return flags_alone
        settings = _chosen_settings(self._latest.rules) | self._flags
        try:
            Rules(**settings)
        except BadInput:  # as when a flag gives a peak, and the last game listed its hands
            return flags_alone
        return settings

    def _opponents(self, players: int) -> list[Data]:
        """List who sits in each seat but the host's: a bot, a friend, or nobody yet."""
        first_bot = {"bot": next(iter(self.offered))}
        latest = self._latest
        if latest is None:
            return [first_bot] * (players - 1)
        names = {spec: name for name, spec in self.offered.items()}
        has_new_bots = bool(self._named_bots) and set(self._named_bots).isdisjoint(latest.bots)
        by_seat: dict[int, Data] = {}
        for seat, spec in zip(latest.bot_seats, latest.bots, strict=True):
            by_seat[seat] = first_bot if has_new_bots else {"bot": names[spec]}
        for guest in latest.guests:
            by_seat[guest.seat] = {"person": guest.holder}
        opponents = [by_seat[seat] for seat in sorted(by_seat)]
        if latest.guests:  # no flag takes a friend's seat away
            return opponents
        return (opponents + [first_bot] * players)[: players - 1]


def _built_in_bots() -> list[str]:
    """List the built-in bots, the default first. Other packages' bots need naming."""
    own = filter(is_built_in, registered(BOTS))
    return sorted(own, key=lambda name: name != DEFAULT_BOT)


def _chosen_settings(rules: Rules) -> Data:
    """Give the settings of `rules`, less those that follow from the others."""
    # A peak that is left out keeps following the number of players, when the host changes that.
    settings = rules_to_dict(rules)
    for key in ("peak", "no_trump_peak"):
        without = {other: value for other, value in settings.items() if other != key}
        try:
            if Rules(**without) == rules:
                settings = without
        except BadInput:  # the usual peak is too high for this table of points
            continue
    return settings
