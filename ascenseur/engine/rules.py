"""The rules in force at a table: the classic game and its house rules."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import attrs

from ..errors import BadInput, as_whole, shown, truth_value, unknown, whole_number
from .cards import DECK, FULL_DECK, Card, Suit
from .scoring import NAMED_TABLES, PointsTable, checked_scoring

MIN_PLAYERS, MAX_PLAYERS = 3, 7
MAX_ROUNDS = 1_000
USUAL_PEAK = {3: 10, 4: 10, 5: 10, 6: 8, 7: 7}
SCHEDULES = ("up-down", "down-up", "up", "down")
TRUMP_RULES = ("turned", "rotating", "none", *map(str, Suit))
FIRST_LEADERS = ("left", "dealer", "highest-bidder")
ROTATION = (Suit.SPADES, Suit.HEARTS, Suit.DIAMONDS, Suit.CLUBS, None)


@attrs.frozen(init=False)
class Rules:
    """`Rules(players=n)` is the classic game. Every other argument is a house rule.

    Whatever depends on a rule asks here, or in the compiled twin, `batch/rules.py`.
    """

    players: int
    peak: int | None
    schedule: str | tuple[int, ...]
    trump: str
    no_trump_peak: bool
    hook: bool | int
    scoring: str | PointsTable = attrs.field(hash=False)  # caches hash the rules on every move
    first_leader: str = "left"
    hand_sizes: tuple[int, ...] = attrs.field(init=False, repr=False, eq=False)

    def __init__(
        self,
        players: int = 4,
        *,
        peak: int | str | None = None,
        schedule: str | Iterable[int] = "up-down",
        trump: str | Suit = "turned",
        no_trump_peak: bool | None = None,
        hook: bool | int = True,
        scoring: Any = "classic",
        first_leader: str = "left",
    ) -> None:
        players = whole_number("players", players, MIN_PLAYERS, MAX_PLAYERS)
        trump = _one_of("trump rule", str(trump) if isinstance(trump, Suit) else trump, TRUMP_RULES)
        if isinstance(schedule, str):
            schedule = _one_of("schedule", schedule, SCHEDULES)
            peak = _checked_peak(peak, players, len(self.cards))
            sizes = _lift(schedule, peak)
        elif peak is None:
            schedule = sizes = _checked_sizes(schedule, players, len(self.cards))
        else:
            raise BadInput("peak cannot be given beside a schedule of hand sizes; leave one out")
        if no_trump_peak is None:
            no_trump_peak = isinstance(schedule, str) and trump == "turned"
        no_trump_peak = truth_value("no_trump_peak", no_trump_peak)
        hook, scoring = _checked_hook(hook), checked_scoring(scoring, max(sizes))
        first_leader = _one_of("first leader", first_leader, FIRST_LEADERS)
        self.__attrs_init__(
            players, peak, schedule, trump, no_trump_peak, hook, scoring, first_leader
        )
        object.__setattr__(self, "hand_sizes", sizes)

    def __str__(self) -> str:
        sizes = self.hand_sizes
        if isinstance(self.schedule, str):
            lift = f"{self.schedule} with a peak of {self.peak}"
        elif len(sizes) <= 20:
            lift = f"hands of {','.join(map(str, sizes))}"
        else:
            lift = f"{len(sizes)} rounds of {min(sizes)} to {max(sizes)} cards"
        parts = [f"{self.players} players", lift]
        if self.trump != "turned":
            parts.append("no trumps" if self.trump == "none" else f"trumps {self.trump}")
        if self.no_trump_peak != (isinstance(self.schedule, str) and self.trump == "turned"):
            parts.append("no trumps at the peak" if self.no_trump_peak else "trumps at the peak")
        if self.hook is not True:
            parts.append(f"hook from {self.hook} cards" if self.hook else "no hook")
        parts += [f"{name.replace('_', ' ')} {value}" for name, value in self.variations.items()]
        parts.append(f"{self.scoring if isinstance(self.scoring, str) else 'custom'} scoring")
        return ", ".join(parts)

    @property
    def variations(self) -> dict[str, Any]:
        """The rules in force that change the play itself, by name.

        Code that knows only some of these asks, so that it never mistakes a new one for classic.
        """
        return {
            field.name: getattr(self, field.name)
            for field in attrs.fields(Rules)
            if field.default not in (attrs.NOTHING, getattr(self, field.name))
        }

    @property
    def cards(self) -> tuple[Card, ...]:
        """The deck."""
        return DECK

    @property
    def largest_hand(self) -> int:
        """The most cards that can be dealt to each player, whatever the schedule."""
        return len(self.cards) // self.players

    def dealer(self, round_index: int) -> int:
        """The last seat deals first, and the deal passes to the left."""
        return (round_index - 1) % self.players

    def bidding_order(self, dealer: int) -> tuple[int, ...]:
        """The seats, from the dealer's left round to the dealer."""
        return (*range(dealer + 1, self.players), *range(dealer + 1))

    def opening_leader(self, dealer: int, bids: Sequence[int | None]) -> int:
        """The seat that leads to the first trick, as the bids stand."""
        order = self.bidding_order(dealer)
        if self.first_leader == "highest-bidder":
            return max(order, key=lambda seat: bids[seat] or 0)  # the first among equals
        return dealer if self.first_leader == "dealer" else order[0]

    def turns_card(self, round_index: int) -> bool:
        """Whether the top card of the stock is turned for trumps."""
        has_stock = self.hand_sizes[round_index] * self.players < len(self.cards)
        return self.trump == "turned" and has_stock and not self._is_bare_peak(round_index)

    def fixed_trump(self, round_index: int) -> Suit | None:
        """Trumps in a round that turns no card."""
        if self.trump in ("turned", "none") or self._is_bare_peak(round_index):
            return None
        if self.trump == "rotating":
            return ROTATION[round_index % len(ROTATION)]
        return Suit.parse(self.trump)

    @property
    def hook_from(self) -> int:
        """The smallest hand size at which the hook applies: past any hand if it never does."""
        return min(int(self.hook) or FULL_DECK, FULL_DECK)

    def forbidden_bid(self, hand_size: int, others_bid: int) -> int | None:
        """The bid that the hook denies the dealer when the others' bids add up to `others_bid`."""
        if hand_size >= self.hook_from and others_bid <= hand_size:
            return hand_size - others_bid
        return None

    def barred_bid(self, hand_size: int, dealer: int, bids: Sequence[int | None]) -> int | None:
        """The bid that the next seat to bid may not make, after `bids` by seat."""
        if [seat for seat, bid in enumerate(bids) if bid is None] != [dealer]:
            return None
        return self.forbidden_bid(hand_size, sum(filter(None, bids)))

    @property
    def points_table(self) -> PointsTable:
        """Points as `[bid][tricks]`."""
        return NAMED_TABLES[self.scoring] if isinstance(self.scoring, str) else self.scoring

    @property
    def largest_scored_hand(self) -> int:
        return len(self.points_table) - 1

    def points(self, bid: int, tricks: int, hand_size: int | None = None) -> int:
        return self.points_table[bid][tricks]

    def points_in_round(self, hand_size: int) -> PointsTable:
        """Points as `[bid][tricks]`, for all that can happen with `hand_size` cards."""
        counts = range(hand_size + 1)
        return tuple(tuple(self.points(bid, won, hand_size) for won in counts) for bid in counts)

    @lru_cache(maxsize=1024)  # noqa: B019
    def lowest_points(self, hand_size: int) -> int:
        """The worst score possible in a round, which a bot gets for a fault."""
        return min(map(min, self.points_in_round(hand_size)))

    def _is_bare_peak(self, round_index: int) -> bool:
        return self.no_trump_peak and self.hand_sizes[round_index] == max(self.hand_sizes)


def rules_or_classic(rules: Rules | None, players: int = 4) -> Rules:
    """The `rules` argument of a public function, checked."""
    if rules is None:
        return Rules(players=players)
    if not isinstance(rules, Rules):
        raise BadInput(f"rules must be a Rules, such as Rules(players=4), not {shown(rules)}")
    return rules


def _one_of(kind: str, name: object, known: tuple[str, ...]) -> str:
    if not isinstance(name, str) or name.strip().lower() not in known:
        raise unknown(kind, name, known)
    return name.strip().lower()


def _checked_peak(peak: object, players: int, deck: int) -> int:
    if peak is None:
        return USUAL_PEAK[players]
    if isinstance(peak, str) and peak.strip().lower() == "max":
        return deck // players
    number = as_whole(peak)
    if number is None or not 1 <= number <= deck // players:
        raise BadInput(
            f"a peak of {shown(peak)} does not fit {players} players and {deck} cards; "
            f"give a whole number from 1 to {deck // players}, or 'max'"
        )
    return number


def _lift(schedule: str, peak: int) -> tuple[int, ...]:
    up = tuple(range(1, peak + 1))
    down = up[::-1]
    return {"up-down": up + down[1:], "down-up": down + up[1:], "up": up, "down": down}[schedule]


def _checked_sizes(schedule: object, players: int, deck: int) -> tuple[int, ...]:
    if not isinstance(schedule, Iterable):
        raise BadInput(
            f"schedule must be one of {', '.join(SCHEDULES)}, or a list of hand sizes, "
            f"not {shown(schedule)}"
        )
    sizes = [size for size, _ in zip(schedule, range(MAX_ROUNDS + 1), strict=False)]
    if not 1 <= len(sizes) <= MAX_ROUNDS:
        raise BadInput(f"a schedule must have from 1 to {MAX_ROUNDS:,} rounds")
    name = f"with {players} players, each hand size of the schedule"
    return tuple(whole_number(name, size, 1, deck // players) for size in sizes)


def _checked_hook(hook: object) -> bool | int:
    if isinstance(hook, bool):
        return hook
    smallest = as_whole(hook)
    if smallest is None or smallest < 1:
        raise BadInput(
            "hook must be true, false, or the smallest hand size at which it applies, "
            f"not {shown(hook)}"
        )
    return True if smallest == 1 else smallest
