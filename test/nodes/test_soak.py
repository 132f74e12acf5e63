"""What only shows over many kills or many hours. `make soak` runs these."""

import itertools
import random
import signal
import time
from collections import Counter

import numpy as np
import psutil
import pytest
from support.robot_cell import NEAR, Cell
from support.world import World

from hri_active_inference import inference
from hri_active_inference.parameters.model import ModelParameters
from hri_active_inference.session import LATE_TAKE
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, ReachState, Touch

pytestmark = [pytest.mark.soak, pytest.mark.timeout(3600)]


def test_a_hundred_kills_lose_no_published_trial_and_repeat_no_reach(graph, tmp_path):
    rng, ids = random.Random(1), itertools.count()
    cell = Cell(graph, partner_id="p1", beliefs_dir=str(tmp_path), touch_allowance_s=0.01)
    reaching = []
    for kill in range(100):
        cell.bring_up()
        for event in reaching[-3:]:  # a sender that repeats itself, while the object is still up
            cell.send_event(event)
        name = f"reach{kill}"
        reaching.append(ObjectEvent(graph.now_ns(), name, name, to_ns(15), NEAR, prior=0.9))
        cell.send_event(reaching[-1])
        # Trials close every few milliseconds, so that many kills land in the middle of a save.
        end = time.monotonic() + rng.uniform(0.05, 1.0)
        while time.monotonic() < end:
            number = next(ids)
            cell.send_event(
                ObjectEvent(graph.now_ns(), f"t{number}", f"o{number % 50}", to_ns(0.02))
            )
            cell.send_touch(Touch(graph.now_ns(), f"t{number}", Agent.PARTNER))
            graph.spin_for(0.005)
        graph.stop(cell.nodes["inference"], signal.SIGKILL)
        if kill % 4 == 0:
            graph.stop(cell.nodes["controller"], signal.SIGKILL)
        graph.spin_for(0.1)

        latest = {outcome.event_id: outcome for outcome in cell.outcomes}  # a late take replaces
        published = Counter(outcome.object_id for outcome in latest.values() if outcome.learned)
        if published:
            _, saved = inference.load_beliefs(tmp_path / "p1.json", ModelParameters())
            for object_id, count in published.items():
                layers = saved.state[object_id].leave, saved.state[object_id].touch
                assert sum(a.partner_touched + a.partner_left for a in layers) >= count

    started = Counter(r.event_id for r in cell.reaches if r.state is ReachState.STARTED)
    print(f"\n{published.total()} published trials kept; {len(started)} reaches, none repeated")
    assert set(started.values()) == {1}
    assert len(started) >= 30
    said = Counter((outcome.event_id, outcome.reason == LATE_TAKE) for outcome in cell.outcomes)
    assert max(said.values()) == 1


def test_eight_hours_of_stamps_leave_memory_flat(graph):
    """Prints each hour's decision latency too, which is a timing and so not asserted."""
    world = World(graph, "day", partner_id="p1")
    world.step_ns = to_ns(0.8)
    processes = [psutil.Process(node.process.pid) for node in world.nodes.values()]
    megabytes, known = [], 0
    for hour in range(1, 9):
        latencies = []
        for trial in range(750):
            started = time.perf_counter()
            intention = world.show(f"object{trial % 12}", duration_s=3)
            latencies.append(time.perf_counter() - started)
            known += intention.synchrony >= 0
            world.touch(intention, Agent.SELF if trial % 2 else Agent.PARTNER)
            world.run(4.8)
            for heard in (world.windows, world.intentions, world.gamma):
                del heard[:-1]
        megabytes.append([process.memory_info().rss / 1e6 for process in processes])
        median, tail = np.percentile(latencies, [50, 99]) * 1e3
        print(f"\nhour {hour}: {np.round(megabytes[-1], 1)} MB, {median:.2f} ms, p99 {tail:.2f} ms")
    assert len(world.outcomes) >= 5999
    assert known >= 5900
    assert np.max(np.subtract(megabytes[-1], megabytes[0])) < 5
