"""The heuristic's named weights. `fit.py` writes their values.

The heuristic estimates two probabilities for each card: that it takes a trick if its holder plays
to win with it ("try"), and that it takes one even if its holder plays to lose ("duck"). Each is

    (a weighted sum of CARD_TERMS) × (1 + a weighted sum of TABLE_TERMS), clipped to 0..1.

Trumps, plain suits and rounds without trumps each have their own weights, which are named as in
`trump_try_master` and `plain_duck_ruff`.
"""

import json
from collections.abc import Callable
from itertools import product
from pathlib import Path

from ascenseur import Rules
from ascenseur.batch.jit import helper

KINDS = ("plain", "trump", "notrump")
INTENTS = ("duck", "try")
CARD_TERMS = (
    "base",
    "master",  # the chance that no opponent holds a higher card of its suit
    "guarded",  # the same, if each lower card in hand forces out a higher one, as in K-x
    "height",  # the share of the suit's unseen cards that it beats
    "bare",  # its height, if no lower card in hand can be played in its place
    "backed",  # a higher card of its suit is in hand
    "long",  # the share of the hand that is in its suit
    "support",  # plain: trumps in hand; trump: voids and singletons to ruff in
    "crowd",  # one over the number of seats
)
TABLE_TERMS = (
    # For a plain card, this is the chance of being ruffed. A trump cannot be ruffed, so its slot
    # holds another quantity: the share of the unseen cards that lies in the stock.
    "ruff",
    "hunger",  # how many more tricks the opponents want than is their share
    "ending",  # one over the tricks left
    "depth",  # how many cards of the suit an opponent holds, on average
)
OTHERS = (
    "lead_duck",  # how much being on lead adds to the tricks that cannot be avoided
    "lead_try",  # and to the tricks that can be taken
    "eager",  # how likely a seat that wants tricks is to win one when it can
    "reluctant",  # the same for a seat that has made its bid
    "busted",  # and for one that has too many
    "ruffs",  # multiplies the three above, for a seat that can win only by ruffing
    "forced",  # scales the chance that an unwilling seat wins because it has no lower card
    "spoil",  # points for taking a trick that the opponents need, or leaving one that they do not
    "cash",  # points for taking a needed trick now rather than later
    "shed",  # points for being rid of a card that may take an unwanted trick
    "void_to_discard",  # points for emptying a suit when no more tricks are needed
    "void_to_ruff",  # and when they are, with trumps in hand
    "draw_trumps",  # points for leading a trump when tricks are needed
    "play_spread",  # during play, how fast the uncertainty of a count grows with its variance
    "play_doubt",  # and the uncertainty that a count has even with no variance
    "bid_spread",  # as "play_spread", while bidding
    "bid_doubt",  # as "play_doubt", while bidding
    "bid_duck",  # a correction to the count of unavoidable tricks when bidding
    "bid_try",  # and to the count of possible ones
    "bid_hunger",  # tricks given up for each one that earlier bidders claim over their share
)
_TERMS = (*CARD_TERMS, *TABLE_TERMS)
TERM_COUNT = len(_TERMS)
_INTENT_COUNT = len(INTENTS)
NAMES = (*map("_".join, product(KINDS, INTENTS, _TERMS)), *OTHERS)

# Where the weights lie in an array that follows NAMES.
PLAIN, TRUMP, NO_TRUMP = range(len(KINDS))
DUCK, TRY = range(len(INTENTS))

# Counted from `start_of(kind, intent)`. The terms between MASTER and CROWD are read in a loop.
BASE = _TERMS.index("base")
MASTER = _TERMS.index("master")
CROWD = _TERMS.index("crowd")
RUFF = _TERMS.index("ruff")
HUNGER = _TERMS.index("hunger")
ENDING = _TERMS.index("ending")
DEPTH = _TERMS.index("depth")

# Counted from the start of the array.
LEAD_DUCK = NAMES.index("lead_duck")
LEAD_TRY = NAMES.index("lead_try")
EAGER = NAMES.index("eager")
RELUCTANT = NAMES.index("reluctant")
BUSTED = NAMES.index("busted")
RUFFS = NAMES.index("ruffs")
FORCED = NAMES.index("forced")
SPOIL = NAMES.index("spoil")
CASH = NAMES.index("cash")
SHED = NAMES.index("shed")
VOID_TO_DISCARD = NAMES.index("void_to_discard")
VOID_TO_RUFF = NAMES.index("void_to_ruff")
DRAW_TRUMPS = NAMES.index("draw_trumps")
PLAY_SPREAD = NAMES.index("play_spread")
PLAY_DOUBT = NAMES.index("play_doubt")
BID_SPREAD = NAMES.index("bid_spread")
BID_DOUBT = NAMES.index("bid_doubt")
BID_DUCK = NAMES.index("bid_duck")
BID_TRY = NAMES.index("bid_try")
BID_HUNGER = NAMES.index("bid_hunger")

# Weights that suit the classic game's hands go far wrong on longer ones, which have their own.
LONGEST_USUAL_HAND = 10
FITTED = json.loads(Path(__file__).with_name("weights.json").read_text())
FITTED_LONG = json.loads(Path(__file__).with_name("long_weights.json").read_text())

# What is added to both sets under the house rules that most change what a card is worth.
ADJUSTED_FOR: dict[str, Callable[[Rules], bool]] = {
    "trump": lambda rules: rules.duty == "trump",
    "beat": lambda rules: rules.duty == "beat",
    "two-seats": lambda rules: rules.players == 2,
}
ADJUSTMENTS = json.loads(Path(__file__).with_name("adjustments.json").read_text())


@helper
def start_of(kind: int, intent: int) -> int:
    """Say where the weights for one of `KINDS` and one of `INTENTS` start."""
    return (_INTENT_COUNT * kind + intent) * TERM_COUNT
