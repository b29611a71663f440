"""Keeping the score of a real game, in a dialogue at the terminal.

`_Keeper` asks for each bid and each count of tricks in turn, and saves the book after every one.
A command may be typed in place of any number. It is carried out at once, and `_Interrupted` then
returns to the main loop, which asks for whatever the book needs next.
"""

from __future__ import annotations

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import attrs

from ...engine.rules import MIN_PLAYERS, CardlessRules
from ...errors import BadInput, shown
from .. import saves
from ..names import checked_names, name_key, result_line, tidy
from ..scorekeeper.changes import (
    Adjust,
    Amend,
    Change,
    Dealer,
    Entry,
    Join,
    Plan,
    Presence,
    Rename,
    parts_of,
)
from ..scorekeeper.scorebook import BarredBid, Scorebook, Turn
from ..scorekeeper.scored_game import BookRound
from ..scorekeeper.sheet import MISSED, Count, TricksDoNotAddUp
from ..scorekeeper.spreadsheets.words import parse_signed
from .prompts import Quit, as_number, ask, cards_text, say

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
_CHANGE_COMMANDS = (
    "adjust",
    "amend",
    "join",
    "out",
    "in",
    "dealer",
    "skip",
    "end",
    "add",
    "cards",
    "lower",
)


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
    if isinstance(rules.get("scoring", ""), str | dict):  # a points table may need more players
        CardlessRules(**{"players": MIN_PLAYERS, **rules})
    say("Who plays? Go round the table, and end with the first to deal.")
    while True:
        names = _ask_names(rules.get("players"))
        try:
            return Scorebook.new(names, rules)
        except BadInput as error:
            say(f"That will not do: {error}.")


def _ask_names(players: int | None) -> list[str]:
    """Ask for the players' names, one at a time or several with commas between them."""
    most = players or _MOST_PLAYERS
    names: list[str] = []
    while len(names) < most:
        may_end = players is None and len(names) >= MIN_PLAYERS
        how_to_end = " (Enter if none)" if may_end else ""
        answer = ask(f"Player {len(names) + 1}{how_to_end}: ", q_quits=False)
        given = [name for name in map(tidy, re.split("[,;]", answer)) if name]
        if answer.lower() == "undo":
            names = names[:-1]
        elif not given and may_end:
            break
        elif not given:
            needed = players or f"{MIN_PLAYERS} to {_MOST_PLAYERS}"
            say(f"A game needs {needed} players.")
        elif len(names + given) > most:
            say(f"That makes more than {most} players.")
        else:
            try:
                names = checked_names(names + given)
            except BadInput as error:
                say(f"{_sentence(error)}.")
                continue
            # Three or more names on a line are the whole table. Two may be only the first two.
            if players is None and len(given) > MIN_PLAYERS:
                break
    return names


@attrs.define
class _Keeper:
    """The dialogue about one book."""

    book: Scorebook
    path: Path
    _announced: int | None = None  # the index of the round whose deal was last announced
    _cards_noted: int = 0  # the cards needed, when the deck was last said to be too small

    def run(self) -> None:
        """Ask for numbers until the game is over, and the person has nothing more to correct."""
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
        """Ask for the next number, enter it, and save the book."""
        if self._announced != turn.round_index:
            self._announce(turn.round_index)
        note = "" if turn.barred is None else f" (not {turn.barred})"
        question = f"bids{note}" if turn.bid is None else f"bid {turn.bid}, and took"
        prompt = f"{self.book.names[turn.seat]} {question}: "
        number, insists = self._ask_count(prompt, turn.cards, turn.bid)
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
        variations = self.book.rules.variations
        has_unusual_leader = "first_bidder" in variations or "first_leader" in variations
        if turn.bid is None and has_unusual_leader:
            self._announce_leader()

    def _announce_leader(self) -> None:
        now = self.book.game.now
        if now and None not in now.bids:
            say(f"{self.book.names[self.book.game.opening_leader(now)]} leads.")

    def _announce(self, index: int) -> None:
        """Show the recent scores, and say who deals what in the round at `index`."""
        rules = self.book.rules
        now = self.book.rounds()[index]
        self._announced = index
        if index or self.book.game.adjustments:
            say("\n" + self.book.sheet().table(_RECENT_ROUNDS).as_text())
        cards = now.cards
        trumps = _TRUMPS.get(now.trump, f"{now.trump} are trumps")
        deal = f"{self.book.names[now.dealer]} deals {cards_text(cards)} each"
        say(f"\nRound {index + 1} of {len(self.book.game.deals)}: {deal}; {trumps}.")
        self._note_short_deck()
        if rules.is_blind(cards):
            say("Blind: hold your card where the others see it, and you do not.")
        if rules.bidding == "sealed":
            say("Bids are sealed: show them together, and then enter them.")

    def _note_short_deck(self) -> None:
        """Warn once that the deck has too few cards, and again if still more are needed."""
        game = self.book.game
        needed = 0
        if game.within_deck():
            largest_hand = max(deal.cards for deal in game.deals[game.first_without_bids :])
            needed = largest_hand * sum(game.is_present)
        if needed > self._cards_noted:
            say(
                f"One deck is too few: a round needs {needed} cards, and it has {game.rules.deck}. "
                "Type lower to lower such rounds."
            )
        self._cards_noted = needed

    def _ask_count(
        self, prompt: str, cards: int, bid: int | None, default: Count = None
    ) -> tuple[Count, bool]:
        """Ask until a valid bid or count of tricks is typed.

        Args:
            prompt: The question.
            cards: The highest number that will do.
            bid: The player's bid when asking for tricks, or None when asking for a bid.
            default: What an empty answer stands for.

        Returns:
            The count, and whether "!" followed it, which insists on a barred bid.
        """
        while True:
            answer = self._answer(prompt)
            if bid is not None:
                word = answer.lower() or default
                if word == "made":
                    return bid, False
                if word == MISSED:
                    return MISSED, False
            number = as_number(answer.removesuffix("!")) if answer else default
            if number is not None and number <= cards:
                return number, answer.endswith("!")
            say(f"Give a number from 0 to {cards}. ('help' lists the commands.)")

    def _answer(self, prompt: str) -> str:
        """Give what is typed. If it is a command, carry that out and raise `_Interrupted`."""
        answer = ask(prompt)
        command, _, argument = answer.lower().partition(" ")
        if command in ("undo", "u"):
            self._undo()
        elif command == "redo":
            self._redo()
        elif command == "fix":
            self._fix(argument)
        elif command in _CHANGE_COMMANDS:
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
        step = _describe_last_step(self.book)
        self._after_undo_or_redo(self.book.undo(), f"Undone: {step}. ('redo' puts it back.)")

    def _redo(self) -> None:
        try:
            change = self.book.redo()
        except BadInput as error:
            say(f"{_sentence(error)}.")
            return
        self._after_undo_or_redo(change, f"Redone: {_describe_last_step(self.book)}.")

    def _after_undo_or_redo(self, change: Change, message: str) -> None:
        self.book.save(self.path)
        say(message)
        if not isinstance(change, Entry):
            self._announced = None

    def _change(self, command: str, argument: str) -> None:
        try:
            _change_book(self.book, command, argument)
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
        """Ask again for the numbers of the round that `argument` names."""
        rounds = self.book.rounds()
        number = as_number(argument)
        if number is None or not 1 <= number <= len(rounds):
            say(f"Say which round, from 1 to {len(rounds)}, as in: fix {len(rounds)}")
            return
        old = rounds[number - 1]
        say(f"Correcting round {number}. Enter keeps the number in brackets.")
        bids = self._ask_again(old, old.bids)
        tricks = old.tricks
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
        """Ask again for each of `counts`: a round's bids, or the tricks that go with `bids`."""
        answers = list(counts)
        for seat in self.book.game.bidding_order(played):
            old = counts[seat]
            if old is not None:
                prompt = f"{self.book.names[seat]} {'took' if bids else 'bid'} [{old}]: "
                bid = bids[seat] if bids else None
                answers[seat], _ = self._ask_count(prompt, played.cards, bid, old)
        return answers


def _sentence(error: BadInput) -> str:
    """Give an error's message with a capital letter."""
    return str(error)[0].upper() + str(error)[1:]


def _change_book(book: Scorebook, command: str, argument: str) -> None:
    """Carry out one of `_CHANGE_COMMANDS`, asking for whatever else it needs."""
    match command:
        case "adjust":
            seat = _seat_of(book, argument)
            points = _ask_points("Points, such as -5: ")
            book.adjust(seat, points, ask("Reason: ", q_quits=False))
        case "amend":
            _amend(book)
        case "join":
            checked_names([*book.names, argument])  # a bad name is refused before the question
            neighbour = _seat_of(book, ask("On whose left? ", q_quits=False))
            book.join(argument, neighbour + 1)
        case "out" | "in":
            book.set_presence(_seat_of(book, argument), plays=command == "in")
        case "dealer":
            book.change_dealer(_seat_of(book, argument))
        case "skip":
            _confirm_lost_bids(book)
            book.skip_round()
        case "end":
            _confirm_lost_bids(book)
            book.end()
        case "add":
            book.add_round(_cards_in(command, argument))
        case "cards":
            cards = _cards_in(command, argument)
            _confirm_lost_bids(book)
            book.resize_round(cards)
        case "lower":
            book.lower_rounds()


def _describe_last_step(book: Scorebook) -> str:
    """Describe the latest action, for the messages of undo and redo."""
    names = book.names
    match parts_of(book.entries[-1])[0]:
        case Entry() as entry:
            return _describe_entry(book, entry)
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


def _describe_entry(book: Scorebook, entry: Entry) -> str:
    """Describe the book's last `entry`: the one number that it added, or a correction."""
    before = Scorebook(book.rules, book.names, book.entries[:-1]).game
    old = before.rounds[entry.round_index]
    where = f"round {entry.round_index + 1}"
    changed = [
        f"{name} {verb} {new}, in {where}"
        for verb, olds, news in (("bid", old.bids, entry.bids), ("took", old.tricks, entry.tricks))
        for name, was, new in zip(book.names, olds, news, strict=False)
        if new != was
    ]
    is_one_number = (
        len(changed) == 1 and old is before.now and _count_blanks(entry) <= _count_blanks(old)
    )
    if is_one_number:
        return changed[0].replace(" took missed,", " missed,")
    return f"the correction of {where}"


def _count_blanks(counts: Entry | BookRound) -> int:
    return [*counts.bids, *counts.tricks].count(None)


def _amend(book: Scorebook) -> None:
    """List the adjustments, and ask which one to change and how."""
    adjustments = book.game.adjustments
    if not adjustments:
        raise BadInput("there is no adjustment to change")
    for number, each in enumerate(adjustments, 1):
        name = book.names[each.player]
        say(f"{number}. Round {each.line + 1}: {name} {each.points:+} {each.reason}")
    chosen = as_number(ask("Which one? ")) or 0
    if not 1 <= chosen <= len(adjustments):
        raise BadInput(f"give a number from 1 to {len(adjustments)}")
    old = adjustments[chosen - 1]
    points = _ask_points("Points, or 0 to strike it out: ")
    reason = ask(f"Reason [{old.reason}]: ", q_quits=False) if points else ""
    book.amend(chosen - 1, old.player, points, reason or old.reason)


def _confirm_lost_bids(book: Scorebook) -> None:
    now = book.game.now
    if now and now.has_bids:
        answer = ask("This round's bids will be lost. Go on (y/n)? ")
        if answer.lower() not in ("y", "yes"):
            raise BadInput("nothing has changed")


def _ask_points(prompt: str) -> int:
    points = parse_signed(ask(prompt))
    if points is None:
        raise BadInput("an adjustment is a whole number, such as -5")
    return points


def _cards_in(command: str, argument: str) -> int:
    cards = as_number(argument)
    if cards is None:
        raise BadInput(f"say how many cards, as in: {command} 1")
    return cards


def _seat_of(book: Scorebook, name: str) -> int:
    keys = [name_key(each) for each in book.names]
    if name_key(name) not in keys:
        raise BadInput(f"nobody is called {shown(name)}; the players are {', '.join(book.names)}")
    return keys.index(name_key(name))
