"""Bidding charts: a page of whole numbers from which a person can work out a good bid.

Start with `numbers.py`, which says what a chart is and how it bids. `making.py` plays the hands,
`fitting.py` chooses the numbers, and `wording.py` lays them out in the languages of `texts.py`.
"""
