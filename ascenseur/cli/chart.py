from pathlib import Path
from typing import Annotated

from typer import Option

from ..errors import BadInput, one_of
from . import options as o
from .output import as_json, check_writable, progress_bar, results_only


@o.with_rule_flags
def command(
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
    seed: o.Seed = None,
    json: o.Json = False,
    *,
    rules: o.RuleSettings,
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
