"""How soon the arm is told to stop: after the partner's touch, and after a node is killed.

Inference, the controller and synchrony on two simulated gaze streams all run, and beliefs are saved
after each trial. The simulated arm runs in this process, and notes when its goal is cancelled.
"""

import random
import signal
import time
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np

from benchmarks.timing import Row, duration
from hri_active_inference.control import topics
from hri_active_inference.control.goals import Goal
from hri_active_inference.control.poses import load_poses
from hri_active_inference.control.simulated_arm import SimulatedTrajectoryController
from hri_active_inference.messages import encode
from hri_active_inference.parameters import load_config
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Agent, ObjectEvent, Pose, Touch

REACHES = 200
TARGET_S, REST_S = 0.02, 0.5
SLIDERS = (1.0, 0.5, 0.1)
_POSES = load_poses("simulated")
_PLACE = Pose("base_link", _POSES.places["far_left"].position)
_PERIOD_S = 0.02
_SETTINGS = {
    "partner_id": "benchmark",
    "person_reports": "hand",  # which no sensor reads, so the only touches are those timed
    "keep_away": False,
    "touch_source": "button",
    "publish_self_gaze": True,
    "give_way_min_s": 0.0,
    "give_way_max_s": 0.0,
    "partner_timeout_s": 600.0,
    "arm_timeout_s": 10.0,
}
# Nothing but the touch may stop the arm.
_PATIENT = {"heartbeat_timeout_s": 10.0, "trajectory_horizon_s": 10.0, "arm_lag_s": 10.0}


class _Arm(SimulatedTrajectoryController):
    cancelled_s: float | None = None

    def cancel(self, goal: Goal | None = None) -> None:
        self.cancelled_s = self.cancelled_s or time.perf_counter()
        super().cancel(goal)


class _Cell:
    def __init__(self, graph: Any, settings: dict[str, Any], remap: dict[str, str]) -> None:
        from sensor_msgs.msg import JointState
        from std_msgs.msg import Bool

        from hri_active_inference.nodes.common import wire
        from hri_active_inference.nodes.robot.stand_in_servers import TrajectoryServer

        self.graph, self._remap, self.nodes, self._shown = graph, remap, {}, 0
        self._config = load_config(CONFIG_DIR / "simulated_arm.yaml") | _SETTINGS | settings
        self.arm = arm = _Arm(_POSES.joints, _POSES.home)
        server = TrajectoryServer(graph.node, "joint_trajectory_controller", arm, print)
        states = graph.publisher(topics.JOINT_STATES, JointState, wire.RELIABLE)
        graph.publisher(topics.BUTTON, Bool, wire.RELIABLE)
        self._events = graph.publisher("object_events")

        def tick() -> None:
            position = arm.update(_PERIOD_S)
            arm.measure(position, (position - arm.position) / _PERIOD_S)
            states.publish(JointState(name=arm.joints, position=position.tolist()))
            server.publish(time.time_ns())

        graph.node.create_timer(_PERIOD_S, tick)

    def bring_up(self, names: Sequence[str]) -> None:
        from std_srvs.srv import SetBool

        from .nodes_speed import wait_for_synchrony

        graph = self.graph
        for name in names:
            if self.nodes.get(name) not in graph.running:
                remap = self._remap if name == "controller" else {}
                self.nodes[name] = graph.start(name, self._config, remap=remap)
        graph.wait_active(*self.nodes.values())
        graph.forget_status(self.nodes["controller"])
        graph.wait_ready(self.nodes["controller"])
        wait_for_synchrony(graph)
        graph.call("/controller/enable", SetBool, data=True)

    def set_off(self) -> str:
        """Show an object, and return its event's id once the arm is on its way out."""
        self._shown += 1
        name, arm = str(self._shown), self.arm
        self._events.publish(encode(ObjectEvent(time.time_ns(), name, name, to_ns(30), _PLACE, 1)))
        self.graph.wait(lambda: arm.velocity[0] > 0, "the reach")
        arm.cancelled_s = None
        return name

    def stopped_after_s(self, since_s: float) -> float:
        arm = self.arm
        self.graph.wait(lambda: arm.cancelled_s and not arm.velocity.any(), "the stop")
        return arm.cancelled_s - since_s


def stop_latencies_s(controller_remap: dict[str, str]) -> Iterator[float]:
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    with PrivateGraph() as graph:
        cell, touches = _Cell(graph, _PATIENT, controller_remap), graph.publisher("touches")
        cell.bring_up(("inference", "controller", "synchrony", "person"))
        pause = random.Random(0)
        for _ in range(REACHES):
            name = cell.set_off()
            time.sleep(pause.uniform(0, 0.04))  # at any phase of the nodes' timers
            touch, touched_s = (
                encode(Touch(time.time_ns(), name, Agent.PARTNER)),
                time.perf_counter(),
            )
            touches.publish(touch)
            yield cell.stopped_after_s(touched_s)


def rests_s() -> Iterator[tuple[str, float]]:
    """With the default timeouts, the longest wait for the stop at any of the sliders."""
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    faults = [("controller", signal.SIGSTOP, "hangs")]
    faults += [(name, signal.SIGKILL, "is killed") for name in ("controller", "inference", "scene")]
    with PrivateGraph() as graph:
        cell = _Cell(graph, {"joint_speed": 0.5}, {})
        for name, how, told in faults:
            waits_s = []
            for cell.arm.speed_scaling in SLIDERS:
                cell.bring_up(("inference", "controller", "synchrony", "person", "scene"))
                cell.set_off()
                node, failed_s = cell.nodes[name], time.perf_counter()
                graph.running.remove(node)  # or its end would end the wait
                node.process.send_signal(how)
                try:
                    waits_s.append(cell.stopped_after_s(failed_s))
                finally:
                    graph.running.append(node)
                    graph.stop(node, signal.SIGKILL)
            yield f"the {name} node {told}", max(waits_s)


def rows() -> Iterator[Row]:
    if find_spec("rclpy") is None:
        return
    for path, remap in (("", {}), (", by WITHDRAW alone", {"touches": "unheard"})):
        median_s, worst_s = np.percentile(list(stop_latencies_s(remap)), [50, 99])
        yield Row(
            f"partner's touch to the arm's stop{path}, 99th percentile of {REACHES}",
            f"{duration(worst_s)} (median {duration(median_s)})",
            f"{duration(TARGET_S)} allowed",
            worst_s / TARGET_S,
            at_most=1,
        )
    for fault, wait_s in rests_s():
        yield Row(
            f"the arm's stop after {fault}",
            duration(wait_s),
            f"{duration(REST_S)} allowed",
            wait_s / REST_S,
            at_most=1,
        )
