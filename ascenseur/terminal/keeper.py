"""Keeping score live, in a dialogue."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from ..engine.rules import MIN_PLAYERS, CardlessRules
from ..errors import BadInput
from ..table import saves
from ..table.names import checked_names, tidy
from ..table.scorebook import BarredBid, Numbers, Scorebook, TricksDoNotAddUp, Turn
from ..table.sheet import result_line
from .prompts import Quit, as_number, ask, say

_HELP = "Type a number, or: undo, fix ROUND, names, table, quit."
_RECENT_ROUNDS = 5
_MOST_PLAYERS = CardlessRules.MOST_PLAYERS


class _Interrupted(Exception):
    """A command was typed in place of a number, and has been carried out."""


def keep_score(path: Path, rules: dict[str, Any], start_anew: bool) -> Scorebook | None:
    """Score a game to its end or until asked to quit. An unfinished game at `path` is resumed."""
    book = Scorebook.load(path) if path.exists() else None
    if book and not start_anew and not book.is_over:
        saves.check_same_rules(path, book.rules, rules)
        say(f"Resuming the game in {path}.")
    else:
        if book and not start_anew:
            say(f"The game in {path} is over.")
        try:
            book = _new_book(rules)
        except Quit:
            return None
        if path.exists():
            say(f"The earlier game is kept as {saves.set_aside(path)}.")
        book.save(path)
    say(_HELP)
    with suppress(Quit):
        _Keeper(book, path).run()
    say(f"The game is saved in {path}." + ("" if book.is_over else " The same command resumes it."))
    return book


def _new_book(rules: dict[str, Any]) -> Scorebook:
    # A mistyped flag is refused before any name is asked.
    if isinstance(rules.get("scoring", ""), str | dict):  # a table may fit only more players
        CardlessRules(**{"players": MIN_PLAYERS, **rules})
    say("Who plays? Go round the table, from the first to bid to the first to deal.")
    while True:
        names = _ask_names(rules.get("players"))
        try:
            return Scorebook.new(names, rules)
        except BadInput as error:
            say(f"That will not do: {error}.")


def _ask_names(players: int | None) -> list[str]:
    """One at a time, or several with commas between them."""
    names: list[str] = []
    while len(names) < (players or _MOST_PLAYERS):
        may_end = players is None and len(names) >= MIN_PLAYERS
        answer = ask(
            f"Player {len(names) + 1}{' (Enter if none)' if may_end else ''}: ", may_quit=False
        )
        given = [name for name in map(tidy, re.split("[,;]", answer)) if name]
        if answer.lower() == "undo":
            names = names[:-1]
        elif not given and may_end:
            break
        elif not given:
            say(f"A game needs {players or f'{MIN_PLAYERS} to {_MOST_PLAYERS}'} players.")
        elif len(names + given) > (players or _MOST_PLAYERS):
            say(f"That makes more than {players or _MOST_PLAYERS} players.")
        else:
            try:
                names = checked_names(names + given)
            except BadInput as error:
                say(f"{_sentence(error)}.")
                continue
            if players is None and len(given) > MIN_PLAYERS:  # two may be only the first two
                break
    return names


@attrs.define
class _Keeper:
    book: Scorebook
    path: Path
    _announced: int | None = None

    def run(self) -> None:
        while True:
            with suppress(_Interrupted):
                if not self.book.is_over:
                    self._take_entry(self.book.turn)
                    continue
                sheet = self.book.sheet()
                say(f"\n{sheet.table().as_text()}\n")
                say(result_line(sheet.winners, max(sheet.totals())))
                while self._answer("Enter to finish, or undo, or fix ROUND: "):
                    say("The game is over, so there is no number to enter.")
                return

    def _take_entry(self, turn: Turn) -> None:
        if self._announced != turn.round_index:
            self._announce(turn.round_index)
        note = "" if turn.barred is None else f" (not {turn.barred})"
        question = f"bids{note}" if turn.bid is None else f"bid {turn.bid}, and took"
        number, insists = self._number(f"{self.book.names[turn.seat]} {question}: ", turn.cards)
        try:
            self.book.enter(number, was_played=insists)
        except BarredBid as error:
            say(f"{_sentence(error)}. If it was played so, type {number}!")
        except TricksDoNotAddUp as error:
            say(f"{_sentence(error)}.\nEnter this round's tricks again.")
            self.book.clear_tricks()
        self.book.save(self.path)
        if turn.bid is None and "first_leader" in self.book.rules.variations:
            self._announce_leader(turn.round_index)

    def _announce_leader(self, index: int) -> None:
        rules, bids = self.book.rules, self.book.rounds()[index].bids
        if None not in bids:
            say(f"{self.book.names[rules.opening_leader(rules.dealer(index), bids)]} leads.")

    def _announce(self, index: int) -> None:
        rules, self._announced = self.book.rules, index
        if index:
            say("\n" + self.book.sheet().table(_RECENT_ROUNDS).as_text())
        cards, fixed = rules.hand_sizes[index], rules.fixed_trump(index)
        trumps = f"{fixed} are trumps" if fixed else "no trumps"
        if rules.turns_card(index):
            trumps = "turn a card for trumps"
        deal = f"{self.book.names[rules.dealer(index)]} deals {cards} card{'s' * (cards > 1)} each"
        say(f"\nRound {index + 1} of {len(rules.hand_sizes)}: {deal}; {trumps}.")
        if rules.is_blind(cards):
            say("Blind: hold your card where the others see it, and you do not.")
        if rules.bidding == "sealed":
            say("Bids are sealed: show them together, and then enter them.")

    def _number(self, prompt: str, cards: int, default: int | None = None) -> tuple[int, bool]:
        """The number typed, and whether "!" follows it."""
        while True:
            answer = self._answer(prompt)
            number = as_number(answer.removesuffix("!")) if answer else default
            if number is not None and number <= cards:
                return number, answer.endswith("!")
            say(f"Give a number from 0 to {cards}. ('help' lists the commands.)")

    def _answer(self, prompt: str) -> str:
        """What is typed, unless it is a command."""
        answer = ask(prompt)
        command, _, argument = answer.lower().partition(" ")
        if command in ("undo", "u"):
            self._undo()
        elif command == "fix":
            self._fix(argument)
        elif command == "names":
            self.book.rename(_ask_names(self.book.rules.players))
            self.book.save(self.path)
        elif command == "table":
            say(self.book.sheet().table().as_text())
        elif command in ("help", "?"):
            say(_HELP)
        else:
            return answer
        raise _Interrupted

    def _undo(self) -> None:
        try:
            undone = self.book.undo()
        except BadInput as error:
            say(f"{_sentence(error)}. ('names' changes the names.)")
            return
        self.book.save(self.path)
        say(f"Undone: the last entry, in round {undone.round_index + 1}.")

    def _fix(self, argument: str) -> None:
        rounds, number = self.book.rounds(), as_number(argument)
        if number is None or not 1 <= number <= len(rounds):
            say(f"Say which round, from 1 to {len(rounds)}, as in: fix {len(rounds)}")
            return
        old, cards = rounds[number - 1], self.book.rules.hand_sizes[number - 1]
        say(f"Correcting round {number}. Enter keeps the number in brackets.")
        bids = self._ask_again(old.bids, "bid", number - 1)
        tricks = old.tricks
        while True:
            tricks = self._ask_again(tricks, "took", number - 1)
            try:
                self.book.correct(number - 1, bids, tricks)
                break
            except TricksDoNotAddUp as error:
                say(f"{_sentence(error)}.")
        self.book.save(self.path)
        if self.book.breaks_hook(number - 1):
            say(f"Note: the bids add up to {cards}, which the hook forbids.")
        self._announced = None

    def _ask_again(self, numbers: Numbers, verb: str, index: int) -> Numbers:
        cards, answers = self.book.rules.hand_sizes[index], list(numbers)
        for seat in self.book.bidding_order(index):
            if (old := numbers[seat]) is not None:
                prompt = f"{self.book.names[seat]} {verb} [{old}]: "
                answers[seat], _ = self._number(prompt, cards, default=old)
        return answers


def _sentence(error: BadInput) -> str:
    return str(error)[0].upper() + str(error)[1:]
