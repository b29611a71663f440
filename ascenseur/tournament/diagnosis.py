"""Why a bot loses: the points that its bids and its cards give away."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import attrs
import numpy as np

from ..batch.bits import Floats, Ints, bit_matrix
from ..batch.draws import draws
from ..batch.player import BatchPlayer
from ..batch.rounds import RoundBatch
from ..batch.rules import bidding_places
from ..batch.unpacking import view_at
from ..batch.views import ViewBatch
from ..engine.rules import Rules, rules_or_classic
from ..engine.seeds import checked_seed
from ..errors import whole_number
from ..players.by_seat import BySeat
from ..players.loading import load_bot
from ..players.names import Bot, name_of
from ..players.one_seat import even_deals, next_moves
from ..players.positions import position_code
from ..players.seats import Seats
from ..reporting.tables import Table, Tabular
from ..reporting.views import describe, move_text
from ..search.choices import distinct_moves
from ..search.inference import Inference, bids_like
from ..search.rollouts import Search
from ..stats import Estimate
from ..workers.hosting import Host
from .display import position_name

MAX_ROUNDS, MAX_SAMPLES = 1_000_000, 20_000
WORST = 10
_PHASES = ("bid_loss", "play_loss")
_ROUNDS_AT_ONCE = 512
_CLOSER_LOOK = 16  # times the samples, for the decisions that seem the costliest


@attrs.frozen(kw_only=True)
class CostlyMove:
    position: str  # a code for `advise --position`
    description: str
    made: str
    better: str
    points_lost: float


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
    breakdowns: dict[str, dict[int, dict[str, Estimate]]]  # by "hand_size" and by "position"
    costliest: tuple[CostlyMove, ...]
    worst: tuple[str, ...]  # their positions

    def rows(self) -> list[dict[str, Any]]:
        groups: dict[str, dict[Any, dict[str, Estimate]]] = {
            "all": {None: self.intervals},
            **self.breakdowns,
        }
        return [
            {"by": by, "group": group}
            | {k: v for name in _PHASES for k, v in losses[name].columns(name).items()}
            for by, found in groups.items()
            for group, losses in found.items()
        ]

    def tables(self) -> list[Table]:
        by_size, by_position = self.breakdowns["hand_size"], self.breakdowns["position"]
        groups = {
            "All rounds": self.intervals,
            **{f"{size} card{'s' * (size > 1)}": each for size, each in by_size.items()},
            **{
                f"Bids {position_name(n, self.rules.players)}".replace("Bids dealer", "Deals"): each
                for n, each in by_position.items()
            },
        }
        losses = Table(
            title=f"{self.bot}, in {self.rounds:,} rounds against {self.field}: "
            f"{self.rules}; seed {self.seed}",
            headings=["Points lost a round", "In bidding", "In play"],
            rows=[
                [name, *(f"{each[phase]:.2f}" for phase in _PHASES)]
                for name, each in groups.items()
            ],
            notes=["Lower bounds with 95% intervals, if heuristic played on for it."],
        )
        numbered = list(enumerate(zip(self.costliest, self.worst, strict=True), 1))
        costliest = Table(
            title="The costliest decisions",
            headings=["#", "Made", "Better", "Points lost"],
            rows=[
                [str(number), each.made, each.better, f"{each.points_lost:.1f}"]
                for number, (each, _) in numbered
            ],
            notes=[
                line
                for number, (each, code) in numbered
                for line in (
                    "",
                    f"{number}. {each.description}",
                    f"ascenseur advise --position {code}",
                )
            ],
            text_columns=3,
        )
        return [losses, costliest] if self.costliest else [losses]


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
    losses, circumstances = np.zeros((2, rounds)), np.zeros((2, rounds), np.int64)
    suspects: list[_Suspect] = []
    with Host(move_timeout) as host:
        player, opponents = host.seats(bot), host.seats(field)
        judges = _judges(rules, host.rollout(field), samples)
        done = 0
        for numbers, seat, dealt in even_deals(rules, rounds, seed, _ROUNDS_AT_ONCE):
            for rows, views, made in _decisions(dealt, seat, player, opponents):
                _, lost = _losses(judges[seat], views, made, samples)
                np.add.at(losses, (1 - views.is_bidding, numbers[rows]), lost)
                for row in np.argsort(-lost, kind="stable")[:WORST]:
                    suspects.append(
                        _Suspect(float(lost[row]), views[row : row + 1], made[row : row + 1])
                    )
                suspects = sorted(suspects, key=lambda each: -each.lost)[: 3 * WORST]
            last = dealt.views()
            circumstances[:, numbers] = last.hand_size, bidding_places(rules)[last.dealer, seat] + 1
            done += len(numbers)
            if progress:
                progress(done, rounds)
        looks = [
            _closer_look(judges, each, samples * _CLOSER_LOOK) for each in suspects if each.lost > 0
        ]
    costliest = sorted(
        (each for each in looks if each.points_lost > 0), key=lambda each: -each.points_lost
    )[:WORST]

    def estimates(chosen: Any) -> dict[str, Estimate]:
        return {
            phase: Estimate.of(lost[chosen]) for phase, lost in zip(_PHASES, losses, strict=True)
        }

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
        breakdowns={
            by: {group: estimates(column == group) for group in np.unique(column).tolist()}
            for by, column in zip(("hand_size", "position"), circumstances, strict=True)
        },
        costliest=tuple(costliest),
        worst=tuple(each.position for each in costliest),
    )


class _Suspect(NamedTuple):
    lost: float
    views: ViewBatch  # of one row
    made: Ints


def _judges(rules: Rules, field: BatchPlayer, samples: int) -> list[Search]:
    """By seat. `heuristic` plays on there, so that a bid is not blamed for later cards."""
    seats, own = range(rules.players), load_bot("heuristic")
    return [
        Search(
            rollout=BySeat([own if other == seat else field for other in seats]),
            samples=samples,
            inference=Inference(bids_like(field)),
        )
        for seat in seats
    ]


def _decisions(
    rounds: RoundBatch, seat: int, player: Seats, field: Seats
) -> Iterator[tuple[Ints, ViewBatch, Ints]]:
    """Play the rounds out, giving the rows where the seat has a choice, its views and moves."""
    player.new_games()
    field.new_games()
    while rounds.legal.any():
        moves, is_own = next_moves(rounds, seat, player, field), rounds.to_act == seat
        if len(rows := np.flatnonzero(is_own & (rounds.legal & (rounds.legal - 1) != 0))):
            yield rows, rounds.views(rows), moves[rows]
        rounds.advance(moves)


def _losses(judge: Search, views: ViewBatch, made: Ints, samples: int) -> tuple[Ints, Floats]:
    """Each row's best move on one set of deals, and its gain over the move made on another."""
    every_row, keys = np.arange(len(views)), draws(views.key, samples)
    tried = bit_matrix(distinct_moves(views) | 1 << made)
    rows, moves = np.argwhere(tried).T.copy()
    values = np.full(tried.shape, -np.inf)
    deals = judge.deals(views, draws(keys, 0), samples)
    values[tried] = judge.outcomes(views, rows, moves, deals)[0].sum(axis=1)
    best = np.where(values.max(axis=1) > values[every_row, made], values.argmax(axis=1), made)

    lost, rows = np.zeros(len(views)), np.flatnonzero(best != made)
    if len(rows):
        deals, among = judge.deals(views[rows], draws(keys[rows], 1), samples), np.arange(len(rows))
        better, worse = (
            judge.outcomes(views[rows], among, each[rows], deals)[0] for each in (best, made)
        )
        lost[rows] = (better - worse).mean(axis=1)
    return best, lost


def _closer_look(judges: list[Search], suspect: _Suspect, samples: int) -> CostlyMove:
    """On new deals again, as the largest of many estimates is partly luck."""
    view = view_at(suspect.views, 0)
    better, lost = _losses(judges[view.seat], suspect.views, suspect.made, samples)
    return CostlyMove(
        position=position_code(view),
        description=describe(view),
        made=move_text(view.checked_move(int(suspect.made[0]))),
        better=move_text(view.checked_move(int(better[0]))),
        points_lost=float(lost[0]),
    )
