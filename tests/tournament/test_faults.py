import shlex
import subprocess
import sys
from pathlib import Path

import faulty_bots as faulty
import pytest
from support import COMMAND, ROOT, SHORT, ascenseur, processes_in, refusal, wait_until

import ascenseur as asc
from ascenseur.analysis.check import check_entries
from ascenseur.runtime import client
from ascenseur.runtime.watchdog import Limits
from ascenseur.tournament.entries import open_entries
from ascenseur.tournament.faults import FaultWarning

pytestmark = pytest.mark.filterwarnings("ignore::ascenseur.tournament.faults.FaultWarning")
FILE = ROOT / "tests" / "faulty_bots.py"
PENALTY = asc.Rules(peak=3, scoring="penalty")


@pytest.fixture(autouse=True)
def little_time_for_a_first_move(monkeypatch):
    monkeypatch.setattr(client, "FIRST_MOVE_SECONDS", 0.2)


def run(bot, games=24, workers=0, **settings):
    result = asc.run_tournament(
        {"bot": bot, "random": "random"}, PENALTY, games, 1, workers, **settings
    )
    return result, next(each for each in result.standings if each.name == "bot")


def moves_of(result):
    return [each.moves for record in result.records() for each in record.rounds]


@pytest.mark.parametrize("bot", [faulty.Raises, faulty.BatchRaises])
def test_a_fault_gets_the_lowest_move_and_the_lowest_score(bot):
    with pytest.warns(FaultWarning, match="ZeroDivisionError"):
        result, standing = run(bot)
    sound = run(faulty.Lowest)[0]
    assert moves_of(result) == moves_of(sound)
    assert sound.digest != result.digest == run(bot, workers=2)[0].digest
    assert result.repeatable
    unlucky = 0
    for record in result.records():
        for each in record.rounds:
            for seat, hand in enumerate(each.start.hands):
                is_unlucky = record.names[seat] == "bot" and 51 in hand
                unlucky += is_unlucky
                assert is_unlucky == any(
                    (f.round_index, f.seat) == (each.round_index, seat) for f in record.faults
                )
                assert not is_unlucky or each.scores[seat] == -each.hand_size
    totals = [
        t
        for r in result.records()
        for t, name in zip(r.totals, r.names, strict=True)
        if name == "bot"
    ]
    assert standing.faults == unlucky > 0
    assert standing.mean_score == pytest.approx(sum(totals) / len(totals))
    assert "faulty_bots.py" in standing.fault_reports[0].traceback


@pytest.mark.parametrize(
    "answer",
    [
        None,
        "two",
        1.5,
        True,
        asc.Card(0),
        99,
        [0],
        10**30,
        pytest.param(10**5000, id="huge"),
        pytest.param([10**5000], id="[huge]"),
    ],
)
def test_nonsense_is_a_fault(answer):
    class Plain(faulty.Lowest):
        def bid(self, view):
            return answer

    class Batch:
        def act(self, views):
            return answer if isinstance(answer, str | None) else [[answer]] * len(views)

    for bot in (Plain, Batch):
        _, standing = run(bot, games=4)
        assert standing.faults >= 40
        assert standing.fault_reports[0].fault.kind == "illegal"


def test_the_reported_command_replays_the_position():
    _, standing = run(f"{FILE}:Raises")
    shown = ascenseur(*shlex.split(standing.fault_reports[0].command)[1:], status=1).stdout
    assert "Hand AS" in shown
    assert "ZeroDivisionError: the ace of spades" in shown


def test_on_fault_stop():
    with pytest.raises(asc.AscenseurError, match=r"(?s)bot \(game .*follow suit.*--position"):
        run(faulty.Cheats, workers=1, on_fault="stop")


def test_a_table_of_faulty_bots_finishes_names_each_and_leaves_no_process(tmp_path):
    bots = [faulty.Raises, faulty.Loops, faulty.Exits, faulty.Cheats, faulty.CallsExit, "heuristic"]
    result = asc.run_tournament(bots, SHORT, 48, seed=1, workers=1, move_timeout=0.3, out="run")
    found = {
        s.name: (s.rank is None, {report.fault.kind for report in s.fault_reports})
        for s in result.standings
    }
    assert found == {
        "heuristic": (False, set()),
        "Raises": (False, {"exception"}),
        "Cheats": (False, {"illegal"}),
        "Loops": (True, {"timeout"}),
        "Exits": (True, {"died"}),
        "CallsExit": (True, {"died"}),
    }
    assert [s.faults for s in result.standings if s.withdrawn] == [3, 3, 3]
    without = asc.run_tournament(
        [faulty.Raises, faulty.Cheats, "heuristic"], SHORT, 48, 1, workers=0
    )
    assert (result.digest, result.repeatable) == (without.digest, False)
    assert asc.read_run("run").to_dict() == result.to_dict()
    wait_until(lambda: not processes_in(tmp_path), 10)


@pytest.mark.parametrize(
    ("bot", "kind"), [(faulty.CrashesWith, "died"), (faulty.BatchHangsWith, "timeout")]
)
@pytest.mark.slow
def test_one_lost_worker_costs_one_round(bot, kind):
    clean, _ = run(faulty.Lowest)
    record = clean.record(6)
    seat = record.names.index("bot")
    before = next(
        p
        for n in range(4, 8)
        if (p := record.rounds[2].start.after(record.rounds[2].moves[:n])).to_act == seat
    )
    result, standing = run(
        bot(before.view(seat, 1, block=1, replay=2).key), workers=1, move_timeout=0.3
    )
    (report,) = standing.fault_reports
    assert (report.game, report.fault.round_index, report.fault.seat, report.fault.kind) == (
        6,
        2,
        seat,
        kind,
    )
    assert moves_of(result) == moves_of(clean)
    assert (result.repeatable, standing.withdrawn) == (False, False)
    assert result.record(6).rounds[2].scores[seat] == -3


@pytest.mark.slow
def test_start_up_and_compilation_are_not_charged():
    assert run(faulty.SlowToStart, games=4, workers=1, move_timeout=0.4)[1].faults == 0


@pytest.mark.parametrize("field", [None, "random"])
def test_a_run_in_which_everyone_is_withdrawn_still_ends(field):
    for _ in ("begun", "resumed"):
        result = asc.run_tournament(
            [faulty.CallsExit] * 2, SHORT, workers=0, field=field, out="run"
        )
        assert (result.games, [each.withdrawn for each in result.standings]) == (0, [True, True])
    assert "withdrawn" in ascenseur("report", "run", "--authors", "--csv", "grades.csv").stdout
    assert "holds 0 games" in refusal("replay", "run")


def test_a_bot_that_cannot_be_created_is_named_before_play():
    class Fatal(faulty.Lowest):
        def __init__(self):
            faulty.os._exit(1)

    with pytest.raises(asc.AscenseurError, match=r"cannot create the bot bot.*status 1"):
        run(Fatal, workers=1)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("print('debugging')", "illegal"),
        ("print('{\"bid\": true}')", "illegal"),
        ("sys.exit(4)", "died"),
    ],
)
def test_a_faulty_program(reply, kind, tmp_path):
    Path("program.py").write_text(
        "import json, sys\n"
        "for line in sys.stdin:\n"
        "    view = json.loads(line).get('view')\n"
        "    if not view: print('{\"ready\": true}')\n"
        "    elif view['legal_cards']: print(json.dumps({'card': view['legal_cards'][0]}))\n"
        f"    elif view['hand_size'] == 3: {reply}\n"
        "    else: print(json.dumps({'bid': view['legal_bids'][0]}))\n"
    )
    _, standing = run(f"exec:{shlex.quote(sys.executable)} -uS program.py", games=4, workers=1)
    assert {report.fault.kind for report in standing.fault_reports} == {kind}
    assert standing.faults == (3 if kind == "died" else 8)
    wait_until(lambda: not processes_in(tmp_path), 10)


@pytest.mark.slow
def test_workers_whose_caller_is_killed_end_quietly_with_their_bots_children(tmp_path):
    command = [*COMMAND, "tournament", f"{FILE}:HasAChild", "random", "--games=9999999"]
    with subprocess.Popen([*command, "--workers=2"], stderr=subprocess.PIPE, text=True) as caller:
        wait_until(Path("child started").exists)
        caller.kill()
        assert "Traceback" not in caller.communicate()[1]
    wait_until(lambda: not processes_in(tmp_path), 10)


@pytest.mark.slow
def test_check_passes_a_good_bot_and_explains_the_others():
    import random

    class Unrepeatable(faulty.Lowest):
        def bid(self, view):
            return random.choice(view.legal_bids)

    class Peeks(faulty.BatchLowest):
        def act(self, views):
            highest = faulty.np.log2(views.legal).astype(int)
            return faulty.np.where(faulty.np.arange(len(views)) % 2, highest, super().act(views))

    def failures(bot):
        with open_entries([bot]) as entries:
            (checks,) = check_entries(entries, Limits(5), {}).values()
        return [check.detail for check in checks if not check.passed]

    assert failures("heuristic") == []
    assert "must follow suit" in failures(faulty.Cheats)[0]
    assert "view.rng" in failures(Unrepeatable)[0]
    assert "shuffled and split" in failures(Peeks)[0]
