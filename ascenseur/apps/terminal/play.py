"""A game in the terminal against bots."""

from rich.text import Text

from ...analysis.advice import Advice
from ...engine.cards import Card
from ...engine.round import Round
from ...engine.view import View
from ...errors import BadInput, IllegalMove
from ...reporting.views import need_text
from ..names import result_line
from ..play.match import Match
from .prompts import as_number, ask
from .screen import Screen

_SCREEN_WIDTH = 80
_NARROWEST_HINT = 18
# These answers ask for a hint, each with its goal.
_HINT_GOALS = {"hint": "points", "h": "points", "?": "points", "hint win": "win", "win": "win"}
_HINT_HEADINGS = {
    "points": "Expected points (and the chance of making your bid); or try hint win:",
    "win": "Your chance of winning the game (and of making your bid):",
}


def play(match: Match) -> None:
    """Play to the end, or raise `Quit`."""
    screen = Screen()
    while True:
        finished = match.just_finished
        if finished:
            _show_result(screen, match, finished)
        if match.game.is_over:
            break
        match.move(_ask_move(screen, match))
    record = match.game.record()
    result = result_line([record.names[seat] for seat in record.winners], max(record.totals))
    record_file = match.finish()
    screen.show(result, f"To go over it: ascenseur replay {record_file} --review")


def _ask_move(screen: Screen, match: Match) -> int:
    """Draw the position and ask, until the person types a legal move."""
    view = match.view
    remark = Text()
    while True:
        seats = screen.seats(view, match.game.names, view.totals, view.seat)
        screen.show(screen.heading(view), "", seats, "", clear=True)
        hand = screen.cards(view.hand, view.legal_cards) or "hidden from you until all have bid"
        need = "" if view.legal_bids else f"; {need_text(view)}"
        screen.show(Text.assemble("Your hand: ", hand, need), "", remark)
        answer = ask(_prompt(view))
        goal = _HINT_GOALS.get(" ".join(answer.lower().split()))
        if goal:
            remark = _hint(screen, match.hint(goal))
            continue
        try:
            return _typed_move(view, answer)
        except IllegalMove as error:
            reason = error.rule.replace("it must", "you must").replace("its hand", "your hand")
            remark = Text(f"Not {error.move}: {reason}.")
        except BadInput as error:
            remark = Text(f"{error}.")


def _hint(screen: Screen, values: Advice) -> Text:
    """Lay out the value of each move, in as many columns as fit."""
    unit = "%" if values.goal == "win" else ""
    entries = [
        Text.assemble(
            screen.card(move) if isinstance(move, Card) else f"bid {move}",
            f": {value.points:.1f}{unit} ({value.made:.0%})",
        )
        for move, value in values.items()
    ]
    width = max(_NARROWEST_HINT, *map(len, entries)) + 1
    for entry in entries:
        entry.align("left", width)
    per_row = _SCREEN_WIDTH // (width + 1)
    rows = [Text(" ").join(entries[at : at + per_row]) for at in range(0, len(entries), per_row)]
    return Text("\n").join([Text(values.remark or _HINT_HEADINGS[values.goal]), *rows])


def _show_result(screen: Screen, match: Match, finished: Round) -> None:
    seats = screen.seats(finished, match.game.names, match.game.totals, to_act=None)
    screen.show(screen.heading(finished), "", seats, "", clear=True)
    bid = finished.bids[match.seat]
    tricks = finished.tricks_won[match.seat]
    screen.show(f"You bid {bid} and took {tricks}: {finished.scores[match.seat]} points.")
    if not match.game.is_over:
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
        bid = as_number(answer)
        if bid is None:
            raise BadInput(f"A bid is a number from 0 to {view.hand_size}")
        return view.checked_bid(bid)
    if not answer and len(view.legal_cards) == 1:
        return view.legal_cards[0]
    return view.checked_card(Card.parse(answer.replace(" ", "")))
