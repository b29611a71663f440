"""What `ascenseur check` does: it tries a bot, and explains any way in which it fails."""

import math
from collections.abc import Iterator, Mapping
from contextlib import closing
from itertools import cycle
from typing import Any, NamedTuple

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
from ..tournament.examining import load_entrants, side_by_side
from ..tournament.faults import BotFault
from ..tournament.games import GameBatch
from ..tournament.referee import Referee, Task
from ..tournament.repeating import CAUSES, Repeater
from ..tournament.seating import Circle, Seating, Substitution

_SEED = 1
_GAMES_PER_VARIANT = 8
_TABLE_SIZES = range(3, 8)
_MIDDLING_HAND = 5  # cards
# The numbers of the two entrants in each trial.
_CHECKED_BOT = 0
_OPPONENT = 1

# To see whether a vectorised bot's rows stand alone, it gets every decision of a few games as one
# batch, and then in parts. A low peak keeps that batch small, and still mixes hand sizes.
_MIXED_BATCH_PEAK = 4
_MIXED_BATCH_GAMES = 3
_MIXED_BATCH_PARTS = 9


@attrs.frozen
class Check:
    """One thing that was tried, and how it went."""

    name: str
    passed: bool
    detail: str


class _Trial(NamedTuple):
    """A few games between the bot and `random`, under one set of rules."""

    contest: Contest
    games: GameBatch
    is_vectorised: bool  # whether the bot answered in batches


def short_variants(settings: Mapping[str, Any]) -> list[Rules]:
    """List the rules to try a bot under: short games, each with its own scoring and table size."""
    if "players" in settings:
        sizes = settings["players"]
        table_sizes = sizes if isinstance(sizes, list) else [sizes]
        return [_short_variant({**settings, "players": players}) for players in table_sizes]
    return [
        _short_variant({"players": players, "scoring": scoring, **settings})
        for players, scoring in zip(cycle(_TABLE_SIZES), SCORINGS)
    ]


def _short_variant(settings: Mapping[str, Any]) -> Rules:
    """Give the rules in `settings`, as a game of four rounds unless they set its length."""
    given = Rules(**settings)
    if {"peak", "schedule"} & set(settings):
        return given
    largest = min(given.largest_hand, given.largest_scored_hand)
    # These cover the range: one card, whose play is forced; two, the fewest with a choice; an
    # ordinary hand; and the largest that the rules allow, which is played without trumps.
    sizes = [1, min(2, largest), min(_MIDDLING_HAND, largest), largest]
    return Rules(**{"schedule": sizes, "no_trump_peak": True, **settings})


def check_entries(
    entries: Entries, limits: Limits, settings: Mapping[str, Any]
) -> dict[str, list[Check]]:
    """Give each bot's checks, up to its first fault, under the house rules in `settings`."""
    variants = short_variants(settings)
    mixed_batch_rules = variants[0] if settings else Rules(peak=_MIXED_BATCH_PEAK)
    logs = Logs()
    entrants = tuple(entries.entrants)
    set_aside = entries.set_aside
    if entries.is_league:
        loaded = load_entrants(
            entrants, workers=None, limits=limits, logs=logs, loading_hints=entries.loading_hints
        )
        entrants = loaded.entrants
        set_aside = set_aside + loaded.set_aside

    def check_entrant(entrant: Entrant) -> list[Check]:
        # One bot's few games are over before a compiler would have started.
        is_small_work = len(entrants) == 1 and not is_built_in(entrant.bot)
        with without_compiling(is_small_work):
            return list(_run_checks(entrant, variants, mixed_batch_rules, pool))

    workers = None if len(entrants) > 1 else 1  # None is a thread for each core
    with BotPool(limits.move_timeout, limits.memory_limit, printed=logs) as pool:
        results = side_by_side(check_entrant, entrants, workers, pool)
    checks = {entrant.name: result for entrant, result in zip(entrants, results, strict=True)}
    return checks | {each.name: [Check("loads", False, each.reason)] for each in set_aside}


def _run_checks(
    entrant: Entrant, variants: list[Rules], mixed_batch_rules: Rules, pool: BotPool
) -> Iterator[Check]:
    """Yield one entrant's checks. A fault ends them, since the later checks need its games."""
    trials = []
    for rules in variants:
        name = f"legal and in time at {rules.players} seats"
        try:
            trial = _play_trial(entrant, rules, pool)
        except BotFault as fault:
            yield Check(name, False, str(fault))
            return
        trials.append(trial)
        yield Check(name, True, f"{len(trial.games.games)} games")
    if trials[-1].is_vectorised:
        yield _check_rows(entrant, mixed_batch_rules, pool)
    yield _check_repeatable(entrant, trials)
    yield _check_speed(trials, pool.limits)


def _play_trial(entrant: Entrant, rules: Rules, pool: BotPool) -> _Trial:
    """Play a few games against `random`, and raise `BotFault` at the entrant's first fault."""
    contest = Contest(
        rules=rules,
        seed=_SEED,
        entrants=(entrant, Entrant.of(name="random", bot="random")),
        seating=_seating(entrant, rules),
        limits=pool.limits,
        on_fault="stop",
    )
    blocks = range(_block_count(entrant, rules))
    with closing(Referee(contest, pool, notify=lambda _: None)) as referee:
        games = referee(Task(blocks))
    return _Trial(contest, games, is_vectorised=referee.client(_CHECKED_BOT).traits.in_batches)


def _seating(entrant: Entrant, rules: Rules) -> Seating:
    """Seat an entrant against `random`, in about half of the seats unless it is confined."""
    # A confined entrant costs a process per seat, so it is given a single seat in each game.
    if entrant.is_confined:
        return Substitution(
            candidates=(_CHECKED_BOT,), field=(_OPPONENT,), players=rules.players, seed=_SEED
        )
    return Circle((_CHECKED_BOT, _OPPONENT), rules.players, _SEED)


def _block_count(entrant: Entrant, rules: Rules) -> int:
    """Count the blocks of a trial. A block has a game for each seat."""
    blocks = math.ceil(_GAMES_PER_VARIANT / rules.players)
    if not entrant.is_confined:
        return blocks
    # It holds one seat per game and not half of them, so it needs more games for as many moves.
    return blocks * math.ceil(rules.players / 2)


def _check_rows(entrant: Entrant, rules: Rules, pool: BotPool) -> Check:
    """Load a vectorised bot afresh, and put it through `rows_stand_alone`."""
    # That check's batch is larger than any in the trials, so it is not held to a short time limit.
    timeout = max(pool.move_timeout, DEFAULT_MOVE_TIMEOUT)
    with BotPool(timeout, pool.limits.memory_limit, printed=pool.printed) as patient_pool:
        player = patient_pool.player(entrant.bot, entrant.name)
        return rows_stand_alone(player, rules)


def _check_repeatable(entrant: Entrant, trials: list[_Trial]) -> Check:
    """Ask the entrant again about some games of each trial, and compare its moves."""
    contest = trials[0].contest  # they all have the same limits
    with contest.pool(printed=lambda _: None, fresh=True, lets_bots_exit=False) as fresh_pool:
        for trial in trials:
            repeater = Repeater(trial.contest, entrants=[_CHECKED_BOT])
            repeater.add(trial.games)
            # With no seconds to spare, the repeater asks about as few games as it may.
            reason = repeater.ask_again(_CHECKED_BOT, fresh_pool, seconds=0)
            if reason:
                return Check("repeatable", False, f"{reason}. {CAUSES}")
    # A built-in bot has no process of its own, so it was only loaded again in this one.
    where = "when loaded again" if is_built_in(entrant.bot) else "in a new process"
    return Check("repeatable", True, f"the same moves {where}")


def _check_speed(trials: list[_Trial], limits: Limits) -> Check:
    """Report the slowest trial's pace. This always passes, since a late move is a fault."""
    slowest = max(_seconds_per_move(trial.games) for trial in trials)
    detail = f"{duration(slowest)} a move, and none over {limits.move_timeout:g} s"
    return Check("fast enough", True, detail)


def _seconds_per_move(games: GameBatch) -> float:
    """Give the checked bot's mean thinking time in `games`."""
    seats_held = (games.lineups == _CHECKED_BOT).sum()
    moves_per_game = games.moves.shape[1]
    moves_per_seat = moves_per_game / games.rules.players
    return float(games.seconds[_CHECKED_BOT] / (seats_held * moves_per_seat))


def rows_stand_alone(player: BatchPlayer, rules: Rules) -> Check:
    """Check that a vectorised bot answers a row alike, whichever rows come with it."""
    name = "each row's answer depends on that row alone"
    views = some_views(rules, _MIXED_BATCH_GAMES)
    batch = ViewBatch.from_views(views)
    order = np.random.default_rng(_SEED).permutation(len(views))
    try:
        together = legal_moves_of(player, batch)
        apart = np.concatenate(
            [
                legal_moves_of(player, batch[rows])
                for rows in np.array_split(order, _MIXED_BATCH_PARTS)
            ]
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


def some_views(rules: Rules, game_count: int) -> list[View]:
    """List every decision of a few games between random bots."""
    random_bot = as_batch_player(load_bot("random"))
    views: list[View] = []
    for index in range(len(rules.hand_sizes)):
        rounds = RoundBatch.deal(rules, _SEED, index, np.arange(game_count))
        while rounds.legal.any():
            views += unpacked(rounds.views())
            rounds.advance(legal_moves_of(random_bot, rounds.views()))
    return views
