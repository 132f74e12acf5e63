"""Live equals offline, and time and memory stay bounded."""

import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gaze_pairs import EPOCH_NS, SECOND, engine_with, parameters, series, viewer

from hri_active_inference.gaze import GazeStream
from hri_active_inference.synchrony import Engine, Status, sliding
from hri_active_inference.values import Agent

NOTHING = GazeStream.concatenate([])
MEASURES = ("status", "value", "distance", "cross_correlation", "lag_s", "valid_share")


def faulty(random, rate, start_ns):
    """A stream with jitter, blinks, a freeze, a silence, shared stamps and repeated samples."""
    stream = viewer(1, 16, rate, noise=rate, start_ns=start_ns)
    stamps = stream.stamp_ns + random.integers(0, SECOND // rate, len(stream))
    direction, rows = stream.direction, np.arange(len(stream))
    for at in random.integers(0, len(stream), 4):
        direction[at : at + 1 + rate // 8] = np.nan
    frozen, silent = random.integers(0, len(stream), 2)
    direction[frozen : frozen + int(rate * random.random())] = direction[frozen]
    stamps[1::7] = stamps[:-1:7]
    rows = np.delete(rows, rows[silent : silent + int(rate * random.random())])
    hand = viewer(2, 16, rate).direction
    return GazeStream(stamps, direction, hand_position=hand)[np.append(rows, rows[::9])]


@settings(max_examples=30)
@given(
    seed=st.integers(0, 2**32),
    rates=st.tuples(*[st.sampled_from([10, 30, 120, 500])] * 2),
    hop_s=st.sampled_from([0.04, 0.07, 0.5, 1.3]),
    index=st.sampled_from([{}, {"index": "minmax"}, {"hand_weight": 0.5}]),
    start_ns=st.sampled_from([-5 * SECOND, 0, EPOCH_NS + 123]),
    first_call_s=st.floats(0, 14),
)
def test_live_equals_offline(seed, rates, hop_s, index, start_ns, first_call_s):
    random, options = np.random.default_rng(seed), {"hop_s": hop_s, "window_s": 2, **index}
    streams = {
        agent: faulty(random, rate, start_ns) for agent, rate in zip(Agent, rates, strict=True)
    }
    offline = series(*streams.values(), **options)
    assert (offline.status == Status.OK).any()
    # Samples arrive shuffled, up to 2 s early or as late as is allowed.
    arrivals = {
        agent: stream.stamp_ns + random.integers(-2 * SECOND, SECOND // 10, len(stream))
        for agent, stream in streams.items()
    }
    engine, live, before = Engine(parameters(**options)), [], -(2**62)
    for now in start_ns + np.sort(random.integers(0, 17 * SECOND, 60)):
        for agent, stream in streams.items():
            due = np.flatnonzero((before < arrivals[agent]) & (arrivals[agent] <= now))
            engine.add(agent, stream[random.permutation(due)])
        before = now
        if now >= start_ns + first_call_s * SECOND:
            live += engine.close(now) if random.random() < 0.7 else [engine.newest(now)]
    assert engine.ignored == 0
    live = [window for window in live if window.end_ns in offline.end_ns]
    assert live
    rows = offline.end_ns.searchsorted([window.end_ns for window in live])
    for name in MEASURES:
        values = [getattr(window, name) for window in live]
        np.testing.assert_array_equal(values, getattr(offline, name)[rows], err_msg=name)


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32), hops=st.integers(0, 400))
def test_a_window_uses_nothing_stamped_after_its_end(seed, hops):
    random, end_ns = np.random.default_rng(seed), hops * 40_000_000
    a, b = faulty(random, 120, 0), faulty(random, 30, 0)
    whole, past = engine_with(a, b), engine_with(a[a.stamp_ns <= end_ns], b[b.stamp_ns <= end_ns])
    now = end_ns + SECOND // 10
    assert repr(whole.newest(now)) == repr(past.newest(now))


def test_windows_close_on_the_hop_to_the_nanosecond():
    engine, hop, allowance = engine_with(NOTHING, NOTHING), 40_000_000, 100_000_000
    (first,) = engine.close(EPOCH_NS + allowance + hop - 1)
    assert (first.start_ns, first.end_ns) == (EPOCH_NS - 3 * SECOND, EPOCH_NS)
    assert (first.closed_ns, first.status) == (EPOCH_NS + allowance, Status.MISSING)
    assert engine.next_close_ns == EPOCH_NS + allowance + hop
    assert engine.close(engine.next_close_ns - 1) == []
    assert engine.newest(engine.next_close_ns - 1) is first
    ends = [window.end_ns for window in engine.close(engine.next_close_ns + hop)]
    assert ends == [EPOCH_NS + hop, EPOCH_NS + 2 * hop]


def test_epoch_stamps_give_the_values_of_small_ones():
    small = series(viewer(1), viewer(2))
    large = series(viewer(1, start_ns=EPOCH_NS), viewer(2, start_ns=EPOCH_NS))
    np.testing.assert_array_equal(small.value, large.value)


def test_late_samples_are_counted_and_change_nothing():
    a, b, late = viewer(1), viewer(2), viewer(3, 20)
    plain, engine = engine_with(a, b), engine_with(a, b)
    engine.close(20 * SECOND + SECOND // 10)
    engine.add(Agent.PARTNER, late)
    assert (engine.received, engine.ignored) == (len(a) + len(b) + len(late), len(late))
    assert repr(engine.newest(21 * SECOND)) == repr(plain.newest(21 * SECOND))


def test_a_jump_of_years_gives_only_the_last_ten_seconds():
    def both(scene):
        return GazeStream.concatenate([viewer(scene, 15), viewer(scene, 15, start_ns=EPOCH_NS)])

    engine = engine_with(both(1), both(2))
    engine.close(SECOND)
    windows = engine.close(EPOCH_NS + 15 * SECOND)
    assert windows[-1].end_ns - windows[0].end_ns == 10 * SECOND
    # The history from before the jump is too old to count.
    assert (windows[0].status, windows[-1].status) == (Status.WARMING_UP, Status.OK)


def test_sliding_gives_every_window_of_a_long_gap():
    stream = GazeStream.concatenate([viewer(1, 5), viewer(1, 5, start_ns=100 * SECOND)])
    result = sliding(*[stream.stamp_ns / SECOND, stream.direction] * 2)
    np.testing.assert_allclose(result.time, np.arange(3, 104.99, 0.04))


def test_a_flood_is_thinned_and_memory_stays_flat():
    engine, flood = engine_with(NOTHING, NOTHING, hop_s=0.5), viewer(1, 1, 10_000)
    engine.close(0)
    tracemalloc.start()
    peaks = []
    for second in range(40):
        engine.add(Agent.PARTNER, replace(flood, stamp_ns=flood.stamp_ns + second * SECOND))
        engine.close((second + 1) * SECOND)
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert engine.ignored == engine.received // 2
    assert peaks[-1] < 1.2 * peaks[15]


def test_partner_seen_is_the_newest_change():
    up, left, lost = [1, 0, 1], [1, 1, 0], [np.nan] * 3
    partner = GazeStream(np.arange(6) * SECOND, np.array([up, up, lost, left, lost, left], float))
    engine = engine_with(NOTHING, partner)
    seen = [engine.newest(now * SECOND + SECOND // 10).partner_seen_ns for now in (1, 2, 3, 5, 999)]
    assert seen == [None, None, 3 * SECOND, 3 * SECOND, 3 * SECOND]


@pytest.mark.parametrize("index", ["calibrated", "minmax"])
def test_warm_up_leaves_nothing_to_compile(index):
    script = f"""
import sys
import hri_active_inference.synchrony as synchrony
assert "numba" not in sys.modules
from numba.core import event
from support.gaze_pairs import SECOND, engine_with, parameters, viewer
synchrony.warm_up(parameters(index="{index}"))
with event.install_recorder("numba:compiler_lock") as compilations:
    engine = engine_with(viewer(1, 12), viewer(2, 12)[::-1], index="{index}")
    windows = [window for now in range(12) for window in engine.close(now * SECOND)]
assert windows[-1].status == synchrony.Status.OK and not compilations.buffer
"""
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path = {sys.path!r}{script}"], check=True
    )
