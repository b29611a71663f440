import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from . import options as o
from .output import as_json, results_only

if TYPE_CHECKING:
    from ..tournament.contract import Check


@o.with_rule_flags
def command(
    bot: Annotated[str, Argument(help="A bot such as my_bot.py, or a folder of bots.")],
    move_timeout: Annotated[
        float, Option(metavar="SECONDS", help="The longest that it may think about a move.")
    ] = 1.0,
    memory_limit: o.MemoryLimit = None,
    position: Annotated[
        str | None,
        Option(
            metavar="CODE",
            help="Ask for just one move, in the position that a fault's report gives.",
        ),
    ] = None,
    json: o.Json = False,
    trust: o.Trust = None,
    *,
    rules: o.RuleSettings,
) -> None:
    """Check that a bot is legal, repeatable and fast enough.

    It plays at 3 to 7 seats and under every named scoring, unless you give --players or --scoring.
    A folder's bots run confined, as they would in a league.
    The exit status is 1 if it fails.
    """
    from ..reporting.tables import plain_data
    from ..reporting.text import printable, printable_lines
    from ..runtime.fork_server import sharing_fork_servers
    from ..runtime.watchdog import Limits
    from ..tournament.contract import check_entries
    from ..tournament.entries import entered
    from ..tournament.folders import is_folder, passed_over_note

    if position is not None:
        _ask_again(bot, position)
        return
    with results_only() as show:
        with sharing_fork_servers(), entered([bot], trust=bool(trust)) as entries:
            found = check_entries(entries, Limits(move_timeout, memory_limit), rules)
        if is_folder(bot):
            checks = [_in_a_line(name, found[name]) for name in sorted(found)]
        else:
            (checks,) = found.values()
        passed = all(check.passed for check in checks)
        if json:
            about = {"bot": bot, "passed": passed, "passed_over": entries.passed_over}
            show(as_json(about | {"checks": plain_data(checks)}))
        for check in () if json else checks:
            if check.passed or is_folder(bot):
                show(
                    printable(f"{'ok' if check.passed else 'FAILED':8}{check.name}: {check.detail}")
                )
            else:
                detail = textwrap.indent(printable_lines(check.detail), " " * 8)
                show(f"FAILED  {check.name}\n{detail}")
        if entries.passed_over and not json:
            show(passed_over_note(entries.passed_over))
    raise Exit(0 if passed else 1)


def _in_a_line(name: str, checks: "list[Check]") -> "Check":
    """An entrant's first failure, or else its speed."""
    failed = [each for each in checks if not each.passed]
    shown = failed[0] if failed else next(each for each in checks if each.name == "fast enough")
    cause = ""
    if failed and shown.name.startswith("legal"):  # its detail says whether illegal or late
        cause = f"{shown.name.replace('legal and in time', 'a fault')}: "
    elif failed and shown.name == "repeatable":
        cause = "not repeatable: "
    return type(shown)(name, not failed, cause + shown.detail.partition("\n")[0])


def _ask_again(spec: str, code: str) -> None:
    """In this process and with no time limit, so that a debugger or Ctrl-C finds the bot's line."""
    import traceback

    from ..players.loading import load_bot
    from ..players.positions import view_from_code
    from ..reporting.text import printable_lines
    from ..reporting.views import describe

    view, player = view_from_code(code), load_bot(spec)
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
