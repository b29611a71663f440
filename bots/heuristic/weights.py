"""The heuristic's named weights. `fit.py` writes their values.

A card has two chances of taking a trick: if its holder tries to win with it, and even if its
holder ducks. Each is a weighted sum of the card's terms, scaled by a weighted sum of the table's.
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
    "guarded",  # the same, once each lower card in hand has drawn one higher card
    "height",  # the share of the suit's unseen cards that it beats
    "bare",  # its height, if no lower card in hand can be played in its place
    "backed",  # a higher card of its suit is in hand
    "long",  # the share of the hand that is in its suit
    "support",  # plain: trumps in hand; trump: voids and singletons to ruff in
    "crowd",  # one over the number of seats
)
TABLE_TERMS = (
    "ruff",  # plain: the chance of being ruffed; trump: the stock's share of the unseen cards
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
    "ruffs",  # how much of that holds when it must ruff to win
    "forced",  # how much to count on a seat that holds only winning cards
    "spoil",  # points for taking a trick that the opponents need, or leaving one that they do not
    "cash",  # points for taking a needed trick now rather than later
    "shed",  # points for being rid of a card that may win unbidden
    "void_to_discard",  # points for emptying a suit when no more tricks are needed
    "void_to_ruff",  # and when they are, with trumps in hand
    "draw_trumps",  # points for leading a trump when tricks are needed
    "play_spread",  # how uncertain a count of tricks is, for its variance
    "play_doubt",  # and whatever its variance
    "bid_spread",
    "bid_doubt",
    "bid_duck",  # a correction to the count of unavoidable tricks when bidding
    "bid_try",  # and to the count of possible ones
    "bid_hunger",  # tricks given up for each one that earlier bidders claim over their share
)
_TERMS = (*CARD_TERMS, *TABLE_TERMS)
TERM_COUNT = len(_TERMS)
NAMES = (*map("_".join, product(KINDS, INTENTS, _TERMS)), *OTHERS)

# Where the weights lie in an array that follows NAMES.
PLAIN, TRUMP, NO_TRUMP = range(len(KINDS))
DUCK, TRY = range(len(INTENTS))
BASE, MASTER, *_, CROWD, RUFF, HUNGER, ENDING, DEPTH = range(TERM_COUNT)
(
    LEAD_DUCK, LEAD_TRY, EAGER, RELUCTANT, BUSTED, RUFFS, FORCED, SPOIL, CASH, SHED,
    VOID_TO_DISCARD, VOID_TO_RUFF, DRAW_TRUMPS, PLAY_SPREAD, PLAY_DOUBT, BID_SPREAD, BID_DOUBT,
    BID_DUCK, BID_TRY, BID_HUNGER,
) = range(len(NAMES) - len(OTHERS), len(NAMES))  # fmt: skip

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
    return (2 * kind + intent) * TERM_COUNT
