"""Playing rounds for the expert to learn from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ascenseur import ViewBatch, load_bot, research
from ascenseur.botkit import import_extra

from ..decisions import decisions_in
from ..features import stake
from .lessons import Lesson
from .model import judge, whole_tells

torch: Any = import_extra("torch", "train")

TRACE = 0.6  # the lambda of generalised advantage estimation
STUDIED = 0.15  # the share of turns that correct the tells


class Experience(NamedTuple):
    """Tensors with a row for each decision that offered a choice."""

    inputs: Any
    traits: Any
    legal: Any
    hints: Any  # the heuristic's bid, or −1 once the bids are over
    choices: Any = None
    log_chances: Any = None
    values: Any = None
    returns: Any = None


def play(
    model: Any, tables: Sequence[research.BatchEnv], rng: np.random.Generator
) -> tuple[Experience, Lesson]:
    """Play one round at all the tables together, sampling the model's choices."""
    lesson = Lesson(whole_tells(model.tells))
    steps = [table.reset() for table in tables]
    # Each seat of each row of each table has a number, by which its decisions are linked.
    firsts = np.cumsum([0, *(table.size * table.rules.players for table in tables)])
    seat_0 = [np.arange(firsts[n], firsts[n + 1], t.rules.players) for n, t in enumerate(tables)]
    turns = []
    studied: list[list[ViewBatch]] = [[] for _ in tables]
    while live := [n for n, step in enumerate(steps) if not step.done]:
        asked = {n: decisions_in(steps[n].views, lesson.tells) for n in live}
        columns = (
            (each.inputs, each.traits, each.moves[each.rows] >= 0, _hints(steps[n])[each.rows])
            for n, each in asked.items()
        )
        turn = Experience(*(_joined(column) for column in zip(*columns, strict=True)))
        turn = _decide(model, turn, rng)
        owners = [(seat_0[n] + steps[n].seats)[each.rows] for n, each in asked.items()]
        turns.append((turn, _joined(owners)))
        for n, chosen in zip(live, turn.choices.split(list(map(len, owners))), strict=True):
            views, moves, rows = steps[n].views, asked[n].moves, asked[n].rows
            made = moves.max(axis=1)
            made[rows] = moves[rows, chosen.numpy()]
            if rng.random() < STUDIED:
                studied[n].append(views)
            steps[n] = tables[n].step(research.to_actions(views, made))
    for moments, last in zip(studied, steps, strict=True):
        lesson.add(moments, last.views)

    target = _joined([_margins(step) for step in steps]).float()
    parts = []
    for turn, owner in reversed(turns):
        parts.append(turn._replace(returns=target[owner]))
        target[owner] = TRACE * target[owner] + (1 - TRACE) * turn.values
    return pooled(parts), lesson


def pooled(parts: Sequence[Experience]) -> Experience:
    return Experience(*(torch.cat(column) for column in zip(*parts, strict=True)))


def _joined(arrays: Sequence[Any]) -> Any:
    return torch.from_numpy(np.concatenate(arrays))


def _hints(step: research.Step) -> Any:
    if step.views.is_bidding[0]:
        return load_bot("heuristic").act(step.views)
    return np.full(len(step.views), -1)


def _decide(model: Any, turn: Experience, rng: np.random.Generator) -> Experience:
    with torch.no_grad():
        log_chances, values = judge(model, turn.inputs, turn.traits, turn.legal)
    running = (log_chances.softmax(1) * turn.legal).cumsum(1)
    drawn = torch.from_numpy(1 - rng.random((len(values), 1), np.float32)) * running[:, -1:]
    chosen = torch.searchsorted(running, drawn)
    return turn._replace(
        choices=chosen[:, 0], log_chances=log_chances.gather(1, chosen)[:, 0], values=values
    )


def _margins(last: research.Step) -> Any:
    """Each seat's points less the mean of the others', in stakes: what the expert plays for."""
    scores = last.rewards / stake(last.views.rules)
    return (scores - (scores.sum(axis=1, keepdims=True) - scores) / (scores.shape[1] - 1)).ravel()
