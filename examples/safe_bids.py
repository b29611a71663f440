"""How often is there a bid that nobody could stop? Plots the answer in safe_bids.png.

A bid is safe if its seat makes it even when the others see every card and play together against it.
"""

from matplotlib.figure import Figure

import ascenseur as asc
from ascenseur import research

SIZES, DEALS = range(1, 7), 100


def shares(hand_size: int) -> list[float]:
    """Of `heuristic`'s hands: those with any safe bid, a safe bid of its own, and its bid made."""
    rules = asc.Rules(players=4, schedule=[hand_size])
    hands = []
    for seed in range(DEALS):
        (finished,) = asc.play_game(["heuristic"] * 4, rules, seed).rounds
        first_lead = finished.start.after(finished.moves[: rules.players])
        for seat, bid in enumerate(finished.bids):
            safe = research.solve(first_lead, seat)
            hands.append((bool(safe), bid in safe, bid == finished.tricks_won[seat]))
    return [sum(column) / len(hands) for column in zip(*hands, strict=True)]


figure = Figure(layout="constrained")
axes = figure.subplots()
names = "some bid is safe", "its bid is safe", "its bid is made"
for name, line in zip(names, zip(*map(shares, SIZES), strict=True), strict=True):
    print(f"{name:>16}:", *(f"{share:.2f}" for share in line))
    axes.plot(SIZES, line, "o-", label=name)
axes.set(xlabel="Hand size", ylabel="Share of heuristic's hands", ylim=(0, 1.05))
axes.legend()
figure.savefig("safe_bids.png")
