"""Train the expert by self-play: `python -m ascenseur.bots.expert.train FOLDER`.

The folder gets `weights.npz`, which plays as `expert:weights=FOLDER/weights.npz`, and a
checkpoint from which the same command resumes, to the same result as an unbroken run.
"""

import argparse
import sys
import time
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from ascenseur import AscenseurError
from ascenseur.engine.errors import BadInput, import_extra, whole_number
from ascenseur.engine.files import file_errors, replacing
from ascenseur.engine.formats import check_format

from . import Policy
from .network import Network
from .tables import draw_table

FORMAT, VERSION = "ascenseur-training", 1
TABLES = 24  # kinds of round in each iteration
BATCHES = 14  # gradient steps in each iteration
RATE = 0.002
CURIOSITY = 0.04, 0.004  # the entropy bonus, first and last
PAST_SELVES = 6
SAVE_EVERY = 50
WARM_START = 0.6  # trained weights join the schedules of rate and curiosity with this much left


@attrs.frozen
class Settings:
    iterations: int = 3000
    decisions: int = 6000  # at each kind of round
    width: int = 320
    depth: int = 3
    seed: int = 0
    start_from: str = ""  # weights to train further, in place of random ones


def train(folder: Path, settings: Settings, stop_after: int | None = None) -> None:
    torch: Any = import_extra("torch", "train")
    from . import ppo

    for name in ("iterations", "decisions", "width", "depth", "seed"):
        whole_number(name, getattr(settings, name), 0 if name == "seed" else 1)
    torch.set_num_threads(1)
    torch.manual_seed(settings.seed)
    model = ppo.new_model(settings.width, settings.depth)
    optimisers = ppo.new_optimisers(model)
    state = _checkpoint(torch, folder, settings)
    if settings.start_from and not state["parts"]:
        ppo.restore(model, Network.load(settings.start_from))
    for part, saved in zip([model, *optimisers], state["parts"], strict=False):
        part.load_state_dict(saved)
    past_selves = [Policy(ppo.quantised(weights)) for weights in state["past"]]

    started, decisions = time.monotonic(), 0
    last = min(settings.iterations, stop_after or settings.iterations)
    for iteration in range(state["iteration"], last):
        rng = np.random.default_rng([settings.seed, iteration])
        left = (1 - iteration / settings.iterations) * (WARM_START if settings.start_from else 1)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = RATE * left * min((iteration + 1) / 10, 1)
        tables = [draw_table(rng, settings.decisions, past_selves) for _ in range(TABLES)]
        experience = ppo.play(model, tables, rng)
        curiosity = CURIOSITY[1] + (CURIOSITY[0] - CURIOSITY[1]) * left**2
        ppo.learn(model, optimisers, experience, BATCHES, curiosity, rng)
        decisions += len(experience.choices)

        done = iteration + 1
        if done % (4 * SAVE_EVERY) == 0:
            copied = {name: tensor.clone() for name, tensor in model.state_dict().items()}
            state["past"] = [*state["past"], copied][-PAST_SELVES:]
            past_selves = [Policy(ppo.quantised(weights)) for weights in state["past"]]
        if done % SAVE_EVERY == 0 or done == last:
            state.update(iteration=done, parts=[part.state_dict() for part in (model, *optimisers)])
            ppo.quantised(model.state_dict()).save(folder / "weights.npz")
            with replacing(folder / "checkpoint.pt") as partial:
                torch.save(state, partial)
            seconds = time.monotonic() - started
            print(f"iteration {done}: {decisions:,} decisions in {seconds:.0f} s", flush=True)


def _checkpoint(torch: Any, folder: Path, settings: Settings) -> dict[str, Any]:
    wanted, path = attrs.asdict(settings), folder / "checkpoint.pt"
    with file_errors("create", folder):
        folder.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        fresh = {"settings": wanted, "iteration": 0, "parts": [], "past": []}
        return {"format": FORMAT, "version": VERSION, **fresh}
    try:
        state: dict[str, Any] = torch.load(path, weights_only=True)
    except Exception as error:
        raise BadInput(f"{path} is not a readable checkpoint; use another folder") from error
    check_format(state, FORMAT, VERSION)
    if Settings(**state["settings"]) != settings:
        raise BadInput(
            f"{folder} was trained with {state['settings']}; use those, or another folder"
        )
    return state


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for field in attrs.fields(Settings):
        flag = "--" + field.name.replace("_", "-")
        parser.add_argument(flag, type=type(field.default), default=field.default)
    parser.add_argument("--stop-after", type=int, help="pause after this iteration")
    given = vars(parser.parse_args())
    folder, stop_after = given.pop("folder"), given.pop("stop_after")
    try:
        train(folder, Settings(**given), stop_after)
    except AscenseurError as error:
        parser.exit(2, f"Error: {error}\n")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
