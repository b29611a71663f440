"""The network of versions 1 and 2 of the weights, which still play as they did.

Nothing trains it any more, so its inputs must stay exactly as they are. Start with `policy.py`.
`network.py` takes its inputs from `features.py` and `prospects.py`. The prospects are worked out
from `beliefs.py`.
"""
