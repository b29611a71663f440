"""The commands for what a real game needs besides bids and tricks, and the name of each step."""

from ...errors import BadInput, shown
from ..names import checked_names, name_key
from ..scorekeeper.changes import (
    Adjust,
    Amend,
    Dealer,
    Entry,
    Join,
    Plan,
    Presence,
    Rename,
    parts_of,
)
from ..scorekeeper.scorebook import Scorebook
from ..scorekeeper.scored_game import BookRound
from ..scorekeeper.spreadsheets.words import signed
from .prompts import as_number, ask, say

CHANGES = ("adjust", "amend", "join", "out", "in", "dealer", "skip", "end", "add", "cards", "lower")


def change_book(book: Scorebook, command: str, argument: str) -> None:
    match command:
        case "adjust":
            seat = _seat_of(book, argument)
            book.adjust(seat, _ask_points("Points, such as -5: "), ask("Reason: ", may_quit=False))
        case "amend":
            _amend(book)
        case "join":
            checked_names([*book.names, argument])
            book.join(argument, _seat_of(book, ask("On whose left? ", may_quit=False)) + 1)
        case "out" | "in":
            book.set_presence(_seat_of(book, argument), plays=command == "in")
        case "dealer":
            book.change_dealer(_seat_of(book, argument))
        case "skip" | "end":
            _confirm_lost_bids(book)
            (book.skip_round if command == "skip" else book.end)()
        case "add":
            book.add_round(_cards_in(command, argument))
        case "cards":
            cards = _cards_in(command, argument)
            _confirm_lost_bids(book)
            book.resize_round(cards)
        case "lower":
            book.lower_rounds()


def last_step(book: Scorebook) -> str:
    """The latest action, in words."""
    names = book.names
    match parts_of(book.entries[-1])[0]:
        case Entry() as entry:
            return _entered(book, entry)
        case Adjust(seat, points):
            return f"{points:+} for {names[seat]}"
        case Amend():
            return "the change to an adjustment"
        case Join(seat):
            return f"{names[seat]} joins"
        case Presence(seat, plays):
            return f"{names[seat]} {'comes back' if plays else 'sits out'}"
        case Dealer(seat):
            return f"{names[seat]} deals"
        case Rename():
            return "the change of names"
        case Plan(round_index, action="skip"):
            return f"the skipping of round {round_index + 1}"
        case Plan(action="end"):
            return "the early end"
        case Plan():
            return "the change to the rounds"


def _entered(book: Scorebook, entry: Entry) -> str:
    before = Scorebook(book.rules, book.names, book.entries[:-1]).game
    old, where = before.rounds[entry.round_index], f"round {entry.round_index + 1}"
    changed = [
        f"{name} {verb} {new}, in {where}"
        for verb, olds, news in (("bid", old.bids, entry.bids), ("took", old.tricks, entry.tricks))
        for name, was, new in zip(book.names, olds, news, strict=False)
        if new != was
    ]
    is_one_number = len(changed) == 1 and old is before.now and _blanks(entry) <= _blanks(old)
    return (
        changed[0].replace(" took missed,", " missed,")
        if is_one_number
        else f"the correction of {where}"
    )


def _blanks(counts: Entry | BookRound) -> int:
    return [*counts.bids, *counts.tricks].count(None)


def _amend(book: Scorebook) -> None:
    if not (adjustments := book.game.adjustments):
        raise BadInput("there is no adjustment to change")
    for number, each in enumerate(adjustments, 1):
        name = book.names[each.player]
        say(f"{number}. Round {each.line + 1}: {name} {each.points:+} {each.reason}")
    chosen = as_number(ask("Which one? ")) or 0
    if not 1 <= chosen <= len(adjustments):
        raise BadInput(f"give a number from 1 to {len(adjustments)}")
    old, points = adjustments[chosen - 1], _ask_points("Points, or 0 to strike it out: ")
    reason = points and ask(f"Reason [{old.reason}]: ", may_quit=False)
    book.amend(chosen - 1, old.player, points, reason or old.reason)


def _confirm_lost_bids(book: Scorebook) -> None:
    has_bids = book.game.now and book.game.now.has_bids
    if has_bids and ask("This round's bids will be lost. Go on (y/n)? ").lower() not in (
        "y",
        "yes",
    ):
        raise BadInput("nothing has changed")


def _ask_points(prompt: str) -> int:
    if (points := signed(ask(prompt))) is None:
        raise BadInput("an adjustment is a whole number, such as -5")
    return points


def _cards_in(command: str, argument: str) -> int:
    if (cards := as_number(argument)) is None:
        raise BadInput(f"say how many cards, as in: {command} 1")
    return cards


def _seat_of(book: Scorebook, name: str) -> int:
    keys = [name_key(each) for each in book.names]
    if name_key(name) not in keys:
        raise BadInput(f"nobody is called {shown(name)}; the players are {', '.join(book.names)}")
    return keys.index(name_key(name))
