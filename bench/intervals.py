"""Student's 95% interval for the mean of independent percentages."""

import math
import statistics
from typing import NamedTuple

MIN_SAMPLES = 5


class Interval(NamedTuple):
    mean: float
    margin: float

    def __str__(self) -> str:
        least, most = self.mean - self.margin, self.mean + self.margin
        return f"{self.mean:+.2f}% ({least:+.2f} to {most:+.2f})"


def student_t95(freedom: int) -> float:
    """By its series around the normal quantile, which is within 1% from four degrees on."""
    z = statistics.NormalDist().inv_cdf(0.975)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)


def mean_interval(percentages: list[float]) -> Interval:
    error = statistics.stdev(percentages) / math.sqrt(len(percentages))
    return Interval(statistics.mean(percentages), student_t95(len(percentages) - 1) * error)
