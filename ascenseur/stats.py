"""Confidence intervals and tests. Observations must be independent, so callers give one per block.

Most functions take running sums, so that no caller need keep its observations. An interval's
"reach" is its half-width. A sample's variance says nothing of an "unmet" value: one that is large,
but too rare to have been observed yet. So wherever few values differ, an interval is widened by
`unmet_reach`.
"""

import math
import sys
from collections.abc import Sequence
from typing import Literal, NamedTuple

import attrs
import numpy as np
from numpy.typing import ArrayLike

_ALPHA = 0.05  # the chance that an interval misses
BURN_IN = 100  # blocks before a confidence sequence is trusted
_EARLY_SHARE = 0.1  # the share of alpha that is spent on a verdict during the burn-in
_FEW = 30  # with fewer nonzero differences than this, their variance is not trusted
_MOST_STAKED = 0.9  # the largest share of a bet's wealth that one value can lose
_TIGHTEST_AT = 600  # the blocks at which a confidence sequence is nearest a fixed-sample interval


@attrs.frozen
class Estimate:
    """A mean with its 95% interval, which is infinite if there is only one observation.

    Attributes:
        mean: The mean.
        low: The lower end of its 95% interval.
        high: The upper end.
    """

    mean: float
    low: float
    high: float

    @classmethod
    def from_sums(cls, count: int, total: float, squares: float) -> "Estimate":
        """Give Student's interval, from a count, a sum and a sum of squares."""
        if count == 0:
            return cls(math.nan, -math.inf, math.inf)
        mean = float(total / count)
        reach = math.inf
        if count > 1:
            reach = students_reach(standard_error(count, total, squares), count - 1)
        return cls(mean, mean - reach, mean + reach)

    @classmethod
    def of(cls, values: ArrayLike) -> "Estimate":
        """Give Student's interval for the mean of some independent values."""
        values = np.asarray(values, np.float64)
        return cls.from_sums(len(values), float(values.sum()), float((values**2).sum()))

    def divided_by(self, divisor: float) -> "Estimate":
        """Give the estimate in a unit that is `divisor` times as large."""
        return Estimate(self.mean / divisor, self.low / divisor, self.high / divisor)

    def negated(self) -> "Estimate":
        """Give the estimate of the opposite quantity."""
        return Estimate(-self.mean, -self.high, -self.low)

    def columns(self, name: str) -> dict[str, float]:
        """Give the three figures under `name`, `name_low` and `name_high`."""
        return {name: self.mean, f"{name}_low": self.low, f"{name}_high": self.high}

    def __format__(self, spec: str) -> str:
        if math.isnan(self.mean):
            return "-"
        spec = _without_minus_zero(spec)
        if not math.isfinite(self.high):
            return f"{self.mean:{spec}} (needs more games)"
        return f"{self.mean:{spec}} ± {self.high - self.mean:{spec.lstrip('+')}}"


@attrs.frozen
class Differences:
    """These are the sums of `count` paired differences, of which `nonzero` were not 0.

    `largest` is the most that one independent event, such as a deal, can add to a difference.
    """

    count: int
    total: float
    squares: float
    nonzero: int
    largest: float

    @classmethod
    def of(cls, values: ArrayLike, largest: float) -> "Differences":
        """Sum up some differences. One event can change a difference by at most `largest`."""
        values = np.asarray(values, np.float64)
        sums = float(values.sum()), float((values**2).sum())
        return cls(len(values), *sums, int(np.count_nonzero(values)), largest)

    @property
    def are_rare(self) -> bool:
        """Whether too few are nonzero for their variance to be trusted."""
        return self.nonzero < min(_FEW, self.count / 2)

    @property
    def estimate(self) -> Estimate:
        """Student's interval, widened for unmet values while nonzero differences are rare."""
        usual = Estimate.from_sums(self.count, self.total, self.squares)
        if not self.are_rare:
            return usual
        unmet = _rarity(self.nonzero, self.count) * unmet_reach(self.largest, self.count)
        return Estimate(usual.mean, usual.low - unmet, usual.high + unmet)

    @property
    def p_value(self) -> float:
        """Student's p-value.

        While nonzero differences are rare, it is raised to the smallest p-value that a sign test
        could give with so few.
        """
        usual = p_value(self.count, self.total, self.squares)
        return max(usual, min(2.0 ** (1 - self.nonzero), 1.0)) if self.are_rare else usual


@attrs.frozen(kw_only=True)
class Gap:
    """One bot's lead over another, on the same deals.

    Attributes:
        first: The name of the one that leads.
        second: The other's name.
        mean: The lead, in points a round.
        low: The lower end of its 95% interval.
        high: The upper end.
    """

    first: str
    second: str
    mean: float
    low: float
    high: float


def stratified(values: ArrayLike, strata: ArrayLike) -> Estimate:
    """Estimate the mean of the strata's means, with its interval."""
    values = np.asarray(values, np.float64)
    strata = np.asarray(strata)
    counts = np.bincount(strata)
    means = np.bincount(strata, values) / counts
    mean = math.fsum(means) / len(means)
    if counts.min() < 2:  # a stratum has no variance of its own, so the interval ignores the strata
        usual = Estimate.of(values)
        return Estimate(mean, mean - (usual.high - usual.mean), mean + (usual.high - usual.mean))
    parts = np.bincount(strata, (values - means[strata]) ** 2) / (counts - 1) / counts
    variance = math.fsum(parts)
    freedom = variance**2 / math.fsum(parts**2 / (counts - 1)) if variance else 1  # Satterthwaite's
    reach = students_reach(math.sqrt(variance), freedom) / len(counts)
    return Estimate(mean, mean - reach, mean + reach)


class Average(NamedTuple):
    """The mean of some estimates, and Student's two-sided test that it is zero."""

    estimate: Estimate
    p_value: float


def average_of(estimates: Sequence[Estimate], counts: Sequence[int]) -> Average:
    """Average some independent estimates, with equal weights.

    Args:
        estimates: Each has its own 95% interval. A widened interval counts as a larger variance.
        counts: The number of observations behind each.

    Returns:
        Their mean with its interval, and the test that it is zero.
    """
    from scipy.special import stdtr

    mean = math.fsum(estimate.mean for estimate in estimates) / len(estimates)
    if min(counts) < 2:
        return Average(Estimate(mean, -math.inf, math.inf), 1.0)
    variances = []
    for estimate, count in zip(estimates, counts, strict=True):
        reach = max(estimate.high - estimate.mean, estimate.mean - estimate.low)
        variances.append((reach / students_reach(error=1, freedom=count - 1)) ** 2)
    variance = math.fsum(variances)
    if not variance:
        return Average(Estimate(mean, mean, mean), 0.0 if mean else 1.0)
    # These are Satterthwaite's degrees of freedom.
    terms = [part**2 / (count - 1) for part, count in zip(variances, counts, strict=True)]
    freedom = variance**2 / math.fsum(terms)
    error = math.sqrt(variance) / len(estimates)
    reach = students_reach(error, freedom)
    p_value = 2 * float(stdtr(freedom, -abs(mean) / error))
    return Average(Estimate(mean, mean - reach, mean + reach), p_value)


def students_reach(error: float, freedom: float) -> float:
    """Give the half-width of Student's 95% interval, by standard error and degrees of freedom."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - _ALPHA / 2)) * error


def unmet_reach(largest: float, count: int, alpha: float = _ALPHA) -> float:
    """Give how far values of size `largest` could move a mean, yet be unmet in `count` tries."""
    return largest * math.log(2 / alpha) / count


def _rarity(nonzero: int, count: int) -> float:
    """Give the share of `unmet_reach` that an interval still needs, from 1 down to 0."""
    # Each difference that is met makes the variance a better guide to those that are not. So the
    # share falls, by ever smaller steps, and no single block makes the interval jump.
    enough = min(_FEW, count / 2)
    return max(1 - nonzero / enough, 0.0) ** 2


def _without_minus_zero(spec: str) -> str:
    """Add Python's option `z` to a format such as "+.2f", so that −0.001 is not shown as -0.00."""
    return spec.replace(".", "z.")


def interval_text(low: float, high: float, spec: str, unit: str = "games") -> str:
    """Write an interval's ends in the format `spec`, or say that it needs more of `unit`."""
    spec = _without_minus_zero(spec)
    return f"{low:{spec}} to {high:{spec}}" if math.isfinite(high - low) else f"needs more {unit}"


def share_estimate(count: int, total: float, squares: float) -> Estimate:
    """Estimate a mean of values from 0 to 1, more widely if nearly all are at one end."""
    usual = Estimate.from_sums(count, total, squares)
    unmet = unmet_reach(1, count) if min(total, count - total) < 2 else 0.0
    return Estimate(usual.mean, max(usual.low - unmet, 0.0), min(usual.high + unmet, 1.0))


def standard_error(count: int, total: float, squares: float) -> float:
    """Give the standard error of a mean, from a count, a sum and a sum of squares."""
    return math.sqrt(max(squares - total * total / count, 0.0) / (count - 1) / count)


def p_value(count: int, total: float, squares: float) -> float:
    """Give Student's two-sided p-value for a mean of zero."""
    from scipy.special import stdtr

    if count < 2 or total == 0:
        return 1.0
    error = standard_error(count, total, squares)
    return 2 * float(stdtr(count - 1, -abs(total) / count / error)) if error else 0.0


def holm(p_values: list[float]) -> list[float]:
    """Raise p-values by Holm's correction, so that all their tests hold their level at once."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1.0)
    return [float(p) for p in adjusted]


class SequentialTest:
    """This tests whether a mean is above zero, below it, or within `margin` of it, at every block.

    The interval is the asymptotic confidence sequence of Waudby-Smith and others
    (arXiv 2103.06476), which holds at all sample sizes at once. It trusts the variance seen so far,
    which says nothing of a rare large value. There are three guards against that.

    - While few values are nonzero, the interval is widened by what rounds not yet met could add.
      A block is a sum of rounds, each with its own deal, and n blocks hold n tries of each. Events
      of size `largest_in_a_round` that would add more than `unmet_reach` to the mean would have
      been met, however they are spread among the rounds.
    - A verdict needs a more cautious interval. That is widened by the whole of `unmet_reach` until
      `BURN_IN` values, or half of all the values, are nonzero. It always allows for unmet values as
      extreme as those seen so far, as a skew makes the variance seem too small. In the first
      `BURN_IN` blocks a verdict must also be won by a bet, at a tenth of `alpha`, which only a huge
      difference can do.
    - "equivalent" must also be won by betting against each edge of the margin (Waudby-Smith and
      Ramdas, arXiv 2010.09686). That is exact, even if a bot can spoil a whole game at once.

    Args:
        margin: A mean that is nearer to zero than this counts as equivalent.
        alpha: The chance of a wrong verdict.
        largest: A bound on the absolute size of any value.
        largest_in_a_round: The most that one round adds to a value. By default a block is a round.
    """

    def __init__(
        self, margin: float, alpha: float, largest: float, largest_in_a_round: float | None = None
    ) -> None:
        self._margin = margin
        self._alpha = alpha
        self._largest = largest
        self._largest_in_a_round = largest if largest_in_a_round is None else largest_in_a_round
        # This is the paper's ρ², chosen to make the sequence tightest at `_TIGHTEST_AT` blocks.
        self._rho2 = (math.log(1 - 2 * math.log(alpha)) - 2 * math.log(alpha)) / _TIGHTEST_AT
        self.count = 0
        self._nonzero = 0
        self._total = 0.0
        self._squares = 0.0
        self._largest_gain = 0.0
        self._largest_loss = 0.0
        # The log wealth of two bets: that the mean is below +margin, and that it is above −margin.
        self._log_wealth = [0.0, 0.0]
        # The same for the opposite bets: that it is above +margin, and that it is below −margin.
        self._log_wealth_outside = [0.0, 0.0]

    def add(self, value: float) -> None:
        """Take in one block's value."""
        for edge, sign in enumerate((1, -1)):
            inside_by = self._margin - sign * value
            self._log_wealth[edge] += math.log1p(self._stake(sign) * inside_by)
            if self.count < BURN_IN and self._margin < self._largest:
                self._log_wealth_outside[edge] += math.log1p(-self._stake_outside(sign) * inside_by)
        self.count += 1
        if value:
            self._nonzero += 1
        self._total += value
        self._squares += value * value
        self._largest_gain = max(self._largest_gain, value)
        self._largest_loss = max(self._largest_loss, -value)

    @property
    def estimate(self) -> Estimate:
        """The mean so far, with an interval that holds however often it is looked at."""
        if self.count < 2:
            return Estimate.from_sums(self.count, self._total, self._squares)
        unmet = _rarity(self._nonzero, self.count) * self._largest_in_a_round
        return self._widened_interval(loss=unmet, gain=unmet)

    @property
    def verdict(self) -> Literal["better", "worse", "equivalent", "undecided"]:
        """What the values so far have shown."""
        if self.count < 2:
            return "undecided"
        are_rare = self._nonzero < min(BURN_IN, self.count / 2)
        unmet = self._largest_in_a_round if are_rare else 0.0
        cautious = self._widened_interval(
            loss=max(unmet, self._largest_loss), gain=max(unmet, self._largest_gain)
        )
        is_apart = cautious.low > 0 or cautious.high < 0
        if self.count < BURN_IN and not (is_apart and self._has_won_early_bet()):
            return "undecided"
        if self._is_within_the_margin(cautious):
            return "equivalent"
        if not is_apart:
            return "undecided"
        return "better" if cautious.mean > 0 else "worse"

    def _widened_interval(self, loss: float, gain: float) -> Estimate:
        """Give the confidence sequence, widened for losses and gains of these sizes not yet met."""
        spread = self.count * self._rho2
        boundary = math.log(math.sqrt(spread + 1) / self._alpha)
        standard_errors = math.sqrt(2 * (spread + 1) / spread * boundary)
        reach = standard_errors * standard_error(self.count, self._total, self._squares)
        mean = self._total / self.count
        low = mean - reach - unmet_reach(loss, self.count, self._alpha)
        high = mean + reach + unmet_reach(gain, self.count, self._alpha)
        return Estimate(mean, low, high)

    def _has_won_early_bet(self) -> bool:
        return max(self._log_wealth_outside) >= math.log(2 / (_EARLY_SHARE * self._alpha))

    def _is_within_the_margin(self, interval: Estimate) -> bool:
        if interval.low < -self._margin or interval.high > self._margin:
            return False
        return self._margin >= self._largest or min(self._log_wealth) >= -math.log(self._alpha)

    def _stake(self, sign: int) -> float:
        """Give Kelly's stake, from the values so far. No one value can take all the wealth."""
        most = _MOST_STAKED / max(self._largest, self._margin)
        return min(max(self._kelly(sign), 0.0), most)

    def _stake_outside(self, sign: int) -> float:
        most = _MOST_STAKED / (self._largest + self._margin)
        return min(max(-self._kelly(sign), 0.0), most)

    def _kelly(self, sign: int) -> float:
        """Approximate Kelly's stake: the mean of `margin - sign * value`, over its mean square."""
        margin = self._margin
        count = self.count + 1
        gain = margin - sign * self._total / count
        risk = (self._squares - 2 * sign * margin * self._total) / count + margin**2
        return gain / max(risk, sys.float_info.min)
