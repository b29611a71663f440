"""What `ascenseur check` does: it tries a bot, and explains any way in which it fails."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import cycle
from typing import Any

import attrs
import numpy as np

from ..batch.jit import without_compiling
from ..batch.player import BatchPlayer, as_batch_player, legal_moves_of
from ..batch.rounds import RoundBatch
from ..batch.unpacking import unpacked
from ..batch.views import ViewBatch
from ..engine.rules import Rules
from ..engine.scoring import SCORINGS
from ..engine.view import View
from ..errors import AscenseurError
from ..players.loading import is_built_in, load_bot
from ..players.positions import position_code
from ..reporting.logs import Logs
from ..reporting.tables import duration
from ..runtime.client import BotPool
from ..runtime.watchdog import DEFAULT_MOVE_TIMEOUT, Limits
from ..tournament.contest import Contest, Entrant
from ..tournament.entries import Entries
from ..tournament.examining import admitted, side_by_side
from ..tournament.faults import BotFault
from ..tournament.referee import Referee, Task
from ..tournament.repeating import CAUSES, Repeater
from ..tournament.seating import Circle, Seating, Substitution

_SEED = 1
_GAMES = 8  # under each set of rules
_TABLE_SIZES = range(3, 8)
_PARTS = 9  # into which a batch is split, to see whether its rows stand alone


@attrs.frozen
class Check:
    """One thing that was tried, and how it went."""

    name: str
    passed: bool
    detail: str


def short_games(settings: Mapping[str, Any]) -> list[Rules]:
    """List short games with small and large hands, each with its own scoring and table size."""
    if "players" in settings:
        return [_short_game(settings)]
    tables = zip(cycle(_TABLE_SIZES), SCORINGS)
    return [_short_game({"players": n, "scoring": scoring, **settings}) for n, scoring in tables]


def _short_game(settings: Mapping[str, Any]) -> Rules:
    given = Rules(**settings)
    if {"peak", "schedule"} & set(settings):
        return given
    most = min(given.largest_hand, given.largest_scored_hand)
    sizes = [1, min(2, most), min(5, most), most]
    return Rules(**{"schedule": sizes, "no_trump_peak": True, **settings})


def check_entries(
    entries: Entries, limits: Limits, settings: Mapping[str, Any]
) -> dict[str, list[Check]]:
    """Give each bot's checks, up to its first fault, under the house rules in `settings`."""
    entrants = tuple(entries.entrants)
    games = short_games(settings)
    logs = Logs()
    set_aside = entries.set_aside
    if entries.is_league:
        entrants, _, failed = admitted(entrants, None, limits, logs, entries.advice)
        set_aside = set_aside + failed

    def checks_of(entrant: Entrant) -> list[Check]:
        # One bot's few games are over before a compiler would have started.
        with without_compiling(len(entrants) == 1 and not is_built_in(entrant.bot)):
            return list(_checks(entrant, games, pool, games[0] if settings else Rules(peak=4)))

    with BotPool(limits.move_timeout, limits.memory_limit, printed=logs) as pool:
        found = side_by_side(checks_of, entrants, None if len(entrants) > 1 else 1, pool)
    checks = {entrant.name: each for entrant, each in zip(entrants, found, strict=True)}
    return checks | {each.name: [Check("loads", False, each.reason)] for each in set_aside}


def _checks(entrant: Entrant, games: list[Rules], pool: BotPool, mixed: Rules) -> Iterator[Check]:
    seconds = 0.0
    repeaters = []
    for rules in games:
        name = f"legal and in time at {rules.players} seats"
        contest = Contest(
            rules=rules,
            seed=_SEED,
            entrants=(entrant, Entrant.of("random", "random")),
            seating=_seating(entrant, rules),
            limits=pool.limits,
            on_fault="stop",
        )
        try:
            with closing(Referee(contest, pool, lambda _: None)) as referee:
                batch = referee(Task(range(_blocks(entrant, rules))))
        except BotFault as fault:
            yield Check(name, False, str(fault))
            return
        yield Check(name, True, f"{len(batch.games)} games")
        moves = (batch.lineups == 0).sum() * batch.moves.shape[1] / rules.players
        seconds = max(seconds, batch.seconds[0] / moves)
        repeater = Repeater(contest)
        repeater.add(batch)
        repeaters.append(repeater)
    if referee.client(0).traits.in_batches:
        # That batch is larger than any so far, so it is not held to a short limit.
        timeout = max(pool.limits.move_timeout or 0, DEFAULT_MOVE_TIMEOUT)
        with BotPool(timeout, printed=pool.printed) as patient:
            yield rows_stand_alone(patient.player(entrant.bot, entrant.name), mixed)
    with contest.pool(printed=lambda _: None, fresh=True, lets_bots_exit=False) as new_pool:
        found = (each.reason(0, new_pool, 0) for each in repeaters)
        why = None if is_built_in(entrant.bot) else next(filter(None, found), None)
    yield Check(
        "repeatable", not why, f"{why}. {CAUSES}" if why else "the same moves in a new process"
    )
    limit = f"none over {pool.limits.move_timeout:g} s"
    yield Check("fast enough", True, f"{duration(seconds)} a move, and {limit}")


def _seating(entrant: Entrant, rules: Rules) -> Seating:
    """Seat an entrant against `random`. A confined one needs a process a seat, so it gets one."""
    if entrant.is_confined:
        return Substitution((0,), (1,), rules.players, _SEED)
    return Circle((0, 1), rules.players, _SEED)


def _blocks(entrant: Entrant, rules: Rules) -> int:
    """Count the blocks to play. An entrant with one seat a game plays more, to be as well tried."""
    blocks = math.ceil(_GAMES / rules.players)
    return blocks * math.ceil(rules.players / 2) if entrant.is_confined else blocks


def rows_stand_alone(player: BatchPlayer, rules: Rules) -> Check:
    """Check that a vectorised bot answers a row alike, whichever rows come with it."""
    name = "each row's answer depends on that row alone"
    views = some_views(rules, 3)
    batch = ViewBatch.from_views(views)
    order = np.random.default_rng(_SEED).permutation(len(views))
    try:
        together = legal_moves_of(player, batch)
        apart = np.concatenate(
            [legal_moves_of(player, batch[rows]) for rows in np.array_split(order, _PARTS)]
        )
    except Exception as error:
        reason = str(error) if isinstance(error, AscenseurError) else repr(error)
        return Check(name, False, f"a batch that mixes bids, cards and hand sizes failed: {reason}")
    differing = order[together[order] != apart]
    if len(differing):
        row = differing[0]
        return Check(
            name,
            False,
            "a row got another answer once the batch was shuffled and split. Take randomness from "
            f"views.key, and keep nothing between calls. The position: {position_code(views[row])}",
        )
    return Check(name, True, f"{len(views)} rows, shuffled and split")


def some_views(rules: Rules, games: int) -> list[View]:
    """List every decision of a few games between random bots."""
    views: list[View] = []
    for index in range(len(rules.hand_sizes)):
        rounds = RoundBatch.deal(rules, _SEED, index, np.arange(games))
        while rounds.legal.any():
            views += unpacked(rounds.views())
            rounds.advance(legal_moves_of(as_batch_player(load_bot("random")), rounds.views()))
    return views
