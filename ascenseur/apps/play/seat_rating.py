"""The rating of one seat in a game that was played, and the luck in its score."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from ...analysis.rating import mean_gain
from ...batch.bits import Floats, Ints
from ...batch.draws import draws
from ...batch.kernels import WAIT
from ...batch.player import BatchPlayer, as_batch_player, legal_moves_of
from ...batch.rounds import RoundBatch
from ...batch.views import ViewBatch
from ...engine import seeds
from ...engine.round import Round
from ...players.adapters import BySeat
from ...players.loading import load_bot
from ...players.specs import BOTS, registered
from ...reporting.tables import Table
from ...search.advantages import advantages
from ...search.inference import Likelihood, any_moves, moves_like, moves_of
from ...stats import Estimate, interval_text

_MODELS = ("expert", "heuristic", "textbook")  # quick, and a view decides their move
_SAMPLES, _PAR_DEALS = 48, 512
FEWEST_ROUNDS = 8  # in fewer, the interval is wider than any two players differ
_SLOW_SHARE = 4  # a model in plain Python gets fewer of both


@attrs.frozen(kw_only=True)
class SeatRating:
    """`mean`, `low` and `high` are as in `rate`. The `score` is `par` + `skill` + `luck`."""

    seat: int
    name: str
    baseline: str
    rounds: int
    mean: float
    low: float
    high: float
    score: int
    par: float  # what the baseline scores in that seat, over all deals
    skill: float
    luck: float
    is_exact: bool  # or else the baseline stood in for an opponent whose moves it cannot foretell


def people_in(names: Sequence[str]) -> list[int]:
    """The seats that are not those of built-in bots."""
    return [seat for seat, name in enumerate(names) if _bot_name(name) not in registered(BOTS)]


def rate_seat(rounds: Sequence[Round], names: Sequence[str], seat: int) -> SeatRating:
    """Over a game's finished `rounds`. Only built-in bots are loaded, whatever the `names`."""
    rules, expert = rounds[0].rules, load_bot("expert")
    # Under a scoring that it does not know, `expert` searches, which would take minutes here.
    baseline = "expert" if expert.policy.knows(rules) else "heuristic"
    own: BatchPlayer = expert if baseline == "expert" else load_bot(baseline)
    positions, made, numbers = _choices(rounds)
    models, likelihoods, is_exact = [own] * rules.players, [moves_like(own)] * rules.players, True
    loaded = {baseline: (own, moves_of(own))}
    for other in set(range(rules.players)) - {seat}:
        name, rows = _bot_name(names[other]), np.flatnonzero(positions.to_act == other)
        if name == "random" or (name in _MODELS and (name != "expert" or name == baseline)):
            if name not in loaded:
                model = as_batch_player(load_bot(name))
                loaded[name] = model, any_moves if name == "random" else moves_of(model)
            model, likelihood = loaded[name]
            if not len(rows) or likelihood(positions.views(rows), made[rows]).all():
                models[other], likelihoods[other] = model, likelihood
                continue
        is_exact = False
    table, share = BySeat(models), _SLOW_SHARE if "textbook" in loaded else 1

    gains = np.zeros(len(rounds))
    if len(rows := np.flatnonzero(positions.to_act == seat)):
        truth = positions.only(rows)
        views = truth.views()
        keys = draws(draws(seeds.stream(0, "judge"), numbers[rows]), views.moves_made)
        moves = made[rows], legal_moves_of(own, views)
        worth = advantages(truth, *moves, table, _by_seat(likelihoods), keys, _SAMPLES // share)
        np.add.at(gains, numbers[rows], worth)
    gain = mean_gain(rules, gains, np.arange(len(rounds)))
    if len(rounds) < FEWEST_ROUNDS:
        gain = Estimate(gain.mean, -math.inf, math.inf)
    score, par = sum(each.scores[seat] for each in rounds), _par(rounds, table, seat, share)
    return SeatRating(
        seat=seat,
        name=names[seat],
        baseline=baseline,
        rounds=len(rounds),
        **attrs.asdict(gain),
        score=score,
        par=par,
        skill=float(gains.sum()),
        luck=score - par - float(gains.sum()),
        is_exact=is_exact,
    )


def ratings_table(ratings: Sequence[SeatRating]) -> Table:
    baseline = ratings[0].baseline
    notes = [
        f"Rating: points a round, less what {baseline} would score in that seat.",
        *(
            f"{each.name} scored {each.score}: par {each.par:.1f}, skill {each.skill:+.1f}, "
            f"luck {each.luck:+.1f}."
            for each in ratings
        ),
        f"Par is what {baseline} scores in that seat on average.",
    ]
    if not all(each.is_exact for each in ratings):
        notes.append(f"These are approximate: {baseline} stood in for some of the opponents.")
    return Table(
        title="The game without the luck",
        headings=["Player", "Rating", "95% interval", "Luck"],
        rows=[
            [
                *(each.name, f"{each.mean:+.2f}"),
                interval_text(each.low, each.high, "+.2f", "rounds"),
                f"{each.luck:+.0f}",
            ]
            for each in ratings
        ],
        notes=notes,
    )


def _bot_name(name: str) -> str:
    """Without the number of a copy, or parameters. The moves show whether those mattered."""
    return name.partition("#")[0].partition(":")[0]


def _choices(rounds: Sequence[Round]) -> tuple[RoundBatch, Ints, Ints]:
    """Everyone's positions that offered a choice, their moves, and the numbers of their rounds."""
    replay, found = RoundBatch.from_rounds([each.start for each in rounds]), []
    for step in range(max(len(each.moves) for each in rounds)):
        moves = np.array([[*each.moves[step:], WAIT][0] for each in rounds], np.int64)
        rows = np.flatnonzero(replay.has_choice)
        found.append((replay.only(rows), moves[rows], rows))
        replay.advance(moves)
    positions, made, numbers = zip(*found, strict=True)
    return RoundBatch.joined(positions), np.concatenate(made), np.concatenate(numbers)


def _by_seat(likelihoods: Sequence[Likelihood]) -> Likelihood:
    def likelihood(views: ViewBatch, made: Ints) -> Floats:
        found = np.empty(len(views))
        for each in set(likelihoods):
            if (rows := np.array([one is each for one in likelihoods])[views.seat]).any():
                found[rows] = each(views[rows], made[rows])
        return found

    return likelihood


def _par(rounds: Sequence[Round], table: BatchPlayer, seat: int, share: int) -> float:
    blocks = np.arange(_PAR_DEALS // share)
    dealt = (RoundBatch.deal(each.rules, 0, each.round_index, blocks) for each in rounds)
    return sum(float(each.play_out(table, False)[:, seat].mean()) for each in dealt)
