"""Long pauses and stray stamps cost no windows, and take none away."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.cli import hri_aif
from support.gaze_pairs import parameters, viewer
from support.looks import later, wandering

from hri_active_inference.errors import HriError
from hri_active_inference.evaluation.gaze_pair import measure_pair
from hri_active_inference.gaze import GazeStream
from hri_active_inference.stamps import to_ns
from hri_active_inference.synchrony import joint_attention, sliding, sliding_streams
from hri_active_inference.synchrony.hold import Hold
from hri_active_inference.synchrony.stretches import LONGEST_PAUSE_NS, Stretches

HOUR_S = 3600


def with_later(stream, part, hours):
    return GazeStream.concatenate(
        [stream, replace(part, stamp_ns=part.stamp_ns + to_ns(hours * HOUR_S))]
    )


def assert_alike(values, expected, *, is_first):
    """A stream's very first sample is never used, so after an earlier one there is one more."""
    np.testing.assert_array_equal(np.isnan(values), np.isnan(expected))
    assert np.nanmean(np.abs(values - expected)) <= (0 if is_first else 0.01)


@pytest.mark.parametrize("hours", [20, -20, 400_000])
def test_a_row_with_a_stray_stamp_costs_nothing(hours):
    a, b, settings = viewer(1), viewer(1, noise=1), parameters()
    clean = sliding_streams(a, b, settings)
    found = sliding_streams(a, with_later(b, b[5:6], hours), settings)
    np.testing.assert_array_equal(found.end_ns, clean.end_ns)
    assert_alike(found.value, clean.value, is_first=hours > 0)


@pytest.mark.parametrize("hours", [5, 500])
def test_two_recordings_in_one_stream_give_the_windows_of_each(hours):
    streams, settings = (viewer(1), viewer(1, noise=1)), parameters()
    one = sliding_streams(*streams, settings).value
    both = sliding_streams(*(with_later(s, s, hours) for s in streams), settings).value
    assert len(both) <= 2 * len(one) + settings.window_s / settings.hop_s
    assert_alike(both[: len(one)], one, is_first=True)
    assert np.isnan(both[len(one) : -len(one)]).all()
    assert_alike(both[-len(one) :], one, is_first=False)


def test_chance_is_taken_within_each_recording():
    streams, settings = (viewer(1, 20), viewer(1, 20, noise=1)), parameters(hop_s=0.5)
    one = measure_pair(*streams, settings)
    both = measure_pair(*(with_later(s, s, 20) for s in streams), settings)
    np.testing.assert_allclose(both.shifted, one.shifted, atol=0.05)
    assert both.summary()["above_chance"]


def test_nothing_is_held_for_windows_that_were_not_asked_for():
    needed = Hold(to_ns(1)).needs(0, np.array([to_ns(10.2), to_ns(10.6), to_ns(72_000)]))
    assert needed.tolist() == [to_ns(at_s) for at_s in (9.5, 10, 10.5, 71_999.5, 72_000)]


@pytest.mark.parametrize("step", [8, 8000])
def test_times_in_another_unit_are_refused(step):
    t, rays = np.arange(50_000) * step, np.ones((50_000, 3))
    with pytest.raises(HriError, match="check the unit of time"):
        sliding(t, rays, t, rays)


def child_and_parent():
    child = wandering(0, 60)
    return child, later(child, 0.3)


def twice(looks, hours):
    return looks + [(start + hours * HOUR_S, end + hours * HOUR_S, k) for start, end, k in looks]


def test_two_recordings_of_looks_give_the_values_of_each():
    pair = child_and_parent()
    one = joint_attention(*pair).value
    both = joint_attention(*(twice(looks, 500) for looks in pair)).value
    np.testing.assert_array_equal(both, np.tile(one, 2))
    with pytest.raises(HriError, match="never recorded together"):
        joint_attention(pair[0], twice(pair[1], 500)[len(pair[1]) :])


def test_the_command_finds_the_same_chance_in_a_recording_of_looks_that_comes_twice(tmp_path):
    def measured(name, pair):
        files = [tmp_path / f"{name}_{who}.csv" for who in "ab"]
        for file, looks in zip(files, pair, strict=True):
            pd.DataFrame(looks, columns=["start", "end", "object"]).to_csv(file, index=False)
        hri_aif("synchrony", *files, "--out", tmp_path / name)
        return pd.read_csv(tmp_path / name / "synchrony.csv")

    pair = child_and_parent()
    one, both = measured("one", pair), measured("both", [twice(looks, 20) for looks in pair])
    assert len(both) == 2 * len(one)
    assert both.joint_chance[0] == pytest.approx(one.joint_chance[0], abs=0.01)


@given(st.lists(st.tuples(st.integers(-30, 30), st.integers(0, 8)), max_size=8), st.floats(0, 1))
def test_stretches_leave_out_the_long_pauses_and_nothing_else(intervals, share):
    step_ns = LONGEST_PAUSE_NS // 3
    starts, lengths = np.array(intervals, np.int64).reshape(-1, 2).T * step_ns
    recorded = Stretches.covering(starts, starts + lengths)
    covered = {at for start, length in intervals for at in range(start, start + length + 1)}
    bridged = {at for a in covered for b in covered if b - a <= 3 for at in range(a, b + 1)}
    assert (recorded.hops(step_ns) // step_ns).tolist() == sorted(bridged)
    for before, after in zip(starts, recorded.rolled(starts, share), strict=True):
        between = range(min(before, after) // step_ns, max(before, after) // step_ns + 1)
        assert bridged.issuperset(between)
