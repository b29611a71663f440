"""The rules in force at a table: the classic game and its house rules."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import cache, lru_cache
from itertools import islice
from typing import Any, ClassVar, Literal, Never, cast

import attrs

from ..errors import BadInput, as_whole, one_of, shown, truth_value, whole_number
from .cards import DECK, FULL_DECK, Card, Suit, mask_of
from .house_rules import (
    CHOICES,
    LISTED_TRUMPS,
    ROTATION,
    SCHEDULES,
    TRUMP_RULES,
    Bidding,
    Duty,
    FirstBidder,
    FirstLeader,
    ListedTrump,
    NoStockTrump,
    RoundsTrump,
    Schedule,
    TrumpLead,
    TrumpRule,
    checked_choices,
    refuse_larger_deck,
    refuse_unplayed,
)
from .scoring import (
    MAX_HAND,
    SCORINGS,
    GivenScoring,
    PointsTable,
    Scoring,
    TablesByHandSize,
    checked_scoring,
)

MIN_PLAYERS = 2
MAX_PLAYERS = 8
MAX_ROUNDS = 1_000
SMALLEST_DECK = 8
USUAL_PEAK = 10  # the default largest hand, unless the deck is too small for it
_MOST_LISTED = 20  # a description of the rules lists at most this many hand sizes or trumps
_SHORT_DECKS = {
    size: tuple(card for card in DECK if card.rank >= (FULL_DECK - size) // len(Suit))
    for size in range(SMALLEST_DECK, FULL_DECK + 1, len(Suit))
}
_DECK_MASKS = {size: mask_of(cards) for size, cards in _SHORT_DECKS.items()}
_SUITS_BY_NAME = {str(suit): suit for suit in Suit}
_CLASSIC_VALUES = {"deck": FULL_DECK} | {name: choice.classic for name, choice in CHOICES.items()}


@attrs.frozen(init=False)
class Rules:
    """The rules at a table. `Rules(players=n)` is the classic game.

    Whatever depends on a rule asks here, or in the compiled twin, `batch/rules.py`.

    Args:
        players: The number of seats, from 2 to 8.
        peak: The largest hand, or "max". By default it is 10, or as many as fit.
        schedule: "up-down", "down-up", "up", "down", or the hand sizes themselves.
        trump: "turned", "rotating", "none" or a suit. Or a list with an entry for each round, which
            repeats.
        no_trump_peak: Whether the largest hands have no trumps. By default they have none if
            the schedule is named, trumps are turned and `no_stock_trump` is not asked for.
        no_stock_trump: How trumps are set in a round that would turn a card, but deals them all.
            It is "none", "cut" or "dealer-card".
        hook: Whether the last bidder may not make the bids add up to the hand size, or the
            smallest hand size at which that is so. By default it is on, unless bids are sealed.
        scoring: A name, dials, a table by bid and tricks, or a function of those.
        deck: The number of cards, from 8 to 52 in fours.
        bidding: Whether bids are made aloud "in-turn", or "sealed".
        blind: Whether a one-card round is bid seeing every card but one's own.
        first_bidder: Who bids first: the seat "left" of the dealer, or the "dealer".
        first_leader: Who leads to the first trick: "left", "dealer", "opposite" or
            "highest-bidder".
        duty: What a player must do if they can: only "follow" suit, also "trump", or also "beat".
        trump_lead: When a trump may be led: at "any" time, once trumps are "broken", or "last".
        **unplayed: Any other name is refused, with the reason or the nearest name that is known.

    Raises:
        BadInput: A value is unknown, or two of them do not go together.

    Attributes:
        hand_sizes: The cards in a hand, in each round of a game.
    """

    MOST_PLAYERS: ClassVar[int] = MAX_PLAYERS
    LONGEST_HAND: ClassVar[int] = MAX_HAND

    players: int
    peak: int | None
    schedule: Schedule | tuple[int, ...]
    trump: TrumpRule | tuple[ListedTrump, ...]
    no_trump_peak: bool
    hook: bool | int
    scoring: Scoring = attrs.field(hash=False)  # caches hash the rules on every move
    deck: int
    bidding: Bidding
    blind: bool
    first_leader: FirstLeader
    duty: Duty
    trump_lead: TrumpLead
    no_stock_trump: NoStockTrump
    first_bidder: FirstBidder
    hand_sizes: tuple[int, ...] = attrs.field(init=False, repr=False, eq=False)

    def __init__(
        self,
        players: int = 4,
        *,
        peak: int | Literal["max"] | None = None,
        schedule: Schedule | Iterable[int] = "up-down",
        trump: TrumpRule | Suit | Iterable[ListedTrump | Suit | None] = "turned",
        no_trump_peak: bool | None = None,
        no_stock_trump: NoStockTrump = "none",
        hook: bool | int | None = None,
        scoring: GivenScoring = "classic",
        deck: int = FULL_DECK,
        bidding: Bidding = "in-turn",
        blind: bool = False,
        first_bidder: FirstBidder = "left",
        first_leader: FirstLeader = "left",
        duty: Duty = "follow",
        trump_lead: TrumpLead = "any",
        **unplayed: Never,
    ) -> None:
        for name in unplayed:
            refuse_unplayed(name)
            raise TypeError(f"Rules() got an unexpected keyword argument {name!r}")
        players = whole_number("players", players, MIN_PLAYERS, self.MOST_PLAYERS)
        deck = _checked_deck(deck)
        trump = _checked_trump(trump)
        choices = checked_choices(
            no_stock_trump=no_stock_trump,
            bidding=bidding,
            blind=blind,
            first_bidder=first_bidder,
            first_leader=first_leader,
            duty=duty,
            trump_lead=trump_lead,
        )
        most = self._most_cards(players, deck)
        if isinstance(schedule, str):
            schedule = cast(Schedule, one_of("schedule", schedule, SCHEDULES))
            peak = _checked_peak(peak, players, deck, most)
            sizes = _scheduled_sizes(schedule, peak)
        elif peak is None:
            sizes = _checked_sizes(schedule, players, deck, most)
            schedule = sizes
        else:
            raise BadInput("a list of hand sizes already sets the peak; leave one of the two out")
        if no_trump_peak is None:
            no_trump_peak = _default_no_trump_peak(schedule, trump, choices["no_stock_trump"])
        self.__attrs_init__(
            players=players,
            peak=peak,
            schedule=schedule,
            trump=trump,
            no_trump_peak=truth_value("no_trump_peak", no_trump_peak),
            hook=_checked_hook(hook, choices["bidding"]),
            scoring=checked_scoring(scoring, max(sizes), self.LONGEST_HAND),
            deck=deck,
            **choices,
        )
        object.__setattr__(self, "hand_sizes", sizes)

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An older pickle lacks the newer rules, and was played without them.
        for name, value in (_CLASSIC_VALUES | state).items():
            object.__setattr__(self, name, value)

    @staticmethod
    def _most_cards(players: int, deck: int) -> int:
        return min(deck // players, MAX_HAND)

    def __str__(self) -> str:
        parts = [f"{self.players} players", self._hands_in_words()]
        if self.trump != "turned":
            listed = (self.trump,) if isinstance(self.trump, str) else self.trump
            named = "/".join(listed[:_MOST_LISTED])
            parts.append("no trumps" if named == "none" else f"trumps {named}")
        by_default = _default_no_trump_peak(self.schedule, self.trump, self.no_stock_trump)
        if self.no_trump_peak != by_default:
            parts.append("no trumps at the peak" if self.no_trump_peak else "trumps at the peak")
        if self.hook is not True and self.bidding != "sealed":
            parts.append(f"hook from {self.hook} cards" if self.hook else "no hook")
        for name, value in self.variations.items():
            rule = name.replace("_", " ")
            parts.append(rule if value is True else f"{rule} {value}")
        parts.append(f"{self.scoring_name} scoring")
        return ", ".join(parts)

    def _hands_in_words(self) -> str:
        sizes = self.hand_sizes
        if isinstance(self.schedule, str):
            return f"{self.schedule} with a peak of {self.peak}"
        if len(sizes) <= _MOST_LISTED:
            return f"hands of {','.join(map(str, sizes))}"
        return f"{len(sizes)} rounds of {min(sizes)} to {max(sizes)} cards"

    @property
    def variations(self) -> dict[str, Any]:
        """The deck size and the house rules that differ from the classic game's, by name.

        Code that does not implement one of these variations must refuse the rules.
        """
        values = {name: getattr(self, name) for name in _CLASSIC_VALUES}
        return {name: value for name, value in values.items() if value != _CLASSIC_VALUES[name]}

    @property
    def cards(self) -> tuple[Card, ...]:
        """The deck. A short one lacks the lowest ranks."""
        return _SHORT_DECKS[self.deck]

    @property
    def deck_mask(self) -> int:
        """The deck, as a mask."""
        return _DECK_MASKS[self.deck]

    @property
    def largest_hand(self) -> int:
        """The most cards that can be dealt to each player, whatever the schedule."""
        return self._most_cards(self.players, self.deck)

    def dealer(self, round_index: int) -> int:
        """Give a round's dealer. The last seat deals first, and the deal passes to the left."""
        return (round_index - 1) % self.players

    def bidding_order(self, dealer: int) -> tuple[int, ...]:
        """Give the seats in the order in which they bid. The hook binds the last of them."""
        return _seats_from(dealer + self.steps_to_first_bidder, self.players)

    @property
    def steps_to_first_bidder(self) -> int:
        """How many seats to the dealer's left the first bidder sits."""
        return 0 if self.first_bidder == "dealer" else 1

    @property
    def steps_to_first_leader(self) -> int:
        """How many seats to the dealer's left the first leader sits, if all bids are equal."""
        match self.first_leader:
            case "left":
                return 1
            case "dealer":
                return 0
            case "opposite":
                return self.players // 2
            case "highest-bidder":
                return self.steps_to_first_bidder

    def is_blind(self, hand_size: int) -> bool:
        """Say whether, with hands of that size, each seat bids seeing every hand but its own."""
        return self.blind and hand_size == 1

    def bids_heard(self, seat: int, bids: tuple[int | None, ...]) -> tuple[int | None, ...]:
        """Give `bids`, which are by seat, with None for those that `seat` may not know."""
        if self.bidding == "sealed" and None in bids:
            return tuple(bid if bidder == seat else None for bidder, bid in enumerate(bids))
        return bids

    def opening_leader(self, dealer: int, bids: Sequence[int | None]) -> int:
        """Give the seat that leads to the first trick, as the `bids` by seat stand."""
        if self.first_leader == "highest-bidder":
            order = self.bidding_order(dealer)
            return max(order, key=lambda seat: bids[seat] or 0)  # the first among equals
        return (dealer + self.steps_to_first_leader) % self.players

    def trump_in(self, round_index: int) -> RoundsTrump:
        """Say how a round gets its trumps.

        Args:
            round_index: The round's number, from 0.

        Returns:
            "turned", "cut" or "dealer-card" if a card decides, and otherwise a suit's name or
            "none".
        """
        if self._is_no_trump_peak(round_index):
            return "none"
        if self.trump == "rotating":
            name = ROTATION[round_index % len(ROTATION)]
        elif isinstance(self.trump, tuple):
            name = self.trump[round_index % len(self.trump)]
        else:
            name = self.trump
        if name == "turned" and self.deals_whole_deck(self.hand_sizes[round_index]):
            return self.no_stock_trump
        return name

    def turns_card(self, round_index: int) -> bool:
        """Say whether that round turns the top card of the stock for trumps."""
        return self.trump_in(round_index) == "turned"

    def fixed_trump(self, round_index: int) -> Suit | None:
        """Give the suit that is trumps in a round however the cards fall, if there is one."""
        return _SUITS_BY_NAME.get(self.trump_in(round_index))

    def deals_whole_deck(self, hand_size: int) -> bool:
        """Say whether hands of that size leave no stock."""
        return hand_size * self.players == self.deck

    def dealer_holds_turned(self, hand_size: int) -> bool:
        """Say whether a card that is turned in a round of that size is one of the dealer's."""
        return self.no_stock_trump == "dealer-card" and self.deals_whole_deck(hand_size)

    @property
    def hook_from(self) -> int:
        """The smallest hand size at which the hook applies. With no hook, it exceeds any hand."""
        never = FULL_DECK + 1
        return min(int(self.hook), never) if self.hook else never

    def forbidden_bid(self, hand_size: int, others_bid: int) -> int | None:
        """Give the bid that the hook bars when the earlier bids add up to `others_bid`."""
        if hand_size >= self.hook_from and others_bid <= hand_size:
            return hand_size - others_bid
        return None

    def barred_bid(self, hand_size: int, dealer: int, bids: Sequence[int | None]) -> int | None:
        """Give the bid that the next seat may not make, after `bids` by seat, if there is one."""
        last_bidder = self.bidding_order(dealer)[-1]
        if bids.count(None) != 1 or bids[last_bidder] is not None:
            return None
        return self.forbidden_bid(hand_size, sum(filter(None, bids)))

    @property
    def scoring_name(self) -> str:
        """The scoring's name, or "custom"."""
        return self.scoring if isinstance(self.scoring, str) else "custom"

    @property
    def scores_by_hand_size(self) -> bool:
        """Whether the points depend on the hand size too."""
        return not isinstance(self.scoring, str | tuple) and self.scoring.uses_hand_size

    @property
    def largest_scored_hand(self) -> int:
        """The largest hand that the scoring covers. A table of points covers only so many."""
        if isinstance(self.scoring, TablesByHandSize):
            return len(self.scoring.tables)
        return len(self.scoring) - 1 if isinstance(self.scoring, tuple) else self.LONGEST_HAND

    @property
    def points_table(self) -> PointsTable:
        """Points as `[bid][tricks]`, for a scoring that does not use the hand size."""
        self.points(bid=0, tricks=0)  # this raises if the scoring needs the hand size
        return self.points_in_round(self.largest_scored_hand)

    def points(self, bid: int, tricks: int, hand_size: int | None = None) -> int:
        """Give the score for one seat's round.

        Args:
            bid: The seat's bid.
            tricks: The tricks that the seat took.
            hand_size: The cards dealt to each seat. Only some scorings need it.

        Returns:
            The points.

        Raises:
            BadInput: The scoring needs the hand size.
        """
        scoring = SCORINGS[self.scoring] if isinstance(self.scoring, str) else self.scoring
        if isinstance(scoring, tuple):
            return scoring[bid][tricks]
        if hand_size is None and self.scores_by_hand_size:
            raise BadInput("this scoring needs the hand size: points(bid, tricks, hand_size)")
        return scoring.points(int(bid), int(tricks), int(hand_size or 0))

    @lru_cache(maxsize=1024)  # noqa: B019
    def points_in_round(self, hand_size: int) -> PointsTable:
        """Give the points by `[bid][tricks]`, for all that can happen with `hand_size` cards."""
        counts = range(hand_size + 1)
        return tuple(tuple(self.points(bid, won, hand_size) for won in counts) for bid in counts)

    def lowest_points(self, hand_size: int) -> int:
        """Give the worst score possible in a round, which a bot gets for a fault."""
        return min(map(min, self.points_in_round(hand_size)))

    def points_range(self, hand_size: int) -> int:
        """Give how far the best score in a round is above the worst."""
        return max(map(max, self.points_in_round(hand_size))) - self.lowest_points(hand_size)

    def _is_no_trump_peak(self, round_index: int) -> bool:
        return self.no_trump_peak and self.hand_sizes[round_index] == max(self.hand_sizes)


class CardlessRules(Rules):
    """The rules of a game that is only scored here, so that no deck limits it."""

    MOST_PLAYERS = 12
    LONGEST_HAND = FULL_DECK

    @staticmethod
    def _most_cards(players: int, deck: int) -> int:
        return CardlessRules.LONGEST_HAND


def rules_or_classic(rules: Rules | None, players: int = 4) -> Rules:
    """Check the `rules` argument of a public function. None is the classic game for `players`."""
    if rules is None:
        return _classic(players)
    if not isinstance(rules, Rules) or isinstance(rules, CardlessRules):
        raise BadInput(f"rules must be a Rules, such as Rules(players=4), not {shown(rules)}")
    return rules


@cache
def _classic(players: int) -> Rules:
    """Give one shared `Rules` per table size. Caches match by identity faster than by equality."""
    return Rules(players=players)


@cache
def _seats_from(first: int, players: int) -> tuple[int, ...]:
    return (*range(first, players), *range(first))


def _checked_deck(deck: object) -> int:
    size = as_whole(deck)
    if size is None or size not in _SHORT_DECKS:
        refuse_larger_deck(size or 0, FULL_DECK)
        refuse_unplayed(deck if isinstance(deck, str) else "")
        raise BadInput(
            f"a deck has {SMALLEST_DECK} to {FULL_DECK} cards, in fours, not {shown(deck)}"
        )
    return size


def _checked_trump(trump: object) -> TrumpRule | tuple[ListedTrump, ...]:
    if isinstance(trump, str | Suit) or not isinstance(trump, Iterable):
        if isinstance(trump, str):
            refuse_unplayed(trump, f"unknown trump rule {shown(trump)}: ")
        name = str(trump) if isinstance(trump, Suit) else trump
        return cast(TrumpRule, one_of("trump rule", name, TRUMP_RULES))
    listed = list(islice(trump, MAX_ROUNDS + 1))
    if not 1 <= len(listed) <= MAX_ROUNDS or isinstance(trump, Mapping | Set):
        raise BadInput(f"a list of trumps must have from 1 to {MAX_ROUNDS:,} entries, in order")
    return tuple(_checked_listed_trump(entry) for entry in listed)


def _checked_listed_trump(entry: object) -> ListedTrump:
    name = str(entry) if isinstance(entry, Suit | None) else entry
    return cast(ListedTrump, one_of("entry in a list of trumps", name, LISTED_TRUMPS))


def _default_no_trump_peak(schedule: object, trump: object, no_stock_trump: str) -> bool:
    """Give the value that `no_trump_peak` has unless it is given."""
    return isinstance(schedule, str) and trump == "turned" and no_stock_trump == "none"


def _checked_peak(peak: object, players: int, deck: int, most: int) -> int:
    if peak is None:
        return min(USUAL_PEAK, deck // players)
    if isinstance(peak, str) and peak.strip().lower() == "max":
        return min(deck // players, most)
    number = as_whole(peak)
    if number is None or not 1 <= number <= most:
        cause = f"does not fit {players} players and {deck} cards"
        if number and number > most and most != deck // players:
            cause = f"is too many, as no hand has more than {most} cards"
        raise BadInput(
            f"a peak of {shown(peak)} {cause}; give a whole number from 1 to {most}, or 'max'"
        )
    return number


def _scheduled_sizes(schedule: str, peak: int) -> tuple[int, ...]:
    up = tuple(range(1, peak + 1))
    down = up[::-1]
    return {"up-down": up + down[1:], "down-up": down + up[1:], "up": up, "down": down}[schedule]


def _checked_sizes(schedule: object, players: int, deck: int, most: int) -> tuple[int, ...]:
    if not isinstance(schedule, Iterable):
        raise BadInput(
            f"schedule must be one of {', '.join(SCHEDULES)}, or a list of hand sizes, "
            f"not {shown(schedule)}"
        )
    sizes = list(islice(schedule, MAX_ROUNDS + 1))
    if not 1 <= len(sizes) <= MAX_ROUNDS:
        raise BadInput(f"a schedule must have from 1 to {MAX_ROUNDS:,} rounds")
    name = f"with {players} players and {deck} cards, each hand size of the schedule"
    return tuple(whole_number(name, size, 1, most) for size in sizes)


def _checked_hook(hook: object, bidding: str) -> bool | int:
    if hook is None:
        return bidding != "sealed"
    if bidding == "sealed" and hook is not False:
        raise BadInput(
            "the hook cannot apply to sealed bids, as no bidder hears the others; "
            "leave one of the two out"
        )
    if isinstance(hook, bool):
        return hook
    smallest = as_whole(hook)
    if smallest is None or smallest < 1:
        raise BadInput(
            "hook must be true, false, or the smallest hand size at which it applies, "
            f"not {shown(hook)}"
        )
    return True if smallest == 1 else smallest
