"""A game as data for the page, in the shapes that `play/api.js` declares.

A *frame* is one position as one seat sees it. It is made from that seat's view, and so holds no
hidden card. The page animates a game by showing frames one after another.
"""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

from ...engine.cards import Card
from ...engine.game import Game, totals_after
from ...engine.round import Round
from ...engine.tricks import Play, trick_winner
from ...engine.view import View
from ...reporting.text import printable
from ...storage.settings import rules_to_dict
from ..play.match import Snapshot, unseen_result
from ..play.saved_game import EarlierGame

Data = dict[str, Any]

_TURN_MARK_LENGTH = 16


def move_data(move: int) -> int | str:
    """Give a bid as a number, and a card as text such as `QS`."""
    return str(move) if isinstance(move, Card) else move


def frame(position: Round, seat: int) -> Data:
    """Describe a position as `seat` sees it."""
    view = position.view(seat)
    players = position.rules.players
    in_finished_tricks = view.plays[: len(view.plays) - len(view.trick)]
    last_trick = in_finished_tricks[-players:]
    scores = position.scores
    is_turned_on_show = view.turned and (view.dealer, view.turned) not in view.plays
    return {
        "round": view.round_index,
        "cards": view.hand_size,
        "dealer": view.dealer,
        "turned": str(view.turned) if is_turned_on_show else None,
        "dealerHoldsTurned": view.rules.dealer_holds_turned(view.hand_size),
        "trump": str(view.trump or "none"),
        "toAct": position.to_act,
        "isBidding": position.is_bidding,
        "bids": view.bids,
        "hasBid": [bid is not None for bid in position.bids],
        "won": view.tricks_won,
        "totals": [total + score for total, score in zip(view.totals, scores, strict=True)],
        "scores": scores if position.is_over else None,
        "hand": [str(card) for card in reversed(view.hand)],
        "shown": [[str(card) for card in cards] for cards in view.shown],
        "trick": _trick_data(view.trick),
        "lastTrick": _trick_data(last_trick),
        "lastWinner": trick_winner(last_trick, view.trump) if last_trick else None,
        "legal": [move_data(move) for move in view.legal_bids or view.legal_cards],
        "duties": _duties(view),
    }


def _duties(view: View) -> list[str]:
    """Name the rules that bar some of the hand, by looking at which cards are still legal."""
    legal = view.legal_cards
    barred = [card for card in view.hand if card not in legal]
    if not legal or not barred:
        return []
    if not view.trick:
        return [view.rules.trump_lead]
    _, led = view.trick[0]
    legal_suit = legal[0].suit
    duties = []
    if any(card.suit != legal_suit for card in barred):
        duties.append("follow" if legal_suit == led.suit else "trump")
    if any(card.suit == legal_suit for card in barred):
        duties.append("beat")
    return duties


def opening_frames(game: Game, seat: int) -> list[Data]:
    """Give the frame of the game as it stands, after any result that `seat` has not seen."""
    result = None if game.is_over else unseen_result(game, seat)
    return [frame(position, seat) for position in (result, game.round) if position]


def frames_between(before: Game, after: Game, seat: int) -> Iterator[Data]:
    """Yield a frame for each move and each deal that led from `before` to `after`."""
    position = before.round
    rounds = (*after.rounds, after.round)
    for reached in rounds[before.round.round_index : after.round.round_index + 1]:
        if reached.round_index > position.round_index:
            position = reached.start
            yield frame(position, seat)
        for move in reached.moves[len(position.moves) :]:
            position = position.after([move])
            yield frame(position, seat)


def turn_mark(now: Snapshot, seat: int) -> str:
    """Name the position that a move answers, so that a second tap or a stale tab is refused."""
    position = json.dumps([now.saved.id, frame(now.game.round, seat)])
    return hashlib.sha256(position.encode()).hexdigest()[:_TURN_MARK_LENGTH]


def game_data(now: Snapshot, seat: int, frames: list[Data]) -> Data:
    """Describe the game for the page of `seat`, with the `frames` that it is to show next."""
    saved, game = now
    return {
        "id": saved.id,
        "date": saved.date,
        "rules": rules_to_dict(game.rules),
        "hints": saved.hints,
        "names": game.names,
        "seat": seat,
        "handSizes": game.rules.hand_sizes,
        "isSealed": game.rules.bidding == "sealed",
        "turn": turn_mark(now, seat),
        "frames": frames,
        "sheet": _sheet(game.rounds),
        "winners": game.record().winners if game.is_over else [],
    }


def earlier_game_data(earlier: EarlierGame, bots_to_name: list[str]) -> Data:
    """Describe a game that has been put away, with no card of it.

    Args:
        earlier: The game.
        bots_to_name: Those of its bots that the command line must name before it can be opened.

    Returns:
        A row of the host's list.
    """
    game = earlier.game
    return {
        "file": earlier.path.name,
        "stamp": earlier.stamp,
        "date": earlier.date,
        "names": game.names,
        "totals": game.totals,
        "rules": rules_to_dict(game.rules),
        "sheet": _sheet(game.rounds),
        "rounds": len(game.rules.hand_sizes),
        "isRecord": earlier.saved is None,
        "botsToName": [printable(spec) for spec in bots_to_name],
    }


def _sheet(rounds: tuple[Round, ...]) -> list[Data]:
    return [
        {
            "bids": finished.bids,
            "won": finished.tricks_won,
            "totals": totals_after([finished], finished.rules.players),
        }
        for finished in rounds
    ]


def _trick_data(plays: tuple[Play, ...]) -> list[Data]:
    return [{"seat": seat, "card": str(card)} for seat, card in plays]
