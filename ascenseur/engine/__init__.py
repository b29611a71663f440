"""The readable engine: immutable values, one rule a line, no compiled code."""
