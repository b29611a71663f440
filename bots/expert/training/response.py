"""The table at which a best response is trained: one learner among copies of a frozen bot."""

from importlib.metadata import entry_points

import numpy as np

from ascenseur import Rules, load_bot
from ascenseur.botkit import RoundBatch, as_batch_player, unknown

from ..network import SHIPPED
from .curriculum import FROZEN, LEARNER, STEADY, Table
from .settings import Settings


class Response:
    def __init__(self, settings: Settings) -> None:
        self.objective, size = settings.objective, settings.hand_size
        self.rules = Rules(settings.players, schedule=[size] if size else "up-down")
        self.start = SHIPPED
        offered = entry_points(group="ascenseur.bots")
        built_in = [each.name for each in offered if each.module.startswith("ascenseur.bots")]
        if settings.against not in built_in:  # a user's bot would need a process of its own
            raise unknown("built-in bot", settings.against, built_in)
        self.frozen = as_batch_player(load_bot(settings.against))

    def draw_table(self, decisions: int, rng: np.random.Generator) -> Table:
        """Whole games of ordinary deals, with the learner in a seat drawn for each round."""
        rules, seed = self.rules, int(rng.integers(2**62))
        games = np.arange(decisions // sum(rules.hand_sizes) + 1, dtype=np.int64)
        rounds = RoundBatch.joined(
            [RoundBatch.deal(rules, seed, index, games) for index in range(len(rules.hand_sizes))]
        )
        learns = np.arange(rules.players) == rng.integers(rules.players, size=(len(rounds), 1))
        noise = np.full(learns.shape, STEADY)
        company = np.where(learns, LEARNER, FROZEN)
        return Table(rounds, company, 0 * noise, 2 * noise, noise, learns, learns, self.objective)
