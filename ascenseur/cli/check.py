import textwrap
from typing import Annotated

from typer import Argument, Exit, Option

from . import options as o
from .output import as_json, results_only


@o.with_rule_flags
def command(
    bot: Annotated[str, Argument(help="A spec such as my_bot.py, or a folder of bots.")],
    move_timeout: Annotated[float, Option(metavar="SECONDS", help="For one move.")] = 1.0,
    position: Annotated[
        str | None,
        Option(metavar="CODE", help="Only ask for a move here, as a fault's report says."),
    ] = None,
    json: o.Json = False,
    *,
    rules: o.RuleSettings,
) -> None:
    """Check that a bot is legal, repeatable and fast enough.

    It plays at 3 to 7 seats and under every named scoring, but for the rules that are given. The
    exit status is 1 if it fails.
    """
    from ..reporting.tables import plain_data
    from ..reporting.text import printable
    from ..tournament.contract import check_bot
    from ..tournament.folder_check import check_folder
    from ..tournament.folders import is_folder

    if position is not None:
        _ask_again(bot, position)
        return
    checks = []
    with results_only() as show:
        for check in (check_folder if is_folder(bot) else check_bot)(bot, move_timeout, rules):
            checks.append(check)
            if (check.passed or is_folder(bot)) and not json:
                show(
                    printable(f"{'ok' if check.passed else 'FAILED':8}{check.name}: {check.detail}")
                )
            elif not json:
                show(f"FAILED  {check.name}\n{textwrap.indent(check.detail, ' ' * 8)}")
        passed = all(check.passed for check in checks)
        if json:
            show(as_json({"bot": bot, "passed": passed, "checks": plain_data(checks)}))
    raise Exit(0 if passed else 1)


def _ask_again(spec: str, code: str) -> None:
    """In this process and with no time limit, so that a debugger or Ctrl-C finds the bot's line."""
    import traceback

    from ..players.game import SurroundedPlayer
    from ..players.positions import view_from_code
    from ..reporting.text import printable_lines
    from ..reporting.views import describe

    view, player = view_from_code(code), SurroundedPlayer(spec)
    print(describe(view), flush=True)
    try:
        if view.legal_bids:
            print(f"The bot bids {view.checked_bid(player.bid(view))}, which is legal.")
        elif view.legal_cards:
            print(f"The bot plays {view.checked_card(player.play(view))}, which is legal.")
        else:
            player.round_over(view)
            print("The bot takes note of the finished round.")
    except BaseException as error:
        print(printable_lines(traceback.format_exc().rstrip()))
        raise Exit(130 if isinstance(error, KeyboardInterrupt) else 1) from None
