"""A bidding chart: one page that a person can use in their head."""
