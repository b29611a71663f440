"""The bidding bench, which compares bidders with all else held equal.

Start with `bench.py`. `hands.py` deals the hands and plays a bid out, and `results.py` has the
figures and their tables.
"""
