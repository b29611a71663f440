"""Train the expert by self-play: `python -m ascenseur.bots.expert.train FOLDER`.

The folder gets `weights.npz`, which plays as `expert:weights=FOLDER/weights.npz`, and a
checkpoint from which the same command resumes, to the same result as an unbroken run.
With `--against BOT`, it learns a best response to that built-in bot instead.
"""

import argparse
import sys
from pathlib import Path

import attrs

from ascenseur import AscenseurError

from .training.settings import Settings


def train(folder: Path, settings: Settings, stop_after: int | None = None) -> None:
    """Train in `folder` to the last iteration, or pause after `stop_after`."""
    settings.check()
    from .training.trainer import Trainer  # which loads torch

    last = min(settings.iterations, stop_after or settings.iterations)
    Trainer(folder, settings).run_to(last)


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for field in attrs.fields(Settings):
        flag = "--" + field.name.replace("_", "-")
        parser.add_argument(flag, type=type(field.default), default=field.default)
    parser.add_argument("--stop-after", type=int, help="pause after this iteration")
    given = vars(parser.parse_args())
    folder = given.pop("folder")
    stop_after = given.pop("stop_after")
    try:
        train(folder, Settings(**given), stop_after)
    except AscenseurError as error:
        parser.exit(2, f"Error: {error}\n")
    except KeyboardInterrupt:
        sys.exit(130)  # as a shell reports Ctrl-C


if __name__ == "__main__":
    main()
