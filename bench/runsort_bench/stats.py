"""Decides whether two sets of timings differ.  docs/benchmarking.md gives the method."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import stats

ALPHA = 0.01
THRESHOLD = 0.05
# With fewer timings a side, not even a perfect separation gives p < ALPHA.
MIN_SAMPLES = 8
# A shorter timing is mostly the round trip and the clock's resolution.
MIN_SECONDS = 0.001

Array = NDArray[np.float64]


class Verdict(StrEnum):
    SLOWER = "slower"
    FASTER = "faster"
    UNSTABLE = "unstable"
    UNCHANGED = "unchanged"
    TOO_SHORT = "too short to time"
    TOO_FEW = "too few rounds to test"


@dataclass(frozen=True)
class Comparison:
    before: float
    after: float
    d: float
    s: float | None
    p: float | None
    verdict: Verdict

    @property
    def speedup(self) -> float:
        return self.before / self.after


def distance(before: Array, after: Array, axis: int = -1) -> Array:
    return np.asarray(np.abs(np.log(np.median(after, axis=axis) / np.median(before, axis=axis))))


@cache
def shuffle_labels(before: tuple[float, ...], after: tuple[float, ...]) -> tuple[float, float]:
    """Returns p and S."""
    test = stats.permutation_test(
        (before, after), distance, vectorized=True, alternative="greater", batch=1000, rng=0
    )
    return float(test.pvalue), float(np.percentile(test.null_distribution, 99))


def compare(before: Sequence[float], after: Sequence[float], repeat: int = 1) -> Comparison:
    """Each timing is the mean of "repeat" executions."""
    medians = float(np.median(before)), float(np.median(after))
    d = float(distance(np.array(before), np.array(after)))
    if min(len(before), len(after)) < MIN_SAMPLES:
        return Comparison(*medians, d, None, None, Verdict.TOO_FEW)

    p, s = shuffle_labels(tuple(before), tuple(after))
    if max(medians) * repeat < MIN_SECONDS:
        verdict = Verdict.TOO_SHORT
    elif p < ALPHA and d > THRESHOLD:
        verdict = Verdict.FASTER if medians[1] < medians[0] else Verdict.SLOWER
    else:
        verdict = Verdict.UNSTABLE if s > THRESHOLD else Verdict.UNCHANGED
    return Comparison(*medians, d, s, p, verdict)


def ratio_interval(before: Sequence[float], after: Sequence[float]) -> tuple[float, float, float]:
    """The median of after / before over neighbouring timings, and its bootstrap 95% interval.

    Neighbours share the machine's mood, so its drift cancels out.
    """
    ratios = np.array([b / a for a, b in zip(before, after, strict=False)])
    interval = stats.bootstrap((ratios,), np.median, method="percentile", rng=0).confidence_interval
    return float(np.median(ratios)), float(interval.low), float(interval.high)
