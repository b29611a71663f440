"""What `LOWEST=1 .ci/check-install` runs, to use each extra at the lowest version allowed."""

import gymnasium
import pyspiel
from distributed import Client
from pettingzoo.test import api_test

import ascenseur as asc
from ascenseur import research

if __name__ == "__main__":
    rules = asc.Rules(schedule=[2], scoring="tricks")
    api_test(research.env(rules), num_cycles=10)
    tables = gymnasium.make_vec("Ascenseur-v1", 2, rules=rules, opponents="random")
    tables.step(tables.reset(seed=1)[0]["action_mask"].argmax(axis=1))
    bot = research.openspiel_bot(
        lambda _, seat, seed: pyspiel.make_uniform_random_bot(seat, seed), rules
    )
    assert not asc.edge(bot, "random", rules, 4, workers=0).faults
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=1, threads_per_worker=1, **local) as client:
        digests = {
            asc.run_tournament(["random"] * 2, rules, 8, 1, 0, scheduler=each).digest
            for each in (client, None)
        }
    assert len(digests) == 1
