"""Solve a small game with OpenSpiel's CFR+, and measure the built-in bots against the solution.

Two seats get two cards each from eight, and play for their margin, so the game is zero-sum. It
needs the `openspiel` extra, and takes about a minute.
"""

import pyspiel

import ascenseur as asc
from ascenseur import research

RULES = asc.Rules(players=2, deck=8, schedule=[2], trump="spades")


def gives_away(bot: object) -> float:
    """What a best response gains on it: half of OpenSpiel's NashConv, and far quicker to find."""
    return research.exploit(bot, RULES, objective="margin", exact=True).gain


def main(iterations: int = 40, games: int = 20_000) -> None:
    game = research.openspiel_game(RULES, objective="margin")
    solver = pyspiel.CFRPlusSolver(game)
    for done in range(1, iterations + 1):
        solver.evaluate_and_update_policy()
        if done in (1, iterations) or done % 10 == 0:
            solution = research.policy_bot(solver.tabular_average_policy(), game)
            print(f"CFR+ after {done} iterations gives away {gives_away(solution):.3f} a round")

    for bot in ("random", "textbook", "heuristic", "expert"):
        edge = asc.edge(bot, solution, RULES, games, seed=1, workers=0)
        print(
            f"{bot} gives away {gives_away(bot):.3f}, and its edge over the solution is "
            f"{edge.mean:+.2f} ± {edge.high - edge.mean:.2f}"
        )


if __name__ == "__main__":
    main()
