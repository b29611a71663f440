"""The name of an information set."""

from ..engine.cards import cards_text
from ..engine.view import View


def information_state(view: View) -> str:
    """All that a seat knows of its round. Seats go by the order of bidding, so any may deal.

    Policies are stored under these names, so they must not change.
    """
    order = view.rules.bidding_order(view.dealer)
    is_cut = view.rules.no_stock_trump == "cut" and view.rules.deals_whole_deck(view.hand_size)
    parts = {
        "place": order.index(view.seat) + 1,
        "hand": cards_text(view.hand),
        "sees": cards_text(card for seat in order for card in view.shown[seat]),
        "turned": view.turned,
        "cut": view.trump if is_cut else None,
        "bids": " ".join(str(view.bids[seat]) for seat in order if view.bids[seat] is not None),
        "played": cards_text(card for _, card in view.plays),
    }
    return "; ".join(f"{name} {value}" for name, value in parts.items() if value)
