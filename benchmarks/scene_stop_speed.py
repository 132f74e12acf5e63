"""From publishing the hand's point that makes a claim, to hearing that the arm was told to stop.

The scene, inference, the controller and the simulated arm are processes, and the arm's own report
of the cancelled goal ends the time. The controller hears no hands, so only the claim can stop it.
"""

import random
import time
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np

from hri_active_inference.control import topics
from hri_active_inference.control.poses import load_poses
from hri_active_inference.messages import encode
from hri_active_inference.parameters import load_config
from hri_active_inference.resources import CONFIG_DIR
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import ObjectEvent, Pose

from .timing import Row, duration

REACHES = 100
TARGET_S = 0.02
_HAND_PERIOD_S = 1 / 60
_REST = (1.0, 0.0, 0.2)
_NODES = ("scene", "inference", "controller", "simulated_arm")
_SETTINGS = {
    "offers": "none",
    "give_way_min_s": 0.0,
    "give_way_max_s": 0.0,
    # Nothing but the claim may stop the arm.
    "hand_timeout_s": 10.0,
    "heartbeat_timeout_s": 10.0,
    "arm_timeout_s": 10.0,
    "arm_lag_s": 10.0,
    "trajectory_horizon_s": 10.0,
    "intention_age_s": 10.0,
}


def latencies_s(reaches: int = REACHES) -> list[float]:
    from action_msgs.msg import GoalStatus, GoalStatusArray
    from geometry_msgs.msg import PointStamped
    from std_srvs.srv import SetBool

    from hri_active_inference.nodes.common import wire
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    x, y, z = load_poses("simulated").places["far_left"].position
    config, chance = load_config(CONFIG_DIR / "simulated_arm.yaml") | _SETTINGS, random.Random(0)
    cancelled_s: dict[bytes, float] = {}
    running: set[bytes] = set()
    started: list[str] = []
    latencies = []

    def on_goals(goals: Any) -> None:
        running.clear()
        for goal in goals.status_list:
            name = bytes(goal.goal_info.goal_id.uuid)
            if goal.status in (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING):
                running.add(name)
            elif goal.status in (GoalStatus.STATUS_CANCELING, GoalStatus.STATUS_CANCELED):
                cancelled_s.setdefault(name, time.perf_counter())

    with PrivateGraph() as graph:
        events, hand = graph.publisher("object_events"), graph.publisher(topics.HAND, PointStamped)
        status = f"joint_trajectory_controller/{topics.FOLLOW_TRAJECTORY}/_action/status"
        graph.subscribe(status, on_goals, GoalStatusArray, wire.NEWEST)
        graph.subscribe("reaches", lambda m: m.state == m.STARTED and started.append(m.event_id))

        def put_hand(place: tuple[float, float, float]) -> float:
            point = wire.pose(Pose("", (place[0], place[1], chance.gauss(place[2], 1e-3)))).position
            message = PointStamped(header=wire.header(time.time_ns(), "base_link"), point=point)
            sent_s = time.perf_counter()
            hand.publish(message)
            return sent_s

        def rest(seconds: float, until: Callable[[], object] = lambda: True) -> None:
            end_s, sent_s = time.perf_counter() + seconds, [0.0]

            def is_over() -> bool:
                if time.perf_counter() - sent_s[0] > _HAND_PERIOD_S:
                    sent_s[0] = put_hand(_REST)
                return time.perf_counter() > end_s and bool(until())

            graph.wait(is_over, "the arm")

        def time_claim(name: str) -> float:
            event = ObjectEvent(
                time.time_ns(), name, name, to_ns(3), Pose("base_link", (x, y, z)), 1
            )
            events.publish(encode(event))
            rest(0, until=lambda: name in started and running)
            rest(chance.uniform(0, 0.04))  # at any phase of the nodes' timers
            earlier = len(cancelled_s)
            sent_s = put_hand((x, y, z + 0.13))
            graph.wait(lambda: len(cancelled_s) > earlier, "the stop")
            return list(cancelled_s.values())[earlier] - sent_s

        deaf = {topics.HAND: "unheard"}
        nodes = [graph.start(n, config, remap=deaf if n == "controller" else {}) for n in _NODES]
        graph.wait_active(*nodes)
        rest(2, until=lambda: all(graph.status(node).ready for node in nodes))
        graph.call("/controller/enable", SetBool, data=True)
        for name in map(str, range(reaches)):
            latencies.append(time_claim(name))
            rest(0.4, until=lambda: not running)
    return latencies


def rows() -> Iterator[Row]:
    if find_spec("rclpy") is None:
        return
    median_s, worst_s = np.percentile(latencies_s(), [50, 95])
    yield Row(
        f"hand's point that makes a claim to the arm's stop, 95th percentile of {REACHES}",
        f"{duration(worst_s)} (median {duration(median_s)})",
        f"{duration(TARGET_S)} allowed",
        worst_s / TARGET_S,
        at_most=1,
    )
