"""The training loop, which plays and learns, and the checkpoint from which it resumes."""

import shutil
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ascenseur.errors import BadInput, import_extra
from ascenseur.storage.files import PathLike, file_errors, replacing
from ascenseur.storage.formats import check_format

from ..beliefs import SHAPE
from ..bot import load_policy
from ..decisions import CHOICES
from ..network import BELIEFS_KEY, GOAL_FORECAST, OWN_POINTS_FORECAST, TO_BIDS, Network
from ..policy import Policy
from .curriculum import Response, draw_table
from .experience import Company, Experience, Lookahead, play
from .learning import SHARES, learn, new_optimiser
from .lessons import Lesson, correction
from .model import new_model
from .settings import Settings

torch: Any = import_extra("torch", "train")

TABLES = 20  # sets of rules in each iteration
RATE = 0.003
FIRST_DOUBT = 0.12  # see `Lookahead`
LAST_DOUBT = 0.06
HORIZON = 2
DRILLS_FROM = 2 / 3  # drills start with this share of the run left; a novice gains little from them
SAVE_EVERY = 20
WARM_START = 0.5  # trained weights start each schedule as if this share of the run were left
TAUGHT = 0.15  # the share of the iterations in which weights of an earlier version play
_WARM_UP = 3  # iterations, over which the rate rises

FORMAT = "ascenseur-training"
VERSION = 4
_SAME_NETWORK_FROM = 3

# A checkpoint: its format, version, settings and iteration. Once training has begun, it also holds
# the `model`, its `optimisers` and the belief weights.
State = dict[str, Any]


class Trainer:
    """A training run in a folder, which it starts or resumes."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        self.folder = folder
        self.settings = settings
        torch.set_num_threads(1)
        torch.manual_seed(settings.seed)
        self.response = Response(settings) if settings.against else None
        self.state = _load_checkpoint(folder, settings)
        earlier = self._earlier_weights()
        start = load_policy(earlier) if earlier else None
        # Weights of this version are trained further. Earlier versions can only act as a teacher.
        network = start.network if isinstance(start, Policy) else None
        self.is_warm = network is not None
        self.teacher = None if self.is_warm else start
        if "model" not in self.state:
            self.state.update(self._first_state(network))

    def _earlier_weights(self) -> PathLike | None:
        """Give the file of the weights that the run starts from, if it has any."""
        if "teacher" in self.state:
            return self.folder / str(self.state["teacher"])
        if self.settings.start_from:
            return self.settings.start_from
        return self.response.start if self.response else None

    def _first_state(self, start: Network | None) -> State:
        model = new_model(self.settings.width, self.settings.depth)
        belief_weights = torch.zeros(SHAPE)
        if start:
            matrices = start.real_valued()
            if [matrix.shape for matrix in matrices] != [matrix.shape for matrix in model]:
                raise BadInput(
                    "the weights to start from are for a network of another width or depth; "
                    "give the --width and --depth that they were trained with"
                )
            model = [torch.tensor(matrix) for matrix in matrices]
            belief_weights = torch.tensor(start.belief_weights)
        if self.response and self.response.objective == "points":
            forecasts = model[TO_BIDS][CHOICES:]
            # The goal is now the seat's own points, which the network already forecasts.
            forecasts[GOAL_FORECAST] = forecasts[OWN_POINTS_FORECAST]
        return {
            "model": model,
            "optimisers": list(map(new_optimiser, model)),
            BELIEFS_KEY: belief_weights,
        }

    def run_to(self, last: int) -> None:
        """Train up to iteration `last`, saving and reporting as it goes."""
        started = time.monotonic()
        decisions = 0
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
        """Play at new tables and learn from them. Give the count of decisions, and the losses."""
        settings = self.settings
        state = self.state
        rng = np.random.default_rng([settings.seed, iteration])
        # The share of the run that is left, which every schedule goes by.
        left = (1 - iteration / settings.iterations) * (WARM_START if self.is_warm else 1)
        network = self._network()
        teacher = self.teacher if left > 1 - TAUGHT else None
        response = self.response
        frozen = response.frozen if response else None
        company = Company(network, teacher, frozen)
        doubt = LAST_DOUBT + (FIRST_DOUBT - LAST_DOUBT) * left
        lookahead = Lookahead(doubt, HORIZON)

        def play_table(number: int, rng: np.random.Generator) -> tuple[Experience, Lesson]:
            if response:
                table = response.draw_table(settings.decisions, rng)
            else:
                has_drills = left < DRILLS_FROM
                rare = settings.rounds == "rare"
                table = draw_table(number, settings.decisions, has_drills, rng, rare)
            lesson = Lesson(network.belief_weights)
            return play(company, table, lookahead, lesson, rng), lesson

        numbers = range(iteration * TABLES, (iteration + 1) * TABLES)
        parts, lessons = zip(*threads.map(play_table, numbers, rng.spawn(TABLES)), strict=True)
        fade = min(4 * left, 1)  # the belief weights' steps shrink to 0 as the run ends
        state[BELIEFS_KEY] += torch.from_numpy(correction(lessons)) * fade
        experience = Experience.joined(parts)
        rate = RATE * left * min((iteration + 1) / _WARM_UP, 1)
        losses = learn(state["model"], state["optimisers"], experience, rate, rng, threads)
        return len(experience.tables), losses

    def _network(self) -> Network:
        matrices = [matrix.numpy() for matrix in self.state["model"]]
        return Network.quantised(matrices, self.state[BELIEFS_KEY].numpy())

    def _save(self, done: int) -> None:
        self.state["iteration"] = done
        self._network().save(self.folder / "weights.npz")
        with replacing(self.folder / "checkpoint.pt") as unfinished:
            torch.save(self.state, unfinished)


def _load_checkpoint(folder: Path, settings: Settings) -> State:
    """Give the run in `folder`, which must have had these settings, or else a new one."""
    path = folder / "checkpoint.pt"
    with file_errors("create", folder):
        folder.mkdir(parents=True, exist_ok=True)
    marks = {"format": FORMAT, "version": VERSION, "settings": attrs.asdict(settings)}
    fresh = marks | {"iteration": 0}
    if not path.exists():
        return fresh
    try:
        state: State = torch.load(path, weights_only=True)
    except Exception as error:
        raise BadInput(f"{path} is not a readable checkpoint; use another folder") from error
    check_format(state, FORMAT, VERSION)
    if state["version"] < _SAME_NETWORK_FROM:
        return fresh | {"teacher": _set_aside_as_teacher(folder, state["version"])}
    if Settings(**state["settings"]) != settings:
        flags = " ".join(
            f"--{name.replace('_', '-')} {value}"
            for name, value in state["settings"].items()
            if value != getattr(Settings(), name)
        )
        raise BadInput(
            f"{folder} was trained with {flags or 'the default settings'}. To resume that run, "
            "give the same settings; to start a new one, give another folder"
        )
    return state | marks  # version 3 lacks some settings, which had their defaults


def _set_aside_as_teacher(folder: Path, version: int) -> str:
    """Set aside the files of a run that has an earlier network, and give its weights' name."""
    kept = folder / f"version-{version}"
    with file_errors("create", kept):
        kept.mkdir(exist_ok=True)
        for name in ("weights.npz", "checkpoint.pt"):
            if not (kept / name).exists():
                shutil.copy2(folder / name, kept / name)
    print(f"{folder} holds a version {version} run, which is kept in {kept} and teaches a new one.")
    return f"{kept.name}/weights.npz"
