"""The hunt for howlers: moves that a deep search shows to cost a point or more, both in the seat's
own points and in its margin over the table."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import ascenseur as asc
from ascenseur.analysis.advice import ranked
from ascenseur.batch.bits import Floats, Ints
from ascenseur.batch.draws import draws
from ascenseur.batch.player import legal_moves_of
from ascenseur.batch.unpacking import view_at
from ascenseur.botkit import Inference, Search
from ascenseur.reporting.views import describe, move_text

from .hard_bids import HANDS, hard_bid_table
from .measuring import SEED, Settings, markdown
from .positions import KINDS, hands_with_sure_tricks, positions

BOTS = {
    "`heuristic:correction=0`": "heuristic:correction=0",
    "`heuristic`": "heuristic",
    "`montecarlo`": "montecarlo",
    "`expert`": "expert",
}
ADVICE = "A hint"
# The search goes in stages, each on new deals. The first finds each move's likeliest better, and
# each later one takes the moves whose loss so far lies between two bounds.
SCREENING, STAGES = 48, ((0.4, np.inf, 250), (0.6, 2.2, 1_200))
_ROWS_AT_ONCE = 32

Moves = dict[str, Ints]


class Costs(NamedTuple):
    points: Floats  # [row]: the smaller of the two losses
    better: Ints


def _moves_of(bots: Mapping[str, Any], views: asc.ViewBatch) -> Moves:
    moves = {name: legal_moves_of(asc.load_bot(bot), views) for name, bot in bots.items()}
    each = (view_at(views, row) for row in range(len(views)))
    moves[ADVICE] = np.array(
        [next(iter(ranked(view, asc.evaluate_moves(view, 1_000)))) for view in each]
    )
    return moves


def _searched(views: asc.ViewBatch, tried: NDArray[np.bool_], samples: int) -> Floats:
    """`[own points or margin, row, move]`, where `expert` reads the table and plays on."""
    expert = asc.load_bot("expert").policy
    inference = Inference(expert.likelihood, pool=2, from_cards=True)
    search, values = (
        Search(rollout=expert, samples=samples, inference=inference),
        np.full((2, *tried.shape), np.nan),
    )
    open_rows = np.flatnonzero(tried.sum(axis=1) > 1)
    for first in range(0, len(open_rows), _ROWS_AT_ONCE):
        rows = open_rows[first : first + _ROWS_AT_ONCE]
        some, (among, moves) = views[rows], np.nonzero(tried[rows])
        deals = search.deals(some, draws(some.key, samples), samples)
        scores = search.endings(some, among, moves, deals)[0].mean(axis=1)
        own = scores[np.arange(len(among)), some.seat[among]]
        values[:, rows[among], moves] = (
            own,
            own - (scores.sum(axis=1) - own) / (scores.shape[1] - 1),
        )
    return values


def _losses(values: Floats, made: Ints) -> Floats:
    """`[row, move]`: what `made` loses to each move that was tried."""
    own = values[:, np.arange(len(made)), made]
    losses: Floats = np.nan_to_num((values - own[..., None]).min(axis=0))
    return losses


def costs_of(views: asc.ViewBatch, moves: Moves) -> dict[str, Costs]:
    """Each bot's move is tried against the others', and any that `expert` does not rule out."""
    rows, tried = np.arange(len(views)), asc.load_bot("expert").policy.regrets(views) < 0.15
    for made in moves.values():
        tried[rows, made] = True
    screened = _searched(views, tried, SCREENING)
    losses = {name: _losses(screened, made) for name, made in moves.items()}
    costs = {name: Costs(each.max(axis=1), each.argmax(axis=1)) for name, each in losses.items()}
    for least, most, samples in STAGES:
        suspects, tried = {}, np.zeros_like(tried)
        for name, (points, better) in costs.items():
            suspects[name] = some = np.flatnonzero((points > least) & (points < most))
            tried[some, moves[name][some]] = tried[some, better[some]] = True
        judged = _searched(views, tried, samples)
        for name, some in suspects.items():
            costs[name].points[some] = _losses(judged, moves[name])[some, costs[name].better[some]]
    return costs


def hunt(bots: Mapping[str, Any], count: Callable[[int], int], shown: int = 1) -> Iterator[str]:
    rows, worst = [], []
    for kind, views, share in positions(
        {kind: count(each.wanted) for kind, each in KINDS.items()}, SEED
    ):
        moves = _moves_of(bots, views)
        costs = costs_of(views, moves)
        rows.append(
            (
                kind,
                f"{len(views):,}",
                f"{share:.0%}",
                *(f"{(each.points >= 1).mean():.1%}" for each in costs.values()),
            )
        )
        for name, (points, better) in costs.items():
            worst += [
                (
                    name,
                    -points[row],
                    describe(view_at(views, row)),
                    _text(views, row, moves[name]),
                    _text(views, row, better),
                )
                for row in np.flatnonzero(points >= 1).tolist()
            ]
    yield markdown(["Positions", "Count", "Offer a choice", *bots, ADVICE], rows)
    listed = (
        each
        for name in (*bots, ADVICE)
        for each in sorted(w for w in worst if w[0] == name)[:shown]
    )
    yield markdown(
        ["Bot", "Its worst", "Made", "Better", "Points"],
        [
            (name, view, made, better, f"{-points:.1f}")
            for name, points, view, made, better in listed
        ],
    )


def _text(views: asc.ViewBatch, row: int, moves: Ints) -> str:
    return move_text(int(moves[row]) if views.is_bidding[row] else asc.Card(moves[row]))


def sure_trick_table(bots: Mapping[str, Any], count: int) -> str:
    views, sure = hands_with_sure_tricks(count, SEED)
    can_be_made = views.legal >> sure != 0
    under = [((made < sure) & can_be_made).sum() for made in _moves_of(bots, views).values()]
    return markdown(
        ["", *bots, ADVICE], [(f"Bids under the sure tricks, of {len(views):,}", *under)]
    )


def tables(settings: Settings) -> Iterator[str]:
    yield sure_trick_table(BOTS, settings.scaled(2_000))
    yield hard_bid_table(BOTS, settings.scaled(HANDS))
    yield from hunt(BOTS, settings.scaled)
