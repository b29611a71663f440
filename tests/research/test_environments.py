import copy
import pickle
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from support import DIALS, SHORT, Dicey, played

import ascenseur as asc
from ascenseur import research
from ascenseur.batch.unpacking import unpacked

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(
    "bots", [{}, {0: Dicey, 2: "heuristic"}, {0: "random", 1: "random", 3: Dicey}]
)
def test_the_batch_environment_plays_the_readable_engines_games(bots):
    table, agent = research.BatchEnv(SHORT, 3, seed=9, bots=bots), asc.load_bot("random")
    for episode in range(2):
        step, rewards = table.reset(), 0
        while not step.done:
            assert not set(step.seats.tolist()) & set(bots)
            for mask, view in zip(step.masks, unpacked(step.views), strict=True):
                assert np.flatnonzero(mask).tolist() == [
                    *view.legal_cards,
                    *(52 + b for b in view.legal_bids),
                ]
            step = table.step(research.to_actions(step.views, agent.act(step.views)))
            rewards = rewards + step.rewards
        seated = [bots.get(seat, "random") for seat in range(4)]
        games = [asc.play_game(seated, SHORT, 9, block=3 * episode + row) for row in range(3)]
        assert rewards.tolist() == table.totals.tolist() == [list(game.totals) for game in games]


def test_a_single_round_and_its_errors():
    table = research.BatchEnv(SHORT, 4, seed=1, round_index=1)
    with pytest.raises(asc.AscenseurError, match="reset"):
        table.step([52] * 4)
    step, steps = table.reset(), 0
    with pytest.raises(asc.IllegalMove, match="in row 2, a bid is from 0"):
        table.step([52, 52, 60, 52])
    with pytest.raises(asc.IllegalMove, match="in row 0, actions 0 to 51 are cards"):
        table.step([0, 52, 52, 52])
    while not step.done:
        step, steps = table.step(step.masks.argmax(axis=1)), steps + 1
    assert steps == 12


@pytest.mark.kernels
def test_version_1_of_the_encoding():
    start = asc.Round.from_hands(asc.Rules(3), ["2C 3C", "2D 4D", "AC AS"], turned="5C").after(
        [1, 0, 2]
    )
    observation = research.encode(played(start, "2C 2D AC AS").view(0))
    found = {
        name: {index: value for index, value in enumerate(observation[part].tolist()) if value}
        for name, part in research.OBSERVATION_FIELDS.items()
    }
    assert (research.ENCODING_VERSION, len(observation), research.ACTIONS) == (1, 341, 70)
    assert list(found.items()) == [
        ("hand", {1: 1}),
        ("turned", {3: 1}),
        ("trick", {51: 1}),
        ("played_by", {0: 1, 12: 3, 13: 2, 51: 3}),
        ("played_in", {0: 1, 12: 1, 13: 1, 51: 2}),
        ("trump", {0: 1}),
        ("led", {3: 1}),
        ("seated", {0: 1, 1: 1, 2: 1}),
        ("dealer", {2: 1}),
        ("leader", {2: 1}),
        ("has_bid", {0: 1, 1: 1, 2: 1}),
        ("bids", {0: 1, 2: 2}),
        ("tricks_won", {2: 1}),
        ("voids", {4: 1}),
        ("hand_size", {0: 2}),
        ("is_bidding", {}),
        ("hook", {0: 1}),
    ]


def test_the_encoding_is_relative_to_the_seat():
    def observed(shift):
        hands = np.roll(["2C 3C", "2D 4D", "AC AS"], shift).tolist()
        start = asc.Round.from_hands(asc.Rules(3), hands, dealer=(2 + shift) % 3).after([1, 0, 2])
        return research.encode(played(start, "2C 2D AC AS").view(shift)).tolist()

    assert observed(0) == observed(1) == observed(2)


@pytest.mark.parametrize("players", [3, 7])
def test_pettingzoos_own_tests_pass(players):
    api_test(research.env(rules=asc.Rules(players, peak=2)), num_cycles=100)
    seed_test(lambda: research.env(rules=asc.Rules(players, peak=2)), num_cycles=50)


def test_an_agents_rewards_add_up_to_its_score():
    from faulty_bots import Lowest

    table = research.env(rules=asc.Rules(peak=3, scoring="penalty"))
    table.reset(seed=4)
    rewards = dict.fromkeys(table.agents, 0)
    with pytest.raises(asc.IllegalMove):
        table.step(0)
    for agent in table.agent_iter():
        observation, reward, terminated, _, _ = table.last()
        rewards[agent] += reward
        table.step(None if terminated else observation["action_mask"].argmax())
    assert tuple(rewards.values()) == asc.play_game([Lowest] * 4, table.rules, seed=4).totals


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_both_environments_can_be_copied_mid_trick(clone):
    def aec_steps(table, count):
        for _ in range(count):
            table.step(table.last()[0]["action_mask"].argmax())
        return table.last()[0]["observation"].tolist()

    def gym_steps(seat, count):
        return [
            seat.step(seat.action_masks().argmax())[0]["observation"].tolist() for _ in range(count)
        ]

    table = research.env(rules=SHORT)
    seat = research.gym_env(SHORT, ["heuristic", Dicey, "expert"], seat=2)
    for env, steps, mid_trick in ((table, aec_steps, 6), (seat, gym_steps, 1)):
        env.reset(seed=1)
        steps(env, mid_trick)
        assert steps(clone(env), 9) == steps(env, 9)


def test_gymnasiums_own_check_passes():
    check_env(research.gym_env(SHORT), skip_render_check=True)


def test_an_illegal_action_in_the_single_seat_is_never_silent():
    strict, lenient = (
        research.gym_env(asc.Rules(peak=1, scoring="penalty"), strict=s) for s in (True, False)
    )
    strict.reset(seed=1)
    lenient.reset(seed=1)
    with pytest.raises(asc.IllegalMove):
        strict.step(69)
    with pytest.warns(UserWarning, match="forfeits"):
        assert "a bid is from 0" in lenient.step(69)[4]["illegal"]
    assert lenient.step(lenient.action_masks().argmax())[1:3] == (-1, True)


ID = "ascenseur.research:Ascenseur-v1"


def test_stable_baselines_trains_on_the_id_alone(torch):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.env_util import make_vec_env

    for env in (ID, make_vec_env(ID, 2)):
        model = MaskablePPO("MultiInputPolicy", env, n_steps=16, batch_size=16, n_epochs=1)
        assert model.learn(32).num_timesteps == 32


def test_the_vector_environment_takes_gymnasiums_arguments():
    many = gymnasium.make_vec(ID, 3, render_mode=None, max_episode_steps=2)
    seen, _ = many.reset(seed=1)
    cut_short = []
    for _ in range(5):
        seen, _, _, truncated, _ = many.step(seen["action_mask"].argmax(axis=1))
        cut_short.append(truncated.all())
    assert cut_short == [False, True, False, False, True]

    drawn = gymnasium.make_vec(ID, 2, render_mode="rgb_array")
    drawn.reset(seed=1)
    first, second = drawn.render()
    assert (first.dtype, first.shape[2]) == (np.uint8, 3)
    assert (first != second).any()


def test_a_reset_mask_is_honoured_or_refused():
    many = research.vector_env(2)
    many.reset(seed=1, options={"reset_mask": np.array([True, True])})
    with pytest.raises(asc.AscenseurError, match="reset_mask"):
        many.reset(options={"reset_mask": np.array([True, False])})

    apart = gymnasium.make_vec(ID, 2, vectorization_mode="sync")
    before = apart.reset(seed=1)[0]["observation"].copy()
    after = apart.reset(seed=7, options={"reset_mask": np.array([True, False])})[0]["observation"]
    assert (before == after).all(axis=1).tolist() == [False, True]


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    with pytest.raises(asc.AscenseurError, match="'pettingzoo' extra"):
        research.env()


@pytest.mark.kernels
def test_version_2_of_the_encoding():
    rules = asc.Rules(3, deck=20, blind=True, duty="trump", schedule=[2, 1, 2, 2], scoring=DIALS)
    start = asc.Round.from_hands(rules, ["TC", "JC", "AS"], round_index=1, totals=[5, -600, 70])
    encoding, observation = research.encoding_for(rules), research.encode(start.bid(1).view(1))
    found = {
        name: {index: value for index, value in enumerate(observation[part].tolist()) if value}
        for name, part in encoding.fields.items()
    }
    assert (encoding.version, observation.shape, observation.dtype) == (2, (795,), np.int32)
    assert list(found)[:17] == list(research.OBSERVATION_FIELDS)
    assert {name: values for name, values in found.items() if values} == {
        "seated": {0: 1, 1: 1, 2: 1},
        "dealer": {1: 1},
        "leader": {2: 1},
        "has_bid": {2: 1},
        "bids": {2: 1},
        **{name: {0: 1} for name in ("hand_size", "is_bidding", "hook", "blind", "must_trump")},
        "shown_by": {8: 3, 51: 2},
        "deck": {card: 1 for card in range(52) if card % 13 >= 8},
        "points": {0: 6, 1: -1, 18: -1, 19: 11},
        "totals": {0: -600, 1: 70, 2: 5},
        "rounds_left": {0: 2},
    }


def test_version_1_is_the_default_wherever_it_can_express_the_rules():
    settings = (
        {"players": 2},
        {"scoring": DIALS},
        {"trump": ["clubs"]},
        {"players": 8},
        {"deck": 32},
    )
    assert [research.encoding_for(asc.Rules(**each)).version for each in settings] == [
        1,
        1,
        1,
        2,
        2,
    ]
    assert research.BatchEnv(SHORT, 2, encoding=2).reset().observations.shape == (2, 795)
    with pytest.raises(asc.AscenseurError, match="no room for 8 seats"):
        research.BatchEnv(asc.Rules(8), encoding=1)


def test_every_environment_plays_the_house_rules():
    rules = asc.Rules(8, deck=32, peak=2, bidding="sealed", blind=True, duty="beat", scoring=DIALS)
    api_test(research.env(rules), num_cycles=100)
    check_env(research.gym_env(rules), skip_render_check=True)
    table, agent = research.BatchEnv(rules, 1, seed=9, bots={3: Dicey}), asc.load_bot("random")
    step = table.reset()
    while not step.done:
        step = table.step(research.to_actions(step.views, agent.act(step.views)))
    game = asc.play_game(["random"] * 3 + [Dicey] + ["random"] * 4, rules, seed=9)
    assert table.totals.tolist() == [list(game.totals)]


def test_masks_before_the_first_reset_get_a_clear_error():
    for env in (research.gym_env(SHORT), research.vector_env(2, SHORT)):
        with pytest.raises(asc.AscenseurError, match="call reset"):
            env.action_masks()
