import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hri_active_inference.devices import DeviceError, Feed
from hri_active_inference.devices.clocks import ArrivalClock, Dejitter
from hri_active_inference.gaze import GazeStream
from hri_active_inference.gaze.stream import NO_GAZE, rays

MS = 1_000_000
START = 1_000_000 * MS


def ahead(stamps):
    return rays(stamps, [(1, 0, 0)] * len(stamps))


class Rig:
    def __init__(self):
        self.now_ns, self.reports = START, []
        self.feed = Feed(self, lambda: self.now_ns, 0.3, self.reports.append, "mute")

    def read(self):
        if isinstance(self.next, Exception):
            raise self.next
        return self.next

    def step(self, ages_ms):
        self.now_ns += 10 * MS
        failing = isinstance(ages_ms, Exception)
        self.next = ages_ms if failing else ahead([self.now_ns - age * MS for age in ages_ms])
        return self.feed.read()

    def run(self, steps, ages_ms):
        return GazeStream.concatenate([self.step(ages_ms) for _ in range(steps)])


def test_a_lost_source_gives_invalid_gaze_with_its_cause():
    rig = Rig()
    assert rig.run(5, [0]).valid.all()
    assert rig.feed.tracking
    lost = rig.run(300, DeviceError("unplugged"))
    assert len(lost) >= 10
    assert not lost.valid.any()
    assert not rig.feed.tracking
    assert set(rig.reports) == {"unplugged"}


def test_a_source_that_is_mute_without_a_cause_is_reported_after_a_while():
    rig = Rig()
    rig.run(150, [])
    assert rig.reports == []
    rig.run(100, [])
    assert set(rig.reports) == {"mute"}


def test_a_source_that_repeats_a_sample_counts_as_lost():
    rig = Rig()
    out = GazeStream.concatenate([rig.step([10 * step]) for step in range(100)])
    assert out.valid.tolist() == [True] + [False] * (len(out) - 1)
    assert len(out) > 10


def test_a_slow_source_gets_through_after_invalid_gaze():
    rig = Rig()
    rig.run(100, [])
    assert rig.run(200, [640]).valid.tolist().count(True) > 130


@pytest.mark.parametrize(("age_ms", "side"), [(60_000, "behind"), (-60_000, "ahead of")])
def test_another_clock_is_named_and_spoils_nothing_later(age_ms, side):
    rig = Rig()
    assert not rig.run(50, [age_ms]).valid.any()
    assert f"60.0 s {side}" in rig.reports[0]
    assert rig.run(5, [0]).valid.all()


@given(st.lists(st.lists(st.integers(-2000, 8000), max_size=4), max_size=120))
def test_stamps_always_rise(polls):
    rig = Rig()
    stamps = GazeStream.concatenate([rig.step(ages) for ages in polls]).stamp_ns
    assert (np.diff(stamps) > 0).all()


def test_device_stamps_keep_their_spacing_through_delay_drift_and_a_restart():
    captured = START + 8 * MS * np.arange(3000)
    arrivals = captured + np.random.default_rng(0).exponential(5 * MS, 3000).astype(int)
    device = ((captured - START) * 1.0002).astype(int) - 1_500_000_000 * MS
    device[1500:] -= 50_000 * MS
    clock = ArrivalClock()
    errors = np.array([clock(*pair) for pair in zip(device, arrivals, strict=True)]) - captured
    assert np.abs(errors[100:1500]).max() < MS
    assert np.abs(errors[1800:]).max() < MS
    assert (errors <= arrivals - captured).all()


def unbunched(stamps, chunk, rate_hz=0):
    unbunch = Dejitter(rate_hz)
    parts = [unbunch(ahead(stamps[at : at + chunk].copy())) for at in range(0, len(stamps), chunk)]
    return GazeStream.concatenate([*parts, unbunch(NO_GAZE)]).stamp_ns


@given(bunch=st.integers(2, 12), chunk=st.integers(1, 30), rate_hz=st.sampled_from([60, 120, 250]))
def test_bunched_stamps_are_spread_evenly(bunch, chunk, rate_hz):
    rows = np.arange(40 * bunch)
    captured = START + rows * 10**9 // rate_hz
    pushed = captured[rows // bunch * bunch + bunch - 1] + rows % bunch * 5000
    spread = unbunched(pushed, chunk)
    assert np.abs(spread - captured)[10 * bunch :].max() < 0.1 * MS


@pytest.mark.parametrize("rate_hz", [30, 120, 2000])
def test_true_stamps_and_gaps_are_left_alone(rate_hz):
    stamps = START + np.arange(3000) * 10**9 // rate_hz
    stamps[2000:] += 400 * MS
    assert (unbunched(stamps, 7, rate_hz) == stamps).all()
