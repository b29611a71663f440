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
    "heuristic": ["27544206951d", "12fb1f7bb41e", "132d992a7fa8"],
    "montecarlo:samples=50": ["9b245b36c71b", "bb806c7aa64c", "b2148daf4c76"],
    "expert": ["22a107a37a50", "1bcec80ae6f5", "faf4a789f094"],
    "expert:samples=4": ["20f089ff69c1", "d09b4c579fa8", "0bace118495b"],
}


@pytest.mark.parametrize("spec", DIGESTS)
def test_golden_digests(spec):
    results = [asc.run_tournament([spec, "random"], rules, 12, 3, workers=0) for rules in RULES]
    assert [result.digest[:12] for result in results] == DIGESTS[spec]
