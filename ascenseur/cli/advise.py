from typing import Annotated

from typer import Option

from ..errors import BadInput, one_of
from . import options as o
from .output import as_json, results_only


@o.with_rule_flags
def command(
    hand: Annotated[
        str, Option(metavar="CARDS", help='Your cards, as in "AS KS 7h" or "AKxS xxH".')
    ] = "",
    turned: Annotated[
        str | None,
        Option(metavar="CARD", help="The card turned or shown. Without it or --trump, no trumps."),
    ] = None,
    bids: Annotated[str, Option(metavar="N,N", help="The bids so far, in order.")] = "",
    shown: Annotated[
        str, Option(metavar="CARDS", help="In a blind round: the others' cards, in bidding order.")
    ] = "",
    place: Annotated[
        int | None,
        Option(
            help="Your place in the bidding, from 1. Needed for sealed bids, or to play a card."
        ),
    ] = None,
    played: Annotated[
        str, Option(metavar="CARDS", help="Everyone's cards so far this round, in order.")
    ] = "",
    position: Annotated[
        str | None,
        Option(
            metavar="CODE", help="A position that diagnose printed. It replaces the options above."
        ),
    ] = None,
    goal: Annotated[
        str, Option(metavar="points|win", help="Play for points in this round, or to win the game.")
    ] = "points",
    totals: Annotated[
        str,
        Option(metavar="N,N", help="For --goal win: everyone's score, in bidding order."),
    ] = "",
    rounds_left: Annotated[
        int | None, Option(help="For --goal win: the rounds after this one.")
    ] = None,
    explain: Annotated[
        bool,
        Option(
            "--explain", help="Show each card's chance of a trick, and the chance of each total."
        ),
    ] = False,
    samples: Annotated[int, Option(help="How many imagined deals a move is tried on.")] = 4_000,
    bot: Annotated[
        str, Option(metavar="BOT", help="The bot that finishes those deals.")
    ] = "heuristic",
    seed: Annotated[int, Option(help="The same seed gives the same deals.")] = 0,
    json: o.Json = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Show what each legal bid or card is worth in one position."""
    from ..bidding.advice import view_of_hand, with_standings
    from ..bidding.advice_tables import advice_data, advice_tables
    from ..engine.rules import Rules
    from ..players.positions import view_from_code
    from ..players.values import advice, explanations
    from ..runtime.client import BotPool
    from ..search.winning import GOALS

    goal = one_of("goal", goal, GOALS)
    if position is None:
        made, table_rules = o.whole_numbers(bids, "--bids"), Rules(**rules)
        view = view_of_hand(
            table_rules, hand, turned, made, others=shown, place=place, played=played
        )
        if goal == "win" or totals or rounds_left is not None:
            view = with_standings(view, o.whole_numbers(totals, "--totals"), rounds_left)
    elif (
        totals
        or rounds_left is not None
        or hand
        or turned
        or bids
        or shown
        or place
        or played
        or rules
    ):
        raise BadInput("--position already holds the hand, bids, totals and rules; leave those out")
    else:
        view = view_from_code(position)
    with results_only() as show, BotPool(move_timeout) as pool:
        rollout = pool.rollout(bot)
        found = advice(view, rollout, samples, seed, goal)
        why = explanations(view, rollout, samples, seed) if explain else {}
        player = f"the rollout bot of {bot}" if rollout.traits.gave_way else bot
        deals = "1 deal" if samples == 1 else f"{samples:,} deals"
        tables = advice_tables(view, found, why, f"{deals} played out by {player}")
        text = "\n\n".join(table.as_text() for table in tables)
        show(as_json(advice_data(view, found, why)) if json else text)
