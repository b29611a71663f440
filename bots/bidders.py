"""Classic ways to bid, as baselines and as examples. An estimate becomes the nearest legal bid."""

from ascenseur import Rank, View

_TWO = 2  # the face value of the lowest rank, which is numbered 0
_USUAL_PLAYERS = 4


def zero(view: View) -> float:
    """Always bids nothing."""
    return 0


def fair_share(view: View) -> float:
    """Bids an equal share of the tricks, whatever the cards."""
    return view.hand_size / view.rules.players


def aces_and_trumps(view: View, high: int = 10) -> float:
    """Counts a trick for each ace, and for each trump from `high` up."""
    return sum(
        card.rank == Rank.ACE or (card.suit == view.trump and card.rank + _TWO >= high)
        for card in view.hand
    )


def point_count(view: View, points_a_trick: float = 8.0, trump_length: float = 0.45) -> float:
    """Counts high-card points (ace 4, king 3, queen 2, jack 1) and the length of the trumps."""
    points = sum(max(card.rank - Rank.TEN, 0) for card in view.hand)
    trumps = sum(card.suit == view.trump for card in view.hand)
    tricks = points / points_a_trick + trump_length * trumps
    return tricks * _USUAL_PLAYERS / view.rules.players
