"""Speed and strength, beside the peers. `python -m benchmarks` prints the tables of the docs."""
