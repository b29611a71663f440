import faulty_bots as faulty

from ascenseur.analysis import check
from ascenseur.runtime.watchdog import Limits
from ascenseur.tournament.entries import open_entries
from ascenseur.tournament.repeating import Replay


def checks_of(bot, limits):
    with open_entries([bot]) as entries:
        (checks,) = check.check_entries(entries, limits, {"players": 2, "peak": 2}).values()
    return {each.name: each for each in checks}


def test_a_built_in_bot_is_really_asked_again(monkeypatch):
    repeatable = checks_of("random", Limits(5))["repeatable"]
    assert repeatable.passed
    assert "new process" not in repeatable.detail
    monkeypatch.setattr(Replay, "first_difference", lambda *_: "game 0, round 1, seat 0")
    assert not checks_of("random", Limits(5))["repeatable"].passed


def test_without_a_move_timeout_the_default_holds():
    assert "none over 60 s" in checks_of("random", Limits())["fast enough"].detail


def test_the_check_of_rows_keeps_the_memory_limit(monkeypatch):
    limits_of_pools = []

    class WatchedPool(check.BotPool):
        def __enter__(self):
            limits_of_pools.append(self.limits)
            return self

    monkeypatch.setattr(check, "BotPool", WatchedPool)
    checks_of(faulty.BatchLowest, Limits(5, 4000))
    assert limits_of_pools == [Limits(5, 4000), Limits(60, 4000)]
