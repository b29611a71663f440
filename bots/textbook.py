"""A bot that plays as a good player would explain it. Start reading at `bid` and `play`."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import comb, fsum, prod

from ascenseur import Card, Suit, View


@dataclass
class TextbookBot:
    """Counts its tricks, wins cheaply while it needs them, and ducks high once it has them."""

    guard: float = 0.5  # the chance that a low card draws a higher one from an opponent
    ruff: float = 0.45  # the chance that a middling trump wins by ruffing, at four seats
    eager: float = 0.6  # the chance that a seat that wants tricks takes one when it can
    thrift: float = 0.7  # what a trick later is worth, beside one now
    trump: float = 0.2  # how much it prefers to keep a trump while it needs tricks
    short: float = 0.06  # how much it prefers to play from a short suit, for each card
    spare: float = 0.6  # it leads to lose once it expects this many tricks too many

    def bid(self, view: View) -> int:
        """Work out the chance of each number of tricks, and bid what pays best on average."""
        chances = self.count_tricks(view).values() if view.hand else [guess_blind(view)]
        odds = [1.0]  # odds[n] is the chance that the cards so far take n tricks
        for win in chances:  # each card either adds a trick or does not
            odds = [a * (1 - win) + b * win for a, b in zip([*odds, 0], [0, *odds], strict=True)]
        pays = view.rules.points_in_round(view.hand_size)  # [bid][tricks]

        def expected_points(bid: int) -> float:
            return fsum(chance * pays[bid][tricks] for tricks, chance in enumerate(odds))

        return max(view.legal_bids, key=expected_points)

    def play(self, view: View) -> Card:
        """Weigh each card's chance of a trick now against its chance of one later."""
        if len(view.legal_cards) == 1:
            return view.legal_cards[0]
        chances, needs = self.count_tricks(view), tricks_wanted(view)
        spare = fsum(chances.values()) - needs  # the tricks that it expects beyond its bid

        def merit(card: Card) -> float:
            now, later = self.chance_now(view, card), chances[card] + card.rank / 100
            if not needs:
                return self.duck_high(now, later)
            if spare < (0 if view.trick else self.spare):
                return self.win_cheaply(now, later, needs == 1 and bool(view.trick))
            return self.keep_an_exit(now, later, spare)

        return max(view.legal_cards, key=lambda c: merit(c) + self.shed_danger(view, c, needs))

    def win_cheaply(self, now: float, later: float, makes_the_bid: bool) -> float:
        """Short of tricks, win with the card that will be missed least."""
        missed = later * (1 - 1.5 * now * makes_the_bid)  # after that, a winner is a danger
        return now - self.thrift * missed

    def duck_high(self, now: float, later: float) -> float:
        """With the bid made, lose this trick, and with the card likeliest to win another."""
        return later / 8 - now

    def keep_an_exit(self, now: float, later: float, spare: float) -> float:
        """With tricks to spare, spend high cards until the count is right. The low ones lose."""
        return -now * abs(spare - later + 1) - (1 - now) * abs(spare - later)

    def shed_danger(self, view: View, card: Card, needs: int) -> float:
        """Empty a short suit, to ruff or discard on it. Keep trumps only while tricks are due."""
        trump = self.trump * (card.suit == view.trump)
        return (-trump if needs else trump) - self.short * len(in_suit(view.hand, card.suit))

    def count_tricks(self, view: View) -> dict[Card, float]:
        """Each card's chance of a trick. A high card needs low ones to outlast those above it."""
        pool, size, others = unseen(view), len(view.hand), view.rules.players - 1
        chances = {}
        leads = not view.plays and view.seat == view.rules.opening_leader(view.dealer, view.bids)
        for card in view.hand:
            rivals, own = in_suit(pool, card.suit), in_suit(view.hand, card.suit)
            higher = sum(rival > card for rival in rivals)
            guards = own.index(card)  # my lower cards of its suit
            top = 0.0  # the chance that it becomes the best card of its suit
            for out in range(guards, -1, -1):  # each higher card that is out takes a guard
                top = top * self.guard + dealt(out, higher, others * size, len(pool))
            if card.suit == view.trump:  # a small one may still ruff
                height = 1.5 - higher / (len(rivals) + 1)
                top += (1 - top) * min(self.ruff * height * (1 - 1 / size) * 3 / others, 1)
            else:  # it may be ruffed, and in a short hand its suit may never be led
                rounds = range(len(own) - guards)  # of its suit, until it is played
                void = fsum(dealt(held, len(rivals), size, len(pool)) for held in rounds)
                ruffs = void * (1 - dealt(0, len(in_suit(pool, view.trump)), size, len(pool)))
                top *= prod([1 - ruffs] * others) * (1 if leads else 1 - 0.75 / size)
            chances[card] = mind_the_bids(view, top)
        return chances

    def chance_now(self, view: View, card: Card) -> float:
        """The chance that it wins this trick. Seats that want no more tricks try to stay under."""
        trick, pool, size = [*(c for _, c in view.trick), card], unseen(view), len(view.hand)
        better = [other for other in pool if winner(view, [*trick, other]) == other]
        higher, chance = len(in_suit(better, trick[0].suit)), float(winner(view, trick) == card)
        void = dealt(0, len(in_suit(pool, trick[0].suit)), size, len(pool))
        beats, ruffs = (1 - dealt(0, n, size, len(pool)) for n in (higher, len(better) - higher))
        for steps in range(1, view.rules.players - len(view.trick)):
            seat = (view.seat + steps) % view.rules.players
            keen = self.eager * (view.bids[seat] != view.tricks_won[seat])
            chance *= 1 - beats * (keen + (1 - keen) / size) - void * ruffs * keen
        return chance


def mind_the_bids(view: View, chance: float) -> float:
    """Opponents who bid more than their share hold better cards, so lower a card's chance."""
    fair, seats = len(view.hand) / view.rules.players, zip(view.bids, view.tricks_won, strict=True)
    wants = [fair if bid is None else max(bid - won, 0) for bid, won in seats]
    greed = min((fsum(wants) - wants[view.seat] + 1) / (len(view.hand) - fair + 1), 4 / 3)
    # The cap above keeps one wild bid from counting for too much.
    return chance / (chance + (1 - chance) * greed * greed)


def tricks_wanted(view: View) -> int:
    """How many more tricks to aim for. Past the bid, that is one if the scoring pays for it."""
    bid, won = view.bids[view.seat] or 0, view.tricks_won[view.seat]
    pays = view.rules.points_in_round(view.hand_size)[bid][won : max(bid, won) + 2]
    return max(range(len(pays)), key=lambda more: (pays[more], more == bid - won))


def guess_blind(view: View) -> float:
    """In a blind round any unseen card may be mine, so count those that would take the trick."""
    lead, pool = view.shown[view.rules.opening_leader(view.dealer, view.bids)], unseen(view)
    return sum(winner(view, [*lead, c, *sum(view.shown, ())]) == c for c in pool) / len(pool)


def winner(view: View, trick: list[Card]) -> Card:
    return max(trick, key=lambda c: (c.suit == view.trump, c.suit == trick[0].suit, c.rank))


def unseen(view: View) -> set[Card]:
    seen = view.hand, [card for _, card in view.plays], [view.turned], *view.shown
    return set(view.rules.cards).difference(*seen)


def in_suit(cards: Iterable[Card], suit: Suit | None) -> list[Card]:
    return [card for card in cards if card.suit == suit]


def dealt(exactly: int, wanted: int, held: int, pool: int) -> float:
    """The chance that `held` cards from a `pool` include `exactly` so many `wanted` ones."""
    held = min(held, pool)
    ways = comb(held, exactly) * comb(pool - held, wanted - exactly) if exactly <= wanted else 0
    return ways / comb(pool, wanted)
