import pytest

import ascenseur as asc

SPECS = ["random", "textbook", "ismcts:simulations=20", "heuristic", "montecarlo:samples=8"]
SPECS += ["expert", "expert:samples=4,goal=win"]
HOUSES = [
    {},
    {"blind": True, "duty": "beat", "trump": "rotating"},
    {"bidding": "sealed", "trump_lead": "broken", "first_leader": "highest-bidder"},
    {"no_stock_trump": "dealer-card", "blind": True, "first_bidder": "dealer"},
    {"no_stock_trump": "cut", "trump_lead": "last", "first_leader": "opposite"},
]


@pytest.mark.kernels
@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("deck", [8, 12, 16])
@pytest.mark.parametrize("spec", SPECS)
def test_every_bot_is_legal_at_every_table(spec, deck):
    for players in range(2, 9):
        house = HOUSES[(players + deck // 4 + 3) % len(HOUSES)]
        rules = asc.Rules(players, deck=deck, schedule="up", peak="max", **house)
        result = asc.run_tournament([spec, "random"], rules, 2 * players, 1, workers=0)
        assert [each.faults for each in result.standings] == [0, 0]
