"""Single-observer information set Monte Carlo tree search, as a plain bot.

It follows Cowling, Powley and Whitehouse (2012).
"""

import math
from collections import defaultdict

import ascenseur as asc


class Node:
    """A move, after the moves that lead to it. Its points are those of the seat that made it."""

    def __init__(self) -> None:
        self.children: dict[int, Node] = defaultdict(Node)
        self.points = self.visits = self.chances = 0

    def promise(self, exploration: float) -> float:
        """UCB1, counting only the simulations in which this move was legal."""
        if not self.visits:
            return math.inf
        doubt = math.sqrt(math.log(self.chances) / self.visits)
        return self.points / self.visits + exploration * doubt


class Ismcts:
    def __init__(self, simulations: int = 200, exploration: float = 7.0) -> None:
        self.simulations, self.exploration = simulations, exploration

    def bid(self, view: asc.View) -> int:
        root, moves = Node(), view.legal_bids or view.legal_cards
        if len(moves) > 1:
            for position in asc.sample_rounds(view, self.simulations):
                self.simulate(root, position, int(view.rng.integers(2**62)))
        return max(moves, key=lambda move: root.children[move].visits)

    play = bid

    def simulate(self, node: Node, position: asc.Round, seed: int) -> None:
        """Go down the tree on one deal, add a node, and finish the round at random."""
        path = []
        while (seat := position.to_act) is not None:
            options = {move: node.children[move] for move in position.legal_moves}
            for child in options.values():
                child.chances += 1
            move, node = max(options.items(), key=lambda each: each[1].promise(self.exploration))
            position = position.move(move)
            path.append((seat, node))
            if not node.visits:
                break
        points = asc.play_out(position, "random", seed)
        for seat, node in path:
            node.visits += 1
            node.points += points[seat]
