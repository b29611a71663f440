"""The rating of one seat in a game that was played, and the luck in its score.

The seat is compared with a baseline bot. Wherever its move differs from the baseline's, both moves
are played on over many deals of the hidden cards, and the difference is what that move gained. The
gains add up to the seat's *skill*. *Par* is what the baseline scores in that seat over all deals,
and the rest of the score is *luck*.

Playing on needs a model of each opponent. A quick built-in bot is its own model, if it makes the
very moves that were recorded. The baseline stands in for any other, and the rating is then
approximate.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import attrs
import numpy as np

from ...analysis.decisions import Decisions, joined, recorded_decisions
from ...analysis.rating import mean_gain
from ...batch.bits import Floats, Ints
from ...batch.draws import draws
from ...batch.player import BatchPlayer, as_batch_player, legal_moves_of
from ...batch.rounds import RoundBatch
from ...batch.views import ViewBatch
from ...engine import seeds
from ...engine.round import Round
from ...engine.rules import Rules
from ...players.adapters import BySeat, routed_moves
from ...players.loading import load_bot
from ...players.specs import BOTS, registered
from ...reporting.tables import Table
from ...search.advantages import advantages
from ...search.inference import Likelihood, any_moves, moves_like, moves_of
from ...stats import Estimate, interval_text

FEWEST_ROUNDS = 8  # with fewer, the interval is wider than the gap between any two players

_MODELS = ("expert", "heuristic", "textbook")  # these are quick, and a view decides their move
_SAMPLES = 48  # deals of the hidden cards, for each decision
_PAR_DEALS = 512  # for each round
_SLOW_MODEL = "textbook"  # it is plain Python, so it gets fewer samples and fewer deals
_SLOW_DIVISOR = 4


@attrs.frozen(kw_only=True)
class SeatRating:
    """How well one seat played a game.

    `mean`, `low` and `high` are points a round over the baseline, with their 95% interval, as in
    `rate`. The `score` is `par` + `skill` + `luck`.
    """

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
    """List the seats whose names are not those of built-in bots."""
    return [seat for seat, name in enumerate(names) if _bot_name(name) not in registered(BOTS)]


def rate_seat(rounds: Sequence[Round], names: Sequence[str], seat: int) -> SeatRating:
    """Rate one seat of a game.

    Args:
        rounds: The finished rounds.
        names: Each seat's name. Only built-in bots are loaded, whatever these say.
        seat: The seat to rate.

    Returns:
        Its rating, and its score as par, skill and luck.
    """
    rules = rounds[0].rules
    decisions = joined(list(recorded_decisions(rounds)))
    models = _models_for(decisions, names, seat, rules)

    gains = _gains_by_round(decisions, seat, models, len(rounds))
    gain = mean_gain(rules, gains, np.arange(len(rounds)))
    if len(rounds) < FEWEST_ROUNDS:
        gain = Estimate(gain.mean, -math.inf, math.inf)
    score = sum(each.scores[seat] for each in rounds)
    par = _par(rounds, seat, models)
    skill = float(gains.sum())
    return SeatRating(
        seat=seat,
        name=names[seat],
        baseline=models.baseline,
        rounds=len(rounds),
        **attrs.asdict(gain),
        score=score,
        par=par,
        skill=skill,
        luck=score - par - skill,
        is_exact=models.is_exact,
    )


def ratings_table(ratings: Sequence[SeatRating]) -> Table:
    """Make a table of some seats' ratings, with notes that explain them."""
    baseline = ratings[0].baseline
    notes = [
        f"Rating: points a round, less what {baseline} would score in that seat.",
        *(
            f"{rating.name} scored {rating.score}: par {rating.par:.1f}, "
            f"skill {rating.skill:+.1f}, luck {rating.luck:+.1f}."
            for rating in ratings
        ),
        f"Par is what {baseline} scores in that seat on average.",
    ]
    if not all(rating.is_exact for rating in ratings):
        notes.append(f"These are approximate: {baseline} stood in for some of the opponents.")
    return Table(
        title="The game without the luck",
        headings=["Player", "Rating", "95% interval", "Luck"],
        rows=[
            [
                rating.name,
                f"{rating.mean:+.2f}",
                interval_text(rating.low, rating.high, "+.2f", "rounds"),
                f"{rating.luck:+.0f}",
            ]
            for rating in ratings
        ],
        notes=notes,
    )


def _bot_name(name: str) -> str:
    """Strip a name of its number and parameters. The moves will show whether those mattered."""
    return name.partition("#")[0].partition(":")[0]


class _Model(NamedTuple):
    """A bot that plays for one seat, and how likely it finds each move of that seat."""

    player: BatchPlayer
    likelihood: Likelihood


@attrs.frozen
class _Models:
    """The models of all the seats. The rated seat's is the baseline."""

    baseline: str
    by_seat: list[_Model]
    is_exact: bool
    divisor: int  # by which the samples and the deals are cut, for a slow model

    def as_player(self) -> BatchPlayer:
        """Give one player that moves in each seat as its model does."""
        return BySeat([model.player for model in self.by_seat])

    def likelihood(self, views: ViewBatch, made: Ints) -> Floats:
        """Give the likelihood of each move that was `made`, under the model of its seat."""
        by_seat = [model.likelihood for model in self.by_seat]
        distinct = list(dict.fromkeys(by_seat))
        number_by_seat = np.array([distinct.index(each) for each in by_seat])

        def ask(likelihood: Likelihood, rows: Ints) -> Floats:
            return likelihood(views[rows], made[rows])

        return routed_moves(number_by_seat[views.seat], distinct, ask, np.float64)


def _models_for(decisions: Decisions, names: Sequence[str], seat: int, rules: Rules) -> _Models:
    """Choose the baseline, and a model for each opponent of `seat`."""
    expert = load_bot("expert")
    # Under a scoring that it does not know, `expert` searches, which would take minutes here.
    baseline = "expert" if expert.policy.knows(rules) else "heuristic"
    player: BatchPlayer = expert if baseline == "expert" else load_bot(baseline)
    usable = {"random", *_MODELS}
    if baseline != "expert":
        usable.remove("expert")

    stand_in = _Model(player, moves_like(player))
    by_seat = [stand_in] * rules.players
    loaded = {baseline: _Model(player, moves_of(player))}
    opponents = [other for other in range(rules.players) if other != seat]
    for other in opponents:
        name = _bot_name(names[other])
        if name not in usable:
            continue
        if name not in loaded:
            loaded[name] = _load_model(name)
        if _makes_the_moves(loaded[name], decisions, other):
            by_seat[other] = loaded[name]
    is_exact = all(by_seat[other] is not stand_in for other in opponents)
    divisor = _SLOW_DIVISOR if _SLOW_MODEL in loaded else 1
    return _Models(baseline, by_seat, is_exact, divisor)


def _load_model(name: str) -> _Model:
    player = as_batch_player(load_bot(name))
    return _Model(player, any_moves if name == "random" else moves_of(player))


def _makes_the_moves(model: _Model, decisions: Decisions, seat: int) -> bool:
    """Say whether `model` could have made every move that `seat` made."""
    rows = np.flatnonzero(decisions.positions.to_act == seat)
    if not len(rows):
        return True
    return bool(model.likelihood(decisions.positions.views(rows), decisions.made[rows]).all())


def _gains_by_round(decisions: Decisions, seat: int, models: _Models, rounds: int) -> Floats:
    """Add up, for each round, what the moves of `seat` gained over those of the baseline."""
    gains = np.zeros(rounds)
    rows = np.flatnonzero(decisions.positions.to_act == seat)
    if not len(rows):
        return gains
    positions = decisions.positions.only(rows)
    round_numbers = decisions.rounds[rows]
    views = positions.views()
    round_keys = draws(seeds.stream(0, "judge"), round_numbers)
    gain_by_move = advantages(
        positions,
        decisions.made[rows],
        legal_moves_of(models.by_seat[seat].player, views),
        models.as_player(),
        models.likelihood,
        draws(round_keys, views.moves_made),
        _SAMPLES // models.divisor,
    )
    np.add.at(gains, round_numbers, gain_by_move)
    return gains


def _par(rounds: Sequence[Round], seat: int, models: _Models) -> float:
    """Give what the baseline scores in `seat` over these rounds, on average over new deals."""
    player = models.as_player()
    blocks = np.arange(_PAR_DEALS // models.divisor)
    means = []
    for finished in rounds:
        dealt = RoundBatch.deal(
            finished.rules, seed=0, round_index=finished.round_index, blocks=blocks
        )
        scores = dealt.play_out(player, asks_last_trick=False)
        means.append(float(scores[:, seat].mean()))
    return sum(means)
