"""The training loop: play, learn, and keep the results."""

import time
from concurrent.futures import Executor, ThreadPoolExecutor
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ascenseur.botkit import import_extra

from ..network import Network
from ..policy import Policy
from . import checkpoint
from .curriculum import draw_table
from .experience import play, pooled
from .lessons import correction
from .model import new_model, new_optimisers, quantised, restore
from .ppo import SHARES, learn
from .settings import Settings

torch: Any = import_extra("torch", "train")

TABLES = 24  # kinds of round in each iteration
RATE = 0.002
EXPLORATION = 0.04, 0.004  # the bonus for exploring, first and last
PAST_SELVES = 6
SAVE_EVERY = 50
WARM_START = 0.5  # trained weights join the schedules of rate and exploration with this much left


class Trainer:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        torch.set_num_threads(1)
        torch.manual_seed(settings.seed)
        self.model = new_model(settings.width, settings.depth)
        self.optimisers = new_optimisers(self.model)
        self.state = checkpoint.load(folder, settings)
        for part, saved in zip([self.model, *self.optimisers], self.state["parts"], strict=False):
            part.load_state_dict(saved)
        self.past_selves = [Policy(quantised(weights)) for weights in self.state["past"]]
        if settings.start_from and not self.state["parts"]:
            restore(self.model, Network.load(settings.start_from))
            self._join_past_selves()

    def run_to(self, last: int) -> None:
        started, decisions = time.monotonic(), 0
        with ThreadPoolExecutor(SHARES) as threads:
            for done in range(self.state["iteration"] + 1, last + 1):
                decisions += self._iterate(done - 1, threads)
                if done % (4 * SAVE_EVERY) == 0:
                    self._join_past_selves()
                if done % SAVE_EVERY == 0 or done == last:
                    self._save(done)
                    spent = time.monotonic() - started
                    print(f"iteration {done}: {decisions:,} decisions in {spent:.0f} s", flush=True)

    def _iterate(self, iteration: int, threads: Executor) -> int:
        """Play at new tables and learn from it. Returns the number of decisions."""
        settings, rng = self.settings, np.random.default_rng([self.settings.seed, iteration])
        left = (1 - iteration / settings.iterations) * (WARM_START if settings.start_from else 1)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = RATE * left * min((iteration + 1) / 10, 1)
        tables = [draw_table(rng, settings.decisions, self.past_selves) for _ in range(TABLES)]
        shares = [tables[first::SHARES] for first in range(SHARES)]
        played = threads.map(partial(play, self.model), shares, rng.spawn(SHARES))
        parts, lessons = zip(*played, strict=True)
        experience = pooled(parts)
        self.model.tells += torch.from_numpy(correction(lessons))
        exploration = EXPLORATION[1] + (EXPLORATION[0] - EXPLORATION[1]) * left**2
        learn(self.model, self.optimisers, experience, exploration, rng, threads)
        return len(experience.choices)

    def _join_past_selves(self) -> None:
        weights = deepcopy(self.model.state_dict())
        self.state["past"] = [*self.state["past"], weights][-PAST_SELVES:]
        self.past_selves = [*self.past_selves, Policy(quantised(weights))][-PAST_SELVES:]

    def _save(self, done: int) -> None:
        parts = [part.state_dict() for part in (self.model, *self.optimisers)]
        self.state.update(iteration=done, parts=parts)
        quantised(parts[0]).save(self.folder / "weights.npz")
        checkpoint.save(self.folder, self.state)
