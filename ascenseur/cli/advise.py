from typing import Annotated

from typer import Option

from ..errors import BadInput
from . import options as o
from .output import as_json, results_only


@o.with_rule_flags
def command(
    hand: Annotated[
        str, Option(metavar="CARDS", help='Your cards, as in "AS KS 7h" or "AKxS xxH".')
    ] = "",
    turned: Annotated[
        str | None,
        Option(metavar="CARD", help="The turned card. Without it or --trump, no trumps."),
    ] = None,
    bids: Annotated[str, Option(metavar="N,N", help="The bids so far, in order.")] = "",
    shown: Annotated[
        str, Option(metavar="CARDS", help="In a blind round: the others', in the order of bidding.")
    ] = "",
    place: Annotated[
        int | None, Option(help="Yours in the bidding, from 1: if bids are sealed, or all made.")
    ] = None,
    played: Annotated[
        str, Option(metavar="CARDS", help="Everyone's cards so far this round, in order.")
    ] = "",
    position: Annotated[
        str | None, Option(metavar="CODE", help="In place of all those: one that diagnose gives.")
    ] = None,
    goal: Annotated[str, Option(help="points, or win: the chance of the whole game.")] = "points",
    totals: Annotated[
        str,
        Option(metavar="N,N", help="For --goal win: everyone's so far, in the order of bidding."),
    ] = "",
    rounds_left: Annotated[int | None, Option(help="For --goal win: after this one.")] = None,
    samples: Annotated[int, Option(help="Deals to play each move out on.")] = 4_000,
    bot: Annotated[str, Option(metavar="BOT", help="Who plays on, in every seat.")] = "heuristic",
    seed: Annotated[int, Option(help="For the sampled deals.")] = 0,
    json: o.Json = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Show what each legal bid is worth on one hand, or each move in a position."""
    from ..bidding.advice import view_in_play, view_of_hand, with_standings
    from ..engine.rules import Rules
    from ..players.positions import view_from_code
    from ..players.values import move_values, objective_for, ranked
    from ..reporting.tables import Table, plain_data
    from ..reporting.views import describe
    from ..workers.hosting import Host

    objective = objective_for(goal)
    if position is None:
        made, table_rules = o.whole_numbers(bids, "--bids"), Rules(**rules)
        if played or (place and len(made) == table_rules.players):
            view = view_in_play(table_rules, hand, turned, made, place, played)
        else:
            view = view_of_hand(table_rules, hand, turned, made, others=shown, place=place)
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
        raise BadInput(
            "a position holds the hand, the bids, the totals and the rules; give none beside it"
        )
    else:
        view = view_from_code(position)
    with results_only() as show, Host(move_timeout) as host:
        rollout = host.rollout(bot)
        values = move_values(view, samples, rollout, seed, objective=objective)
        best = next(iter(ranked(view, values)))
        kind, verb, written = ("bid", "Bid", int) if view.legal_bids else ("card", "Play", str)
        barred = [bid for bid in range(view.hand_size + 1) if view.legal_bids and bid not in values]
        if rollout.traits.gave_way:
            bot = f"the rollout bot of {bot}"
        table = Table(
            title=describe(view),
            headings=[
                kind.title(),
                "Chance made",
                "Games won, %" if goal == "win" else "Expected points",
            ],
            rows=[
                [
                    str(move),
                    f"{value.made:.0%}",
                    f"{value.points:.2f} ± {1.96 * value.standard_error:.2f}",
                ]
                for move, value in values.items()
            ],
            notes=[
                *(f"The hook forbids {bid}." for bid in barred),
                f"{verb} {best}. ({samples:,} deals played on by {bot}; 95% intervals.)",
            ],
        )
        listed = [{kind: written(move), **value._asdict()} for move, value in values.items()]
        data = plain_data({"best": written(best), f"{kind}s": listed})
        show(as_json(data) if json else table.as_text())
