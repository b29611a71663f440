"""Learn a linear policy by REINFORCE against random bots, in seconds and with numpy alone."""

import numpy as np
from numpy.typing import NDArray

import ascenseur as asc
from ascenseur import research

RULES = asc.Rules(players=3, schedule=[2, 2, 2], trump="spades")


class Linear:
    def __init__(self) -> None:
        self.weights = np.zeros((research.OBSERVATION_SIZE, research.ACTIONS), np.float32)

    def chances(self, views: asc.ViewBatch) -> NDArray[np.float32]:
        logits = np.where(
            research.action_mask(views), research.encode(views) @ self.weights, -np.inf
        )
        odds: NDArray[np.float32] = np.exp(logits - logits.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def act(self, views: asc.ViewBatch) -> NDArray[np.int64]:
        return research.to_moves(self.chances(views).argmax(axis=1))


agent, rng = Linear(), np.random.default_rng(0)
table = research.BatchEnv(RULES, size=512, seed=0, bots={1: "random", 2: "random"})
power = np.ones_like(agent.weights)
for _ in range(100):
    step = table.reset()
    while not step.done:
        turns = []
        for _ in range(3):  # a round: one bid and two cards
            chances = agent.chances(step.views)
            noise = rng.exponential(size=chances.shape)
            actions = (chances / noise).argmax(axis=1)
            turns.append((step.observations, np.eye(research.ACTIONS)[actions] - chances))
            step = table.step(actions)
        advantages = step.rewards[:, :1] - step.rewards[:, 0].mean()
        gradient = sum(seen.T @ (advantages * surprises) for seen, surprises in turns)
        power += gradient**2  # Adagrad, so that a rarely held card learns as fast as the rest
        agent.weights += 0.1 * gradient / np.sqrt(power)

for name, bot in (("untrained", Linear()), ("trained", agent)):
    print(
        f"{name}: edge {asc.edge(bot, 'random', RULES, games=3_000, seed=1, workers=0).mean:+.2f}"
    )
