"""Stepping through a recorded game in the terminal."""

from collections.abc import Sequence
from contextlib import suppress

from rich.text import Text

from ...engine.game import GameRecord
from ...reporting.text import printable
from ..play.review import Mark
from ..play.story import Scene, scenes
from .prompts import Quit, as_number, ask
from .screen import Screen

_KEYS = "Enter next, b back, t trick, r round, ROUND [MOVE] go to, q quit: "


def step_through(record: GameRecord, marks: Sequence[Mark]) -> None:
    story, screen, at = list(scenes(record, marks)), Screen(), 0
    with suppress(Quit):
        while at < len(story):
            _draw(screen, story[at], record.names)
            at = _next_scene(story, at, ask(_KEYS).lower())


def print_all(record: GameRecord, marks: Sequence[Mark]) -> None:
    """The whole game at once, for a pipe or a file."""
    screen = Screen()
    for scene in scenes(record, marks):
        if not scene.position.moves:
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
    position, lines = scene.position, []
    for seat in position.rules.bidding_order(position.dealer):
        name = Text(printable(names[seat]))
        name.truncate(16, overflow="ellipsis", pad=True)
        lines.append(Text.assemble("    ", name, " ", screen.cards(position.hands[seat])))
    return lines


def _next_scene(story: list[Scene], at: int, answer: str) -> int:
    later = range(at + 1, len(story))
    if answer in ("", "n"):
        return at + 1
    if answer in ("b", "p"):
        return max(at - 1, 0)
    if answer == "t":
        return next(
            (n for n in later if story[n].position.plays and not story[n].position.trick), at
        )
    if answer == "r":
        return next((n for n in later if not story[n].position.moves), len(story) - 1)
    wanted = [*map(as_number, answer.split()), 0][:2]
    places = ([s.position.round_index + 1, len(s.position.moves)] for s in story)
    return next((n for n, place in enumerate(places) if place == wanted), at)
