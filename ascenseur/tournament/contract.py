"""The contract that every bot must keep, as checks that explain their failures."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

import attrs
import numpy as np

from ..batch.player import BatchPlayer, as_batch_player, legal_moves_of
from ..batch.rounds import RoundBatch
from ..batch.unpacking import unpacked
from ..batch.views import ViewBatch
from ..engine.rules import Rules
from ..engine.scoring import SCORINGS
from ..engine.view import View
from ..errors import AscenseurError
from ..players.loading import load_bot
from ..players.names import Bot
from ..players.positions import position_code
from ..reporting.tables import duration
from ..workers.hosting import Host
from ..workers.jobs import DEFAULT_MOVE_TIMEOUT
from .faults import BotFault
from .result import TournamentResult
from .run import run_tournament

_SEED = 1
ADVICE_ON_RANDOMNESS = (
    "Take randomness from view.rng or view.key, not from the random module, the clock or the order "
    "of a set of strings"
)


@attrs.frozen
class Check:
    name: str
    passed: bool
    detail: str


def short_games(settings: Mapping[str, Any]) -> list[Rules]:
    """Games with the smallest and the largest hands, under each scoring at a table of its own."""
    if "players" in settings:
        return [_short_game(settings)]
    tables = zip(cycle(range(3, 8)), SCORINGS)
    return [_short_game({"players": n, "scoring": scoring, **settings}) for n, scoring in tables]


def _short_game(settings: Mapping[str, Any]) -> Rules:
    given = Rules(**settings)
    if {"peak", "schedule"} & set(settings):
        return given
    most = min(given.largest_hand, given.largest_scored_hand)
    sizes = [1, min(2, most), min(5, most), most]
    return Rules(**{"schedule": sizes, "no_trump_peak": True, **settings})


def check_bot(
    bot: Bot, move_timeout: float, settings: Mapping[str, Any] | None = None
) -> Iterator[Check]:
    """The bot plays in a worker process, so one that hangs or exits fails like any other.

    `settings` are house rules to try it under.
    """
    games = short_games(settings or {})

    def play(rules: Rules) -> TournamentResult:
        return run_tournament(
            [bot, "random"],
            rules,
            8,
            _SEED,
            1,
            move_timeout=move_timeout,
            on_fault="stop",
        )

    results = []
    try:
        for rules in games:
            name = f"legal and in time at {rules.players} seats"
            results.append(play(rules))
            yield Check(name, True, f"{results[-1].games} games")
        name = "repeatable"
        yield _same_games(results[0], play(games[0]))
    except BotFault as fault:
        yield Check(name, False, str(fault))
        return
    seconds = max(s.seconds_a_move for r in results for s in r.standings if s.name == r.names[0])
    yield Check(
        "fast enough", True, f"{duration(seconds)} a move, and none over {move_timeout:g} s"
    )
    with Host(max(move_timeout, DEFAULT_MOVE_TIMEOUT)) as host:
        if (player := host.seats(bot)).answers_in_batches:
            yield rows_stand_alone(player, games[0] if settings else Rules(peak=4))


def _same_games(first: TournamentResult, second: TournamentResult) -> Check:
    if first.digest == second.digest:
        return Check("repeatable", True, "the same games in a new process")
    game = next(
        n for n, (a, b) in enumerate(zip(first.records(), second.records(), strict=True)) if a != b
    )
    return Check(
        "repeatable",
        False,
        f"game {game} went differently when played again. {ADVICE_ON_RANDOMNESS}",
    )


def rows_stand_alone(player: BatchPlayer, rules: Rules) -> Check:
    name, views = "each row's answer depends on that row alone", some_views(rules, 3)
    batch, order = ViewBatch.from_views(views), np.random.default_rng(_SEED).permutation(len(views))
    try:
        together = legal_moves_of(player, batch)
        apart = np.concatenate(
            [legal_moves_of(player, batch[rows]) for rows in np.array_split(order, 9)]
        )
    except Exception as error:
        reason = str(error) if isinstance(error, AscenseurError) else repr(error)
        return Check(name, False, f"a batch that mixes bids, cards and hand sizes failed: {reason}")
    for row in order[together[order] != apart][:1]:
        return Check(
            name,
            False,
            "a row got another answer once the batch was shuffled and split. Take randomness from "
            f"views.key, and keep nothing between calls. The position: {position_code(views[row])}",
        )
    return Check(name, True, f"{len(views)} rows, shuffled and split")


def some_views(rules: Rules, games: int) -> list[View]:
    """Every decision of a few games between random bots."""
    views: list[View] = []
    for index in range(len(rules.hand_sizes)):
        rounds = RoundBatch.deal(rules, _SEED, index, np.arange(games))
        while rounds.legal.any():
            views += unpacked(rounds.views())
            rounds.advance(legal_moves_of(as_batch_player(load_bot("random")), rounds.views()))
    return views
