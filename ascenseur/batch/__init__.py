"""The same rules for thousands of rounds at once."""
