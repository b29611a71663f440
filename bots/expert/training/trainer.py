"""The training loop: play, learn, and keep the results."""

import time
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ascenseur.botkit import BadInput, import_extra

from ..decisions import CHOICES
from ..forward import TO_BIDS
from ..loading import load_policy
from ..network import Network
from ..policy import Policy
from ..tells import SHAPE
from . import checkpoint, soap
from .company import Company
from .curriculum import draw_table
from .experience import Experience, Lookahead, play
from .learning import SHARES, learn
from .lessons import Lesson, correction
from .model import new_model
from .response import Response
from .settings import Settings

torch: Any = import_extra("torch", "train")

TABLES = 20  # sets of rules in each iteration
RATE = 0.003
DOUBT = 0.12, 0.06  # first and last
HORIZON = 2
DRILLS_FROM = 2 / 3  # with this much of the run left; a novice gains little from them
SAVE_EVERY = 20
WARM_START = 0.5  # trained weights join the schedules with this much left
TAUGHT = 0.15  # the share of the iterations in which weights of an earlier version play


class Trainer:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder, self.settings = folder, settings
        torch.set_num_threads(1)
        torch.manual_seed(settings.seed)
        self.response = Response(settings) if settings.against else None
        self.state = checkpoint.load(folder, settings)
        earlier = folder / self.state["teacher"] if "teacher" in self.state else settings.start_from
        earlier = earlier or (self.response.start if self.response else "")
        start = load_policy(earlier) if earlier else None
        self.teacher = None if isinstance(start, Policy) else start
        self.is_warm = isinstance(start, Policy)
        if "model" not in self.state:
            self.state.update(
                self._first_state(start.network if isinstance(start, Policy) else None)
            )

    def _first_state(self, start: Network | None) -> checkpoint.State:
        model, tells = new_model(self.settings.width, self.settings.depth), torch.zeros(SHAPE)
        if start:
            matrices = start.real_valued()
            if [each.shape for each in matrices] != [each.shape for each in model]:
                raise BadInput(
                    "the weights to start from are for a network of another width or depth; "
                    "give the --width and --depth that they were trained with"
                )
            model, tells = [torch.tensor(each) for each in matrices], torch.tensor(start.tells)
        if self.response and self.response.objective == "points":
            model[TO_BIDS][CHOICES] = model[TO_BIDS][CHOICES + 1]  # it forecasts its points already
        return {"model": model, "optimisers": list(map(soap.new_state, model)), "tells": tells}

    def run_to(self, last: int) -> None:
        started, decisions = time.monotonic(), 0
        with ThreadPoolExecutor(
            SHARES, initializer=torch.set_flush_denormal, initargs=(True,)
        ) as threads:
            for done in range(self.state["iteration"] + 1, last + 1):
                count, losses = self._iterate(done - 1, threads)
                decisions += count
                if done % SAVE_EVERY == 0 or done == last:
                    self._save(done)
                    print(
                        f"iteration {done}: {decisions:,} decisions in "
                        f"{time.monotonic() - started:.0f} s; loss {losses[0]:.4f} in comparisons "
                        f"and {losses[1]:.4f} in forecasts",
                        flush=True,
                    )

    def _iterate(self, iteration: int, threads: Executor) -> tuple[int, Any]:
        """Play at new tables and learn from it. Returns the number of decisions, and the losses."""
        settings, state = self.settings, self.state
        rng = np.random.default_rng([settings.seed, iteration])
        left = (1 - iteration / settings.iterations) * (WARM_START if self.is_warm else 1)
        network = self._network()
        teacher, response = self.teacher if left > 1 - TAUGHT else None, self.response
        company = Company(network, teacher, response and response.frozen)
        lookahead = Lookahead(DOUBT[1] + (DOUBT[0] - DOUBT[1]) * left, HORIZON)

        def play_table(number: int, rng: np.random.Generator) -> tuple[Experience, Lesson]:
            if response:
                table = response.draw_table(settings.decisions, rng)
            else:
                has_drills, rare = left < DRILLS_FROM, settings.rounds == "rare"
                table = draw_table(number, settings.decisions, has_drills, rng, rare)
            lesson = Lesson(network.tells)
            return play(company, table, lookahead, lesson, rng), lesson

        numbers = range(iteration * TABLES, (iteration + 1) * TABLES)
        parts, lessons = zip(*threads.map(play_table, numbers, rng.spawn(TABLES)), strict=True)
        state["tells"] += torch.from_numpy(correction(lessons)) * min(4 * left, 1)
        experience, rate = Experience.joined(parts), RATE * left * min((iteration + 1) / 3, 1)
        losses = learn(state["model"], state["optimisers"], experience, rate, rng, threads)
        return len(experience.tables), losses

    def _network(self) -> Network:
        matrices = [each.numpy() for each in self.state["model"]]
        return Network.quantised(matrices, self.state["tells"].numpy())

    def _save(self, done: int) -> None:
        self.state["iteration"] = done
        self._network().save(self.folder / "weights.npz")
        checkpoint.save(self.folder, self.state)
