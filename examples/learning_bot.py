"""A bot that learns its opponents' habits over a long schedule.

`textbook` believes every bid: a low one means poor cards. This one notes how far each seat's bids
are from the tricks that it goes on to take, and hears later bids with that much allowed for.
"""

from collections import Counter

import ascenseur as asc

DOUBT = 20  # the cards that a seat must be seen to play before half its habit is believed


class Learner:
    """Each seat of each game gets a new instance, so what it learns lasts for one game."""

    def __init__(self) -> None:
        self.textbook = asc.load_bot("textbook")
        self.overbid: Counter[int] = Counter()  # by seat
        self.cards_seen = 0

    def round_over(self, view: asc.View) -> None:
        self.cards_seen += view.hand_size
        for seat, (bid, won) in enumerate(zip(view.bids, view.tricks_won, strict=True)):
            self.overbid[seat] += (bid or 0) - won

    def bid(self, view: asc.View) -> int:
        return int(self.textbook.bid(self.as_meant(view)))

    def play(self, view: asc.View) -> asc.Card:
        return asc.Card(self.textbook.play(view))

    def as_meant(self, view: asc.View) -> asc.View:
        """The view, with each opponent's bid corrected by its habit."""
        bids = list(view.bids)
        for seat, bid in enumerate(view.bids):
            if bid is not None and seat != view.seat:
                habit = self.overbid[seat] / (self.cards_seen + DOUBT) * view.hand_size
                bids[seat] = max(bid - round(habit), 0)
        return view._replace(bids=tuple(bids))


if __name__ == "__main__":
    rules = asc.Rules(schedule=[5] * 60)
    timid = "heuristic:bidder=zero"  # bids nothing, whatever it holds
    for bot in ("textbook", Learner):
        print(asc.edge(bot, timid, rules, games=24, seed=1))
