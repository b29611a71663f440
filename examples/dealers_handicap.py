"""What does the hook cost the dealer? Plots the answer in dealers_handicap.png."""

from matplotlib.figure import Figure

import ascenseur as asc

SIZES = range(1, 11)


def handicap(hand_size: int, hook: bool) -> float:
    """The other seats' points a round less the dealer's, at a table of heuristic bots."""
    rules = asc.Rules(players=4, schedule=[hand_size], hook=hook)
    result = asc.run_tournament(["heuristic"] * 2, rules, games=20_000, seed=1, workers=1)
    *others, dealer = (group.points.mean for group in result.standings[0].by_position.values())
    return sum(others) / len(others) - dealer


figure = Figure(layout="constrained")
axes = figure.subplots()
for hook, name in ((True, "with the hook"), (False, "without it")):
    costs = [handicap(size, hook) for size in SIZES]
    print(f"{name:>14}:", *(f"{cost:+.1f}" for cost in costs))
    axes.plot(SIZES, costs, "o-", label=name)
axes.axhline(0, color="grey", linewidth=1)
axes.set(xlabel="Hand size", ylabel="The dealer's handicap, points a round", xticks=SIZES)
axes.legend()
figure.savefig("dealers_handicap.png")
