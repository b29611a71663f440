"""The commands that study bidding: `bidding`, `chart` and `advise`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..errors import BadInput, one_of
from . import options
from .output import BAD_INPUT, as_json, check_writable, progress_bar, results_only

_COSTLIEST_SHOWN = 2  # how many of each bidder's costliest hands show without --details


@options.with_rule_flags
def bidding_command(
    bidders: Annotated[
        list[str],
        Argument(metavar="BIDDER...", help="my_file.py:function, a built-in bidder, or a bot."),
    ],
    rounds: Annotated[int, Option(help="Hands for each bidder.")] = 20_000,
    field: options.Field = "heuristic",
    player: Annotated[
        list[str] | None,
        Option(
            metavar="BOT",
            help="The bot that plays the cards. May be repeated. [default: heuristic]",
        ),
    ] = None,
    regret_hands: Annotated[
        int, Option(help="Hands on which to measure the loss against the best bid.")
    ] = 1_000,
    samples: Annotated[int, Option(help="Deals to sample for each of those hands.")] = 200,
    seed: options.Seed = None,
    details: Annotated[
        bool, Option("--details", help="Also show every pair, and figures by kind of hand.")
    ] = False,
    json: options.Json = False,
    csv: options.Csv = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with plots.")
    ] = None,
    hands_file: Annotated[
        Path | None, Option(metavar="FILE", help="Also write Parquet, with a row a hand.")
    ] = None,
    move_timeout: options.BotTimeout = 60,
    *,
    rules: options.RuleSettings,
) -> None:
    """Benchmark bidding heuristics on the same hands.

    --players takes a list here, such as 3,4,5.
    """
    from ..analysis.bench import results
    from ..analysis.bench.bench import bench_bidders
    from ..engine.rules import Rules

    check_writable(csv, html, hands_file)
    sizes = rules.pop("players", 4)
    if not isinstance(sizes, list):
        sizes = [sizes]
    rules_by_size = [Rules(size, **rules) for size in sizes]
    with results_only() as show:
        with progress_bar("hands") as progress:
            result = bench_bidders(
                bidders,
                rules_by_size,
                field,
                player or "heuristic",
                rounds,
                seed,
                regret_hands=regret_hands,
                samples=samples,
                hands_file=hands_file,
                move_timeout=move_timeout,
                progress=progress,
            )
        result_tables = result.tables()
        working_bidders = [bidder for bidder in result.bidders if not bidder.error]
        if len(working_bidders) > 1:
            result_tables.append(results.behind_table(result))
        if details and len(working_bidders) > 2:
            result_tables.append(results.pairs_table(result))
        most_hands = None if details else _COSTLIEST_SHOWN
        for bidder in working_bidders:
            if bidder.costliest:
                result_tables.append(results.costliest_table(bidder, most_hands))
            if details:
                result_tables.append(results.breakdown_table(bidder))
        if json:
            show(as_json(result.to_dict()))
        else:
            show("\n\n".join(table.as_text() for table in result_tables))
        if csv:
            show.write(csv, results.bench_csv(result))
        if html:
            from ..analysis.bench.results import bench_page

            show.write(html, bench_page(result))
    if not working_bidders:
        raise Exit(BAD_INPUT)


@options.with_rule_flags
def chart_command(
    html: Annotated[Path | None, Option(metavar="FILE", help="Also write a page to print.")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE.json", help="Also save it, to use as a bidder or a bot.")
    ] = None,
    language: Annotated[str, Option(metavar="en|fr|ru", help="The chart's language.")] = "en",
    details: Annotated[
        bool,
        Option(
            "--details", help="Also show what each card and each place in the bidding is worth."
        ),
    ] = False,
    rounds: Annotated[
        int, Option(help="Hands to fit the chart on. As many others then measure it.")
    ] = 200_000,
    seed: options.Seed = None,
    json: options.Json = False,
    *,
    rules: options.RuleSettings,
) -> None:
    """Make a one-page chart that tells a person what to bid."""
    from ..analysis.charts.making import bidding_chart
    from ..analysis.charts.texts import LANGUAGES
    from ..engine.rules import Rules

    check_writable(html, out)
    language = one_of("language", language, LANGUAGES)
    if out and out.suffix.lower() != ".json":
        raise BadInput(f"a saved chart's name must end in .json, as in {out.stem}.json")
    with results_only() as show:
        with progress_bar("hands") as progress:
            chart = bidding_chart(
                Rules(**rules), seed, rounds=rounds, details=details, progress=progress
            )
        if out:
            chart.save(out)
        if html:
            show.write(html, chart.html(language))
        show(as_json(chart.to_dict()) if json else chart.text(language))


@options.with_rule_flags
def advise_command(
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
    json: options.Json = False,
    move_timeout: options.BotTimeout = 60,
    *,
    rules: options.RuleSettings,
) -> None:
    """Show what each legal bid or card is worth in one position."""
    from ..analysis.advice import advice, advice_data, advice_tables, explanations
    from ..analysis.make_view import view_of_hand, with_standings
    from ..engine.rules import Rules
    from ..players.positions import view_from_code
    from ..runtime.client import BotPool
    from ..search.winning import GOALS

    goal = one_of("goal", goal, GOALS)
    if position is None:
        bids_so_far = options.whole_numbers(bids, "--bids")
        table_rules = Rules(**rules)
        view = view_of_hand(
            table_rules, hand, turned, bids_so_far, others=shown, place=place, played=played
        )
        if goal == "win" or totals or rounds_left is not None:
            view = with_standings(view, options.whole_numbers(totals, "--totals"), rounds_left)
    elif rounds_left is not None or any([totals, hand, turned, bids, shown, place, played, rules]):
        raise BadInput("--position already holds the hand, bids, totals and rules; leave those out")
    else:
        view = view_from_code(position)
    with results_only() as show, BotPool(move_timeout) as pool:
        rollout = pool.rollout(bot)
        move_values = advice(view, rollout, samples, seed, goal)
        reasons = explanations(view, rollout, samples, seed) if explain else {}
        player = f"the rollout bot of {bot}" if rollout.traits.gave_way else bot
        deals = "1 deal" if samples == 1 else f"{samples:,} deals"
        tables = advice_tables(view, move_values, reasons, f"{deals} played out by {player}")
        text = "\n\n".join(table.as_text() for table in tables)
        show(as_json(advice_data(view, move_values, reasons)) if json else text)
