import json

import numpy as np
import pyarrow.parquet as pq
import pyspiel
import pytest
from open_spiel.python.algorithms import ismcts, mcts
from support import SAMPLES, SHORT

import ascenseur as asc
from ascenseur import research

SHARED = asc.Rules(3, peak=3, no_trump_peak=False, scoring="tricks")
SHARED_BY_FOUR = asc.Rules(schedule=[1], scoring="tricks")


def test_decisions_are_those_of_the_records():
    result = asc.run_tournament(["heuristic", "random"], SHORT, 8, seed=1, workers=1, out="run")
    assert research.write_decisions(result, "all.parquet") == 8 * 56
    assert research.write_decisions("run", "some.parquet", bots=["heuristic"]) == 4 * 56
    records = list(result.records())
    for row in pq.read_table("some.parquet").to_pylist():
        finished = records[row["game"]].rounds[row["round"]]
        view = finished.start.after(finished.moves[: row["move"]]).view(row["seat"])
        assert row["bot"] == records[row["game"]].names[row["seat"]] == "heuristic"
        assert row["observation"] == research.encode(view).tolist()
        assert (row["dealer"], row["totals"]) == (view.dealer, list(view.totals))
        assert row["winners"] == [seat in records[row["game"]].winners for seat in range(4)]
        assert row["mask"] == research.action_mask(view).tolist()
        assert (row["action"] % 52, row["points"]) == (
            finished.moves[row["move"]],
            finished.scores[row["seat"]],
        )


def test_version_1_of_the_data_set_is_what_is_still_written():
    research.write_decisions(SAMPLES / "run-v1", "new.parquet", bots="random")
    old, new = pq.read_table(SAMPLES / "decisions-v1.parquet"), pq.read_table("new.parquet")
    assert json.loads(old.schema.metadata[b"ascenseur"])["version"] == 1
    assert new.select(old.column_names).to_pylist() == old.to_pylist()


def test_the_version_3_sample_is_what_is_written():
    research.write_decisions(SAMPLES / "run-v2", "new.parquet")
    sample = pq.read_table(SAMPLES / "decisions-v3.parquet")
    assert json.loads(sample.schema.metadata[b"ascenseur"])["version"] == 3
    assert pq.read_table("new.parquet").equals(sample, check_metadata=True)


@pytest.mark.parametrize("bots", [None, "heuristic", "heuristic#2"])
def test_a_data_set_holds_each_distinct_game_once_with_its_block(bots):
    result = asc.run_tournament(["heuristic", "heuristic"], SHORT, 40, seed=1, workers=0)
    assert research.write_decisions(result, "rows.parquet", bots=bots) == 10 * 56
    rows = pq.read_table("rows.parquet").to_pandas()
    assert not rows.duplicated(["block", "round", "move"]).any()
    assert (rows["block"] == rows["game"] // 4).all()


def test_an_event_is_no_one_data_set():
    result = asc.run_tournament(["random"] * 2, [SHORT, SHARED], 4, 1, 0, rank_by="wins")
    with pytest.raises(asc.AscenseurError, match="by_rules"):
        research.write_decisions(result, "rows.parquet")
    assert research.write_decisions(result.by_rules[SHORT], "rows.parquet")


def searcher(simulations):
    def make(game, seat, seed):
        rng = np.random.RandomState(seed)
        rollouts = mcts.RandomRolloutEvaluator(1, rng)
        return ismcts.ISMCTSBot(game, rollouts, 10.0, simulations, random_state=rng)

    return make


def compiled_searcher(game, seat, seed):
    return pyspiel.ISMCTSBot(seed, pyspiel.RandomRolloutEvaluator(1, seed), 4.0, 50)


def open_hands_searcher(game, seat, seed):
    return mcts.MCTSBot(game, 4.0, 50, mcts.RandomRolloutEvaluator())


def wrapped(make):
    class Wrapper:
        def __init__(self, *arguments):
            self.inner = make(*arguments)

        def step(self, state):
            return self.inner.step(state)

    return Wrapper


@pytest.mark.parametrize("make", [searcher(1_000), wrapped(searcher(1_000))])
@pytest.mark.slow
def test_an_openspiel_search_takes_no_stock_as_fact(make):
    """Bids of 0 and 1 are worth 6.00 and 4.89, but either is certain in any one deal."""
    start = asc.Round.from_hands(SHARED_BY_FOUR, ["2S", "3H", "4H", "5H"], turned="9S")
    bot = asc.load_bot(research.openspiel_bot(make, SHARED_BY_FOUR))
    assert [bot.bid(start.view(0, seed)) for seed in range(6)] == [0] * 6


@pytest.mark.parametrize(
    "make", [compiled_searcher, wrapped(compiled_searcher), open_hands_searcher]
)
def test_a_search_that_would_trust_invented_cards_is_refused(make):
    with pytest.raises(asc.AscenseurError, match=r"invented.*algorithms\.ismcts.*built-in"):
        research.openspiel_bot(make, SHARED)


def test_the_compiled_search_plays_where_there_is_no_stock():
    rules = asc.Rules(3, schedule=[17], scoring="tricks")
    bot, view = research.openspiel_bot(compiled_searcher, rules)(), asc.Round.deal(rules, 1).view(0)
    assert bot.bid(view) in view.legal_bids


@pytest.mark.slow
def test_an_openspiel_bot_plays_at_our_table():
    result = asc.edge(
        research.openspiel_bot(searcher(20), SHARED), "random", SHARED, 30, seed=1, workers=1
    )
    assert result.faults == {}
    assert result.low > 0
    assert not result.repeatable
    assert "may not repeat" in str(result)


def test_its_state_is_built_from_the_view_alone():
    states = []

    def spy(game, seat, seed):
        class Spy:
            def step(self, state):
                states.append(str(state))
                return state.legal_actions()[0]

        return Spy()

    bot = asc.load_bot(research.openspiel_bot(spy, SHARED))
    for others in (["2H", "3H"], ["AD", "KC"]):
        bot.bid(asc.Round.from_hands(SHARED, ["AS", *others], turned="5C").view(0))
    assert states[0] == states[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scoring": "classic"}, "can only score"),
        ({"no_trump_peak": True}, "round 10 .* has none"),
        ({"trump": "rotating"}, "turns a card"),
        ({"hook": 3}, "hook"),
        ({"peak": 13}, "leave none"),
    ],
)
def test_rules_that_openspiel_cannot_express_are_refused_before_play(settings, message):
    with pytest.raises(asc.AscenseurError, match=message):
        research.openspiel_bot(
            print, asc.Rules(**{"scoring": "tricks", "no_trump_peak": False, **settings})
        )
