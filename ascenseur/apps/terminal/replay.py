"""Stepping through a recorded game in the terminal."""

from collections.abc import Sequence
from contextlib import suppress

from rich.text import Text

from ...engine.game import GameRecord
from ...engine.round import Round
from ...reporting.text import printable
from ..play.replay import Scene, scenes
from ..play.review import Mark
from .prompts import Quit, as_number, ask
from .screen import Screen

_NAME_WIDTH = 16
_KEYS = "Enter next, b back, t trick, r round, 3 12 go to round 3 move 12, q quit: "


def step_through(record: GameRecord, marks: Sequence[Mark]) -> None:
    """Show a game one scene at a time, as the person asks."""
    story = list(scenes(record, marks))
    screen = Screen()
    at = 0
    with suppress(Quit):
        while at < len(story):
            _draw(screen, story[at], record.names)
            at = _next_scene(story, at, ask(_KEYS).lower())


def print_all(record: GameRecord, marks: Sequence[Mark]) -> None:
    """Print the whole game at once, for a pipe or a file."""
    screen = Screen()
    for scene in scenes(record, marks):
        if _is_fresh_deal(scene.position):
            screen.show(screen.heading(scene.position), *_hands(screen, scene, record.names))
        screen.show(scene.caption)
        if scene.position.is_over:
            screen.show(screen.seats(scene.position, record.names, scene.totals, None), "")


def _draw(screen: Screen, scene: Scene, names: Sequence[str]) -> None:
    position = scene.position
    screen.show(
        screen.heading(position),
        screen.seats(position, names, scene.totals, position.to_act),
        clear=True,
    )
    screen.show(
        "", *_hands(screen, scene, names), "", f"Move {len(position.moves)}: {scene.caption}"
    )


def _hands(screen: Screen, scene: Scene, names: Sequence[str]) -> list[Text]:
    position = scene.position
    lines = []
    for seat in position.rules.bidding_order(position.dealer):
        name = Text(printable(names[seat]))
        name.truncate(_NAME_WIDTH, overflow="ellipsis", pad=True)
        lines.append(Text.assemble("    ", name, " ", screen.cards(position.hands[seat])))
    return lines


def _is_fresh_deal(position: Round) -> bool:
    return not position.moves


def _ends_a_trick(position: Round) -> bool:
    """Say whether some cards have been played, and none of them is in an unfinished trick."""
    return bool(position.plays) and not position.trick


def _next_scene(story: list[Scene], at: int, answer: str) -> int:
    """Give the index of the scene that `answer` asks for, or `at` again if there is none."""
    if answer in ("", "n"):
        return at + 1
    if answer in ("b", "p"):
        return max(at - 1, 0)
    positions = [scene.position for scene in story]
    later = list(enumerate(positions))[at + 1 :]
    if answer == "t":
        ends_of_tricks = (index for index, position in later if _ends_a_trick(position))
        return next(ends_of_tricks, at)
    if answer == "r":
        deals = (index for index, position in later if _is_fresh_deal(position))
        return next(deals, len(story) - 1)
    numbers = [as_number(word) for word in answer.split()]
    wanted_round = numbers[0]
    wanted_move = numbers[1] if len(numbers) > 1 else 0
    for index, position in enumerate(positions):
        if position.round_index + 1 == wanted_round and len(position.moves) == wanted_move:
            return index
    return at
