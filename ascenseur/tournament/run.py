"""Running a tournament: checking the arguments, finding who plays, and starting the games.

Two words have a second meaning in this package. A *table* of an event is one set of rules, with its
own tournament. A *league round* is one whole run of a league, which `update` plays anew with the
latest entrants. It has nothing to do with a round of cards.

Who plays is settled in two steps. `open_entries` lists the entrants without starting a game, and
`load_entrants` then loads each. An entrant from a folder that fails either step is *set aside*: it
does not play, and the result says why. A folder's files that are no bots are *passed over*.
"""

from __future__ import annotations

import secrets
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import MAX_SEED, checked_seed
from ..errors import BadInput, one_of, truth_value, whole_number
from ..players.names import Bot, by_name, is_list_like
from ..reporting.logs import Logs
from ..runtime.watchdog import Limits
from ..storage.files import PathLike
from .contest import Entrant, entrants_of
from .entries import Entries, open_entries
from .examining import Roster, load_entrants
from .folders import SetAside
from .identity import BotEntry
from .overall import EventResult
from .plan import Plan, stored_manifest
from .result import TournamentResult
from .tally import RANKINGS

MAX_ENTRANTS = 200
MAX_GAMES = 10**9
# An entrant can test a guess at the seed against its view's key, billions of times a second.
_GUESSABLE_SEEDS = 2**48


class GuessableSeedWarning(UserWarning):
    """An entrant could find a league's seed by trying, and would then know every hand."""


@overload
def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    rules: Rules | None = ...,
    games: int = ...,
    seed: int | None = ...,
    workers: int | None = ...,
    out: PathLike | None = ...,
    *,
    field: Bot | Sequence[Bot] | None = ...,
    rank_by: str = ...,
    update: bool = ...,
    trust: bool = ...,
    move_timeout: float | None = ...,
    memory_limit: float | None = ...,
    on_fault: str = ...,
    scheduler: Any = ...,
    keep_games: bool = ...,
    progress: Callable[[int, int], object] | None = ...,
) -> TournamentResult: ...


@overload
def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    rules: Sequence[Rules],
    games: int = ...,
    seed: int | None = ...,
    workers: int | None = ...,
    out: PathLike | None = ...,
    *,
    field: Bot | Sequence[Bot] | None = ...,
    rank_by: str = ...,
    update: bool = ...,
    trust: bool = ...,
    move_timeout: float | None = ...,
    memory_limit: float | None = ...,
    on_fault: str = ...,
    scheduler: Any = ...,
    keep_games: bool = ...,
    progress: Callable[[int, int], object] | None = ...,
) -> EventResult: ...


def run_tournament(
    bots: Iterable[Bot] | Mapping[str, Bot] | PathLike,
    rules: Rules | Sequence[Rules] | None = None,
    games: int = 400,
    seed: int | None = None,
    workers: int | None = None,
    out: PathLike | None = None,
    *,
    field: Bot | Sequence[Bot] | None = None,
    rank_by: str = "points",
    update: bool = False,
    trust: bool = False,
    move_timeout: float | None = None,
    memory_limit: float | None = None,
    on_fault: str = "forfeit",
    scheduler: Any = None,
    keep_games: bool = True,
    progress: Callable[[int, int], object] | None = None,
) -> TournamentResult | EventResult:
    """Play a tournament on duplicate deals, and rank the bots.

    Args:
        bots: A list of bots, or a dict by name. A folder stands for all the bots in it, and makes
            the tournament a league. Its entrants play confined, from private copies.
        rules: The classic game for four, by default. A list of rules makes an event, which has a
            tournament under each set of rules, and an overall standing.
        games: How many to play under each set of rules, rounded up to whole blocks. With a
            `field`, each bot plays so many.
        seed: Fixes the deals. By default it is that of the stored run, or else one is drawn.
        workers: One for each core by default. 0 plays in this process, where a debugger can reach
            your own bots.
        out: A folder to store the run in, or to resume it from.
        field: One bot or a list, against which each entrant plays alone.
        rank_by: "points" or "wins".
        update: Whether to run the league in `out` anew, as its next league round. All the games
            are played again, on new deals unless `seed` is given.
        trust: Whether a folder's entrants run without the sandbox, from their original folders.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        memory_limit: The megabytes that a user's bot may hold: by default, what is free.
        on_fault: "forfeit" gives a failing bot the round's lowest score, and "stop" ends the run.
        scheduler: The address of a Dask scheduler, or a Dask client, to play on.
        keep_games: Whether a run without `out` keeps its games in a temporary file, for `.record`.
        progress: Called with the games played and the games wanted.

    Returns:
        The standings, and the differences between the bots.

    Raises:
        BadInput: An argument cannot be used, a bot that was named directly does not load, or
            `out` holds a run with other settings or bots.
        BotFault: A bot failed under `on_fault="stop"`, or the field kept hanging or dying.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    rank_by = one_of("rank_by choice", rank_by, RANKINGS)
    limits = Limits(move_timeout, memory_limit)
    if truth_value("update", update) and out is None:
        raise BadInput(
            "update needs out, the folder of the league to update (as flags: --update needs --out)"
        )
    folder = None if out is None else Path(out).expanduser().absolute()
    is_event = is_list_like(rules)
    if is_event:
        from . import events

        rule_sets = events.checked_tables(rules, rank_by)  # type: ignore[arg-type]
        stored_seed = events.seed_to_resume(folder, update)
    else:
        rule_sets = [rules_or_classic(rules)]  # type: ignore[arg-type]
        stored_seed = _seed_to_resume(folder, update)
    if seed is None:
        seed = stored_seed
    field_bots = entrants_of(_field_by_name(field))
    logs = Logs(folder)
    progress = progress or (lambda played, wanted: None)
    trust = truth_value("trust", trust)

    with open_entries(bots, trust=trust, run=folder) as entries:
        seed = _check_or_draw_seed(seed, entries.is_league)
        roster = _load_roster(
            entries, field_bots, workers, limits, logs, is_stored=folder is not None
        )
        plan = Plan(
            roster=roster,
            field_size=len(field_bots),
            is_league=entries.is_league,
            passed_over=entries.passed_over,
            games=games,
            rank_by=rank_by,
            limits=limits,
            on_fault=on_fault,
            workers=workers,
            scheduler=scheduler,
            keep_games=keep_games,
        )
        if is_event:
            event = events.EventManifest(rules=rule_sets, seed=seed)
            return events.play_event(plan, event, folder, logs, progress, update)
        manifest = plan.manifest(rule_sets[0], seed)
        is_update = update and stored_manifest(folder) is not None
        return plan.play(manifest, folder, logs, progress, is_update)


def _seed_to_resume(folder: Path | None, update: bool) -> int | None:
    """Give the seed of the run in `folder` that this call resumes, or None if it starts anew."""
    resumed_run = stored_manifest(folder)
    if folder and resumed_run and update:
        from .league import round_under_way

        # An update gets new deals, unless it resumes an update that was interrupted.
        resumed_run = round_under_way(folder, resumed_run)
    return resumed_run.seed if resumed_run else None


def _check_or_draw_seed(seed: int | None, is_league: bool) -> int:
    """Check `seed`, or draw a seed if it is None. A league's seed must be hard to guess."""
    if not is_league:
        return checked_seed(seed)
    if seed is None:
        return secrets.randbelow(MAX_SEED + 1)
    seed = checked_seed(seed)
    if seed < _GUESSABLE_SEEDS:
        warnings.warn(
            "this league's seed is small enough for an entrant to guess, and it would then know "
            "every hand. For a league that counts, give no seed",
            GuessableSeedWarning,
            stacklevel=1,
        )
    return seed


def _load_roster(
    entries: Entries,
    field_bots: Sequence[Entrant],
    workers: int | None,
    limits: Limits,
    logs: Logs,
    *,
    is_stored: bool,
) -> Roster:
    """Settle who plays: the entrants and then the field, less any entrant that does not load."""
    field_names = {bot.name for bot in field_bots}
    for entrant in entries.entrants:
        if entrant.name in field_names:
            raise BadInput(f"{entrant.name} is the name of the field; give the entrant another")
    has_field = bool(field_bots)
    _check_count(len(entries.entrants), has_field, entries.set_aside)
    everyone = (*entries.entrants, *field_bots)
    if not is_stored and not entries.is_league:
        # Loading beforehand finds a league's broken entrants, and the files that a stored run
        # must remember. Any other run leaves the loading to its referee.
        bots = [BotEntry(name=entrant.name, spec=entrant.spec) for entrant in everyone]
        return Roster(everyone, bots, set_aside=[])
    roster = load_entrants(everyone, workers, limits, logs, entries.loading_hints)
    set_aside = sorted(entries.set_aside + roster.set_aside, key=lambda each: each.name)
    _check_count(len(roster.entrants) - len(field_bots), has_field, set_aside)
    return roster._replace(set_aside=set_aside)


def _field_by_name(field: Bot | Sequence[Bot] | None) -> dict[str, Bot]:
    """Give the field's bots by name, with " (field)" after each name."""
    # The suffix keeps them from clashing with an entrant that is the same bot. Otherwise one of the
    # two would become `name#2`, and its name would depend on who else has entered.
    if field is None:
        return {}
    listed = list(field) if is_list_like(field) else [field]
    if not listed:
        raise BadInput("the field needs at least one bot")
    return {f"{name} (field)": bot for name, bot in by_name(listed).items()}


def _check_count(count: int, has_field: bool, set_aside: Sequence[SetAside]) -> None:
    """Raise `BadInput` if `count` entrants are too few or too many, and list those set aside."""
    fewest = 1 if has_field else 2
    if not fewest <= count <= MAX_ENTRANTS:
        problem = f"a tournament needs from {fewest} to {MAX_ENTRANTS} bots, not {count}"
        if count == 1 and not set_aside:
            problem += "; for the games of one bot among copies of itself, use ascenseur.simulate"
        raise BadInput("\n".join([problem, *map(str, set_aside)]))
