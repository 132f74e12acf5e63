"""From publishing the partner's touch to receiving the arm's stop command, in another process.

Inference, the controller, the simulated arm and synchrony on two simulated gaze streams all run,
and beliefs are saved after each trial.
"""

import random
import time
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

from benchmarks.timing import Row, duration
from hri_active_inference.control import topics
from hri_active_inference.control.drives import STOP_S
from hri_active_inference.control.poses import load_poses
from hri_active_inference.messages import encode, nanoseconds
from hri_active_inference.parameters import load_config
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

REACHES = 200
TARGET_S = 0.02
_NODES = ("inference", "controller", "simulated_arm", "synchrony", "person")
_SETTINGS = {
    "partner_id": "benchmark",
    "person_reports": "hand",  # which nothing reads, so the only touches are those timed
    "publish_self_gaze": True,
    "give_way_min_s": 0.0,
    "give_way_max_s": 0.0,
    # Nothing but the touch may stop the arm.
    "partner_timeout_s": 600.0,
    "heartbeat_timeout_s": 10.0,
    "arm_timeout_s": 10.0,
}


def stop_latencies_s(controller_remap: dict[str, str]) -> list[float]:
    from std_srvs.srv import SetBool
    from trajectory_msgs.msg import JointTrajectory

    from hri_active_inference.nodes.common import wire
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    from .nodes_speed import wait_for_synchrony

    place = Pose("base_link", load_poses("simulated").places["far_left"].position)
    config = load_config(CONFIG_DIR / "simulated_arm.yaml") | _SETTINGS
    started: list[str] = []
    stopped_s: list[float] = []
    touched_s: list[float] = []

    def on_command(command: Any) -> None:
        is_stop = nanoseconds(command.points[0].time_from_start) == to_ns(STOP_S)
        if is_stop and len(stopped_s) < len(touched_s):
            stopped_s.append(time.perf_counter())

    with PrivateGraph() as graph:
        events, touches = graph.publisher("object_events"), graph.publisher("touches")
        graph.subscribe(topics.TRAJECTORY, on_command, JointTrajectory, wire.RELIABLE)
        graph.subscribe("reaches", lambda m: m.state == m.STARTED and started.append(m.event_id))
        nodes = {
            name: graph.start(name, config, remap=controller_remap if name == "controller" else {})
            for name in _NODES
        }
        graph.wait_active(*nodes.values())
        graph.wait_ready(nodes["controller"])
        wait_for_synchrony(graph)
        graph.call("/controller/enable", SetBool, data=True)
        pause = random.Random(0)
        for name in map(str, range(REACHES)):
            events.publish(encode(ObjectEvent(time.time_ns(), name, name, to_ns(5), place, 1)))
            graph.wait(lambda: len(started) > len(touched_s), "the reach")
            time.sleep(pause.uniform(0, 0.04))  # at any phase of the nodes' timers
            touch = encode(Touch(time.time_ns(), name, Agent.PARTNER))
            touched_s.append(time.perf_counter())
            touches.publish(touch)
            graph.wait(lambda: len(stopped_s) == len(touched_s), "the stop")
    return [stop - touch for touch, stop in zip(touched_s, stopped_s, strict=True)]


def rows() -> Iterator[Row]:
    if find_spec("rclpy") is None:
        return
    for path, remap in (("", {}), (", by WITHDRAW alone", {"touches": "unheard"})):
        median_s, worst_s = np.percentile(stop_latencies_s(remap), [50, 99])
        yield Row(
            f"partner's touch to the arm's stop{path}, 99th percentile of {REACHES}",
            f"{duration(worst_s)} (median {duration(median_s)})",
            f"{duration(TARGET_S)} allowed",
            worst_s / TARGET_S,
            at_most=1,
        )
