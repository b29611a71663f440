"""The file in which a person's game against bots is kept."""

from __future__ import annotations

from pathlib import Path

import attrs

from ..engine.game import Game
from ..engine.rules import Rules
from ..engine.seeds import checked_seed
from ..errors import AscenseurError, BadInput, whole_number
from ..storage.files import write_text
from ..storage.formats import read_versioned, versioned_json

FORMAT, VERSION = "ascenseur-play", 2


@attrs.define
class SavedGame:
    rules: Rules
    seed: int
    seat: int  # the person's
    bots: list[str]  # specs for the other seats, in order
    moves: list[list[int]] = attrs.Factory(list)  # for each round begun: bids, then cards' numbers

    @classmethod
    def load(cls, path: Path) -> SavedGame:
        game = read_versioned(path, FORMAT, VERSION, cls)
        try:
            game.check()
        except AscenseurError as error:
            raise BadInput(f"cannot use {path}: {error}") from error
        return game

    def check(self) -> None:
        checked_seed(self.seed)
        whole_number("seat", self.seat, 0, self.rules.players - 1)
        if len(self.bots) != self.rules.players - 1:
            raise BadInput(
                f"{self.rules.players} players need one bot for every other seat, or "
                f"{self.rules.players - 1} bots, not {len(self.bots)}"
            )
        game = Game(self.rules, self.seed)
        for index, moves in enumerate(self.moves):
            if len(game.rounds) < index:
                raise BadInput(f"round {index} stops before its last card")
            game.round.after(moves)  # a round's moves must not run on into the next
            game = game.after(moves)

    def save(self, path: Path) -> None:
        write_text(path, versioned_json(FORMAT, self))
