"""Cards and positions in a terminal, legible at 80×24 and without colour."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from ...engine.cards import Card, Suit
from ...engine.round import Round
from ...engine.tricks import Play, trick_winner
from ...engine.view import View
from ...reporting.text import printable
from .prompts import cards_text

_LONGEST_NAME = 21
_DEALER = " (dealer)"
_SUIT_STYLES = {
    Suit.CLUBS: "green",
    Suit.DIAMONDS: "yellow",
    Suit.HEARTS: "red",
    Suit.SPADES: "default",
}


class Screen:
    """Draws for one terminal, with suit symbols if its encoding has them."""

    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._has_symbols = self._console.encoding.startswith("utf")

    def show(self, *parts: Text | Table | str, clear: bool = False) -> None:
        """Print each part on a line of its own, on a fresh screen if `clear` is true."""
        if clear and self._console.is_terminal:
            self._console.clear()
        elif clear:
            self._console.print()
        for part in parts:
            if isinstance(part, str):
                self._console.print(printable(part), soft_wrap=True)
            else:
                self._console.print(part)

    def card(self, card: Card | None) -> Text:
        """Draw a card in the colour of its suit."""
        if card is None:
            return Text()
        rank = str(card)[0]
        suit = str(card)[1]
        face = rank.replace("T", "10") + (card.suit.symbol if self._has_symbols else suit)
        return Text(face, _SUIT_STYLES[card.suit])

    def cards(self, cards: Iterable[Card], playable: Sequence[Card] = ()) -> Text:
        """Draw a hand, spades and high cards first, with the `playable` ones in brackets."""
        return Text(" ").join(
            Text.assemble("[", self.card(card), "]", style="bold")
            if card in playable
            else self.card(card)
            for card in sorted(cards, reverse=True)
        )

    def heading(self, position: Round | View) -> Text:
        """Draw the line that gives the round, its cards and its trumps."""
        cards = position.hand_size
        rounds = len(position.rules.hand_sizes)
        trumps = Text(f"{position.trump} are trumps" if position.trump else "no trumps")
        if position.turned:
            is_dealers = position.rules.dealer_holds_turned(cards)
            how = " shown by the dealer)" if is_dealers else " turned)"
            trumps = Text.assemble(trumps, " (", self.card(position.turned), how)
        start = f"Round {position.round_index + 1} of {rounds}: {cards_text(cards)}, "
        is_sealed = position.rules.bidding == "sealed" and None in position.bids
        return Text.assemble(start, trumps, "; bids are sealed" if is_sealed else "", style="bold")

    def seats(
        self,
        position: Round | View,
        names: Sequence[str],
        totals: Sequence[int],
        to_act: int | None,
    ) -> Table:
        """Give a table with a row for each seat, in the order of the bidding."""
        players = position.rules.players
        plays = position.plays
        trick = position.trick
        in_finished_tricks = plays[: len(plays) - len(trick)]
        last = in_finished_tricks[-players:]
        table = Table(box=None, padding=(0, 1))
        table.add_column(max_width=2)
        table.add_column(
            "Player", max_width=_LONGEST_NAME + len(_DEALER), no_wrap=True, overflow="ellipsis"
        )
        for heading in ("Bid", "Won", "Score"):
            table.add_column(heading, justify="right")
        table.add_column(" Trick", min_width=7)
        shown = position.shown if isinstance(position, View) else ()
        # A dealer's card stays on show during the play, when the last trick is wanted too.
        has_last_trick = bool(last) or not any(shown)
        if has_last_trick:
            table.add_column("Last trick")
        if any(shown):
            table.add_column("Holds")
        for seat in position.rules.bidding_order(position.dealer):
            bid = position.bids[seat]
            name = printable(names[seat])[:_LONGEST_NAME]
            cells: list[Text | str] = [
                ">" if seat == to_act else " ",
                Text(name + _DEALER if seat == position.dealer else name),
                "" if bid is None else str(bid),
                "" if bid is None else str(position.tricks_won[seat]),
                str(totals[seat]),
                Text.assemble(" ", self._in_trick(trick, seat, position.trump, is_over=False)),
            ]
            if has_last_trick:
                cells.append(self._in_trick(last, seat, position.trump, is_over=True))
            if any(shown):
                cells.append(self.cards(shown[seat]))
            table.add_row(*cells)
        return table

    def _in_trick(
        self, trick: Sequence[Play], seat: int, trump: Suit | None, is_over: bool
    ) -> Text:
        """Draw the card that `seat` played to a trick, and say if it led or won."""
        card_by_seat = dict(trick)
        if seat not in card_by_seat:
            return Text()
        leader, _ = trick[0]
        notes = []
        if seat == leader:
            notes.append("led")
        if is_over and seat == trick_winner(trick, trump):
            notes.append("won")
        return Text.assemble(self.card(card_by_seat[seat]), (" " + ", ".join(notes), "dim"))
