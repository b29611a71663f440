class Bot:
    def bid(self, view):
        return view.legal_bids[0]

    def play(self, view):
        return view.legal_cards[0]
