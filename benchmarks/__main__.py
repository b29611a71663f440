import argparse
import platform
import time
from importlib.metadata import version

from . import (
    bidding,
    expert,
    house_rules,
    ismcts,
    league,
    pages,
    research,
    scale,
    soundness,
    speed,
    strength,
)
from .measuring import Settings

SECTIONS = {
    "speed": speed.tables,
    "scale": scale.tables,
    "league": league.tables,
    "bidding": bidding.tables,
    "tuning": research.tuning_tables,
    "solver": research.solver_tables,
    "exploit": research.exploit_tables,
    "soundness": soundness.tables,
    "rare-differences": soundness.rare_tables,
    "strength": strength.tables,
    "house-rules": house_rules.tables,
    "house-rules-speed": house_rules.speed_tables,
    "expert": expert.tables,
    "expert-search": expert.search_tables,
    "ismcts-full": ismcts.near_full_tables,
    "ismcts-small": ismcts.small_hand_tables,
    "pages": pages.tables,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Run nothing else meanwhile."
    )
    parser.add_argument("sections", nargs="*", help=f"by default all of: {', '.join(SECTIONS)}")
    parser.add_argument(
        "--share", type=float, default=1.0, help="of the usual games, for a quick look"
    )
    parser.add_argument("--workers", type=int, default=2, help="for the measures of strength")
    given = parser.parse_args()
    for name in set(given.sections) - set(SECTIONS):
        parser.error(f"unknown section {name}; known: {', '.join(SECTIONS)}")
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "open_spiel"))
    print(f"Python {platform.python_version()} on {platform.machine()}; {packages}\n")
    for name in given.sections or SECTIONS:
        started = time.monotonic()
        for table in SECTIONS[name](Settings(given.share, given.workers)):
            print(table, end="\n\n", flush=True)
        print(f"({name} took {time.monotonic() - started:.0f} s)\n", flush=True)


if __name__ == "__main__":
    main()
