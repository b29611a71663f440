"""Keeping score live, in a dialogue."""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from ...engine.rules import MIN_PLAYERS, CardlessRules
from ...errors import BadInput
from .. import saves
from ..names import checked_names, tidy
from ..scorekeeper.changes import Change, Entry
from ..scorekeeper.counts import MISSED, Count, TricksDoNotAddUp
from ..scorekeeper.scorebook import BarredBid, Scorebook, Turn
from ..scorekeeper.scored_game import BookRound
from ..scorekeeper.sheet import result_line
from .prompts import Quit, as_number, ask, say
from .untidy import CHANGES, change_book, last_step

_HELP = "Type a number, or: undo, redo, fix ROUND, names, table, help, quit."
_MORE_HELP = """\
made, missed     in place of a count of tricks
adjust NAME      add or take away points, with a reason
amend            change an earlier adjustment
join NAME        seat a late player
out NAME         have a player sit out, until: in NAME
dealer NAME      change who deals
skip, end        skip this round, or end the game here
add N, cards N   add a round of N cards, or deal this one again with N
lower            lower the rounds that need more cards than the deck has"""
_TRUMPS = {
    "turned": "turn a card for trumps",
    "cut": "cut for trumps before the deal",
    "dealer-card": "show the dealer's last card for trumps",
    "none": "no trumps",
}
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
    say("Who plays? Go round the table, and end with the first to deal.")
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
    _cards_noted: int = 0

    def run(self) -> None:
        while True:
            with suppress(_Interrupted):
                if not self.book.is_over:
                    self._take_entry(self.book.turn)
                    continue
                sheet = self.book.sheet()
                say(f"\n{sheet.table().as_text()}\n")
                if sheet.lines:
                    say(result_line(sheet.winners, max(sheet.totals())))
                while self._answer("Enter to finish, or undo, or fix ROUND: "):
                    say("The game is over, so there is no number to enter.")
                return

    def _take_entry(self, turn: Turn) -> None:
        if self._announced != turn.round_index:
            self._announce(turn.round_index)
        note = "" if turn.barred is None else f" (not {turn.barred})"
        question = f"bids{note}" if turn.bid is None else f"bid {turn.bid}, and took"
        prompt = f"{self.book.names[turn.seat]} {question}: "
        number, insists = self._count(prompt, turn.cards, turn.bid)
        try:
            self.book.enter(number, was_played=insists)
        except BarredBid as error:
            say(f"{_sentence(error)}. If it was played so, type {number}!")
        except TricksDoNotAddUp as error:
            say(f"{_sentence(error)}.\nEnter this round's tricks again.")
            self.book.clear_tricks()
        except BadInput as error:
            say(f"{_sentence(error)}.")
        self.book.save(self.path)
        if turn.bid is None and {"first_bidder", "first_leader"} & set(self.book.rules.variations):
            self._announce_leader()

    def _announce_leader(self) -> None:
        now = self.book.game.now
        if now and None not in now.bids:
            say(f"{self.book.names[self.book.game.opening_leader(now)]} leads.")

    def _announce(self, index: int) -> None:
        rules, now, self._announced = self.book.rules, self.book.rounds()[index], index
        if index or self.book.game.adjustments:
            say("\n" + self.book.sheet().table(_RECENT_ROUNDS).as_text())
        cards, trumps = now.cards, _TRUMPS.get(now.trump, f"{now.trump} are trumps")
        deal = f"{self.book.names[now.dealer]} deals {cards} card{'s' * (cards > 1)} each"
        say(f"\nRound {index + 1} of {len(self.book.game.deals)}: {deal}; {trumps}.")
        self._note_short_deck()
        if rules.is_blind(cards):
            say("Blind: hold your card where the others see it, and you do not.")
        if rules.bidding == "sealed":
            say("Bids are sealed: show them together, and then enter them.")

    def _note_short_deck(self) -> None:
        """Once, and again if more cards come to be needed."""
        game = self.book.game
        coming = game.deals[game.first_without_bids :]
        needed = sum(game.is_present) * max(d.cards for d in coming) if game.within_deck() else 0
        if needed > self._cards_noted:
            say(
                f"One deck is too few: a round needs {needed} cards, and it has {game.rules.deck}. "
                "Type lower to lower such rounds."
            )
        self._cards_noted = needed

    def _count(
        self, prompt: str, cards: int, bid: int | None, default: Count = None
    ) -> tuple[Count, bool]:
        """A bid, or the tricks taken after `bid`, and whether "!" follows it."""
        while True:
            answer = self._answer(prompt)
            if bid is not None and (answer.lower() or default) in ("made", MISSED):
                return bid if answer.lower() == "made" else MISSED, False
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
        elif command == "redo":
            self._redo()
        elif command == "fix":
            self._fix(argument)
        elif command in CHANGES:
            self._change(command, answer.partition(" ")[2])
        elif command == "names":
            self.book.rename(_ask_names(len(self.book.names)))
            self.book.save(self.path)
        elif command == "table":
            say(self.book.sheet().table().as_text())
        elif command in ("help", "?"):
            say(f"{_HELP}\n{_MORE_HELP}")
        else:
            return answer
        raise _Interrupted

    def _undo(self) -> None:
        if not self.book.entries:
            say("There is nothing to undo. ('names' changes the names.)")
            return
        step = last_step(self.book)
        self._stepped(self.book.undo(), f"Undone: {step}. ('redo' puts it back.)")

    def _redo(self) -> None:
        try:
            change = self.book.redo()
        except BadInput as error:
            say(f"{_sentence(error)}.")
            return
        self._stepped(change, f"Redone: {last_step(self.book)}.")

    def _stepped(self, change: Change, message: str) -> None:
        self.book.save(self.path)
        say(message)
        if not isinstance(change, Entry):
            self._announced = None

    def _change(self, command: str, argument: str) -> None:
        try:
            change_book(self.book, command, argument)
        except BadInput as error:
            say(f"{_sentence(error)}.")
            return
        self.book.save(self.path)
        self._announced = None
        if command == "out" and self.book.game.now:
            self._note_broken_hook(self.book.turn.round_index)

    def _note_broken_hook(self, index: int) -> None:
        if self.book.breaks_hook(index):
            cards = self.book.rounds()[index].cards
            say(f"Note: the bids add up to {cards}, which the hook forbids.")

    def _fix(self, argument: str) -> None:
        rounds, number = self.book.rounds(), as_number(argument)
        if number is None or not 1 <= number <= len(rounds):
            say(f"Say which round, from 1 to {len(rounds)}, as in: fix {len(rounds)}")
            return
        old = rounds[number - 1]
        say(f"Correcting round {number}. Enter keeps the number in brackets.")
        bids, tricks = self._ask_again(old, old.bids), old.tricks
        while True:
            tricks = self._ask_again(old, tricks, bids)
            try:
                self.book.correct(number - 1, bids, tricks)
                break
            except BadInput as error:
                say(f"{_sentence(error)}.")
        self.book.save(self.path)
        self._note_broken_hook(number - 1)
        self._announced = None

    def _ask_again(
        self, played: BookRound, counts: list[Count], bids: list[Count] | None = None
    ) -> list[Count]:
        """`counts` are the bids, or the tricks that go with `bids`."""
        answers = list(counts)
        for seat in self.book.game.bidding_order(played):
            if (old := counts[seat]) is not None:
                prompt = f"{self.book.names[seat]} {'took' if bids else 'bid'} [{old}]: "
                answers[seat], _ = self._count(
                    prompt, played.cards, bids[seat] if bids else None, old
                )
        return answers


def _sentence(error: BadInput) -> str:
    return str(error)[0].upper() + str(error)[1:]
