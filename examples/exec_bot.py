"""A bot as an outside program. It needs no library, so it ports to any language.

ascenseur tournament "exec:python examples/exec_bot.py" random
"""

import json
import sys
from typing import Any

RANKS = "23456789TJQKA"


def is_trump(card: str, view: dict[str, Any]) -> bool:
    """Say whether a card is a trump. A card ends in a letter, as "9C" does, and trump is a name."""
    return view["trump"] is not None and card[1] == view["trump"][0].upper()


def answer(message: dict[str, Any]) -> dict[str, Any]:
    if message["type"] == "hello":
        return {"ready": True}
    view = message["view"]
    if message["type"] == "bid":
        high_cards = sum(card[0] in "KA" for card in view["hand"])
        return {"bid": min(view["legal_bids"], key=lambda bid: abs(bid - high_cards))}
    cards = sorted(
        view["legal_cards"], key=lambda card: (is_trump(card, view), RANKS.index(card[0]))
    )
    wants_tricks = view["tricks_won"][view["seat"]] < view["bids"][view["seat"]]
    return {"card": cards[-1] if wants_tricks else cards[0]}


for line in sys.stdin:
    print(json.dumps(answer(json.loads(line))), flush=True)
