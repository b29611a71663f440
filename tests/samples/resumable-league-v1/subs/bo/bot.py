class Bot:
    def bid(self, view):
        return view.legal_bids[-1]

    def play(self, view):
        return view.legal_cards[0]
