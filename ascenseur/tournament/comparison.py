"""Two questions about a pair of bots: which is better, and what one gains at the other's table."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, TypeVar

import attrs

from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import BadInput, number_between, whole_number
from ..players.names import Bot, by_name, is_list_like
from ..reporting.logs import Logs
from ..reporting.tables import Table, Tabular
from ..runtime.watchdog import Limits
from ..stats import BURN_IN, interval_text
from ..storage.files import PathLike
from .contest import Contest, entrants_of
from .evidence import Evidence, Verdict
from .examining import load_entrants
from .faults import FaultLog, Notices
from .plan import attach_store, stored_manifest
from .repeating import Repeater
from .result import repeatability_notes
from .run import MAX_GAMES
from .schedule import Schedule
from .seating import Substitution
from .store.manifest import Manifest
from .tally import Tally


@attrs.frozen(kw_only=True, repr=False)
class Comparison(Tabular):
    """What `compare` found.

    Attributes:
        verdict: "better", "worse", "equivalent", "same moves" or "undecided".
        difference: A's score less B's, in points a game.
        low: The lower end of its interval.
        high: The upper end.
        games: The games of both bots together.
        rounds: The rounds that each bot played.
        differing_rounds: The rounds in which A and B did not make the same moves.
        rules: The game.
        seed: The seed that fixed the deals.
    """

    a: str
    b: str
    field: tuple[str, ...]
    rules: Rules
    seed: int
    margin: float
    alpha: float
    verdict: Verdict
    difference: float
    low: float
    high: float
    games: int
    rounds: int
    differing_rounds: int
    faults: dict[str, int]
    repeatable: bool
    unrepeatable: dict[str, str] = attrs.Factory(dict)  # by bot: why

    def tables(self) -> list[Table]:
        field = ", ".join(self.field)
        level = f"{100 - 100 * self.alpha:g}%"
        figures = [f"{self.difference:+z.2f}", interval_text(self.low, self.high, "+.2f")]
        if self.verdict == "same moves":
            figures = ["-", "-"]
        return [
            Table(
                title=f"{self.games:,} games against {field}: {self.rules}; seed {self.seed}",
                headings=["A", "B", "A − B, a game", f"{level} interval", "Verdict"],
                rows=[[self.a, self.b, *figures, self.verdict]],
                notes=[self._how_often_they_differed(), *self._conclusion(), *notes_on(self)],
                text_columns=2,
            )
        ]

    def _how_often_they_differed(self) -> str:
        if not self.differing_rounds:
            return f"They made the same moves in all {self.rounds:,} rounds."
        percent = 100 * self.differing_rounds / self.rounds
        share = f"{percent:.0f}" if percent >= 10 else f"{percent:.2g}"
        return (
            f"They moved differently in {self.differing_rounds:,} of {self.rounds:,} rounds "
            f"({share}%)."
        )

    def _conclusion(self) -> list[str]:
        match self.verdict:
            case "better" | "worse":
                return [f"{self.a} is {self.verdict} than {self.b}."]
            case "equivalent":
                return [
                    f"They are equivalent: their scores differ by under {self.margin:g} a game."
                ]
            case "same moves":
                return ["If you expected a difference, check that your edit is saved and reached."]
        return ["The games ran out before a verdict.", *self._why_undecided()]

    def _why_undecided(self) -> list[str]:
        """Explain, where the interval alone would seem to give a verdict."""
        games_per_block = 2 * self.rules.players  # each of the two bots takes each seat
        usual_least = BURN_IN * games_per_block
        if self.games < usual_least:
            return [f"In under {usual_least:,} games, only a huge difference gets one."]
        if self.low > 0 or self.high < 0:
            return ["The gap is so slight that a few unusual rounds could still undo it."]
        if -self.margin <= self.low and self.high <= self.margin:
            return ["They seem equivalent, but a rare large difference is not yet ruled out."]
        return []


@attrs.frozen(kw_only=True, repr=False)
class Edge(Tabular):
    """What one bot gains at a table of another.

    Attributes:
        a: The name of the bot that has one seat.
        b: The name of the bot in all the other seats.
        mean: A's points a round, less the mean of its opponents'.
        low: The lower end of its 95% interval.
        high: The upper end.
        games: How many were played.
        rules: The game.
        seed: The seed that fixed the deals.
    """

    a: str
    b: str
    rules: Rules
    seed: int
    mean: float
    low: float
    high: float
    games: int
    seconds_a_move: dict[str, float]
    faults: dict[str, int]
    repeatable: bool
    unrepeatable: dict[str, str] = attrs.Factory(dict)  # by bot: why

    def tables(self) -> list[Table]:
        return [
            Table(
                title=f"{self.games:,} games: {self.rules}; seed {self.seed}",
                headings=["Bot", "At a table of", "Edge, a round", "95% interval"],
                rows=[
                    [
                        self.a,
                        self.b,
                        f"{self.mean:+z.2f}",
                        interval_text(self.low, self.high, "+.2f"),
                    ]
                ],
                notes=notes_on(self),
                text_columns=2,
            )
        ]


Result = TypeVar("Result", Comparison, Edge)


def compare(
    a: Bot,
    b: Bot,
    field: Bot | Sequence[Bot] = "heuristic",
    rules: Rules | None = None,
    seed: int | None = None,
    margin: float = 1.0,
    alpha: float = 0.05,
    max_games: int = 100_000,
    workers: int | None = None,
    *,
    move_timeout: float | None = None,
    memory_limit: float | None = None,
    on_fault: str = "forfeit",
    scheduler: Any = None,
    out: PathLike | None = None,
    progress: Callable[[Comparison], object] | None = None,
) -> Comparison:
    """Seat A and then B with the same cards and the same opponents, until there is a verdict.

    Args:
        a: The bot on trial.
        b: The bot to beat.
        field: The bot in the other seats, or a list of them for a mixed table.
        rules: The classic game for four, by default.
        seed: Fixes the deals. By default one is drawn, or the stored one is taken.
        margin: A gap of fewer points a game counts as equivalent.
        alpha: The chance of a wrong verdict.
        max_games: The most games to play, for both bots together.
        workers: One for each core by default. 0 plays in this process.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        memory_limit: The megabytes that a user's bot may hold: by default, what is free.
        on_fault: "forfeit" gives a failing bot the round's lowest score, and "stop" ends the run.
        scheduler: The address of a Dask scheduler, or a Dask client, to play on.
        out: A folder to store the games in, or to resume from.
        progress: Called with the result so far.

    Returns:
        The verdict, the difference in points a game, and how often the two moved differently.

    Raises:
        BadInput: An argument cannot be used, or a bot does not load.
        BotFault: A bot hung or died three times, or failed under `on_fault="stop"`.
    """
    opponents = list(field) if is_list_like(field) else [field]
    if not opponents:
        raise BadInput("the field needs at least one bot")
    folder = None if out is None else Path(out).expanduser().absolute()
    stored = stored_manifest(folder)
    if stored and seed is None:
        seed = stored.seed
    limits = Limits(move_timeout, memory_limit)
    bots = by_name([a, b, *opponents])
    contest = _contest(bots, rules, seed, limits, on_fault, candidates=2)
    margin = number_between("margin", margin, 0, math.inf)
    alpha = number_between("alpha", alpha, 0, 1)
    blocks = math.ceil(whole_number("max_games", max_games, 1, MAX_GAMES) / contest.games_per_block)
    evidence = Evidence(contest.rules, margin, alpha)
    log = FaultLog()
    logs = Logs(folder)
    schedule = Schedule(
        contest=contest, workers=workers, scheduler=scheduler, notices=Notices(logs)
    )
    with ExitStack() as stack:
        if folder:
            schedule = _attach_folder(folder, schedule, logs, stack)
        names = [entrant.name for entrant in schedule.contest.entrants]
        repeater = Repeater(schedule.contest)
        parts = stack.enter_context(closing(schedule.games_of_all(blocks)))
        for batch in parts:
            evidence.add(batch)
            log.add(batch.before(evidence.blocks).faults)
            repeater.add(batch.before(evidence.blocks))
            result = Comparison(
                a=names[0],
                b=names[1],
                field=tuple(by_name(opponents)),
                rules=contest.rules,
                seed=contest.seed,
                margin=margin,
                alpha=alpha,
                verdict=evidence.verdict,
                difference=evidence.estimate.mean,
                low=evidence.estimate.low,
                high=evidence.estimate.high,
                games=evidence.blocks * contest.games_per_block,
                rounds=evidence.rounds,
                differing_rounds=evidence.differing_rounds,
                faults=dict(log.counts),
                repeatable=log.is_repeatable and batch.is_repeatable,
            )
            if progress:
                progress(result)
            if result.verdict != "undecided":
                break
    return _with_repeatability_check(result, repeater, schedule)


def edge(
    a: Bot,
    b: Bot,
    rules: Rules | None = None,
    games: int = 400,
    seed: int | None = None,
    workers: int | None = None,
    *,
    move_timeout: float | None = None,
    memory_limit: float | None = None,
    on_fault: str = "forfeit",
    scheduler: Any = None,
    progress: Callable[[int, int], object] | None = None,
) -> Edge:
    """Measure the points a round by which one seat of A beats a table of B, on duplicate deals.

    Args:
        a: The bot that takes one seat.
        b: The bot in every other seat.
        rules: The classic game for four, by default.
        games: How many to play, rounded up so that A holds each seat.
        seed: Fixes the deals. By default one is drawn.
        workers: One for each core by default. 0 plays in this process.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        memory_limit: The megabytes that a user's bot may hold: by default, what is free.
        on_fault: "forfeit" gives a failing bot the round's lowest score, and "stop" ends the run.
        scheduler: The address of a Dask scheduler, or a Dask client, to play on.
        progress: Called with the games played and the games wanted.

    Returns:
        The edge, with its 95% interval.

    Raises:
        BadInput: An argument cannot be used, or a bot does not load.
        BotFault: A bot hung or died three times, or failed under `on_fault="stop"`.
    """
    pair = by_name([a, b])
    limits = Limits(move_timeout, memory_limit)
    return edge_between(pair, rules, games, seed, workers, limits, on_fault, scheduler, progress)


def edge_between(
    pair: dict[str, Bot],
    rules: Rules | None,
    games: int,
    seed: int | None,
    workers: int | None,
    limits: Limits,
    on_fault: str,
    scheduler: Any,
    progress: Callable[[int, int], object] | None,
) -> Edge:
    """Do the work of `edge`, for the two bots of `pair`, which are by name."""
    a, b = pair.values()
    contest = _contest(pair, rules, seed, limits, on_fault, candidates=1)
    blocks = math.ceil(whole_number("games", games, 1, MAX_GAMES) / contest.games_per_block)
    tally = Tally(contest.rules, entrants=2)
    repeater = Repeater(contest)
    schedule = Schedule(contest=contest, workers=workers, scheduler=scheduler, notices=Notices())
    with closing(schedule.games_of_all(blocks)) as parts:
        for batch in parts:
            tally.add(batch)
            repeater.add(batch)
            if progress:
                progress(batch.games.stop, blocks * contest.games_per_block)
    are_copies = a is b or (isinstance(a, str) and a == b)
    per_game = tally.differences(first=0, second=1, are_copies=are_copies).estimate
    names = [entrant.name for entrant in contest.entrants]
    result = Edge(
        a=names[0],
        b=names[1],
        rules=contest.rules,
        seed=contest.seed,
        **attrs.asdict(per_game.divided_by(len(contest.rules.hand_sizes))),
        games=blocks * contest.games_per_block,
        seconds_a_move={name: tally.seconds_a_move(index) for index, name in enumerate(names)},
        faults=dict(tally.faults.counts),
        repeatable=tally.is_repeatable,
    )
    return _with_repeatability_check(result, repeater, schedule)


def _contest(
    bots: dict[str, Bot],
    rules: Rules | None,
    seed: int | None,
    limits: Limits,
    on_fault: str,
    *,
    candidates: int,
) -> Contest:
    """Seat each of the first `candidates` of `bots` against a field of the others."""
    rules = rules_or_classic(rules)
    seed = checked_seed(seed)
    numbers = tuple(range(len(bots)))
    return Contest(
        rules=rules,
        seed=seed,
        entrants=entrants_of(bots),
        seating=Substitution(numbers[:candidates], numbers[candidates:], rules.players, seed),
        limits=limits,
        on_fault=on_fault,
    )


def _attach_folder(folder: Path, schedule: Schedule, logs: Logs, stack: ExitStack) -> Schedule:
    """Give a copy of `schedule` that is stored, as a run of two entrants against a field."""
    from .resuming import open_store

    contest = schedule.contest
    roster = load_entrants(contest.entrants, schedule.workers, contest.limits, logs)
    manifest = Manifest(
        rules=contest.rules,
        seed=contest.seed,
        bots=roster.bots,
        field=len(contest.entrants) - 2,
        move_timeout=contest.limits.move_timeout,
        memory_limit=contest.limits.memory_limit,
    )
    store = open_store(folder, manifest, contest, schedule.workers)
    return attach_store(store, schedule, logs, stack)


def _with_repeatability_check(result: Result, repeater: Repeater, schedule: Schedule) -> Result:
    """Ask the user's bots again about some games, and mark in `result` any that differ."""
    unrepeatable = repeater.unrepeatable(schedule.workers, schedule.notices.ledger)
    return attrs.evolve(
        result, repeatable=result.repeatable and not unrepeatable, unrepeatable=unrepeatable
    )


def notes_on(result: Comparison | Edge) -> list[str]:
    """Say which bots had faults, and which are not repeatable."""
    notes = [f"{name} had {count:,} faults." for name, count in result.faults.items()]
    return notes + repeatability_notes(result.repeatable, result.unrepeatable)
