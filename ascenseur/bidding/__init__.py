"""The bench for bidding heuristics."""
