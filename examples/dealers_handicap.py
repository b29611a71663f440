"""What does the hook cost the dealer? Plots the answer in dealers_handicap.png."""

from matplotlib.figure import Figure

import ascenseur as asc

variants = {"with the hook": asc.Rules(), "without it": asc.Rules(hook=False)}
rows = asc.simulate("heuristic", variants, games=10_000, seed=1)
by = ["is_dealer", "rules", "hand_size"]
handicaps = asc.mean_by(rows, "points", by, versus=True).to_pylist()  # the others, less the dealer

figure = Figure(layout="constrained")
axes = figure.subplots()
for name in variants:
    line = [row for row in handicaps if row["rules"] == name]
    sizes = [row["hand_size"] for row in line]
    costs = [row["mean"] for row in line]
    reaches = [row["high"] - row["mean"] for row in line]
    print(f"{name:>14}:", *(f"{cost:+.1f}" for cost in costs))
    axes.errorbar(sizes, costs, reaches, fmt="o-", label=name)
axes.axhline(0, color="grey", linewidth=1)
axes.set(xlabel="Hand size", ylabel="The dealer's handicap, points a round", xticks=sizes)
axes.legend()
figure.savefig("dealers_handicap.png")
