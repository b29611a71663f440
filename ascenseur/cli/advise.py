from typing import Annotated

from typer import Option

from . import options as o
from .output import as_json, results_only


@o.with_rule_flags
def command(
    hand: Annotated[str, Option(metavar="CARDS", help='Your cards, as in "AS KS 7h 2d".')] = "",
    turned: Annotated[
        str | None,
        Option(metavar="CARD", help="The turned card. Without it or --trump, no trumps."),
    ] = None,
    bids: Annotated[str, Option(metavar="N,N", help="The bids before yours, in order.")] = "",
    shown: Annotated[
        str, Option(metavar="CARDS", help="In a blind round: the others', in the order of bidding.")
    ] = "",
    place: Annotated[
        int | None, Option(help="Under sealed bids: yours in the order, from 1.")
    ] = None,
    samples: Annotated[int, Option(help="Deals to play each bid out on.")] = 4_000,
    bot: Annotated[str, Option(metavar="BOT", help="Who plays on, in every seat.")] = "heuristic",
    seed: Annotated[int, Option(help="For the sampled deals.")] = 0,
    json: o.Json = False,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Show what each legal bid is worth on one hand."""
    from ..bidding.advice import view_of_hand
    from ..engine.rules import Rules
    from ..players.values import move_values
    from ..reporting.tables import Table, plain_data
    from ..reporting.views import describe
    from ..workers.hosting import Host

    view = view_of_hand(
        Rules(**rules), hand, turned, o.whole_numbers(bids, "--bids"), others=shown, place=place
    )
    with results_only() as show, Host(move_timeout) as host:
        values = move_values(view, samples, host.rollout(bot), seed)
        best = max(values, key=lambda bid: values[bid].points)
        forbidden = [bid for bid in range(view.hand_size + 1) if bid not in values]
        table = Table(
            title=describe(view),
            headings=["Bid", "Chance made", "Expected points"],
            rows=[
                [
                    str(bid),
                    f"{value.made:.0%}",
                    f"{value.points:.2f} ± {1.96 * value.standard_error:.2f}",
                ]
                for bid, value in values.items()
            ],
            notes=[
                *(f"The hook forbids {bid}." for bid in forbidden),
                f"Bid {best}. ({samples:,} deals played on by {bot}; 95% intervals.)",
            ],
        )
        listed = [{"bid": bid, **value._asdict()} for bid, value in values.items()]
        show(as_json(plain_data({"best": best, "bids": listed})) if json else table.as_text())
