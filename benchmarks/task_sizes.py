"""What each of the dispatcher's rules for sizing tasks buys: some work is timed without it."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest.mock import patch

import ascenseur as asc
from ascenseur.tournament import dispatch

from .beside import write_class
from .measuring import SEED, Settings, markdown

_LEAGUES_SEED = 2**63 + SEED  # which is too large for a warning


def _league(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        bots = write_class(Path(folder), broken=())
        asc.run_tournament(bots, None, settings.scaled(1_250), _LEAGUES_SEED)


def _short_run(settings: Settings) -> None:
    asc.run_tournament(["heuristic", "random"], None, settings.scaled(400), SEED)


def _few_searched_games(settings: Settings) -> None:
    asc.run_tournament(["montecarlo", "heuristic"], None, settings.scaled(100), SEED, workers=2)


def _without_league_rules() -> list[Any]:
    return [
        patch.object(dispatch._Run, "may_start_large", return_value=False),
        patch.object(dispatch._Run, "_is_league", False),
    ]


def _seconds(work: Callable[[Settings], None], settings: Settings, patches: list[Any]) -> float:
    with ExitStack() as stack:
        for each in patches:
            stack.enter_context(each)
        started = time.perf_counter()
        work(settings)
        return time.perf_counter() - started


def tables(settings: Settings) -> Iterator[str]:
    """Yield the seconds that each rule's kind of work takes, with the rule and without it."""
    trials = {
        "A league has few tasks": (_league, _without_league_rules()),
        "A run starts without workers": (
            _short_run,
            [patch.object(dispatch, "_SECONDS_TO_START_WORKERS", 0)],
        ),
        "A few games are shared out at once": (
            _few_searched_games,
            [patch.object(dispatch._Run, "_share_out")],
        ),
    }
    rows = []
    for rule, (work, patches) in trials.items():
        work(settings._replace(share=0))  # which loads the kernels
        usual = _seconds(work, settings, [])
        without = _seconds(work, settings, patches)
        rows.append([rule, f"{usual:.1f}", f"{without:.1f}"])
    yield markdown(["Rule", "Seconds", "Without it"], rows)
