"""The method finds planted changes in noisy timings, and nothing where there is none."""

from statistics import geometric_mean

import numpy as np
import pytest

from runsort_bench import stats
from runsort_bench.stats import Verdict


def timings(seed: int, seconds: float, noise: float = 0.01, count: int = 11) -> list[float]:
    return list(seconds * np.random.default_rng(seed).lognormal(sigma=noise, size=count))


@pytest.mark.parametrize(
    ("factor", "verdict"), [(1.1, Verdict.SLOWER), (0.9, Verdict.FASTER), (0.2, Verdict.FASTER)]
)
def test_planted_change_is_caught(factor: float, verdict: Verdict) -> None:
    for seed in range(10):
        assert stats.compare(timings(seed, 1), timings(100 + seed, factor)).verdict == verdict


def test_off_against_off_shows_no_change() -> None:
    compared = [stats.compare(timings(seed, 1), timings(100 + seed, 1)) for seed in range(30)]
    assert {c.verdict for c in compared} == {Verdict.UNCHANGED}
    assert geometric_mean(c.speedup for c in compared) == pytest.approx(1, abs=0.01)


def test_a_sure_but_small_change_does_not_count() -> None:
    comparison = stats.compare(timings(1, 1, 0.001), timings(2, 1.03, 0.001))
    assert comparison.p is not None and comparison.p < stats.ALPHA
    assert comparison.verdict == Verdict.UNCHANGED


def test_timings_that_prove_nothing_are_flagged() -> None:
    assert stats.compare(timings(1, 1, 0.3), timings(2, 1, 0.3)).verdict == Verdict.UNSTABLE
    assert stats.compare(timings(1, 1e-5), timings(2, 2e-5)).verdict == Verdict.TOO_SHORT
    assert stats.compare(timings(1, 1)[:5], timings(2, 5)[:5]).verdict == Verdict.TOO_FEW


def test_the_fewest_rounds_allowed_can_show_a_change() -> None:
    before, after = (timings(seed, seed, count=stats.MIN_SAMPLES) for seed in (1, 2))
    assert stats.compare(before, after).verdict == Verdict.SLOWER


def test_interval_resolves_two_percent_on_a_drifting_machine() -> None:
    drift = np.array(timings(0, 1, 0.3, 400))
    before, after = drift * timings(1, 1, 0.03, 400), drift * timings(2, 1.02, 0.03, 400)
    _, low, high = stats.ratio_interval(list(before), list(after))
    assert 1.01 < low < 1.02 < high < 1.03
