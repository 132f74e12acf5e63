import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from support.cli import refusal

from hri_active_inference.devices.checkup import check_gaze
from hri_active_inference.gaze import GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.messages import encode_gaze
from hri_active_inference.parameters.synchrony import SynchronyParameters
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Glance, Purpose

START_NS = to_ns(1000)


def gaze_at(stamps, *, frozen=False, invalid=0.0, size_deg=10):
    left = np.zeros(len(stamps)) if frozen else size_deg * np.sin(stamps % 10**12 / 1e8)
    direction = axes.from_angles(left, 0 * left)
    direction[stamps % to_ns(0.25) < invalid * to_ns(0.25)] = np.nan
    return GazeStream(stamps, direction)


def findings(rate_hz=120, age_s=0.01, silent_s=0.0, **faults):
    stamps = START_NS + np.arange(4 * rate_hz) * to_ns(1 / rate_hz)
    arrivals = stamps + to_ns(age_s)
    end_ns = int(arrivals[-1]) + to_ns(silent_s)
    return check_gaze("/gaze", gaze_at(stamps, **faults), arrivals, end_ns, SynchronyParameters())


@pytest.mark.parametrize(
    ("faults", "level", "text"),
    [
        ({}, "ok", "120 Hz, 0% invalid, 10 ms old"),
        ({"invalid": 0.16}, "ok", "14% invalid"),  # as a real Pro Eye
        ({"invalid": 0.39}, "warning", "37% of its samples are invalid"),
        ({"invalid": 1.0}, "fault", "100% of its samples are invalid"),
        ({"rate_hz": 10}, "warning", "low rate: 10.0 Hz"),
        ({"rate_hz": 5}, "fault", "low rate: 5.0 Hz"),
        ({"age_s": 30}, "fault", "clocks apart: its stamps are 30.00 s behind"),
        ({"age_s": -0.2}, "fault", "clocks apart: its stamps are 0.20 s ahead"),
        ({"age_s": 0.64}, "fault", "set gaze_allowance_s to 0.8"),
        ({"frozen": True}, "fault", "frozen: it repeated one direction for 4.0 s"),
        ({"size_deg": 0.006}, "fault", "start the `head` node"),
        ({"silent_s": 2}, "fault", "fell silent for 2.0 s"),
    ],
)
def test_each_fault_gives_one_finding_with_a_remedy(faults, level, text):
    (finding,) = findings(**faults)
    assert finding.level == level
    assert text in f"{finding.text} {finding.remedy}"
    assert bool(finding.remedy) == (level != "ok")


def test_gaze_is_not_missed_while_the_robot_looks_away():
    stamps = START_NS + np.arange(400) * to_ns(0.01)
    samples = gaze_at(stamps)
    samples.direction[100:350] = np.nan
    glance = Glance(START_NS + to_ns(1), Purpose.TABLE, hides_partner_ns=to_ns(2.5))
    levels = [
        check_gaze("/gaze", replace(samples), stamps, stamps[-1], SynchronyParameters(), glances)
        for glances in ([], [glance])
    ]
    assert [finding.level for (finding,) in levels] == ["fault", "ok"]


def test_a_bad_namespace_is_refused(graph):
    assert "is not a ROS namespace" in refusal("doctor", "--namespace", "my lab")


class Trackers:
    """Best-effort publishers, each with a rate, an age of its stamps, and faults."""

    def __init__(self, graph, trackers):
        from hri_active_inference.nodes.common import wire

        self._trackers, self._sent_ns = trackers, time.time_ns()
        self._publishers = {topic: graph.publisher(topic, qos=wire.SENSOR) for topic in trackers}
        graph.node.create_timer(0.02, self._send)

    def _send(self):
        since_ns, self._sent_ns = self._sent_ns, time.time_ns()
        for topic, (rate_hz, age_s, faults) in self._trackers.items():
            step_ns = to_ns(1 / rate_hz)
            stamps = np.arange(since_ns // step_ns + 1, self._sent_ns // step_ns + 1) * step_ns
            for message in encode_gaze(gaze_at(stamps - to_ns(age_s), **faults)):
                self._publishers[topic].publish(message)


def test_a_healthy_set_up_passes_and_the_six_faults_are_found_in_others(graph):
    from hri_active_inference.nodes.common import wire

    # The healthy pair's stamps are too old for the default allowance, but not for its own.
    settings = {"gaze_allowance_s": 1.4}
    nodes = [graph.start(name, settings, namespace="well") for name in ("synchrony", "inference")]
    for topic in ("/well/object_events", "/well/touches"):
        graph.publisher(topic)
    graph.publisher("/a/object_events", qos=wire.SENSOR)
    graph.subscribe("/a/object_events", print)
    trackers = {
        "/well/self/gaze": (60, 0.2, {}),
        "/well/partner/gaze": (60, 0.2, {}),
        "/a/self/gaze": (4, 0, {}),
        "/a/partner/gaze": (60, 0, {"invalid": 0.8}),
        "/b/self/gaze": (60, 30, {}),
        "/b/partner/gaze": (60, 0, {"frozen": True}),
    }
    Trackers(graph, trackers)
    graph.wait_active(*nodes)

    command = [sys.executable, "-m", "hri_active_inference.cli", "doctor", "--seconds", "2"]
    doctors = [
        subprocess.Popen([*command, "--namespace", name], stdout=subprocess.PIPE, text=True)
        for name in ("well", "a", "b", "c")
    ]
    graph.wait(lambda: all(doctor.poll() is not None for doctor in doctors), "the doctors")
    well, a, b, c = (doctor.communicate()[0] for doctor in doctors)
    assert [doctor.returncode for doctor in doctors] == [0, 1, 1, 1], well

    assert "ok      /well/self/gaze" in well
    assert "ok      /well/partner/gaze" in well
    assert "missing" not in well
    assert "fault   /a/self/gaze: low rate" in a
    assert "% of its samples are invalid" in a
    assert "fault   /a/object_events: QoS mismatch: /driver hears nothing from /driver" in a
    assert "fault   /b/self/gaze: clocks apart: its stamps are 30." in b
    assert "fault   /b/partner/gaze: frozen" in b
    assert "fault   /c/self/gaze: missing: nothing publishes it" in c
    assert "there is gaze on /a/partner/gaze" in c
