import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from autotelic.storage.commit import NO_ROWS
from autotelic.storage.segments import within


@given(st.integers(0, 99), st.floats(0, 0.3), st.integers(4, 60))
def test_an_extent_fits_only_moves_forward_and_thins_before_it_expires(seed, share, megabytes):
    keep, extent = np.random.default_rng(seed).random(20_000) < share, NO_ROWS
    for rows in range(700, 20_000, 700):
        before = extent
        extent = within(
            before | {"rows": rows}, keep[before["expired"] : rows], 3072, megabytes * 1e6
        )
        expired, thinned = extent["expired"], extent["thinned"]
        assert before["expired"] <= expired <= thinned < rows
        assert before["thinned"] <= thinned
        assert 3072 * (keep[expired:thinned].sum() + rows - thinned) <= megabytes * 1e6
        assert not thinned or 3300 * rows > megabytes * 1e6
        assert expired == before["expired"] or 3072 * (rows - thinned) <= megabytes * 1e6 / 4
