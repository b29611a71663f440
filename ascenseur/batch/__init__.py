"""The same rules for thousands of rounds at once, with deal sampling and rollouts."""
