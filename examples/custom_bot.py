"""A plain Python bot, entered in a tournament."""

import ascenseur as asc


class TrumpCounter:
    """Bids its high trumps and aces, then plays high while it needs tricks and low after."""

    def bid(self, view: asc.View) -> int:
        winners = sum(
            card.rank == asc.Rank.ACE or (card.suit == view.trump and card.rank >= asc.Rank.NINE)
            for card in view.hand
        )
        return min(view.legal_bids, key=lambda bid: abs(bid - winners))

    def play(self, view: asc.View) -> asc.Card:
        choose = min if view.tricks_won[view.seat] == view.bids[view.seat] else max
        return choose(view.legal_cards, key=lambda card: (card.suit == view.trump, card.rank))


if __name__ == "__main__":
    print(asc.run_tournament([TrumpCounter, "heuristic", "random"], games=200, seed=1))
