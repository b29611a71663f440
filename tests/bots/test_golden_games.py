"""Changes made only for speed or shape must keep these."""

import pytest

import ascenseur as asc

RULES = [
    asc.Rules(4, schedule=[1, 2, 5, 10], no_trump_peak=True),
    asc.Rules(3, schedule=[1, 13], scoring="rikiki", hook=2, trump="rotating"),
    asc.Rules(7, schedule=[1, 1, 7], scoring="tricks"),
]
DIGESTS = {
    "heuristic": ["0989441a02a4", "52bad14d8c5f", "3c6cd5d55742"],
    "montecarlo:samples=50": ["acf321c53daa", "927da7de31eb", "b6f2fd07aa0e"],
    "expert": ["a3e9e0153ac7", "1719a114a44d", "a7a33328d756"],
    "expert:samples=4": ["e73ea4efb9a0", "ae6807b4ec9d", "6ddc9cf26ad7"],
}


@pytest.mark.parametrize("spec", DIGESTS)
def test_golden_digests(spec):
    results = [asc.run_tournament([spec, "random"], rules, 12, 3, workers=0) for rules in RULES]
    assert [result.digest[:12] for result in results] == DIGESTS[spec]
