import json
from types import SimpleNamespace

import psutil
import pyarrow.parquet as pq
import pytest
from faulty_bots import Raises
from hypothesis import given, settings
from support import SHORT, Cautious, Dicey, house_rules

import ascenseur as asc
from ascenseur.reporting import progress
from ascenseur.tournament import dispatch

LINEUP = ["heuristic", "random", "heuristic", "textbook"]


def rows_of(record, game, block):
    """The rows of one game, worked out from its record."""
    for index, finished in enumerate(record.rounds):
        bidders = [
            finished.start.after(finished.moves[:n]).to_act for n in range(len(record.names))
        ]
        for seat, hand in enumerate(finished.start.hands):
            yield {
                "game": game,
                "block": block,
                "round": index,
                "hand_size": len(hand),
                "seat": seat,
                "position": bidders.index(seat) + 1,
                "trump": None if finished.trump is None else str(finished.trump),
                "turned": finished.turned,
                "cards": [card for player, card in finished.plays if player == seat],
                "bid": finished.bids[seat],
                "tricks": finished.tricks_won[seat],
                "points": finished.scores[seat],
                "faults": None,
                "made": finished.bids[seat] == finished.tricks_won[seat],
                "is_dealer": seat == finished.dealer,
                "total_bids": sum(finished.bids),
                "hand": " ".join(map(str, sorted(hand))),
                "trumps_held": sum(card.suit == finished.trump for card in hand),
            }


def without_names(table):
    return table.drop_columns("bot").to_pylist()


@settings(max_examples=15)
@given(house_rules())
def test_its_games_are_those_of_play_game_move_for_move(rules):
    bots = [Dicey, *["random"] * (rules.players - 1)]
    table = asc.simulate(bots, rules, games=3, seed=5, workers=0)
    records = [asc.play_game(bots, rules, 5, block=game) for game in range(3)]
    expected = [row for game, each in enumerate(records) for row in rows_of(each, game, game)]
    assert without_names(table) == expected


def test_the_table_does_not_depend_on_the_workers(monkeypatch):
    alone = asc.simulate(LINEUP, SHORT, games=50, seed=1, workers=0)
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 8)
    for workers in (1, 2):
        assert asc.simulate(LINEUP, SHORT, games=50, seed=1, workers=workers).equals(alone)
    assert alone["bot"].to_pylist()[:4] == LINEUP


def test_every_game_of_one_bot_has_deals_of_its_own():
    rows = asc.simulate("heuristic", asc.Rules(schedule=[8]), games=200, seed=1).to_pandas()
    assert len(rows) == 800
    assert rows["hand"].nunique() == 800


def test_a_drawn_seed_is_in_the_metadata():
    table = asc.simulate("random", SHORT, games=5)
    seed = json.loads(table.schema.metadata[b"ascenseur"])["seed"]
    assert asc.simulate("random", SHORT, games=5, seed=seed).equals(table)


def test_variants_share_their_deals_and_are_named():
    variants = {"hook": SHORT, "free": asc.Rules(peak=3, hook=False)}
    rows = asc.simulate("heuristic", variants, games=40, seed=1).to_pandas()
    hook, free = (rows[rows["rules"] == name].reset_index() for name in variants)
    assert hook["hand"].equals(free["hand"])
    assert not (hook["total_bids"] == hook["hand_size"]).any()
    assert (free["total_bids"] == free["hand_size"]).any()

    sizes = [asc.Rules(players, peak=1) for players in (3, 5)]
    listed = asc.simulate("random", sizes, games=1, seed=1)
    assert listed["rules"].to_pylist() == [str(sizes[0])] * 3 + [str(sizes[1])] * 5
    numbered = asc.simulate("random", dict(zip((3, 5), sizes, strict=True)), games=1, seed=1)
    assert numbered["rules"].to_pylist() == [3] * 3 + [5] * 5


@pytest.mark.filterwarnings("ignore::ascenseur.tournament.faults.FaultWarning")
def test_a_forfeited_round_is_not_a_made_bid():
    rows = asc.simulate([Raises, *["random"] * 3], SHORT, 30, seed=1, workers=0).to_pandas()
    forfeited = rows[rows["faults"].notna()]
    assert (forfeited["bid"] == forfeited["tricks"]).any()
    assert not forfeited["made"].any()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["random"] * 3, SHORT), "seat 4 players, and the line-up has 3"),
        ((["random"] * 4, [SHORT, asc.Rules(5)]), "seat 5 players"),
        (("random", []), "at least one set of rules"),
        (("random", "hook"), "rules must be"),
        (("random", {1: SHORT, "two": SHORT}), "keys of a dict"),
        (("random", SHORT, 0), "games"),
        (("random", None, 10**9), "stored run"),
    ],
)
def test_bad_arguments(arguments, cause):
    with pytest.raises(asc.AscenseurError, match=cause):
        asc.simulate(*arguments)


def test_the_estimate_of_a_tables_size_is_near_the_truth(monkeypatch):
    size = asc.simulate("random", games=100, seed=1).nbytes
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2.3 * size))
    assert asc.simulate("random", games=100, seed=1)
    with pytest.raises(asc.AscenseurError, match="of memory is free"):
        asc.simulate("random", games=125, seed=1)


def test_only_long_work_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(dispatch, "_MOST_GAMES", 8)
    monkeypatch.setattr(progress, "FIRST_LINE_SECONDS", 3_600)
    asc.simulate("random", SHORT, games=40, workers=0)
    assert "games" not in capsys.readouterr().err
    monkeypatch.setattr(progress, "FIRST_LINE_SECONDS", 0)
    asc.simulate("random", SHORT, games=40, workers=0)
    assert " of 40 games" in capsys.readouterr().err


def test_a_tournaments_rounds_have_the_same_columns_stored_or_not():
    bots = ["heuristic", Cautious]
    result = asc.run_tournament(bots, SHORT, 12, seed=1, workers=0)
    asc.run_tournament(bots, SHORT, 12, seed=1, workers=0, out="run")
    rounds = result.rounds()
    games = enumerate(result.records())
    assert without_names(rounds) == [row for n, each in games for row in rows_of(each, n, n // 4)]
    assert rounds.equals(asc.read_run("run").rounds())
    assert rounds.schema.equals(asc.simulate("random", SHORT, 1).schema)
    assert set(pq.read_table("run/rounds").column_names) < set(rounds.column_names)


def test_a_tournament_of_one_bot_points_to_simulate():
    with pytest.raises(asc.AscenseurError, match="simulate"):
        asc.run_tournament(["expert"])
