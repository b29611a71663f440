"""The commands for a bot's author: `new-bot`, `check`, `diagnose`, `tune` and `bots`."""

import inspect
import os
import re
import shlex
import subprocess
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from ..errors import AscenseurError, BadInput, shown, unknown
from ..reporting.text import printable, printable_lines
from ..storage.files import file_errors
from . import options
from .output import CHECK_FAILED, INTERRUPTED, as_json, check_writable, progress_bar, results_only

if TYPE_CHECKING:
    from ..analysis.check import Check

# These lay out the list of bots.
_NAME_WIDTH = 13
_TEXT_WIDTH = 64
_MOST_PARAMETERS = 7  # a bot with more than this has only its first `_FEW_PARAMETERS` listed
_FEW_PARAMETERS = 3

_STATUS_WIDTH = 8  # of "ok" or "FAILED", in the list of checks


def new_bot_command(
    file: Annotated[Path, Argument(metavar="FILE", help="The file to make, such as my_bot.py.")],
    json: options.Json = False,
) -> None:
    """Start your own bot from a copy of textbook. It never replaces a file."""
    from importlib.resources import files

    file = Path(os.path.expanduser(file))  # noqa: PTH111 (pathlib's raises for an unknown user)
    if file.suffix != ".py":
        raise BadInput(f"a bot's file must end in .py, as my_bot.py does, but {file} does not")
    _write_new(file, files("ascenseur.bots").joinpath("textbook.py").read_bytes())
    name = _as_argument(file)
    steps = [
        f"ascenseur check {name}",
        f"ascenseur diagnose {name}",
        f"ascenseur compare {name} textbook",
    ]
    with results_only() as show:
        advice = f"Wrote {file}. Check it, find its mistakes, and measure each edit:"
        text = printable_lines("\n  ".join([advice, *steps]))
        show(as_json({"file": str(file), "next": steps}) if json else text)


def _write_new(file: Path, source: bytes) -> None:
    if os.path.lexists(file):
        raise BadInput(f"{file} exists already, and was left as it is; choose another name")
    with file_errors("write", file):
        opened = file.open("xb")  # "x" also refuses a file that has appeared since the check
        try:
            with opened:
                opened.write(source)
        except OSError:
            file.unlink()  # or half a bot would block the next try
            raise


def _as_argument(file: Path) -> str:
    """Quote a file's name for this system's shell, and keep it from being read as a flag."""
    text = f"./{file}" if str(file).startswith("-") else str(file)
    return subprocess.list2cmdline([text]) if os.name == "nt" else shlex.quote(text)


@options.with_rule_flags
def check_command(
    bot: Annotated[str, Argument(help="A bot such as my_bot.py, or a folder of bots.")],
    move_timeout: Annotated[
        float, Option(metavar="SECONDS", help="The longest that it may think about a move.")
    ] = 1.0,
    memory_limit: options.MemoryLimit = None,
    position: Annotated[
        str | None,
        Option(
            metavar="CODE",
            help="Ask for just one move, in the position that a fault's report gives.",
        ),
    ] = None,
    json: options.Json = False,
    trust: options.Trust = None,
    *,
    rules: options.RuleSettings,
) -> None:
    """Check that a bot is legal, repeatable and fast enough.

    It plays at 3 to 7 seats and under every named scoring, unless you give --players or --scoring.
    A folder's bots run confined, as they would in a league.
    The exit status is 1 if it fails.
    """
    from ..analysis.check import check_entries
    from ..reporting.tables import plain_data
    from ..runtime.watchdog import Limits
    from ..tournament.entries import open_entries
    from ..tournament.folders import is_folder, passed_over_note

    if position is not None:
        _ask_one_move(bot, position)
        return
    with results_only() as show:
        with open_entries([bot], trust=bool(trust)) as entries:
            checks_by_bot = check_entries(entries, Limits(move_timeout, memory_limit), rules)
        if is_folder(bot):
            checks = [_summary_check(name, checks_by_bot[name]) for name in sorted(checks_by_bot)]
        else:
            (checks,) = checks_by_bot.values()
        passed = all(check.passed for check in checks)
        if json:
            about = {"bot": bot, "passed": passed, "passed_over": entries.passed_over}
            show(as_json(about | {"checks": plain_data(checks)}))
        else:
            for check in checks:
                show(_check_text(check, in_full=not is_folder(bot)))
            if entries.passed_over:
                show(passed_over_note(entries.passed_over))
    if not passed:
        raise Exit(CHECK_FAILED)


def _check_text(check: "Check", in_full: bool) -> str:
    status = ("ok" if check.passed else "FAILED").ljust(_STATUS_WIDTH)
    if check.passed or not in_full:
        return printable(f"{status}{check.name}: {check.detail}")
    detail = textwrap.indent(printable_lines(check.detail), " " * _STATUS_WIDTH)
    return f"{status}{check.name}\n{detail}"


def _summary_check(name: str, checks: "list[Check]") -> "Check":
    """Sum up an entrant's checks by its first failure, or else by its speed."""
    failed = [each for each in checks if not each.passed]
    main_check = (
        failed[0] if failed else next(each for each in checks if each.name == "fast enough")
    )
    cause = ""
    if failed and main_check.name.startswith("legal"):  # its detail says whether illegal or late
        cause = f"{main_check.name.replace('legal and in time', 'a fault')}: "
    elif failed and main_check.name == "repeatable":
        cause = "not repeatable: "
    return type(main_check)(name, not failed, cause + main_check.detail.partition("\n")[0])


def _ask_one_move(spec: str, code: str) -> None:
    """Ask for one move in this process, with no time limit, so that a debugger can be used."""
    import traceback

    from ..errors import IllegalMove
    from ..players.loading import load_bot
    from ..players.positions import view_from_code
    from ..reporting.views import describe

    view = view_from_code(code)
    player = load_bot(spec)
    print(describe(view), flush=True)
    try:
        if view.legal_bids:
            move = player.bid(view)
        elif view.legal_cards:
            move = player.play(view)
        else:
            player.round_over(view)
            print("The bot takes note of the finished round.")
            return
    except BaseException as error:
        print(printable_lines(traceback.format_exc().rstrip()))
        raise Exit(INTERRUPTED if isinstance(error, KeyboardInterrupt) else CHECK_FAILED) from None
    try:
        legal_move = view.checked_move(move)
    except IllegalMove as error:
        print(printable(f"The bot's move is illegal: {error}"))
        raise Exit(CHECK_FAILED) from None
    verb = "bids" if view.legal_bids else "plays"
    print(f"The bot {verb} {legal_move}, which is legal.")


@options.with_rule_flags
def diagnose_command(
    bot: Annotated[str, Argument(help="A built-in name or a file, such as my_bot.py.")],
    field: options.Field = "heuristic",
    rounds: Annotated[int, Option(help="How many rounds the bot plays.")] = 1_000,
    samples: Annotated[int, Option(help="How many imagined deals a move is tried on.")] = 64,
    examples: Annotated[int, Option(help="How many mistakes of each kind to show.")] = 3,
    decisions: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write every judged decision to this .csv or .parquet file."),
    ] = None,
    seed: options.Seed = None,
    json: options.Json = False,
    workers: options.Workers = None,
    move_timeout: options.BotTimeout = 60,
    *,
    rules: options.RuleSettings,
) -> None:
    """Show which kinds of mistake cost a bot points a round, with examples."""
    from ..analysis.diagnosis.decision_table import check_decisions_file
    from ..analysis.diagnosis.diagnosis import diagnose
    from ..engine.rules import Rules

    if decisions:
        check_decisions_file(decisions)
        check_writable(decisions)
    with results_only() as show:
        with progress_bar("rounds", workers) as progress:
            result = diagnose(
                bot,
                Rules(**rules),
                field,
                rounds,
                seed,
                samples=samples,
                examples=examples,
                workers=workers,
                move_timeout=move_timeout,
                progress=progress,
            )
        show(as_json(result.to_dict()) if json else str(result))
        if decisions:
            result.write_decisions(decisions)


@options.with_rule_flags
def tune_command(
    bidder: Annotated[
        str, Argument(metavar="BOT", help="A bot, or a bidder such as my_file.py:function.")
    ],
    ranges: Annotated[
        list[str],
        Argument(
            metavar="NAME=LOW:HIGH...",
            help="A parameter and its range. Add :STEP for whole numbers.",
        ),
    ],
    field: options.Field = "heuristic",
    player: Annotated[
        str | None,
        Option(metavar="BOT", help="Who plays the cards. [default: the bot itself, or heuristic]"),
    ] = None,
    rounds: Annotated[
        int | None,
        Option(help="Rounds for each trial. [default: 20000; 4000 for a bot in plain Python]"),
    ] = None,
    trials: Annotated[int, Option(help="How many settings to try.")] = 200,
    seed: options.Seed = None,
    json: options.Json = False,
    workers: options.Workers = None,
    move_timeout: options.BotTimeout = 60,
    *,
    rules: options.RuleSettings,
) -> None:
    """Search the parameters of a bot or a bidder, and measure the gain on fresh deals."""
    from ..analysis.tuning import tune
    from ..engine.rules import Rules

    spans = dict(map(_parse_range, ranges))
    if len(spans) < len(ranges):
        raise BadInput("a parameter has two ranges; give each one")
    with results_only() as show:
        with progress_bar("trials", workers) as progress:
            result = tune(
                bidder,
                spans,
                Rules(**rules),
                seed,
                field=field,
                player=player,
                rounds=rounds,
                trials=trials,
                workers=workers,
                move_timeout=move_timeout,
                progress=progress,
            )
        show(as_json(result.to_dict()) if json else str(result))


def _parse_range(text: str) -> tuple[str, Any]:
    """Read `NAME=LOW:HIGH` as a name and two floats, or `NAME=LOW:HIGH:STEP` as a `range`."""
    name, _, span = text.partition("=")
    try:
        low, high, *step = span.split(":", 2)
        if step:
            return name, range(int(low), int(high) + 1, int(step[0]))
        return name, (float(low), float(high))
    except ValueError:
        raise BadInput(
            f"write a range as in weight=0:1.5, or high=9:14:1 for whole numbers, not {shown(text)}"
        ) from None


def bots_command(
    name: Annotated[str | None, Argument(help="One bot, with all its parameters.")] = None,
    json: options.Json = False,
) -> None:
    """List the installed bots and bidders, with their parameters."""
    from ..players.specs import BIDDERS, BOTS, registered

    if name is not None and name not in registered(BOTS, BIDDERS):
        raise unknown("bot", name, registered(BOTS, BIDDERS))
    with results_only() as show:
        listing = {
            heading: [_describe(each, group) for each in registered(group) if name in (None, each)]
            for heading, group in (("bots", BOTS), ("bidders", BIDDERS))
        }
        sections = [
            "\n".join(
                [f"{heading.title()}:", *(_listing_text(each, bool(name)) for each in described)]
            )
            for heading, described in listing.items()
            if described
        ]
        show(as_json(listing) if json else printable_lines("\n\n".join(sections)))


def _describe(name: str, group: str) -> dict[str, Any]:
    from ..players.importing import find_target
    from ..players.specs import Spec, default_settings, registered

    try:
        target = find_target(Spec("registered", name), "bot", registered(group))
    except AscenseurError as error:
        return {"name": name, "description": str(error), "parameters": {}, "meanings": {}}
    description, _, more = (inspect.getdoc(target) or "").partition("\n")
    defaults = default_settings(target)
    # The parameters that the docstring explains, as `name: meaning`, matter most and so go first.
    documented = re.findall(r"(?m)^(\w+): (.+)", more)
    meanings = {key: meaning for key, meaning in documented if key in defaults}
    parameters = {key: defaults[key] for key in (*meanings, *defaults)}
    return {
        "name": name,
        "description": description,
        "parameters": parameters,
        "meanings": meanings,
    }


def _listing_text(bot: dict[str, Any], in_full: bool) -> str:
    """Lay out what `_describe` gave for one bot, with every parameter if `in_full`."""
    settings = {key: f"{key}={value}" for key, value in bot["parameters"].items()}
    lines = textwrap.wrap(bot["description"], _TEXT_WIDTH)
    if in_full and bot["meanings"]:
        lines.append("")
        for key, meaning in bot["meanings"].items():
            explained = f"{settings.pop(key)}: {meaning}"
            lines += textwrap.wrap(explained, _TEXT_WIDTH, subsequent_indent="  ")
        if settings:
            lines += ["", "The other parameters:"]
    listed = list(settings.values())
    if not in_full and len(listed) > _MOST_PARAMETERS:
        rest = f"and {len(listed) - _FEW_PARAMETERS} more (ascenseur bots {bot['name']})"
        listed = [*listed[:_FEW_PARAMETERS], rest]
    lines += textwrap.wrap(", ".join(listed), _TEXT_WIDTH)
    label = f"  {bot['name']:<{_NAME_WIDTH}} "
    margin = " " * len(f"  {'':<{_NAME_WIDTH}} ")
    return label + textwrap.indent("\n".join(lines), margin).lstrip()
