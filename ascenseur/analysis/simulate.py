"""Independent games, as a table with a row for each seat of each round."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any

import pyarrow as pa

from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import BadInput, shown, whole_number
from ..players.names import Bot, Naming, distinct_names, is_list_like, with_given_names
from ..reporting.progress import ProgressLines
from ..tournament.contest import Contest, Entrant
from ..tournament.faults import Notices
from ..tournament.rounds import (
    bytes_per_game,
    check_room,
    names_of_rules,
    rounds_table,
    with_rules_column,
)
from ..tournament.run import MAX_GAMES
from ..tournament.schedule import Schedule
from ..tournament.seating import FixedSeats


def simulate(
    bots: Bot | Sequence[Bot] | Mapping[str, Bot],
    rules: Rules | Iterable[Rules] | Mapping[Any, Rules] | None = None,
    games: int = 1000,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: Any = None,
) -> pa.Table:
    """Play games that each have deals of their own, and give their rounds as a table.

    Game number n is the one that `play_game(bots, rules, seed, block=n)` plays. So several sets of
    rules get the same cards in any round where their seats, deck and hand size agree.

    Args:
        bots: One bot for all the seats, or a list by seat, or a dict by name in the seats' order.
        rules: One set of rules, a list of them, or a dict of them by name. For a list or a dict,
            the table's first column, `rules`, says which.
        games: How many to play under each set of rules.
        seed: Fixes the deals. By default one is drawn. The table's metadata holds it.
        workers: One for each core by default. 0 plays in this process.
        scheduler: The address of a Dask scheduler, or a Dask client, to play on.

    Returns:
        An Arrow table with a row for each seat of each round, in the order played.

    Raises:
        BadInput: An argument cannot be used, or the table would not fit in memory.
        BotFault: A bot hung or died three times.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    seed = checked_seed(seed)
    is_a_lineup = is_list_like(bots) or isinstance(bots, Mapping)
    entrants, lineup = _entrants_by_seat(bots if is_a_lineup else [bots])
    has_variants = rules is not None and not isinstance(rules, Rules)
    usual_players = len(lineup) if is_a_lineup else Rules().players
    if has_variants:
        variants = _rules_by_name(rules)
    else:
        variants = {None: rules_or_classic(rules, usual_players)}  # type: ignore[arg-type]
    for variant in variants.values():
        if is_a_lineup and variant.players != len(lineup):
            raise BadInput(
                f"these rules seat {variant.players} players, and the line-up has {len(lineup)}; "
                "give a bot for each seat, or just one bot, outside any list, for them all"
            )
    check_room(games * sum(map(bytes_per_game, variants.values())))

    progress = ProgressLines("games", games * len(variants))
    notices = Notices()
    tables = []
    for variant in variants.values():
        seats = lineup if is_a_lineup else lineup * variant.players
        contest = Contest(rules=variant, seed=seed, entrants=entrants, seating=FixedSeats(seats))
        schedule = Schedule(contest=contest, workers=workers, scheduler=scheduler, notices=notices)
        tables.append(pa.concat_tables(_play_into_tables(schedule, games, progress)))
    table = with_rules_column(tables, list(variants)) if has_variants else tables[0]
    return table.replace_schema_metadata({"ascenseur": json.dumps({"seed": seed})})


def _play_into_tables(
    schedule: Schedule, games: int, progress: ProgressLines
) -> Iterator[pa.Table]:
    names = [entrant.name for entrant in schedule.contest.entrants]
    with closing(schedule.games_of_all(games)) as batches:
        for batch in batches:
            yield rounds_table(batch, names)
            progress.add(len(batch.games))


def _entrants_by_seat(bots: Any) -> tuple[tuple[Entrant, ...], tuple[int, ...]]:
    """Give the distinct bots, and for each seat the index of its bot among them."""
    distinct: dict[tuple[str | None, object], tuple[str | None, Bot]] = {}
    lineup = []
    for name, bot in with_given_names(bots):
        key = (name, os.fspath(bot) if isinstance(bot, str | os.PathLike) else id(bot))
        distinct.setdefault(key, (name, bot))
        lineup.append(list(distinct).index(key))
    names = distinct_names([Naming.of(name, bot) for name, bot in distinct.values()])
    distinct_bots = [bot for _, bot in distinct.values()]
    return tuple(map(Entrant.of, names, distinct_bots)), tuple(lineup)


def _rules_by_name(rules: Any) -> dict[Any, Rules]:
    if isinstance(rules, str) or not isinstance(rules, Iterable):
        raise BadInput(f"rules must be a Rules, or a list or a dict of them, not {shown(rules)}")
    listed = list(rules.values() if isinstance(rules, Mapping) else rules)
    variants = [rules_or_classic(variant) for variant in listed]
    if not variants:
        raise BadInput("give at least one set of rules")
    names = list(rules) if isinstance(rules, Mapping) else names_of_rules(variants)
    if {type(name) for name in names} not in ({str}, {int}, {bool}, {float}):
        raise BadInput("the keys of a dict of rules must all be text, or all numbers of one kind")
    return dict(zip(names, variants, strict=True))
