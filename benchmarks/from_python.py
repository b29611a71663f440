"""What a search or a learner written in Python pays for each step, beside OpenSpiel."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import pyspiel
from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

import ascenseur as asc

from .beside import RULES
from .measuring import SEED, Settings, markdown, one_core, rates
from .speed import GAME

_DEALS, _MID_ROUND, _TABLES, _OPPONENT = 20, 22, 1_024, "heuristic"
_choose = random.Random(SEED).choice


def _their_positions(moves: int) -> list[Any]:
    states = [GAME.new_initial_state() for _ in range(_DEALS)]
    for state in states:
        while state.is_chance_node():
            state.apply_action(_choose(state.legal_actions()))
        for _ in range(moves):
            state.apply_action(_choose(state.legal_actions()))
    return states


def _our_positions(moves: int) -> list[asc.Round]:
    positions = [asc.Round.deal(RULES, SEED, block=block) for block in range(_DEALS)]
    for _ in range(moves):
        positions = [each.move(_choose(each.legal_moves)) for each in positions]
    return positions


def _over(
    given: list[Any], work: Callable[[Any], object], at_once: int = 1
) -> Callable[[int], None]:
    """As a search does, it works on one position for a while and then on the next."""

    def repeated(count: int) -> None:
        calls = count // at_once
        for call in range(calls):
            work(given[call * len(given) // calls])

    return repeated


def _by_move(position: asc.Round) -> None:
    while moves := position.legal_moves:
        position = position.move(_choose(moves))


def _by_child(state: Any) -> None:
    while not state.is_terminal():
        state = state.child(_choose(state.legal_actions()))


def _in_place(state: Any) -> None:
    state = state.clone()
    while not state.is_terminal():
        state.apply_action(_choose(state.legal_actions()))


def _batch_env(steps: int) -> None:
    table = asc.research.BatchEnv(RULES, _TABLES, seed=1, bots=dict.fromkeys((1, 2, 3), _OPPONENT))
    step = table.reset()
    for _ in range(steps // _TABLES):
        assert len(step.observations)
        step = table.reset() if step.done else table.step(step.masks.argmax(axis=1))


def _vector_env(steps: int) -> None:
    tables = asc.research.vector_env(_TABLES, RULES, _OPPONENT)
    seen = tables.reset(seed=1)[0]
    for _ in range(steps // _TABLES):
        seen = tables.step(seen["action_mask"].argmax(axis=1))[0]


def tables(settings: Settings) -> Iterator[str]:
    ours, theirs, count = _our_positions(0), _their_positions(0), settings.scaled(10_000, 200)
    views = [each.view(each.to_act or 0) for each in _our_positions(_MID_ROUND)]
    sampler, evaluator = pyspiel.UniformProbabilitySampler(0.0, 1.0), RandomRolloutEvaluator(1)

    def resample(state: Any) -> None:
        state.resample_from_infostate(state.current_player(), sampler)

    with one_core():
        move, child, in_place, sampled, resampled, played, rolled, vector, batch = rates(
            (_over(ours, _by_move), count),
            (_over(theirs, _by_child), count),
            (_over(theirs, _in_place), count),
            (_over(views, lambda view: asc.sample_rounds(view, 100), 100), 20 * count),
            (_over(_their_positions(_MID_ROUND), resample), 4 * count),
            (
                _over(ours, lambda start: asc.play_out(start, "random", _choose(range(10**9)))),
                count,
            ),
            (_over(theirs, evaluator.evaluate), count // 4),
            (_vector_env, 60 * count),
            (_batch_env, 60 * count),
            repeats=5,
        )
    rows = [
        ("Random playouts by `Round.move`", move, "OpenSpiel's `child`", child),
        ("The same", move, "its `apply_action`, in place", in_place),
        ("`sample_rounds`, 100 at a time", sampled, "its `resample_from_infostate`", resampled),
        ("`play_out` with `random`", played, "its Python `RandomRolloutEvaluator`", rolled),
        ("Steps of `vector_env`", vector, "our `BatchEnv`", batch),
    ]
    yield markdown(
        ["From Python", "A second", "Beside", "A second", "Ratio"],
        [(work, f"{a:,.0f}", peer, f"{b:,.0f}", f"{a / b:.2f}×") for work, a, peer, b in rows],
    )
