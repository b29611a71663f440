"""Changes made only for speed or shape must keep these."""

import pytest

import ascenseur as asc

RULES = [
    asc.Rules(4, schedule=[1, 2, 5, 10], no_trump_peak=True),
    asc.Rules(3, schedule=[1, 13], scoring="rikiki", hook=2, trump="rotating"),
    asc.Rules(7, schedule=[1, 1, 7], scoring="tricks"),
]
DIGESTS = {
    "textbook": ["f9372b686824", "1252afff849d", "d80316bc62b1"],
    "ismcts:simulations=100": ["a4aca3bf4abf", "612dc7092b19", "5063c5e37706"],
    "heuristic": ["25e0101cf84d", "f07a95ceb03c", "ed215f71478a"],
    "montecarlo:samples=50": ["78df4788ec45", "75dae3df558c", "d0589f3e2dbd"],
    "expert": ["7ada7aedc2c2", "1bcec80ae6f5", "faf4a789f094"],
    "expert:samples=4": ["c82666d85f0b", "d09b4c579fa8", "0bace118495b"],
}


@pytest.mark.parametrize("spec", DIGESTS)
def test_golden_digests(spec):
    results = [asc.run_tournament([spec, "random"], rules, 12, 3, workers=0) for rules in RULES]
    assert [result.digest[:12] for result in results] == DIGESTS[spec]
