"""Why a bot loses: the points that its bids and its cards give away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import attrs
import numpy as np

from ..batch.bits import Ints
from ..batch.rounds import RoundBatch
from ..batch.rules import bidding_places
from ..batch.unpacking import view_at
from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import whole_number
from ..players.names import Bot, name_of
from ..players.one_seat import even_deals, next_moves, play_on
from ..players.positions import position_code
from ..players.seats import Seats
from ..reporting.tables import Table, Tabular
from ..reporting.views import describe, move_text
from ..runtime.client import BotPool
from ..search.judge import MAX_SAMPLES, Judge, Suspect, likely_deals
from ..search.kinds import BID_KINDS, KINDS, kinds_of
from ..stats import Estimate
from .display import ordinal

MAX_ROUNDS = 1_000_000
WORST = 10
_PHASES = ("bid_loss", "play_loss")
_ROUNDS_AT_ONCE = 512
_SUSPECTS_A_KIND = 4


@attrs.frozen(kw_only=True)
class CostlyMove:
    position: str  # a code for `advise --position`
    description: str
    made: str
    better: str
    points_lost: float
    kind: str


@attrs.frozen(kw_only=True, repr=False)
class Diagnosis(Tabular):
    """Points a round. `intervals` and `breakdowns` have them as `bid_loss` and `play_loss`."""

    bot: str
    field: str
    rules: Rules
    seed: int
    rounds: int
    bid_loss: float
    play_loss: float
    intervals: dict[str, Estimate]
    breakdowns: dict[str, dict[Any, dict[str, Estimate]]]  # by "kind", "hand_size" and "position"
    costliest: tuple[CostlyMove, ...]
    worst: tuple[str, ...]  # their positions
    examples: dict[str, CostlyMove] = attrs.Factory(dict)  # by kind, where there is a clear one

    @property
    def by_kind(self) -> dict[str, Estimate]:
        """Each kind's loss, the costliest first."""
        losses = {
            kind: each["bid_loss" if kind in BID_KINDS else "play_loss"]
            for kind, each in self.breakdowns["kind"].items()
        }
        return dict(sorted(losses.items(), key=lambda item: -item[1].mean))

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
        shown = [self.examples[kind] for kind in self.by_kind if kind in self.examples]
        numbers = {each.kind: str(number) for number, each in enumerate(shown, 1)}
        kinds = Table(
            title=f"{self.bot}, in {self.rounds:,} rounds against {self.field}: "
            f"{self.rules}; seed {self.seed}",
            headings=["Kind of mistake", "Points lost a round", "Example"],
            rows=[
                [kind.capitalize(), f"{lost:.2f}", numbers.get(kind, "")]
                for kind, lost in self.by_kind.items()
            ],
            notes=["Each move is compared with the best that was found. ± gives a 95% interval."],
        )
        examples = Table(
            title="An example of each kind",
            headings=["#", "Chosen", "Better", "Points lost"],
            rows=[[numbers[e.kind], e.made, e.better, f"{e.points_lost:.1f}"] for e in shown],
            notes=[
                line
                for each in shown
                for line in (
                    "",
                    f"{numbers[each.kind]}. {each.description}",
                    f"ascenseur advise --position {each.position}",
                )
            ],
            text_columns=3,
        )
        return [kinds, self._by_circumstance(), *([examples] if shown else [])]

    def _by_circumstance(self) -> Table:
        by_size, by_position = self.breakdowns["hand_size"], self.breakdowns["position"]
        groups = {
            "All rounds": self.intervals,
            **{f"{size} card{'s' * (size > 1)}": each for size, each in by_size.items()},
            **{
                f"Bids {'last' if n == self.rules.players else ordinal(n)}": each
                for n, each in by_position.items()
            },
        }
        return Table(
            title="By hand size, and by place in the bidding",
            headings=["Points lost a round", "In bidding", "In play"],
            rows=[
                [name, *(f"{each[phase]:.2f}" for phase in _PHASES)]
                for name, each in groups.items()
            ],
        )


def diagnose(
    bot: Bot,
    rules: Rules | None = None,
    field: Bot = "heuristic",
    rounds: int = 1_000,
    seed: int | None = None,
    *,
    samples: int = 64,
    move_timeout: float | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Diagnosis:
    """Play `rounds` rounds against `field`, and judge each decision by what its seat could see.

    The better move is chosen on `samples` deals and valued on as many others, so that luck does not
    pass for a mistake. Your own bots each run in a process.
    """
    rules, seed = rules_or_classic(rules), checked_seed(seed)
    rounds = whole_number("rounds", rounds, 1, MAX_ROUNDS)
    samples = whole_number("samples", samples, 2, MAX_SAMPLES)
    losses, circumstances = np.zeros((len(KINDS), rounds)), np.zeros((2, rounds), np.int64)
    suspects: list[tuple[int, Suspect]] = []  # each with its kind
    with BotPool(move_timeout) as pool:
        player, opponents, model = pool.player(bot), pool.player(field), pool.rollout(field)
        # `heuristic` plays on for the bot, so that a bid is not blamed for later cards.
        own = model if field == "heuristic" else pool.player("heuristic")
        judge, done = Judge(partial(play_on, own, model), likely_deals(model), samples), 0
        for numbers, seat, dealt in even_deals(rules, rounds, seed, _ROUNDS_AT_ONCE):
            if found := list(_decisions(dealt, seat, player, opponents)):
                rows, made = (np.concatenate([each[n] for each in found]) for n in (0, 2))
                views = RoundBatch.joined([each[1] for each in found]).views()
                better, lost = judge.losses(views, views.key, made)
                kinds = kinds_of(views, made, better)
                np.add.at(losses, (kinds, numbers[rows]), lost)
                suspects += [
                    (kinds[n], Suspect(lost[n], views[n : n + 1], int(made[n]), int(better[n])))
                    for n in np.flatnonzero(lost > 0)
                ]
                suspects = _likeliest(suspects)
            last = dealt.views()
            circumstances[:, numbers] = last.hand_size, bidding_places(rules)[last.dealer, seat] + 1
            done += len(numbers)
            if progress:
                progress(done, rounds)
        mistakes = list(map(_costly, judge.mistakes_among(each for _, each in suspects)))
    costliest, is_bid = mistakes[:WORST], np.arange(len(KINDS)) < len(BID_KINDS)

    def estimates(chosen: Any, kinds: Any = True) -> dict[str, Estimate]:
        return {
            phase: Estimate.of(losses[of_phase & kinds].sum(axis=0)[chosen])
            for phase, of_phase in zip(_PHASES, (is_bid, ~is_bid), strict=True)
        }

    breakdowns: dict[str, dict[Any, dict[str, Estimate]]] = {
        by: {group: estimates(column == group) for group in np.unique(column).tolist()}
        for by, column in zip(("hand_size", "position"), circumstances, strict=True)
    }
    breakdowns["kind"] = {kind: estimates(slice(None), np.array(KINDS) == kind) for kind in KINDS}
    overall = estimates(slice(None))
    return Diagnosis(
        bot=name_of(bot),
        field=name_of(field),
        rules=rules,
        seed=seed,
        rounds=rounds,
        bid_loss=overall["bid_loss"].mean,
        play_loss=overall["play_loss"].mean,
        intervals=overall,
        breakdowns=breakdowns,
        costliest=tuple(costliest),
        worst=tuple(each.position for each in costliest),
        examples={each.kind: each for each in reversed(mistakes)},
    )


def _likeliest(suspects: list[tuple[int, Suspect]]) -> list[tuple[int, Suspect]]:
    """Those that seem the costliest of all, or of their kind."""
    kept, of_kind = [], Counter[int]()
    for rank, (kind, each) in enumerate(sorted(suspects, key=lambda pair: -pair[1].lost)):
        of_kind[kind] += 1
        if rank < 3 * WORST or of_kind[kind] <= _SUSPECTS_A_KIND:
            kept.append((kind, each))
    return kept


def _decisions(
    rounds: RoundBatch, seat: int, player: Seats, field: Seats
) -> Iterator[tuple[Ints, RoundBatch, Ints]]:
    """Play on, giving the rows where the seat has a choice, as they stood, and its moves."""
    player.new_games()
    field.new_games()
    while rounds.legal.any():
        moves, is_own = next_moves(rounds, seat, player, field), rounds.to_act == seat
        if len(rows := np.flatnonzero(is_own & rounds.has_choice)):
            yield rows, rounds.only(rows), moves[rows]
        rounds.advance(moves)


def _costly(mistake: Suspect) -> CostlyMove:
    view, moves = view_at(mistake.views, 0), np.array([[mistake.made], [mistake.better]])
    return CostlyMove(
        position=position_code(view),
        description=describe(view),
        made=move_text(view.checked_move(mistake.made)),
        better=move_text(view.checked_move(mistake.better)),
        points_lost=mistake.lost,
        kind=KINDS[kinds_of(mistake.views, *moves)[0]],
    )
