"""The names that a search or a learner in Python is written on."""

import copy
import pickle
import subprocess
import sys

import attrs
import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from support import ROOT, SAMPLES, SHORT, Dicey, house_rules, positions

import ascenseur as asc
from ascenseur import research

START = asc.Round.deal(asc.Rules(), 5, round_index=3, totals=[1, 2, 3, 4])
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@given(rules=house_rules())
def test_a_position_reached_by_moves_is_the_one_built_from_its_fields(rules):
    for position in positions(asc.Round.deal(rules, 1)):
        built = attrs.evolve(position)
        assert (built, hash(built), built.to_act) == (position, hash(position), position.to_act)
        assert built.legal_moves == position.legal_moves == built.legal_bids + built.legal_cards
        views = [each.view(0) for each in (built, position)]  # checked in full, and trusted
        assert views[0] == views[1]
        assert (np.ptp([asc.ViewBatch.from_views([view]).words for view in views], 0) == 0).all()
    assert position.legal_moves == ()


def test_a_move_is_checked_and_changes_nothing():
    playing = START.after([0, 0, 0, 0])
    card, stranger = playing.legal_moves[0], playing.hands[playing.dealer][0]
    assert playing.move(int(card)) == playing.move(np.int64(card)) == playing.play(card)
    assert type(playing.move(int(card)).plays[0][1]) is asc.Card
    refused = [(START, each) for each in (True, 1.0, asc.Card(1), 5, -1, "1", None)]
    refused += [(playing, each) for each in (stranger, float(card), str(stranger), 52, -1)]
    for position, move in [*refused, (list(positions(START))[-1], 0)]:
        with pytest.raises(asc.IllegalMove):
            position.move(move)
    for name in ("bids", "hands", "to_act", "new"):
        with pytest.raises(AttributeError):
            setattr(playing, name, 0)
    assert playing == START.after([0, 0, 0, 0]) != playing.move(card)


def test_copies_and_a_released_pickle():
    position = list(positions(START))[9]
    released = pickle.loads((SAMPLES / "round.pickle").read_bytes())
    for same in (released, copy.copy(position), copy.deepcopy(position)):
        assert (same, same.legal_moves) == (position, position.legal_moves)
        assert same.move(same.legal_moves[0]) == position.move(same.legal_moves[0])


def test_the_bare_constructors_views_are_still_checked():
    forged = attrs.evolve(START.after([0, 0, 0, 0]), tricks_won=(9, 0, 0, 0))
    with pytest.raises(asc.AscenseurError, match="no deal fits"):
        asc.load_bot("heuristic").play(forged.view(forged.to_act))
    with pytest.raises(asc.AscenseurError, match="no deal fits"):
        research.encode(asc.Round.deal(SHORT, totals=[2**70, 0, 0, 0]).view(0))


@settings(max_examples=15)
@given(rules=house_rules())
def test_sampled_rounds_are_those_of_sampled_deals(rules):
    for position in list(positions(asc.Round.deal(rules, 2)))[::2]:
        for view in (position.view(position.to_act or 0), position.view(1)):
            expected = [asc.Round.from_view(view, d) for d in asc.sample_deals(view, 3, view.key)]
            sampled = asc.sample_rounds(view, 3)
            assert sampled == expected
            assert [each.legal_moves for each in sampled] == [e.legal_moves for e in expected]


def test_every_sampler_takes_a_generator():
    view = START.after([2]).view(0)
    for sample in (
        lambda seed: asc.sample_rounds(view, 3, seed),
        lambda seed: asc.sample_rounds(view, 3, seed, inference=True),
        lambda seed: asc.sample_deals(view, 3, seed).tolist(),
        lambda seed: asc.evaluate_moves(view, 8, seed=seed),
        lambda seed: [asc.play_out(START, seed=seed) for _ in range(9)],
    ):
        rng = np.random.default_rng(1)
        assert sample(np.random.default_rng(1)) == sample(rng) != sample(rng)
    assert asc.sample_rounds(view, 0) == []


@settings(max_examples=15)
@given(rules=house_rules())
def test_playing_out_makes_a_games_moves(rules):
    for bots in ("random", "heuristic", ["random"] * (rules.players - 1) + [Dicey]):
        seated = bots if isinstance(bots, list) else [bots] * rules.players
        first = asc.play_game(seated, rules, 3).rounds[0]
        for made in (0, 1, rules.players + 1, len(first.moves)):
            assert asc.play_out(first.start.after(first.moves[:made]), bots, 3) == first.scores


def test_the_example_search_is_short_and_beats_random_play():
    file = ROOT / "examples" / "ismcts_bot.py"
    assert len(file.read_text().splitlines()) < 60
    found = asc.edge(f"{file}:Ismcts:simulations=40", "random", SHORT, 40, 1, workers=0)
    assert (found.low > 0, found.repeatable) == (True, True)


def episode(table, seed):
    seen, total, steps = table.reset(seed=seed)[0], 0, 0
    while True:
        assert table.observation_space.contains(seen)
        seen, reward, is_over, _, _ = table.step(seen["action_mask"].argmax(axis=-1))
        total, steps = total + reward, steps + 1
        if np.all(is_over):
            return total, steps


def test_the_vector_environment_plays_the_readable_engines_games():
    from faulty_bots import Lowest

    opponents = ["heuristic", Dicey, "heuristic"]
    table = research.vector_env(12, SHORT, opponents, seat="random")
    totals, _ = episode(table, 7)
    assert set(table.seats.tolist()) == {0, 1, 2, 3}
    for row, seat in enumerate(table.seats.tolist()):
        seated = [*opponents[:seat], Lowest, *opponents[seat:]]
        assert totals[row] == asc.play_game(seated, SHORT, 7, block=row).totals[seat]
    seen, rewards, is_over, _, _ = table.step(table.action_space.sample())  # starts the next
    assert (seen["action_mask"].any(axis=1).all(), rewards.any(), is_over.any()) == (1, 0, 0)


def test_a_random_seat_and_a_single_round():
    single = research.gym_env(SHORT, seat="random", round_index=2)
    played = [(episode(single, seed)[1], single.seat) for seed in range(24)]
    assert set(played) == {(4, seat) for seat in range(4)}
    assert episode(single, 3) == episode(single, 3)
    many = gymnasium.make_vec("Ascenseur-v1", 3, rules=SHORT, seat=2, round_index=1)
    assert (type(many), episode(many, 1)[1]) == (type(research.vector_env(1)), 3)
    for wrong in ({"seat": "any"}, {"seat": 4}, {"round_index": 19}, {"opponents": ["random"]}):
        for make in (research.gym_env, lambda **given: research.vector_env(2, **given)):
            with pytest.raises(asc.AscenseurError):
                make(**wrong)


def test_an_illegal_action_forfeits_its_own_row():
    rules = asc.Rules(peak=1, scoring={"made": {"points": 9}, "missed": {"per_trick": -3}})
    honest, lenient, strict = (research.vector_env(2, rules, strict=s) for s in (1, 0, 1))
    lenient.reset(seed=1)
    strict.reset(seed=1)
    with pytest.raises(asc.IllegalMove, match="in row 1"):
        strict.step([52, 99])
    with pytest.warns(UserWarning, match="forfeits"):
        seen, *_, info = lenient.step([52, 99])
    assert info["illegal"].tolist() == [False, True]
    rewards = lenient.step(seen["action_mask"].argmax(axis=1))[1]
    assert rewards.tolist() == [episode(honest, 1)[0][0], -3]


def test_gymnasium_is_not_loaded_but_finds_the_environment_whenever_it_is():
    script = (
        "import sys, ascenseur.research; assert 'gymnasium' not in sys.modules; "
        "import gymnasium; assert gymnasium.spec('Ascenseur-v1').vector_entry_point"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
