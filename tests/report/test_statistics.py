import numpy as np
import pytest
from scipy import stats

from autotelic.report.statistics import differences, estimate


def test_intervals_and_tests_match_scipy():
    rng = np.random.default_rng(0)
    samples = {"a": rng.normal(0, 1, 5), "b": rng.normal(0.2, 3, 8), "c": rng.normal(6, 1, 4)}
    interval = stats.ttest_1samp(samples["a"], 0).confidence_interval()
    assert estimate(samples["a"])[2:] == pytest.approx(interval)
    found = sorted(differences(samples), key=lambda difference: difference.p)
    raw = [stats.ttest_ind(samples[d.a], samples[d.b], equal_var=False).pvalue for d in found]
    assert [d.p for d in found] == pytest.approx([3 * raw[0], 2 * raw[1], raw[2]])
    assert {(d.a, d.b) for d in found if d.significant} == {("a", "c"), ("b", "c")}


def test_one_seed_and_equal_runs_show_no_difference():
    assert np.isnan(estimate([1.0]).low)
    found = differences({"one": [1.0], "same": [2.0, 2.0], "again": [2.0, 2.0]})
    np.testing.assert_array_equal([d.p for d in found], [np.nan, np.nan, 1])
    assert not any(d.significant for d in found)
