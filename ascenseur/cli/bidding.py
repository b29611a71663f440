from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from . import options as o
from .output import as_json, check_writable, progress_bar, results_only


@o.with_rule_flags
def command(
    bidders: Annotated[
        list[str],
        Argument(metavar="BIDDER...", help="my_file.py:function, a built-in bidder, or a bot."),
    ],
    rounds: Annotated[int, Option(help="Hands for each bidder.")] = 20_000,
    field: o.Field = "heuristic",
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
    seed: o.Seed = None,
    details: Annotated[
        bool, Option("--details", help="Also show every pair, and figures by kind of hand.")
    ] = False,
    json: o.Json = False,
    csv: o.Csv = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a page with plots.")
    ] = None,
    hands_file: Annotated[
        Path | None, Option(metavar="FILE", help="Also write Parquet, with a row a hand.")
    ] = None,
    move_timeout: o.BotTimeout = 60,
    *,
    rules: o.RuleSettings,
) -> None:
    """Benchmark bidding heuristics on the same hands.

    --players takes a list here, such as 3,4,5.
    """
    from ..analysis.bench import results
    from ..analysis.bench.bench import bench_bidders
    from ..engine.rules import Rules

    check_writable(csv, html, hands_file)
    sizes = rules.pop("players", 4)
    tables = [Rules(size, **rules) for size in (sizes if isinstance(sizes, list) else [sizes])]
    with results_only() as show:
        with progress_bar("hands") as progress:
            result = bench_bidders(
                bidders,
                tables,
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
        shown, standing = result.tables(), [each for each in result.bidders if not each.error]
        if len(standing) > 1:
            shown.append(results.behind_table(result))
        if details and len(standing) > 2:
            shown.append(results.pairs_table(result))
        for each in standing:
            if each.costliest:
                shown.append(results.costliest_table(each, None if details else 2))
            if details:
                shown.append(results.breakdown_table(each))
        show(as_json(result.to_dict()) if json else "\n\n".join(table.as_text() for table in shown))
        if csv:
            show.write(csv, results.bench_csv(result))
        if html:
            from ..analysis.bench.results import bench_page

            show.write(html, bench_page(result))
    if not standing:
        raise Exit(2)
