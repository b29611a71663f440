"""A bot's own folder, modules and streams, in the caller's process."""

import sys
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from leagues import hand_in, ignores_faults, league, standing, write
from support import SHORT

import ascenseur as asc

pytestmark = ignores_faults


def folder_bot(name, step):
    write(f"subs/{name}/helper.py", f"STEP = {step}")
    write(f"subs/{name}/data.txt", str(step))
    body = "import helper, time; time.sleep(0.001)"
    return hand_in(f"{name}/bot.py", "helper.STEP + int(open('data.txt').read())", body=body)


def test_games_in_two_threads_keep_their_bots_apart(tmp_path):
    def totals(bot):
        return asc.play_game([bot] * 4, SHORT, 1).totals

    bots, streams = [folder_bot("ann", 0), folder_bot("bo", 1)], (sys.stdout, sys.stderr)
    expected = [totals(hand_in(f"plain{step}", step)) for step in (0, 2)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(totals, bots * 2)) == expected * 2
    assert expected[0] != expected[1]
    assert (Path.cwd(), sys.stdout, sys.stderr) == (tmp_path, *streams)


@pytest.mark.parametrize("way", ["buffer", "detach()"])
def test_in_the_callers_process_its_streams_survive(way, capsys):
    top = f"import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.{way})"
    bot = hand_in("abe", top=top, body="print('mine', flush=True)")
    asc.play_game([bot] * 4, SHORT, 1)
    assert standing(league(workers=0, trust=True), "abe").faults == 0
    print("the caller's")
    assert capsys.readouterr().out.endswith("mine\nthe caller's\n")


def test_a_folder_bot_finds_its_files_however_it_is_called():
    bot, plain, path = folder_bot("bo", 1), hand_in("plain", 2), sys.path[:]
    view = asc.Round.deal(asc.Rules(schedule=[3]), 1).view(0)
    assert asc.load_bot(bot).bid(view) == 2
    assert asc.evaluate_moves(view, 4, bot) == asc.evaluate_moves(view, 4, plain)
    assert asc.load_bot(f"random:bidder={bot}").bid(view) == 2
    assert league({"a": asc.load_bot(plain)}, 4).digest == league({"a": bot}, 4).digest
    assert sys.path == path


@pytest.mark.parametrize("workers", [0, 1])
def test_a_bot_with_act_and_round_over_hears_each_round(workers):
    class Batch:
        memory = 0

        def act(self, views):
            legal = [[n for n in range(52) if mask >> n & 1] for mask in views.legal.tolist()]
            return [moves[self.memory % len(moves)] for moves in legal]

        def round_over(self, view):
            self.memory += 1

    class Plain:
        def bid(self, view):
            moves = view.legal_bids or view.legal_cards
            return moves[view.round_index % len(moves)]

        play = bid

    assert league({"a": Batch}, 4, workers=workers).digest == league({"a": Plain}, 4).digest
    games = [asc.play_game([bot] * 4, SHORT, 1).rounds for bot in (Batch, Plain)]
    assert games[0] == games[1]


def test_a_bots_module_takes_its_files_name_without_displacing_another(monkeypatch):
    mine = types.ModuleType("ann")
    monkeypatch.setitem(sys.modules, "ann", mine)
    top = "import pickle, random\nclass Note: pass\npickle.dumps((Note(), random.Random))"
    modules = [type(asc.load_bot(hand_in(name, top=top))).__module__ for name in ("ann", "random")]
    assert modules == ["ann", "users_random"]
    assert sys.modules["ann"] is mine
