"""Intervals and tests on per-block numbers, the block being the independent unit."""

import math

import attrs
import numpy as np
from numpy.typing import ArrayLike

BURN_IN = 100  # blocks before a confidence sequence is trusted
_TIGHTEST_AT = 600  # blocks at which it is closest to a fixed-sample interval


@attrs.frozen
class Estimate:
    """A mean with its 95% interval, which is infinite if there is only one observation."""

    mean: float
    low: float
    high: float

    @classmethod
    def from_sums(cls, count: int, total: float, squares: float) -> "Estimate":
        if count == 0:
            return cls(math.nan, -math.inf, math.inf)
        mean, reach = float(total / count), math.inf
        if count > 1:
            from scipy.special import stdtrit

            reach = float(stdtrit(count - 1, 0.975)) * standard_error(count, total, squares)
        return cls(mean, mean - reach, mean + reach)

    @classmethod
    def of(cls, values: ArrayLike) -> "Estimate":
        values = np.asarray(values, np.float64)
        return cls.from_sums(len(values), float(values.sum()), float((values**2).sum()))

    def __format__(self, spec: str) -> str:
        if math.isnan(self.mean):
            return "-"
        return f"{self.mean:{spec}} ± {self.high - self.mean:{spec.lstrip('+')}}"


def standard_error(count: int, total: float, squares: float) -> float:
    return math.sqrt(max(squares - total * total / count, 0.0) / (count - 1) / count)


def p_value(count: int, total: float, squares: float) -> float:
    """Student's two-sided test that the mean is zero."""
    from scipy.special import stdtr

    if count < 2 or total == 0:
        return 1.0
    error = standard_error(count, total, squares)
    return 2 * float(stdtr(count - 1, -abs(total) / count / error)) if error else 0.0


def holm(p_values: list[float]) -> list[float]:
    """Holm's correction: all of the adjusted tests at once hold their level."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return [float(p) for p in adjusted]


class SequentialTest:
    """Is a mean above zero, below it, or within `margin` of it? It may be asked at every block.

    The interval is the asymptotic confidence sequence of Waudby-Smith and others
    (arXiv 2103.06476), which holds at all sample sizes at once.
    """

    def __init__(self, margin: float, alpha: float) -> None:
        self._margin, self._alpha = margin, alpha
        self._rho2 = (math.log(1 - 2 * math.log(alpha)) - 2 * math.log(alpha)) / _TIGHTEST_AT
        self.count, self._total, self._squares = 0, 0.0, 0.0

    def add(self, value: float) -> None:
        self.count += 1
        self._total += value
        self._squares += value * value

    @property
    def estimate(self) -> Estimate:
        if self.count < 2:
            return Estimate.from_sums(self.count, self._total, self._squares)
        spread = self.count * self._rho2
        errors = math.sqrt(
            2 * (spread + 1) / spread * math.log(math.sqrt(spread + 1) / self._alpha)
        )
        reach = errors * standard_error(self.count, self._total, self._squares)
        mean = self._total / self.count
        return Estimate(mean, mean - reach, mean + reach)

    @property
    def verdict(self) -> str:
        interval = self.estimate
        if self.count < BURN_IN:
            return "undecided"
        if -self._margin <= interval.low and interval.high <= self._margin:
            return "equivalent"
        return "better" if interval.low > 0 else "worse" if interval.high < 0 else "undecided"
