"""A game in the terminal against bots."""

from pathlib import Path
from typing import Any

from rich.text import Text

from ..batch.player import plays_in_batches
from ..engine.cards import Card
from ..engine.game import GameRecord, totals_after
from ..engine.round import Round
from ..engine.view import View
from ..errors import AscenseurError, BadInput, IllegalMove
from ..players.loading import load_bot
from ..players.names import by_name
from ..players.values import evaluate_moves
from ..storage.records import write_records
from ..table import saves
from ..table.saved_game import SavedGame
from ..table.sheet import result_line
from .prompts import as_number, ask
from .screen import Screen

_HINT_SAMPLES = 1_000


class Match:
    def __init__(self, game: SavedGame) -> None:
        self._game, self._screen = game, Screen()
        self._names = list(by_name(game.bots))
        self._names.insert(game.seat, "You")
        others = (seat for seat in range(game.rules.players) if seat != game.seat)
        self._bots: dict[int, Any] = dict(zip(others, map(load_bot, game.bots), strict=True))

    def play(self, path: Path) -> None:
        """Play to the end, and leave a record in place of the saved game; or raise `Quit`."""
        game = self._game
        game.save(path)
        rounds: list[Round] = []
        for index in range(len(game.rules.hand_sizes)):
            was_seen = index + 1 < len(game.moves)
            if index == len(game.moves):
                game.moves.append([])
            rounds.append(self._play_round(game.deal(rounds), game.moves[index], path))
            if not was_seen:
                self._show_result(rounds)
        record = GameRecord(rules=game.rules, names=tuple(self._names), rounds=tuple(rounds))
        kept = saves.unused_path(path.with_name(f"{path.stem}-record.jsonl"))
        write_records(kept, [record])
        path.unlink()
        result = result_line([self._names[seat] for seat in record.winners], max(record.totals))
        self._screen.show(
            result.replace("You wins", "You win"), f"To go over it: ascenseur replay {kept}"
        )

    def _play_round(self, position: Round, moves: list[int], path: Path) -> Round:
        """Go through the `moves` already made, and then add to them."""
        while (seat := position.to_act) is not None:
            view, made = position.view(seat, self._game.seed), len(position.moves)
            if made == len(moves):
                moves.append(
                    int(self._bot_move(view) if seat in self._bots else self._own_move(view))
                )
                if seat not in self._bots:
                    self._game.save(path)
            elif seat in self._bots and not plays_in_batches(self._bots[seat]):
                self._bot_move(view)  # so that a bot with a memory has seen what it saw before
            position = position.after([moves[made]])
        for seat, bot in self._bots.items():
            if hasattr(bot, "round_over"):
                bot.round_over(position.view(seat, self._game.seed))
        return position

    def _bot_move(self, view: View) -> int:
        bot = self._bots[view.seat]
        try:
            return view.checked_move(bot.bid(view) if view.legal_bids else bot.play(view))
        except Exception as error:
            raise AscenseurError(
                f"{self._names[view.seat]} failed ({type(error).__name__}: {error}). The game is "
                "saved: mend the bot, and the same command resumes it"
            ) from error

    def _own_move(self, view: View) -> int:
        screen, remark = self._screen, Text()
        while True:
            screen.show(
                screen.heading(view),
                "",
                screen.seats(view, self._names, view.totals, view.seat),
                "",
                clear=True,
            )
            screen.show(
                Text.assemble("Your hand: ", screen.cards(view.hand, view.legal_cards)), "", remark
            )
            answer = ask(_prompt(view))
            if answer.lower() in ("hint", "h", "?"):
                remark = self._hint(view)
                continue
            try:
                return _typed_move(view, answer)
            except IllegalMove as error:
                reason = error.rule.replace("it must", "you must").replace("its hand", "your hand")
                remark = Text(f"Not {error.move}: {reason}.")
            except BadInput as error:
                remark = Text(f"{error}.")

    def _hint(self, view: View) -> Text:
        values = sorted(
            evaluate_moves(view, _HINT_SAMPLES).items(), key=lambda item: -item[1].points
        )
        entries = [
            Text.assemble(
                self._screen.card(move) if isinstance(move, Card) else f"bid {move}",
                f": {value.points:.1f} ({value.made:.0%})",
            )
            for move, value in values
        ]
        for entry in entries:
            entry.align("left", 19)
        rows = [Text(" ").join(entries[first : first + 4]) for first in range(0, len(entries), 4)]
        return Text("\n").join(
            [Text("Expected points (and the chance of making your bid):"), *rows]
        )

    def _show_result(self, rounds: list[Round]) -> None:
        finished, screen, seat = rounds[-1], self._screen, self._game.seat
        totals = totals_after(rounds, finished.rules.players)
        screen.show(
            screen.heading(finished),
            "",
            screen.seats(finished, self._names, totals, None),
            "",
            clear=True,
        )
        bid, tricks = finished.bids[seat], finished.tricks_won[seat]
        screen.show(f"You bid {bid} and took {tricks}: {finished.scores[seat]} points.")
        if len(rounds) < len(finished.rules.hand_sizes):
            ask("Enter for the next round: ")


def _prompt(view: View) -> str:
    if len(view.legal_cards) == 1:
        return "Your card (Enter plays the only one; hint, quit): "
    if view.legal_cards:
        return f"Your card (such as {view.legal_cards[-1]}; hint, quit): "
    hooked = "".join(
        f", not {bid}" for bid in range(view.hand_size + 1) if bid not in view.legal_bids
    )
    return f"Your bid (0 to {view.hand_size}{hooked}; hint, quit): "


def _typed_move(view: View, answer: str) -> int:
    if view.legal_bids:
        if (bid := as_number(answer)) is None:
            raise BadInput(f"A bid is a number from 0 to {view.hand_size}")
        return view.checked_bid(bid)
    if not answer and len(view.legal_cards) == 1:
        return view.legal_cards[0]
    return view.checked_card(Card.parse(answer.replace(" ", "")))
