"""`textbook` with one fault planted, for each kind of mistake that `diagnose` knows."""

from typing import Any

from ascenseur.bots.textbook import TextbookBot

from ascenseur import Card, View


def _follows(view: View) -> bool:
    return bool(view.trick) and view.legal_cards[0].suit == view.trick[0][1].suit


def _by_rank(view: View) -> list[Card]:
    return sorted(view.legal_cards, key=lambda card: (card.suit == view.trump, card.rank))


class CountsKingsTwice(TextbookBot):  # type: ignore[misc]
    kind = "overbid"

    def bid(self, view: View) -> int:
        bid: int = super().bid(view)
        has_king = any(str(card)[0] == "K" for card in view.hand)
        return bid + 1 if has_king and bid + 1 in view.legal_bids else bid


class NeverBidsAboveTwo(TextbookBot):  # type: ignore[misc]
    kind = "underbid"

    def bid(self, view: View) -> int:
        most = min(super().bid(view), 2)
        return min(view.legal_bids, key=lambda bid: abs(bid - most))


class LeadsHighWithTheBidMade(TextbookBot):  # type: ignore[misc]
    kind = "leading, ducking"

    def play(self, view: View) -> Card:
        return (
            _by_rank(view)[-1] if not view.trick and view.tricks_needed == 0 else super().play(view)
        )


class FollowsLowWhileShort(TextbookBot):  # type: ignore[misc]
    kind = "following, needing tricks"

    def play(self, view: View) -> Card:
        return (
            _by_rank(view)[0] if _follows(view) and view.tricks_needed > 0 else super().play(view)
        )


class FollowsHighWithTheBidMade(TextbookBot):  # type: ignore[misc]
    kind = "following, ducking"

    def play(self, view: View) -> Card:
        return (
            _by_rank(view)[-1] if _follows(view) and view.tricks_needed == 0 else super().play(view)
        )


class NeverRuffs(TextbookBot):  # type: ignore[misc]
    kind = "ruffing or discarding, needing tricks"

    def play(self, view: View) -> Card:
        card: Card = super().play(view)
        is_ruff = view.trick and not _follows(view) and card.suit == view.trump
        return _by_rank(view)[0] if is_ruff else card


class AlwaysRuffs(TextbookBot):  # type: ignore[misc]
    kind = "ruffing or discarding, ducking"

    def play(self, view: View) -> Card:
        highest = _by_rank(view)[-1]
        can_ruff = view.trick and not _follows(view) and highest.suit == view.trump
        return highest if can_ruff and view.tricks_needed == 0 else super().play(view)


FAULTS: tuple[Any, ...] = (
    CountsKingsTwice,
    NeverBidsAboveTwo,
    LeadsHighWithTheBidMade,
    FollowsLowWhileShort,
    FollowsHighWithTheBidMade,
    NeverRuffs,
    AlwaysRuffs,
)
