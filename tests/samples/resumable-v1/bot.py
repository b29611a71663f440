from level import LEVEL


class Bot:
    def __init__(self, step=1):
        self.step = step

    def bid(self, view):
        return view.legal_bids[self.step * LEVEL % len(view.legal_bids)]

    def play(self, view):
        return view.legal_cards[0]
