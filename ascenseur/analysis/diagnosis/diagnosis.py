"""Why a bot loses: the points that its bids and its cards give away."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from ...batch.bits import Floats, Ints, bit_matrix
from ...batch.rounds import RoundBatch
from ...batch.rules import bidding_places
from ...engine.rules import Rules, rules_or_classic
from ...engine.seeds import checked_seed
from ...errors import whole_number
from ...players.adapters import even_deals, next_moves, play_on
from ...players.names import Bot, name_of
from ...reporting.tables import Table, Tabular
from ...runtime.client import BotPool
from ...runtime.crew import Advance, Crew, NamedBot
from ...runtime.rehearsal import compile_on_every_core
from ...search.choices import are_settled, distinct_moves, lowest_equivalents
from ...search.judge import BID_KINDS, KINDS, MAX_SAMPLES, Judge, kinds_of, likely_deals
from ...stats import Estimate, stratified
from ...storage.files import PathLike
from ...tournament.result import ordinal
from ..decisions import MAX_ROUNDS_HELD, Decisions, decisions_in, joined
from .decision_table import Judged, decision_table, write_decision_table
from .examples import CostlyMove, Shortlist, Suspects
from .suggestions import Suggestion, suggestions_from

_MAX_EXAMPLES = 100
_PHASES = ("bid_loss", "play_loss")
_ROUNDS_AT_ONCE = 512
_MOST_WEIGHED = 3  # times the samples: the deals that are weighed to settle a close call

_Estimator = Callable[[Floats], Estimate]  # of the mean of a figure for each round


@attrs.frozen(kw_only=True, repr=False)
class Diagnosis(Tabular):
    """Where a bot loses. Each loss is in points a round.

    Attributes:
        bid_loss: What its bids lose.
        play_loss: What its cards lose.
        intervals: An `Estimate` for each of those two, by name.
        breakdowns: The same two, by "kind", by "hand_size" and by "position" in the bidding.
        suggestions: Each plain rule that seems to gain, as a `Suggestion`, the best first.
        examples: By kind, some mistakes that were drawn in proportion to the points lost. Each is a
            `CostlyMove`.
        costliest: The largest single mistakes.
        worst: The codes of their positions.
        rounds: How many were played.
        rules: The game.
        seed: The seed that fixed the deals.
    """

    bot: str
    field: str
    rules: Rules
    seed: int
    rounds: int
    bid_loss: float
    play_loss: float
    intervals: dict[str, Estimate]
    breakdowns: dict[str, dict[Any, dict[str, Estimate]]]
    suggestions: tuple[Suggestion, ...]
    examples: dict[str, tuple[CostlyMove, ...]]
    costliest: tuple[CostlyMove, ...]
    worst: tuple[str, ...]
    _judged: Sequence[Judged] = attrs.field(eq=False)

    @property
    def by_kind(self) -> dict[str, Estimate]:
        """Each kind's loss, the costliest first."""
        losses = {
            kind: each["bid_loss" if kind in BID_KINDS else "play_loss"]
            for kind, each in self.breakdowns["kind"].items()
        }
        return dict(sorted(losses.items(), key=lambda item: -item[1].mean))

    def decisions(self) -> Any:
        """Give an Arrow table of every decision that was judged, with the features of each."""
        return decision_table(self._judged)

    def write_decisions(self, path: PathLike) -> None:
        """Write `decisions()` to `path`, whose name ends in `.csv` or `.parquet`."""
        write_decision_table(self.decisions(), path)

    def rows(self) -> list[dict[str, Any]]:
        groups: dict[str, dict[Any, dict[str, Estimate]]] = {
            "all": {None: self.intervals},
            **self.breakdowns,
        }
        # A column has one type, so the kinds' names have a column of their own.
        return [
            {"by": by, "group": None if by == "kind" else group}
            | {k: v for name in _PHASES for k, v in losses[name].columns(name).items()}
            | {"kind": group if by == "kind" else None}
            for by, found in groups.items()
            for group, losses in found.items()
        ]

    def tables(self) -> list[Table]:
        tables = [self._kinds_table()]
        if self.suggestions:
            tables.append(self._suggestions_table())
        tables.append(self._circumstances_table())
        shown = 0
        for kind in self.by_kind:
            if kind in self.examples:
                tables.append(_examples_table(kind, self.examples[kind], first_number=shown + 1))
                shown += len(self.examples[kind])
        return tables

    def _kinds_table(self) -> Table:
        notes = ["Each move is compared with the best that was found. ± gives a 95% interval."]
        if not self.suggestions:
            notes.append("No plain rule shows a clear gain. More rounds may find one.")
        return Table(
            title=f"{self.bot}, in {self.rounds:,} rounds against {self.field}: "
            f"{self.rules}; seed {self.seed}",
            headings=["Kind of mistake", "Points lost a round"],
            rows=[[kind.capitalize(), f"{lost:.2f}"] for kind, lost in self.by_kind.items()],
            notes=notes,
        )

    def _suggestions_table(self) -> Table:
        rows = []
        for each in self.suggestions:
            rule = f"{each.situation}, {each.condition}" if each.condition else each.situation
            rows.append([f"{each.gain:+.1f}", f"{rule.capitalize()}: {each.move}"])
        return Table(
            title="Plain rules to try",
            headings=["Gain a game", "Rule"],
            rows=rows,
            notes=[
                "A winner beats the trick so far. With no such card, the bot plays as before.",
                "These are the best of hundreds, so some may be luck. Confirm one with compare.",
            ],
            text_columns=2,
        )

    def _circumstances_table(self) -> Table:
        groups = {"All rounds": self.intervals}
        for size, losses in self.breakdowns["hand_size"].items():
            groups["1 card" if size == 1 else f"{size} cards"] = losses
        for place, losses in self.breakdowns["position"].items():
            name = "last" if place == self.rules.players else ordinal(place)
            groups[f"Bids {name}"] = losses
        return Table(
            title="By hand size, and by place in the bidding",
            headings=["Points lost a round", "In bidding", "In play"],
            rows=[
                [name, *(f"{losses[phase]:.2f}" for phase in _PHASES)]
                for name, losses in groups.items()
            ],
        )


def _examples_table(kind: str, examples: Sequence[CostlyMove], first_number: int) -> Table:
    rows = []
    notes = []
    for number, each in enumerate(examples, first_number):
        figures = [str(each.cards_left), f"{each.points_lost:.1f}"]
        rows.append([str(number), each.made, each.better, *figures])
        notes += ["", f"{number}. {each.description}"]
        notes.append(f"ascenseur advise --position {each.position}")
    return Table(
        title=f"Examples: {kind}",
        headings=["#", "Chosen", "Better", "Cards left", "Points lost that round"],
        rows=rows,
        notes=notes,
        text_columns=3,
    )


def diagnose(
    bot: Bot,
    rules: Rules | None = None,
    field: Bot = "heuristic",
    rounds: int = 1_000,
    seed: int | None = None,
    *,
    samples: int = 64,
    examples: int = 3,
    workers: int | None = None,
    move_timeout: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Diagnosis:
    """Play some rounds, and judge each of a bot's decisions by what its seat could see.

    Args:
        bot: The bot to judge. A bot of your own runs in a separate process.
        rules: The classic game for four, by default.
        field: The bot in the other seats.
        rounds: How many to play, spread evenly over a game's rounds and the seats.
        seed: Fixes the deals. By default one is drawn.
        samples: How many imagined deals a move is valued on. The better move is chosen on others,
            so that luck does not pass for a mistake.
        examples: How many mistakes of each kind to show.
        workers: How many cores to use: all by default. The figures do not depend on it. With 0,
            your own bots stay in this process, for a debugger.
        move_timeout: The seconds that a user's bot may think about a move: 60 by default.
        progress: Called with the rounds played and the rounds wanted.

    Returns:
        The points lost a round, by kind of mistake, with examples and every judged decision.
    """
    rules = rules_or_classic(rules)
    seed = checked_seed(seed)
    rounds = whole_number("rounds", rounds, 1, MAX_ROUNDS_HELD)
    samples = whole_number("samples", samples, 2, MAX_SAMPLES)
    examples = whole_number("examples", examples, 0, _MAX_EXAMPLES)
    batches = [_Batch(*each) for each in even_deals(rules, rounds, seed, _ROUNDS_AT_ONCE)]
    hand_sizes = np.zeros(rounds, np.int64)
    places = np.zeros(rounds, np.int64)
    for batch in batches:
        first_views = batch.dealt.views()
        hand_sizes[batch.numbers] = first_views.hand_size
        places[batch.numbers] = bidding_places(rules)[first_views.dealer, batch.seat] + 1

    def show_progress(done: float) -> None:
        if progress:
            progress(round(done), rounds)

    build = partial(_Examiner, NamedBot(bot), NamedBot(field), samples)
    with Crew(build, workers, move_timeout, show_progress) as crew:
        # `montecarlo` has the same kernels as the judge.
        compile_on_every_core([bot, field, "montecarlo"], crew.size)
        judged = [part for part in crew.map(_Examiner.play_and_judge, batches) if part]
        suspects = Suspects(judged)
        shortlists = [suspects.costliest(), *(suspects.typical(kind, examples) for kind in KINDS)]
        costliest, *by_kind = crew.map(_Examiner.confirm, shortlists)
    typical = dict(zip(KINDS, by_kind, strict=True))

    losses = np.zeros((len(KINDS), rounds))
    for part in judged:
        np.add.at(losses, (part.kinds, part.round_numbers), part.lost)
    # Every round of a game is played about as often, so their differences are no part of the noise.
    in_whole_games = partial(stratified, strata=np.arange(rounds) % len(rules.hand_sizes))
    overall = _by_phase(losses, in_whole_games)
    return Diagnosis(
        bot=name_of(bot),
        field=name_of(field),
        rules=rules,
        seed=seed,
        rounds=rounds,
        bid_loss=overall["bid_loss"].mean,
        play_loss=overall["play_loss"].mean,
        intervals=overall,
        breakdowns={
            "hand_size": _by_group(losses, hand_sizes),
            "position": _by_group(losses, places),
            "kind": _by_kind(losses, in_whole_games),
        },
        suggestions=suggestions_from(judged, rounds, len(rules.hand_sizes)),
        examples={kind: found for kind, found in typical.items() if found},
        costliest=costliest,
        worst=tuple(each.position for each in costliest),
        judged=judged,
    )


class _Batch(NamedTuple):
    """Some rounds that have been dealt, in all of which the bot has the same seat."""

    numbers: Ints  # of the rounds, among all those of the diagnosis
    seat: int
    dealt: RoundBatch


class _Examiner:
    """Has a bot play, and judges its decisions. Each process of a `Crew` has one."""

    def __init__(
        self, bot: NamedBot, field: NamedBot, samples: int, pool: BotPool, advance: Advance
    ) -> None:
        self._player = pool.player(bot.bot, bot.name)
        self._opponents = pool.player(field.bot, field.name)
        self._advance = advance
        model = pool.player(field.bot, field.name, role="rollout")
        self._model = model
        # `heuristic` plays on for the bot, so that a bid is not blamed for later cards.
        stand_in = model if field.bot == "heuristic" else pool.player("heuristic")
        self._judge = Judge(partial(play_on, stand_in, model), likely_deals(model), samples)
        # With `heuristic` to advise, half as many samples choose as well as all of them would.
        self._chooser = Judge(
            self._judge.playing_on,
            likely_deals(model, most_weighed=_MOST_WEIGHED * samples),
            samples=max(samples // 2, 2),
            adviser=stand_in,
        )

    def play_and_judge(self, batch: _Batch) -> Judged | None:
        """Play some rounds, and judge the bot's decisions. Give None if it had no choice."""
        for bot in (self._player, self._opponents, self._model):
            bot.new_games()
        moves_for = partial(
            next_moves, seats=batch.seat, player=self._player, field=self._opponents
        )
        decisions = list(decisions_in(batch.dealt, batch.seat, batch.numbers, moves_for))
        judged = self._judge_decisions(joined(decisions)) if decisions else None
        self._advance(len(batch.numbers))
        return judged

    def confirm(self, shortlist: Shortlist) -> tuple[CostlyMove, ...]:
        """Give the moves of `shortlist` that are still mistakes at a second look."""
        self._model.new_games()
        return shortlist.confirmed_by(self._judge)

    def _judge_decisions(self, decisions: Decisions) -> Judged:
        chosen = decisions.made
        views = decisions.positions.views()
        # Where the seat's score is settled, or all its cards are equivalent, no move can gain.
        is_distinct = bit_matrix(distinct_moves(views))
        rows = np.flatnonzero(~are_settled(views) & (is_distinct.sum(axis=1) > 1))
        better = chosen.copy()
        values = np.zeros(is_distinct.shape)
        if len(rows):
            keys = views.key[rows]
            better[rows] = self._chooser.best_moves(views[rows], keys)
            # Every move is valued, because a suggested rule also changes moves that were right.
            values[rows] = self._judge.values(views[rows], keys, is_distinct[rows])
        values = np.take_along_axis(values, lowest_equivalents(views), axis=1)
        every_row = np.arange(len(views))
        gains = values - values[every_row, chosen][:, None]
        better = np.where(gains[every_row, better] == 0, chosen, better)  # an equal is no better
        return Judged(
            views=views,
            round_numbers=decisions.rounds,
            kinds=kinds_of(views, chosen, better),
            chosen=chosen,
            better=better,
            lost=gains[every_row, better],
            gains=gains[bit_matrix(views.legal)],
        )


def _by_phase(losses: Floats, mean_of: _Estimator) -> dict[str, Estimate]:
    """Give the mean loss in bidding and in play, from `losses[kind, round]`."""
    return {
        "bid_loss": mean_of(losses[: len(BID_KINDS)].sum(axis=0)),
        "play_loss": mean_of(losses[len(BID_KINDS) :].sum(axis=0)),
    }


def _by_group(losses: Floats, groups: Ints) -> dict[int, dict[str, Estimate]]:
    return {
        group: _by_phase(losses[:, groups == group], Estimate.of)
        for group in np.unique(groups).tolist()
    }


def _by_kind(losses: Floats, mean_of: _Estimator) -> dict[str, dict[str, Estimate]]:
    row_kinds = np.array(KINDS)[:, None]
    return {kind: _by_phase(np.where(row_kinds == kind, losses, 0.0), mean_of) for kind in KINDS}
