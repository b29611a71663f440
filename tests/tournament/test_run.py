import os
import pickle
import subprocess
import sys
import threading
from collections import Counter, deque
from itertools import combinations
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from support import HOSTILE_NAME, SHORT, Cautious, Dicey, house_rules

import ascenseur as asc
from ascenseur.errors import BadInput
from ascenseur.tournament import dispatch, referee, tally
from ascenseur.tournament.contest import Contest, Entrant
from ascenseur.tournament.seating import Circle
from ascenseur.tournament.store import folder


def test_golden_digest():
    """Changes made only for speed must keep this."""
    result = asc.run_tournament(["random"] * 4, games=400, seed=1, workers=1)
    assert result.digest == "6585bbe4589e92df8e17db7196b6dbd0302c545c994643b6dd048e4d8af5cce1"


@settings(max_examples=8)
@given(house_rules())
def test_its_games_are_those_of_the_readable_engine(rules):
    bots = {
        "plain": Dicey,
        "heuristic": "heuristic",
        "random": "random",
        "search": "montecarlo:samples=4",
    }
    result = asc.run_tournament(bots, rules, games=9, seed=5, workers=0)
    for game in (0, result.games - 1):
        record, (block, replay) = result.record(game), divmod(game, result.games // result.blocks)
        again = asc.play_game([bots[n] for n in record.names], rules, 5, block=block, replay=replay)
        assert again.rounds == record.rounds


def figures(result):
    found = result.to_dict()
    for standing in found["standings"]:
        del standing["seconds_a_move"]
    return found


@pytest.mark.slow
def test_no_figure_depends_on_the_workers_or_the_size_of_orders(monkeypatch):
    def run(workers):
        bots = [Dicey, "heuristic", "montecarlo:samples=4"]
        return figures(asc.run_tournament(bots, SHORT, games=120, seed=2, workers=workers))

    first = run(0)
    assert run(1) == run(2) == first
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 12)
    assert run(0) == first


@pytest.mark.parametrize(
    ("count", "bot", "calls", "most_seconds"),
    [(4, "random", 0.4, 30), (40, "random", 4, 30), (40, "a.py", 4, 30), (200, "a.py", 8, 120),
     (200, "a.py", 100, 300)],
)  # fmt: skip
def test_orders_grow_to_outweigh_the_calls_to_each_entrant_but_end_in_time_to_save(
    count, bot, calls, most_seconds
):
    seating = Circle(tuple(range(count)), 4, 1)
    entrants = (Entrant.of("any", bot),) * count
    contest = Contest(rules=asc.Rules(), seed=1, entrants=entrants, seating=seating)
    a_game, blocks = 0.015, 1  # seconds, as on a slow machine
    for _ in range(8):
        batch = contest.blank(range(blocks))
        batch.seconds[0] = a_game * len(batch.games)
        blocks = dispatch._next_size(batch, calls + a_game * len(batch.games), contest)
    assert 0.9 * calls < a_game * len(batch.games) < most_seconds - calls - folder._SECONDS_PER_PART


def test_a_league_is_one_order_unless_its_bots_prove_slow(monkeypatch):
    def play():
        orders.clear()
        bots = dict.fromkeys("abcde", Dicey)
        return asc.run_tournament(bots, SHORT, games=40, seed=2, workers=0).digest

    orders, carry_out = [], referee.Referee.__call__
    monkeypatch.setattr(
        referee.Referee,
        "__call__",
        lambda *given: orders.append(given[1].blocks) or carry_out(*given),
    )
    digest = play()
    assert orders == [range(8)]
    with monkeypatch.context() as patch:
        patch.setattr(dispatch, "_MOST_GAMES", 25)
        assert play() == digest
        assert orders == [range(5), range(5, 8)]
    monkeypatch.setattr(referee, "_SECONDS_TO_WARM_UP", 0)
    monkeypatch.setattr(dispatch, "_seconds_allowed", lambda contest: 1e-9)
    assert play() == digest
    assert orders[:2] == [range(8), range(1)]


@pytest.mark.kernels
def test_the_tally_is_the_same_compiled_or_not(monkeypatch):
    def figures(few):
        monkeypatch.setattr(tally, "_FEW_SCORES", few)
        result = asc.run_tournament(["heuristic", "random", Cautious], SHORT, 48, 3, workers=0)
        return [attrs.evolve(s, seconds_a_move=0) for s in result.standings], result.differences

    assert figures(0) == figures(10**9)


def test_the_standings_are_what_the_records_add_up_to():
    result = asc.run_tournament(
        ["heuristic", "random", Cautious, Dicey], SHORT, 40, seed=3, workers=0
    )
    records = list(result.records())
    for standing in result.standings:
        seats = [(record, record.names.index(standing.name)) for record in records]
        scores = np.array([record.totals[seat] for record, seat in seats])
        rounds = [(each, seat) for record, seat in seats for each in record.rounds]
        reach = 2.262157 * scores.reshape(10, 4).mean(axis=1).std(ddof=1) / np.sqrt(10)
        wins = [(seat in record.winners) / len(record.winners) for record, seat in seats]
        assert (standing.low, standing.high) == pytest.approx(
            (scores.mean() - reach, scores.mean() + reach)
        )
        assert standing.win_rate == pytest.approx(np.mean(wins))
        assert standing.hit_rate == pytest.approx(
            np.mean([r.bids[s] == r.tricks_won[s] for r, s in rounds])
        )
        pairs = [r.scores[s] for r, s in rounds if r.hand_size == 2]
        dealing = [r.scores[s] for r, s in rounds if r.dealer == s]
        assert standing.by_hand_size[2].points.mean == pytest.approx(np.mean(pairs))
        assert standing.by_position[4].points.mean == pytest.approx(np.mean(dealing))
    assert [s.mean_score for s in result.standings] == sorted(
        (s.mean_score for s in result.standings), reverse=True
    )
    first = result.differences[0]
    assert first.mean == pytest.approx(
        result.standings[0].mean_score - result.standings[1].mean_score
    )


@pytest.mark.parametrize(("entrants", "players"), [(2, 3), (3, 7), (4, 4), (9, 4)])
def test_copies_of_a_deterministic_bot_tie_exactly(entrants, players):
    result = asc.run_tournament(
        ["heuristic"] * entrants, asc.Rules(players, peak=4), 50, 1, workers=1
    )
    assert len({(s.mean_score, s.win_rate, s.rank) for s in result.standings}) == 1
    assert (result.standings[0].rank, result.standings[0].win_rate) == (
        1,
        pytest.approx(1 / players),
    )
    assert all(each.mean == 0 and not each.significant for each in result.differences)


def test_swapping_a_bot_changes_no_deal_and_more_games_change_no_earlier_game():
    def records(bot, games):
        return list(
            asc.run_tournament({"a": bot, "b": "random"}, SHORT, games, 1, workers=0).records()
        )

    def deals(games):
        return [(each.start.hands, each.turned) for record in games for each in record.rounds]

    assert deals(records(Dicey, 8)) == deals(records(Cautious, 8))
    assert records(Dicey, 5) == records(Dicey, 20)[:8]


@pytest.mark.parametrize(("entrants", "players"), [(2, 5), (3, 4), (4, 4), (7, 3), (20, 4)])
def test_seating_is_balanced(entrants, players):
    circle = Circle(tuple(range(entrants)), players, seed=1)
    lineups = circle.lineups(np.arange(132))
    for block in lineups.reshape(132, -1, players):
        held = [np.bincount(block[:, seat], minlength=entrants).tolist() for seat in range(players)]
        assert held == [held[0]] * players
        assert 1 <= min(held[0]) >= max(held[0]) - 1
    assert len(set(np.bincount(lineups.ravel()))) == 1
    meetings = Counter(
        pair for row in lineups.tolist() for pair in combinations(sorted(set(row)), 2)
    )
    assert len(meetings) == entrants * (entrants - 1) // 2
    assert max(meetings.values()) <= (1.3 if entrants == 20 else 1) * min(meetings.values())
    assert len({(a, b) for a, b in lineups[:, :2].tolist() if a != b}) == entrants * (entrants - 1)


@pytest.mark.slow
def test_a_script_with_no_main_guard_runs_on_workers_whatever_the_hash_seed():
    Path("bots.py").write_text("raise SystemExit('a file of the user, not to be imported')")
    Path("script.py").write_text(
        "import ascenseur as asc\n"
        "class Mine:\n"
        "    def bid(self, view): print('thinking'); return view.legal_bids[-1]\n"
        "    def play(self, view): return view.legal_cards[-1]\n"
        "result = asc.run_tournament([Mine, 'random'], asc.Rules(peak=2), 80, seed=1, workers=2)\n"
        "print(result.digest)"
    )
    script = [sys.executable, "script.py"]
    cell = [sys.executable, "-c", Path("script.py").read_text()]
    outputs = {
        subprocess.run(
            command, capture_output=True, check=True, env={**os.environ, "PYTHONHASHSEED": seed}
        ).stdout
        for command, seed in ((script, "1"), (cell, "2"))
    }
    assert [len(output.strip()) for output in outputs] == [64]


def test_copies_that_share_a_call_play_as_they_would_apart():
    specs = ["heuristic", "random", "heuristic", "random", "random"]
    shared = asc.run_tournament(specs, SHORT, 50, seed=1, workers=0)
    apart = asc.run_tournament(list(map(asc.load_bot, specs)), SHORT, 50, seed=1, workers=0)
    assert shared.digest == apart.digest
    assert all(each.seconds_a_move > 0 for each in shared.standings)


def test_a_bot_that_cannot_be_sent_is_named_before_play():
    class Locked(Cautious):
        lock = threading.Lock()

    with pytest.raises(asc.AscenseurError, match="Locked cannot be sent to a worker"):
        asc.run_tournament([Locked, "random"], SHORT, workers=2, out="run")
    assert not list(Path("run").glob("[!.]*"))


def test_a_result_prints_names_as_text_and_can_be_pickled():
    result = asc.run_tournament({HOSTILE_NAME: "random", "b": "random"}, SHORT, 8, workers=1)
    assert "\x1b" not in str(result)
    assert f"seed {result.seed}" in str(result)
    assert "<img" not in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)).record(7) == result.record(7)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bots": ["random"]}, "from 2 to 200 bots"),
        ({"bots": "random"}, "expected a list"),
        ({"games": 0}, "games must be"),
        ({"seed": -1}, "seed must be"),
        ({"workers": -1}, "workers must be"),
        ({"move_timeout": 0}, "above 0"),
        ({"move_timeout": 1, "workers": 0}, "needs a worker"),
        ({"on_fault": "ignore"}, "forfeit, stop"),
        ({"rules": {"players": 4}}, "must be a Rules"),
    ],
)
def test_bad_arguments(settings, message):
    with pytest.raises(asc.AscenseurError, match=message):
        asc.run_tournament(**{"bots": ["random", "random"], **settings})


def test_errors_name_the_arguments_that_a_python_caller_wrote():
    with pytest.raises(BadInput, match="unknown rank_by choice"):
        asc.run_tournament(["random"] * 2, rank_by="luck")
    with pytest.raises(BadInput, match=r"^update needs out, "):
        asc.run_tournament(["random"] * 2, update=True)


def test_any_sequence_does_for_a_list():
    def digest(sequence):
        rules = sequence([SHORT, asc.Rules(3, peak=2)])
        field = sequence(["random", "random"])
        return asc.run_tournament(["random"], rules, 4, seed=1, workers=0, field=field).digest

    assert digest(deque) == digest(list)
