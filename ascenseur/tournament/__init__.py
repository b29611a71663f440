"""Duplicate tournaments: entrants, seating, the referee, standings and comparisons."""
