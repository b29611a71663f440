"""A bot that plays as a good player would explain it. Start reading at `bid` and `play`.

It rests on two estimates for each card: its chance of winning this trick, and its chance of
winning a later one if it is kept. The bot bids by adding up its cards' chances. It then plays
the card that brings the tricks that it expects closest to the tricks that it wants.

To ruff is to play a trump on another suit. To duck is to lose a trick on purpose.
"""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from math import comb, fsum, prod

from ascenseur import Card, Suit, View

# These numbers, like the bot's own parameters, were set by trial.
RANKS_PER_TRICK = 100  # between cards with equal chances, each rank counts for 1/100 of a trick
WINNER_TOO_MANY = 1.5  # how much a winner in hand is feared, once this trick makes the bid
DUCKING_FIRST = 8  # losing this trick matters so many times more than losing a later one
BEST_RUFFER = 1.5  # how much more often the highest trump ruffs than a middling one
USUAL_OPPONENTS = 3  # the parameter `ruff` is the chance against this many opponents
SUIT_NEVER_LED = 0.75  # the chance that another seat leads another suit, in a one-card round
MOST_GREED = 4 / 3  # so that one wild bid does not count for too much


@dataclass
class TextbookBot:
    """This bot counts its tricks, wins cheaply while it needs them, and then ducks high."""

    guard: float = 0.5  # the chance that a low card draws a higher one from an opponent
    ruff: float = 0.45  # the chance that a middling trump wins by ruffing, at four seats
    eager: float = 0.6  # the chance that a seat that wants tricks takes one when it can
    thrift: float = 0.7  # what a trick later is worth, beside one now
    trump: float = 0.2  # how much it prefers to keep a trump while it needs tricks
    short: float = 0.06  # how much it prefers to play from a short suit, for each card
    spare: float = 0.6  # it leads to lose once it expects this many tricks too many

    def bid(self, view: View) -> int:
        """Make the bid that pays best on average. Only an exact bid scores well, so odds matter."""
        if view.hand:
            chances = self.count_tricks(view, Unseen(view))
            odds = odds_of_each_total(chances.values())
        else:
            odds = odds_of_each_total([guess_blind(view)])
        return max(view.legal_bids, key=lambda bid: expected_points(view, bid, odds))

    def play(self, view: View) -> Card:
        """Play the card with the most merit. A card spent now cannot win later, so weigh both."""
        if len(view.legal_cards) == 1:
            return view.legal_cards[0]
        unseen = Unseen(view)
        chances = self.count_tricks(view, unseen)
        wanted = tricks_wanted(view)
        surplus = fsum(chances.values()) - wanted  # expected tricks beyond the wanted tricks

        merits = {}
        for card in view.legal_cards:
            now = self.chance_now(view, unseen, card)
            later = chances[card] + card.rank / RANKS_PER_TRICK
            if wanted == 0:
                merit = self.duck_high(now, later)
            elif self.should_win(view, surplus):
                makes_the_bid = wanted == 1 and bool(view.trick)
                merit = self.win_cheaply(now, later, makes_the_bid)
            else:
                merit = self.keep_an_exit(now, later, surplus)
            merits[card] = merit + self.shape_the_hand(view, card, wanted)
        return max(merits, key=lambda card: merits[card])

    # Choosing a card

    def should_win(self, view: View, surplus: float) -> bool:
        """Try to win while short of tricks. A leader is keener, as the lead may not come back."""
        if view.trick:
            return surplus < 0
        return surplus < self.spare

    def win_cheaply(self, now: float, later: float, makes_the_bid: bool) -> float:
        """Win with the card that will be missed least, as the better ones can win again."""
        missed = later
        if makes_the_bid:  # after this trick a winner is a danger, so it is good to spend it
            missed *= 1 - WINNER_TOO_MANY * now
        return now - self.thrift * missed

    def duck_high(self, now: float, later: float) -> float:
        """Lose this trick with the highest card that can, as it might win an unwanted one later."""
        return later / DUCKING_FIRST - now

    def keep_an_exit(self, now: float, later: float, surplus: float) -> float:
        """Spend high cards until the count is right, and keep low ones to lose the lead with."""
        # Playing the card gives up its `later` chance, and winning this trick adds a whole one.
        off_if_it_wins = abs(surplus - later + 1)
        off_if_it_loses = abs(surplus - later)
        return -now * off_if_it_wins - (1 - now) * off_if_it_loses

    def shape_the_hand(self, view: View, card: Card, wanted: int) -> float:
        """Empty a short suit, to ruff or discard on it. Keep trumps only while tricks are due."""
        merit = -self.short * len(view.in_suit(card.suit))
        if card.suit != view.trump:
            return merit
        if wanted:
            return merit - self.trump
        return merit + self.trump

    # A card's chance of this trick

    def chance_now(self, view: View, unseen: "Unseen", card: Card) -> float:
        """Give a card's chance of this trick. It must be the best so far, and then stay so."""
        if not view.would_win(card):
            return 0.0
        can_beat, can_ruff = threats_to(view, unseen, card)
        chance = 1.0
        for seat in seats_still_to_play(view):
            # A seat that has its bid stays under if it can. It must win only if it has no choice.
            tries = self.eager if view.tricks_needed_by(seat) else 0.0
            plays_higher = tries + (1 - tries) / len(view.hand)
            chance *= 1 - can_beat * plays_higher - can_ruff * tries
        return chance

    # A card's chance of a later trick

    def count_tricks(self, view: View, unseen: "Unseen") -> dict[Card, float]:
        """Give each card's chance of a trick. A trump may also ruff, and others may be ruffed."""
        greed = greed_of_the_others(view)
        gets_led = chance_suit_is_led(view)
        chances = {}
        for card in view.hand:
            own = view.in_suit(card.suit)
            guards = own.index(card)  # my lower cards of its suit
            higher = unseen.above(card)
            chance = chance_to_be_best(higher, guards, unseen.in_hands, unseen.count, self.guard)
            if card.suit == view.trump:
                chance += (1 - chance) * self.chance_to_ruff(view, unseen, card)
            else:
                turns = len(own) - guards  # leads of its suit, as my higher cards go first
                chance *= chance_unruffed(view, unseen, card.suit, turns) * gets_led
            chances[card] = mind_the_bids(chance, greed)
        return chances

    def chance_to_ruff(self, view: View, unseen: "Unseen", trump: Card) -> float:
        """Count on a small trump to ruff sometimes: more often if it is high and rivals are few."""
        share_above = unseen.above(trump) / (unseen.of_suit(trump.suit) + 1)
        height = BEST_RUFFER - share_above
        has_time = 1 - 1 / len(view.hand)  # a longer hand has more tricks in which to ruff
        opponents = view.rules.players - 1
        return min(self.ruff * height * has_time * USUAL_OPPONENTS / opponents, 1)


class Unseen:
    """This counts the cards that are still out, as a good player does: only they can beat mine."""

    def __init__(self, view: View) -> None:
        self.count = len(view.unseen)
        self.in_a_hand = len(view.hand)  # each opponent holds about as many as I do
        self.in_hands = self.in_a_hand * (view.rules.players - 1)  # the rest were never dealt
        self.by_suit: list[list[Card]] = [[], [], [], []]
        for card in view.unseen:
            self.by_suit[card.suit].append(card)

    def of_suit(self, suit: Suit | None) -> int:
        """Count the unseen cards of a suit. The suit None, for no trumps, has no cards."""
        return 0 if suit is None else len(self.by_suit[suit])

    def above(self, card: Card) -> int:
        """Count the higher unseen cards of a card's suit. A card with none above it is a winner."""
        rivals = self.by_suit[card.suit]
        return len(rivals) - bisect(rivals, card)  # they are sorted, and `bisect` counts the lower

    def chance_of_none(self, cards: int) -> float:
        """Give the chance that one opponent holds none of so many particular `cards`."""
        return chance_to_hold(0, cards, self.in_a_hand, self.count)


# Bidding


def odds_of_each_total(chances: Iterable[float]) -> list[float]:
    """Give the chances of 0, 1, 2... tricks. Two even chances are not one sure trick."""
    odds = [1.0]
    for wins in chances:
        with_this_card = [0.0] * (len(odds) + 1)
        for tricks, chance in enumerate(odds):
            with_this_card[tricks] += chance * (1 - wins)
            with_this_card[tricks + 1] += chance * wins
        odds = with_this_card
    return odds


def expected_points(view: View, bid: int, odds: list[float]) -> float:
    """Give what a bid pays on average. Tables score differently, so ask the rules."""
    pays = view.rules.points_in_round(view.hand_size)[bid]
    return fsum([chance * pays[tricks] for tricks, chance in enumerate(odds)])


def guess_blind(view: View) -> float:
    """Give the chance of a trick in a blind round, where any unseen card may be mine."""
    others = [card for cards in view.shown for card in cards]
    leader = view.rules.opening_leader(view.dealer, view.bids)
    candidates = list(view.unseen)
    if view.turned and not candidates:  # the whole deck is dealt, and my card was shown for trumps
        candidates.append(view.turned)
    wins = 0
    for mine in candidates:
        led = mine if leader == view.seat else view.shown[leader][0]
        if best_card([mine, *others], led.suit, view.trump) == mine:
            wins += 1
    return wins / len(candidates)


def best_card(cards: list[Card], led: Suit, trump: Suit | None) -> Card:
    """Give the card that takes a trick: the highest trump, or else the highest of the suit led."""
    return max(cards, key=lambda card: (card.suit == trump, card.suit == led, card.rank))


# Reading the table


def tricks_wanted(view: View) -> int:
    """Say how many more tricks to aim for. Past the bid, some scorings still pay for each one."""
    won = view.tricks_won[view.seat]
    needed = view.tricks_needed
    pays = view.rules.points_in_round(view.hand_size)[won + needed]
    most = min(max(needed, 0) + 1, view.hand_size - won)
    # Where two aims pay the same, it plays for its bid.
    return max(range(most + 1), key=lambda more: (pays[won + more], more == needed))


def greed_of_the_others(view: View) -> float:
    """Compare the tricks that the others want with their share. High bids show good cards."""
    fair_share = len(view.hand) / view.rules.players
    wants = []
    for seat, bid in enumerate(view.bids):
        wants.append(fair_share if bid is None else max(view.tricks_needed_by(seat), 0))
    others_want = fsum(wants) - wants[view.seat]
    others_share = len(view.hand) - fair_share
    # A trick is added to each side, so that short hands do not give extreme ratios.
    return min((others_want + 1) / (others_share + 1), MOST_GREED)


def mind_the_bids(chance: float, greed: float) -> float:
    """Lower a card's chance if the others are greedy, and raise it if they are modest."""
    return chance / (chance + (1 - chance) * greed * greed)


def seats_still_to_play(view: View) -> list[int]:
    """List the seats that play after mine in this trick. Only they can still take it from me."""
    players = view.rules.players
    return [(view.seat + steps) % players for steps in range(1, players - len(view.trick))]


def threats_to(view: View, unseen: Unseen, card: Card) -> tuple[float, float]:
    """Give the chances that one opponent can beat a winning card: in the suit led, or by a ruff."""
    led = view.trick[0][1].suit if view.trick else card.suit
    if card.suit != led:  # it is a ruff, so only a higher ruff beats it
        higher = 0
        trumps = unseen.above(card)
    else:
        higher = unseen.above(card)
        trumps = 0 if led == view.trump else unseen.of_suit(view.trump)
    has_higher = 1 - unseen.chance_of_none(higher)
    has_trump = 1 - unseen.chance_of_none(trumps)
    is_void = unseen.chance_of_none(unseen.of_suit(led))
    return has_higher, is_void * has_trump


def chance_suit_is_led(view: View) -> float:
    """Give the chance that a suit of mine is ever led. In a short hand, even an ace may not win."""
    if not view.plays and view.seat == view.rules.opening_leader(view.dealer, view.bids):
        return 1.0
    return 1 - SUIT_NEVER_LED / len(view.hand)


def chance_unruffed(view: View, unseen: Unseen, suit: Suit, turns: int) -> float:
    """Give the chance that nobody ruffs when `suit` is led for the `turns`-th time."""
    runs_out = chance_of_fewer(turns, unseen.of_suit(suit), unseen.in_a_hand, unseen.count)
    has_trump = 1 - unseen.chance_of_none(unseen.of_suit(view.trump))
    opponents = view.rules.players - 1
    return prod([1 - runs_out * has_trump] * opponents)


# The odds of a deal. The same few questions keep coming, so `cache` remembers the answers.


@cache
def chance_to_be_best(higher: int, guards: int, dealt: int, unseen: int, draws: float) -> float:
    """Give the chance that a card outlasts the higher ones. A king needs a low card beside it.

    Args:
        higher: How many unseen cards of its suit are higher.
        guards: My low cards of that suit. One must draw out each higher card that was dealt.
        dealt: How many of the unseen cards are in other hands.
        unseen: How many cards I have not seen.
        draws: The chance that a guard draws one out.

    Returns:
        The chance that no higher card is left.
    """
    # This sums the chance that `out` higher cards were dealt, times `draws` to the power of `out`.
    chance = 0.0
    for out in range(guards, -1, -1):
        chance = chance * draws + chance_to_hold(out, higher, dealt, unseen)
    return chance


@cache
def chance_of_fewer(limit: int, cards: int, held: int, unseen: int) -> float:
    """Give the chance that a hand of `held` has fewer than `limit` of some particular `cards`."""
    return fsum(chance_to_hold(count, cards, held, unseen) for count in range(limit))


@cache
def chance_to_hold(count: int, cards: int, held: int, unseen: int) -> float:
    """Give the chance that a hand has an exact number of some particular cards.

    Args:
        count: That number.
        cards: How many such cards there are.
        held: The size of the hand.
        unseen: The number of places, in each of which such a card is as likely to be.

    Returns:
        The chance.
    """
    if count > cards:
        return 0.0
    held = min(held, unseen)
    ways = comb(held, count) * comb(unseen - held, cards - count)
    return ways / comb(unseen, cards)
