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

_SUIT_STYLES = {
    Suit.CLUBS: "green",
    Suit.DIAMONDS: "yellow",
    Suit.HEARTS: "red",
    Suit.SPADES: "default",
}


class Screen:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)
        self._has_symbols = self._console.encoding.startswith("utf")

    def show(self, *parts: Text | Table | str, clear: bool = False) -> None:
        if clear:
            self._console.clear() if self._console.is_terminal else self._console.print()
        for part in parts:
            if isinstance(part, str):
                self._console.print(printable(part), soft_wrap=True)
            else:
                self._console.print(part)

    def card(self, card: Card | None) -> Text:
        if card is None:
            return Text()
        rank, suit = str(card)[0], str(card)[1]
        face = rank.replace("T", "10") + (card.suit.symbol if self._has_symbols else suit)
        return Text(face, _SUIT_STYLES[card.suit])

    def cards(self, cards: Iterable[Card], playable: Sequence[Card] = ()) -> Text:
        """Spades first and high cards first, with the playable ones in brackets."""
        return Text(" ").join(
            Text.assemble("[", self.card(card), "]", style="bold")
            if card in playable
            else self.card(card)
            for card in sorted(cards, reverse=True)
        )

    def heading(self, position: Round | View) -> Text:
        cards, rounds = position.hand_size, len(position.rules.hand_sizes)
        trumps = Text(f"{position.trump} are trumps" if position.trump else "no trumps")
        if position.turned:
            is_dealers = position.rules.dealer_holds_turned(cards)
            how = " shown by the dealer)" if is_dealers else " turned)"
            trumps = Text.assemble(trumps, " (", self.card(position.turned), how)
        start = f"Round {position.round_index + 1} of {rounds}: {cards} card{'s' * (cards > 1)}, "
        sealed = position.rules.bidding == "sealed" and None in position.bids
        return Text.assemble(start, trumps, "; bids are sealed" * sealed, style="bold")

    def seats(
        self,
        position: Round | View,
        names: Sequence[str],
        totals: Sequence[int],
        to_act: int | None,
    ) -> Table:
        """Give a table with a row for each seat, in the order of the bidding."""
        players, plays, trick = position.rules.players, position.plays, position.trick
        last = plays[: len(plays) - len(trick)][-players:]
        table = Table(box=None, padding=(0, 1))
        table.add_column(max_width=2)
        table.add_column("Player", max_width=30, no_wrap=True, overflow="ellipsis")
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
            cells: list[Text | str] = [
                ">" if seat == to_act else " ",
                Text(printable(names[seat])[:21] + " (dealer)" * (seat == position.dealer)),
                "" if bid is None else str(bid),
                "" if bid is None else str(position.tricks_won[seat]),
                str(totals[seat]),
                Text.assemble(" ", self._in_trick(trick, seat, position.trump, False)),
            ]
            if has_last_trick:
                cells.append(self._in_trick(last, seat, position.trump, True))
            if any(shown):
                cells.append(self.cards(shown[seat]))
            table.add_row(*cells)
        return table

    def _in_trick(
        self, trick: Sequence[Play], seat: int, trump: Suit | None, is_over: bool
    ) -> Text:
        if seat not in dict(trick):
            return Text()
        notes = ["led"] * (seat == trick[0][0]) + ["won"] * (
            is_over and seat == trick_winner(trick, trump)
        )
        return Text.assemble(self.card(dict(trick)[seat]), (" " + ", ".join(notes), "dim"))
