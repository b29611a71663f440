import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from open_spiel.python import observation, policy
from open_spiel.python.algorithms import cfr, exploitability, generate_playthrough, ismcts, mcts
from support import DIALS, house_rules

import ascenseur as asc
from ascenseur import research
from ascenseur.research import exploit, openspiel_game, policy_bot
from ascenseur.research.actions import action_of

ONE_CARD = asc.Rules(2, deck=8, schedule=[1], trump="spades", hook=False)
HOUSE_RULES = [
    {},
    {"players": 8, "deck": 8, "schedule": [1]},
    {"schedule": [17]},
    {"trump": "rotating"},
    {"trump": ["none", "hearts"], "hook": False},
    {"no_trump_peak": True, "hook": 3},
    {"bidding": "sealed"},
    {"blind": True, "schedule": [1]},
    {"first_leader": "dealer", "duty": "trump"},
    {"first_leader": "highest-bidder", "duty": "beat"},
    {"trump_lead": "broken", "scoring": "escalier"},
    {"first_bidder": "dealer", "first_leader": "opposite", "trump_lead": "last"},
    {"deck": 12, "schedule": [4], "no_stock_trump": "cut"},
    {"deck": 12, "schedule": [4], "no_stock_trump": "dealer-card"},
    {"scoring": DIALS},
    {"scoring": lambda bid, tricks, size: size - (bid - tricks) ** 2},
]


def walk(game, seed):
    rng, state = np.random.default_rng(seed), game.new_initial_state()
    while not state.is_terminal():
        state = state.child(rng.choice(state.legal_actions()))
        if state.position:
            yield state


@pytest.mark.parametrize("house", HOUSE_RULES)
def test_openspiels_own_checks_pass(house):
    rules = asc.Rules(**{"players": 3, "schedule": [2]} | house)
    game = openspiel_game(rules)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    assert pyspiel.load_game(str(game)).rules == pickle.loads(pickle.dumps(game)).rules == rules


@pytest.mark.slow
@settings(max_examples=25)
@given(house_rules())
def test_they_pass_under_any_mixture_and_a_resampled_state_looks_the_same(rules):
    index = len(rules.hand_sizes) - 1
    game = openspiel_game(rules, index, objective="margin")
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    sampler = pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    for step, state in enumerate(walk(game, 1)):
        for seat in {step % rules.players, max(state.current_player(), 0)}:
            other = state.resample_from_infostate(seat, sampler)
            assert other.information_state_string(seat) == state.information_state_string(seat)
            assert other.position.view(seat) == state.position.view(seat)
    assert (state.position.dealer, state.position.round_index) == (rules.dealer(index), index)


def deals_of(state, chance=1.0):
    if not state.is_chance_node():
        return [(state.position, chance)]
    return [
        d for card, p in state.chance_outcomes() for d in deals_of(state.child(card), chance * p)
    ]


def test_each_deal_comes_once_and_is_as_likely():
    deals = deals_of(openspiel_game(asc.Rules(2, deck=8, schedule=[3])).new_initial_state())
    assert len(dict(deals)) == len(deals) == 56 * 10 * 2
    assert [chance for _, chance in deals] == pytest.approx([1 / len(deals)] * len(deals))


def test_resampling_deals_the_stock_again_and_draws_sealed_bids():
    game = openspiel_game(asc.Rules(2, deck=8, schedule=[1], bidding="sealed"))
    state, sampler = list(walk(game, 1))[1], pyspiel.UniformProbabilitySampler(1, 0.0, 1.0)
    others = [state.resample_from_infostate(1, sampler).position for _ in range(600)]
    seen = Counter((each.hands[0], each.bids[0]) for each in others)
    assert len(seen) == 6 * 2
    assert min(seen.values()) > 25


def test_the_names_of_information_states_are_kept():
    rules = asc.Rules(2, deck=8, schedule=[2])
    state = openspiel_game(rules).new_initial_state()
    cards = [asc.Card.parse(card) for card in ["KC", "AS", "AC", "KH", "KS", "KC"]]
    for action in [*cards[:5], research.FIRST_BID + 1, research.FIRST_BID, cards[5]]:
        state.apply_action(action)
    assert (
        state.information_state_string(1) == "place 2; hand AC KH; turned KS; bids 1 0; played KC"
    )


class BotsPolicy(policy.Policy):
    def __init__(self, game, spec):
        super().__init__(game, range(game.num_players()))
        self.bot = asc.load_bot(spec)

    def action_probabilities(self, state, player_id=None):
        view = state.position.view(state.current_player())
        move = action_of((self.bot.bid if view.legal_bids else self.bot.play)(view))
        return {action: float(action == move) for action in state.legal_actions()}


@pytest.mark.parametrize(
    ("bot", "objective", "house"),
    [
        ("expert", "margin", {"players": 2, "schedule": [2], "trump": "clubs", "duty": "trump"}),
        (
            "heuristic:bidder=fair-share",
            "points",
            {"players": 3, "trump": "hearts", "bidding": "sealed"},
        ),
        ("textbook", "margin", {"players": 2, "blind": True, "hook": False}),
        ("random", "points", {"players": 2, "hook": False}),
    ],
)
@pytest.mark.slow
def test_exploit_equals_openspiels_best_response(bot, objective, house):
    rules = asc.Rules(**{"deck": 8, "schedule": [1]} | house)
    game = openspiel_game(rules, objective=objective)
    played = policy.UniformRandomPolicy(game) if bot == "random" else BotsPolicy(game, bot)
    theirs = exploitability.nash_conv(game, played) / rules.players
    assert theirs > 0
    assert exploit(bot, rules, objective=objective, exact=True).gain == pytest.approx(theirs)


@pytest.mark.slow
def test_cfr_nears_an_equilibrium_and_its_policy_takes_a_seat():
    game = openspiel_game(ONE_CARD, objective="margin")
    assert game.get_type().utility == pyspiel.GameType.Utility.ZERO_SUM
    solver, distances = cfr.CFRPlusSolver(game), []
    for iterations in (1, 5, 20):
        for _ in range(iterations):
            solver.evaluate_and_update_policy()
        distances.append(exploitability.nash_conv(game, solver.average_policy()))
    assert distances[0] > 3 * distances[1] > 20 * distances[2]

    bot = policy_bot(solver.average_policy())
    assert exploit(bot, ONE_CARD, objective="margin").gain == pytest.approx(distances[2] / 2)
    both_deal = asc.Rules(2, deck=8, schedule=[1, 1], trump="spades", hook=False)
    assert exploit(bot, both_deal, objective="margin").gain == pytest.approx(distances[2] / 2)
    result = asc.run_tournament({"cfr": bot, "random": "random"}, both_deal, 400, seed=1, workers=1)
    assert [(each.name, each.faults) for each in result.standings] == [("cfr", 0), ("random", 0)]
    assert result.repeatable


def test_a_policy_that_is_no_table_is_asked_and_drawn_from():
    class Cheeky(policy.Policy):
        def action_probabilities(self, state, player_id=None):
            return {research.FIRST_BID: 0.25, research.FIRST_BID + 1: 0.75}

    bot = policy_bot(Cheeky(openspiel_game(ONE_CARD), [0, 1]))()
    start = asc.Round.deal(ONE_CARD, 1)
    bids = bot.act(asc.ViewBatch.from_views(start.view(0, seed) for seed in range(600)))
    assert bids.mean() == pytest.approx(0.75, abs=0.06)
    with pytest.raises(asc.AscenseurError, match="is not like it"):
        bot.bid(asc.Round.deal(asc.Rules(2), 1).view(0))


def test_ismcts_runs_on_it():
    rules = asc.Rules(2, deck=12, schedule=[2], trump="spades", duty="beat")
    game, rng = openspiel_game(rules), np.random.RandomState(1)
    start = asc.Round.from_hands(rules, ["AS KS", "QH KH"], trump="spades")
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 10.0, 60, random_state=rng)
    assert bot.step(game.state_behind(start.view(0), 1)) == research.FIRST_BID + 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: openspiel_game(ONE_CARD, 1), "round_index"),
        (lambda: openspiel_game("classic"), "must be a Rules"),
        (lambda: openspiel_game(ONE_CARD, objective="win"), "unknown objective"),
        (lambda: openspiel_game(ONE_CARD).new_initial_state().child(0), "cannot deal 0"),
        (lambda: next(walk(openspiel_game(ONE_CARD), 1)).child(60), "from 0 to the hand size"),
        (lambda: policy_bot("cfr"), "expected a policy"),
        (lambda: policy_bot(policy.TabularPolicy(pyspiel.load_game("kuhn_poker"))), "needs a game"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        call()


@pytest.mark.slow
def test_research_loads_openspiel_only_when_it_is_used():
    script = "import sys, ascenseur.research; sys.exit('pyspiel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_openspiel_can_write_a_playthrough():
    game = openspiel_game(asc.Rules(2, deck=8, schedule=[2]))
    public = pyspiel.IIGObservationType(
        public_info=True, perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE
    )
    assert observation.make_observation(game, public) is None
    assert "IsTerminal() = True" in generate_playthrough.playthrough(str(game), None, seed=1)
