import argparse
import platform
import time
from importlib.metadata import version

from . import (
    bidding,
    expert,
    exploit,
    from_python,
    house_rules,
    howlers,
    ismcts,
    ladder,
    league,
    pages,
    rating,
    research,
    scale,
    soundness,
    speed,
    strength,
    studies,
    task_sizes,
    waits,
)
from .measuring import Settings

# Each section, and the share of its games that a quick run plays.
SECTIONS = {
    "speed": (speed.tables, 0.15),
    "waits": (waits.tables, 0.04),
    "plain-bots": (waits.plain_bot_tables, 0.1),
    "from-python": (from_python.tables, 0.2),
    "scale": (scale.tables, 0.05),
    "league": (league.tables, 0.1),
    "task-sizes": (task_sizes.tables, 0.05),
    "bidding": (bidding.tables, 0.15),
    "chart": (bidding.chart_tables, 0.1),
    "tuning": (research.tuning_tables, 0.1),
    "solver": (research.solver_tables, 0.25),
    "exploit": (exploit.tables, 0.003),
    "soundness": (soundness.tables, 0.05),
    "rare-differences": (soundness.rare_tables, 0.1),
    "simulate": (studies.speed_tables, 0.05),
    "means": (studies.coverage_tables, 0.05),
    "rating-coverage": (rating.coverage_tables, 0.01),
    "rating-saving": (rating.saving_tables, 0.02),
    "planted-faults": (rating.fault_tables, 0.02),
    "by-the-hint": (rating.hint_tables, 0.05),
    "ladder": (ladder.tables, 0.05),
    "simulations": (ladder.simulations_tables, 0.02),
    "scorings": (ladder.scale_tables, 0.25),
    "strength": (strength.tables, 0.02),
    "house-rules": (house_rules.tables, 0.1),
    "house-rules-speed": (house_rules.speed_tables, 0.05),
    "howlers": (howlers.tables, 0.03),
    "expert": (expert.tables, 0.05),
    "winning": (expert.winning_tables, 0.1),
    "expert-search": (expert.search_tables, 0.03),
    "ismcts-full": (ismcts.near_full_tables, 0.02),
    "ismcts-small": (ismcts.small_hand_tables, 0.035),
    "ismcts-fair": (ismcts.fair_tables, 0.1),
    "ismcts-peer": (ismcts.peer_tables, 0.04),
    "pages": (pages.tables, 0.3),
}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Run nothing else meanwhile."
    )
    parser.add_argument("sections", nargs="*", help=f"by default all of: {', '.join(SECTIONS)}")
    parser.add_argument("--share", type=float, default=1.0, help="of the usual games")
    parser.add_argument("--quick", action="store_true", help="fewer games, and wider intervals")
    parser.add_argument("--workers", type=int, default=2, help="for the measures of strength")
    parser.add_argument("--beside", metavar="PYTHON", help="another installation, for the waits")
    given = parser.parse_args()
    for name in set(given.sections) - set(SECTIONS):
        parser.error(f"unknown section {name}; known: {', '.join(SECTIONS)}")
    packages = ", ".join(f"{name} {version(name)}" for name in ("numpy", "numba", "open_spiel"))
    print(f"Python {platform.python_version()} on {platform.machine()}; {packages}\n")
    for name in given.sections or SECTIONS:
        started = time.monotonic()
        tables, quick_share = SECTIONS[name]
        share = given.share * (quick_share if given.quick else 1)
        for table in tables(Settings(share, given.workers, given.beside)):
            print(table, end="\n\n", flush=True)
        print(f"({name} took {time.monotonic() - started:.0f} s)\n", flush=True)


if __name__ == "__main__":
    main()
