"""Duplicate tournaments: seating, workers, stored runs, statistics, comparison, report."""
