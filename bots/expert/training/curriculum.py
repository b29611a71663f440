"""The tables that the expert trains at: most house rules, scorings and goals, in mixed company.

A table is a batch of rounds under one set of rules, with a role for each seat. Each rule's values
come in fixed shares, and are spread evenly over the tables. Rare hands are made less rare by
stacking some deals, in which one seat picks cards to its liking before the rest are shuffled.
"""

from functools import partial
from importlib.metadata import entry_points
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ascenseur import Rules, load_bot
from ascenseur.batch.bits import SUIT_COUNT, Floats, Ints
from ascenseur.batch.player import as_batch_player
from ascenseur.batch.rounds import RoundBatch
from ascenseur.engine.cards import SUIT_SIZE
from ascenseur.errors import unknown
from ascenseur.search.scale import bid_worth
from ascenseur.search.winning import LAST_SPREAD, SPREAD_PER_ROUND

from ..network import SHIPPED, SHIPPED_RARE
from ..policy import SMALL_DECK, is_rare
from .settings import Settings

# The share of tables with each value of a rule. The first value gets the share that is left.
Mixture = dict[str, dict[Any, float]]
RULES: Mixture = {
    "players": {4: 0, 2: 0.04, 3: 0.15, 5: 0.11, 6: 0.09, 7: 0.09, 8: 0.04},
    "scoring": {"classic": 0, "tricks": 0.14, "penalty": 0.03,
                "rikiki": 0.03, "escalier": 0.04, "dials": 0.06},
    "deck": {52: 0, 20: 0.02, 24: 0.01, 32: 0.02, 36: 0.01, 44: 0.01},
    "hook": {None: 0, False: 0.06},
    "bidding": {"in-turn": 0, "sealed": 0.04},
    "blind": {False: 0, True: 0.12},
    "first_leader": {"left": 0, "dealer": 0.03, "highest-bidder": 0.035},
    "duty": {"follow": 0, "trump": 0.04, "beat": 0.04},
    "trump_lead": {"any": 0, "broken": 0.035},
}  # fmt: skip
LONG_HANDS: Mixture = RULES | {"players": {3: 0, 2: 0.15}, "deck": {52: 0}}
SMALL_DECKS: Mixture = RULES | {"players": {2: 0, 3: 0.3}, "deck": {16: 0, 12: 0.2, 8: 0.06}}
RARE_RULES = LONG_HANDS, LONG_HANDS, LONG_HANDS, SMALL_DECKS  # tables take these in turn
_STRIDES = np.sqrt([2, 3, 5, 7, 11, 13, 17, 19, 23])  # spread each rule evenly over the tables

LEARNER, HEURISTIC, RANDOM, FROZEN = range(4)
COMPANY = {LEARNER: 0.87, HEURISTIC: 0.1, RANDOM: 0.03}  # the share of rounds with each guest
DRILLS = 0.6  # drills per ordinary round; see `draw_table`
PLAYING_TO_WIN = 0.25  # the share of rounds in which half the seats play to win the game
# The noise that is added to a learner's values of its moves, in made bids: for a usual seat, for a
# careless seat, and for a seat that bids wildly.
STEADY = 0.03
CARELESS = 0.25
WILD = 2.0
UNSTEADY_ROUNDS = 0.08  # the share of rounds with half the seats careless, and likewise wild
GUESTS_SEATS = 0.6  # the share of the seats that guests take, in a round that has them
ROUNDS_PER_GAME = 19
STACKED = 0.1  # the usual share of deals in which one hand is long in a suit, or high, or low
BARE_PEAKS = 0.6  # the share of the usual peaks, and of longer hands, that have no trumps
_BARE_ORDINARY = 0.06  # the share of the hands below the peak that have no trumps
_BARE_STACKED = 0.25  # the same if most deals are stacked, since rare hands go well with no trumps
_TURNED = 0.93  # how often trumps are set by a turned card, if there is a stock
_USUAL_SIZES = 0.8  # the share of the rounds that are no longer than the usual peak


class Table(NamedTuple):
    """Rounds under one set of rules. The arrays are `[round, seat]`."""

    rounds: RoundBatch
    company: NDArray[np.int64]  # each seat's role, such as LEARNER
    spreads: Floats  # above 0 for a seat that plays for the game's win
    bid_noise: Floats
    play_noise: Floats
    is_studied: NDArray[np.bool_]  # whether the network learns from the seat's decisions
    teaches_beliefs: NDArray[np.bool_]  # whether the belief weights learn from its views
    objective: str = "margin"


def draw_table(
    number: int, decisions: int, has_drills: bool, rng: np.random.Generator, rare: bool = False
) -> Table:
    """Draw a table.

    Args:
        number: The table's number in the run, which sets its rules.
        decisions: About how many decisions its rounds should have.
        has_drills: Whether to add drills. A drill is a round in which one hand is rare. Only that
            seat learns from it, since the others would learn to expect such hands.
        rng: The source of every other choice.
        rare: Whether to deal only the rounds that have a network of their own.

    Returns:
        The table, with its drills first.
    """
    if rare:
        rules = rules_of(number, rng, RARE_RULES[number % len(RARE_RULES)])
        sizes, drills = _rare_sizes(rules, decisions, has_drills, rng)
    else:
        rules = rules_of(number, rng)
        sizes, drills = _usual_sizes(rules, decisions, has_drills, rng)
    players = rules.players
    by_seat = (len(sizes), players)
    by_round = (len(sizes), 1)

    def half_the_seats_of_some_rounds(share: float) -> NDArray[np.bool_]:
        return (rng.random(by_round) < share) & (rng.random(by_seat) < 0.5)

    guests = rng.choice(list(COMPANY), by_round, p=list(COMPANY.values()))
    if rules.scoring_name == "custom":  # for which the heuristic is slow to prepare
        guests[guests == HEURISTIC] = LEARNER
    company = np.where(rng.random(by_seat) < GUESTS_SEATS, guests, LEARNER)

    # Each round is set at some point of a game, more often near its end.
    made_bid = bid_worth(rules)[sizes][:, None]
    to_come = np.floor(ROUNDS_PER_GAME * rng.random(by_round) ** 2)
    spread = np.maximum(SPREAD_PER_ROUND * np.sqrt(to_come), LAST_SPREAD) * made_bid
    totals = (
        rng.normal(size=by_seat) * SPREAD_PER_ROUND * np.sqrt(ROUNDS_PER_GAME - to_come) * made_bid
    )
    totals = np.rint(totals).astype(np.int64)
    play_noise = np.where(half_the_seats_of_some_rounds(UNSTEADY_ROUNDS), CARELESS, STEADY)

    drilled_seats = rng.integers(players, size=drills)
    dealing = partial(deal, rules, bare_peaks=BARE_PEAKS / 2 if rare else BARE_PEAKS)
    stacked = dealing(sizes[:drills], totals[:drills], rng, share=1.0, pickers=drilled_seats)
    ordinary = dealing(sizes[drills:], totals[drills:], rng)
    is_studied = np.ones(by_seat, np.bool_)
    is_studied[:drills] = np.arange(players) == drilled_seats[:, None]
    plays_to_win = half_the_seats_of_some_rounds(PLAYING_TO_WIN)
    bids_wildly = half_the_seats_of_some_rounds(UNSTEADY_ROUNDS)
    return Table(
        rounds=RoundBatch.joined([stacked, ordinary]),
        company=company,
        spreads=np.where(plays_to_win, spread, 0.0),
        bid_noise=np.where(bids_wildly, WILD, np.maximum(play_noise, 2 * STEADY)),
        play_noise=play_noise,
        is_studied=is_studied,
        teaches_beliefs=is_studied & is_studied.all(axis=1, keepdims=True),
    )


def _usual_sizes(
    rules: Rules, decisions: int, has_drills: bool, rng: np.random.Generator
) -> tuple[Ints, int]:
    """Draw each round's hand size, and say how many of the first are drills."""
    peak = max(rules.hand_sizes)
    decisions_per_round = rules.players * (peak + 3) // 3  # roughly
    count = decisions // decisions_per_round + 1
    drills = int(count * DRILLS) if has_drills else 0
    count -= drills // 3  # a drill takes a third of the time
    largest = np.where(rng.random(count) < _USUAL_SIZES, peak, rules.largest_hand)
    sizes = rng.integers(1, largest + 1)
    if rules.blind:
        sizes = np.append(sizes, np.ones(count, np.int64))
    drills_sizes = rng.integers(min(3, peak), peak + 1, drills)
    return np.append(drills_sizes, sizes), drills


def _rare_sizes(
    rules: Rules, decisions: int, has_drills: bool, rng: np.random.Generator
) -> tuple[Ints, int]:
    """Draw the hand sizes of rare rounds, and say how many of the first are drills."""
    sizes = np.arange(1, rules.largest_hand + 1)
    sizes = sizes[is_rare(rules, sizes)]
    if rules.deck > SMALL_DECK:
        sizes = np.append(sizes, [sizes[-1]] * 2)  # the longest, which tables choose most
    decisions_per_round = rules.players * sizes.mean() * 0.8  # since some moves are forced
    count = int(decisions / decisions_per_round) + 1
    drills = int(count * DRILLS / 4) if has_drills else 0
    return rng.choice(sizes, count), drills


def rules_of(number: int, rng: np.random.Generator, mixture: Mixture = RULES) -> Rules:
    """Give the rules of a run's table with that number."""
    chosen = {}
    points = (number * _STRIDES) % 1  # a number from 0 to 1 for each rule
    for (name, shares), point in zip(mixture.items(), points, strict=True):
        index = np.searchsorted(np.cumsum(list(shares.values())), point, "right")
        chosen[name] = list(shares)[index % len(shares)]  # beyond all the shares is the first value
    if chosen["scoring"] == "dials":
        chosen["scoring"] = _draw_dials(rng)
    return Rules(**chosen)


def _draw_dials(rng: np.random.Generator) -> dict[str, dict[str, int]]:
    """Draw a custom scoring."""

    def one_of(*values: int) -> int:
        return int(rng.choice(values))

    made = {
        "points": one_of(0, 3, 5, 10, 10, 20),
        "per_trick": one_of(0, 1, 1, 2, 5, 10),
        "per_bid_squared": one_of(0, 0, 0, 0, 1),
        "per_card": one_of(0, 0, 0, 0, 1),
    }
    missed = {
        "points": one_of(0, 0, 0, -5, -10),
        "per_trick": one_of(0, 0, 0, 1, 2),
        "per_off": one_of(0, 0, -1, -2, -5, -10),
        "per_bid": one_of(0, 0, 0, 0, -1),
    }
    zero = {"points": one_of(5, 5, 10, 20), "per_card": one_of(0, 1, 1)}
    dials = {"made": made, "missed": missed}
    if rng.random() < 0.4:
        dials["zero"] = zero
    return dials


def deal(
    rules: Rules,
    sizes: Ints,
    totals: Ints,
    rng: np.random.Generator,
    share: float | Floats = STACKED,
    pickers: Ints | None = None,
    bare_peaks: float = BARE_PEAKS,
) -> RoundBatch:
    """Deal rounds in which the rare hands are less rare.

    Args:
        rules: Their rules.
        sizes: Each round's hand size.
        totals: The points from earlier rounds, by `[round, seat]`.
        rng: The source of the deals.
        share: The chance that a deal is stacked, as one number or as an array `[round, 1]`.
        pickers: The seat for which each round may be stacked. By default it is any.
        bare_peaks: The share of the longest rounds that have no trumps.

    Returns:
        The rounds, before their first bid.
    """
    count = len(sizes)
    players = rules.players
    deck = np.array(rules.cards, np.int64)
    positions = np.arange(len(deck))
    if pickers is None:
        pickers = rng.integers(players, size=count)

    # The picker likes length in one suit, and high or low cards. In an ordinary deal it is neutral.
    suit = rng.integers(SUIT_COUNT, size=(count, 1))
    is_stacked = rng.random((count, 1)) < share
    tastes = np.where(is_stacked, rng.uniform((-0.3, -0.5), (1, 1.5), (count, 2)), 0.0)
    length_liking = np.where(deck // SUIT_SIZE == suit, tastes[:, :1].clip(0), 0.0)
    height_liking = tastes[:, 1:] * (deck % SUIT_SIZE) / (SUIT_SIZE - 1)
    by_liking = np.argsort(rng.random((count, len(deck))) - (length_liking + height_liking), axis=1)

    # The picker takes the cards that it likes best, and the rest of the deck is shuffled behind it.
    shuffle_keys = np.where(positions < sizes[:, None], -1.0, rng.random(by_liking.shape))
    cards = deck[np.take_along_axis(by_liking, shuffle_keys.argsort(axis=1), axis=1)]
    holders = positions // sizes[:, None]  # [round, position], in steps from the picker
    steps = (np.arange(players) - pickers[:, None]) % players  # [round, seat]
    holds = holders[:, None] == steps[..., None]  # [round, seat, position]
    hands = np.where(holds, 1 << cards[:, None], 0).sum(axis=2)

    is_peak = sizes >= max(rules.hand_sizes)
    bare_below_peak = np.where(np.ravel(share) < 0.5, _BARE_ORDINARY, _BARE_STACKED)
    has_trumps = rng.random(count) > np.where(is_peak, bare_peaks, bare_below_peak)
    is_turned = has_trumps & (sizes * players < len(deck)) & (rng.random(count) < _TURNED)
    # Half the stacked deals whose last card is of another suit make the picker's suit trumps.
    last_card = cards[:, -1]
    turns_its_suit = last_card // SUIT_SIZE == suit[:, 0]
    is_turned &= ~is_stacked[:, 0] | turns_its_suit | (rng.random(count) < 0.5)
    turned = np.where(is_turned, last_card, -1)
    trump = np.where(is_turned, turned // SUIT_SIZE, np.where(has_trumps, suit[:, 0], -1))
    keys = rng.integers(2**62, size=count)
    return RoundBatch.from_hands(rules, hands, turned, trump, keys, totals)


class Response:
    """The tables at which a best response trains: one learner among copies of a frozen bot."""

    def __init__(self, settings: Settings) -> None:
        self.objective = settings.objective
        size = settings.hand_size
        self.rules = Rules(settings.players, schedule=[size] if size else "up-down")
        self.start = SHIPPED_RARE if is_rare(self.rules, size) else SHIPPED
        offered = entry_points(group="ascenseur.bots")
        built_in = [entry.name for entry in offered if entry.module.startswith("ascenseur.bots")]
        if settings.against not in built_in:  # a user's bot would need a process of its own
            raise unknown("built-in bot", settings.against, built_in)
        self.frozen = as_batch_player(load_bot(settings.against))

    def draw_table(self, decisions: int, rng: np.random.Generator) -> Table:
        """Deal whole games in the ordinary way, and draw the learner's seat for each round."""
        rules = self.rules
        seed = int(rng.integers(2**62))
        games = np.arange(decisions // sum(rules.hand_sizes) + 1, dtype=np.int64)
        rounds = RoundBatch.joined(
            [RoundBatch.deal(rules, seed, index, games) for index in range(len(rules.hand_sizes))]
        )
        learns = np.arange(rules.players) == rng.integers(rules.players, size=(len(rounds), 1))
        noise = np.full(learns.shape, STEADY)
        company = np.where(learns, LEARNER, FROZEN)
        return Table(
            rounds=rounds,
            company=company,
            spreads=np.zeros(learns.shape),
            bid_noise=2 * noise,
            play_noise=noise,
            is_studied=learns,
            teaches_beliefs=learns,
            objective=self.objective,
        )
