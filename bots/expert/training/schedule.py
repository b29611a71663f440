"""How training changes as it goes: a course from nothing, and then a calmer polish."""

from typing import NamedTuple

POLISH = 3 / 8  # the share of a run; trained weights get only this part
TAUGHT = 0.15  # the share of the course in which weights of an earlier version play
DRILLS_FROM = 2 / 3  # with this much of the course left; a novice gains little from them
DOUBT = 0.12, 0.06  # first and last


class Stage(NamedTuple):
    left: float  # falls to 0 over the course, and again from a half over the polish
    rate: float
    steady: float  # stakes: how far a learner's opinions are usually shaken
    playing_to_win: float  # the share of rounds in which half the seats do

    @property
    def doubt(self) -> float:
        return DOUBT[1] + (DOUBT[0] - DOUBT[1]) * self.left

    @property
    def has_drills(self) -> bool:
        return self.left < DRILLS_FROM

    @property
    def is_taught(self) -> bool:
        return self.left > 1 - TAUGHT


def stage_at(iteration: int, iterations: int, is_trained: bool) -> Stage:
    course = 0 if is_trained else iterations - int(POLISH * iterations)
    warming_up = min((iteration + 1) / 3, 1)
    if iteration < course:
        left = 1 - iteration / course
        return Stage(left, 0.003 * left * warming_up, steady=0.03, playing_to_win=0.25)
    left = (iterations - iteration) / (iterations - course) / 2
    return Stage(left, 0.002 * left * warming_up, steady=0.012, playing_to_win=0.35)
