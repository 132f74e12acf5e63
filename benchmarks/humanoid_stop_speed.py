"""How soon the simulated humanoid's arm is at rest after a node is killed in the middle of a reach.

The time is that until the arm's goal has ended, by the wall clock, and then the simulated time in
which the arm brakes. The timeouts that notice a node's death are the defaults.
"""

import signal
import time
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import count

import numpy as np

from benchmarks.timing import Row, duration
from hri_active_inference.control import topics
from hri_active_inference.control.kinematics.urdf import OWN_ROBOT
from hri_active_inference.errors import HriError
from hri_active_inference.messages import encode
from hri_active_inference.messages.topics import SENSING
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import ObjectEvent, Pose, ReachState

REST_S = 0.5
_NODES = ("scene", "inference", "controller")
_ACTION = f"/arm_left_controller/{topics.FOLLOW_TRAJECTORY}"
_PLACE = Pose("base_link", (0.45, 0.1, 0.05))
_FAST_RAD_S, _STILL_RAD_S = 1.0, 0.02
# A busy machine holds the simulator up, which must not be what stops the arm.
_SETTINGS = {"offers": "none", "arm_timeout_s": 10.0, "arm_lag_s": 10.0, "keep_away": False}


class _Cell:
    def __init__(self, graph):
        from action_msgs.msg import GoalStatusArray
        from sensor_msgs.msg import JointState

        from hri_active_inference.nodes.common import wire
        from hri_active_inference.simulation.humanoid.layout import robot_config
        from hri_active_inference.simulation.humanoid.topics import NODE

        self._graph, self._config = graph, robot_config(OWN_ROBOT, {}) | _SETTINGS
        self._nodes = {name: graph.start(name, self._config) for name in (NODE, *_NODES)}
        self._speeds, self._reaches, self._has_goal, self._names = [0.0], {}, False, count()
        self._events = graph.publisher("object_events")
        graph.subscribe(topics.JOINT_STATES, self._on_joints, JointState, wire.RELIABLE)
        graph.subscribe(f"{_ACTION}/_action/status", self._on_goals, GoalStatusArray, wire.RELIABLE)
        graph.subscribe_values("reaches", lambda r: self._reaches.update({r.event_id: r.state}))

    def rest_after_killing_s(self, name):
        from hri_active_inference.simulation.humanoid.world import STEP_S

        graph = self._graph
        self._bring_up()
        if not any(self._set_off() for _ in range(10)):
            raise HriError(f"no reach got up to speed:\n{self._nodes['controller'].log}")
        node, killed_s = self._nodes[name], time.perf_counter()
        graph.running.remove(node)  # or its end would end the wait
        node.process.send_signal(signal.SIGKILL)
        graph.wait(lambda: not self._has_goal, "the end of the goal")
        waited_s, self._speeds = time.perf_counter() - killed_s, self._speeds[-1:]
        graph.wait(lambda: self._speeds[-1] < _STILL_RAD_S, "the arm to rest")
        node.process.wait()
        return waited_s + STEP_S * len(self._speeds)

    def _bring_up(self):
        from std_srvs.srv import SetBool

        graph, nodes = self._graph, self._nodes
        for name in [name for name, node in nodes.items() if node not in graph.running]:
            nodes[name] = graph.start(name, self._config)
        graph.wait_active(*nodes.values())
        graph.wait_heard(nodes["scene"], SENSING, by=2)  # or its silence would tell nothing
        graph.forget_status(nodes["controller"])
        graph.wait_ready(nodes["scene"], nodes["controller"])
        graph.call("/controller/enable", SetBool, data=True)

    def _set_off(self):
        """Show an object, and return whether the arm is now on its way there at speed."""
        name, until_s = str(next(self._names)), time.monotonic() + 10

        def is_under_way():
            is_started = self._reaches.get(name) is ReachState.STARTED
            return is_started and self._has_goal and self._speeds[-1] > _FAST_RAD_S

        self._events.publish(encode(ObjectEvent(time.time_ns(), name, name, to_ns(8), _PLACE, 1)))
        self._graph.wait(lambda: is_under_way() or time.monotonic() > until_s, "the reach")
        return is_under_way()

    def _on_joints(self, message):
        given = zip(message.name, message.velocity, strict=True)
        self._speeds.append(np.abs([speed for name, speed in given if "left" in name]).max())

    def _on_goals(self, message):
        self._has_goal = any(
            goal.status in (goal.STATUS_ACCEPTED, goal.STATUS_EXECUTING)
            for goal in message.status_list
        )


def rows() -> Iterator[Row]:
    if not (find_spec("rclpy") and find_spec("mujoco")):
        return
    from hri_active_inference.nodes.tools.private_graph import PrivateGraph

    with PrivateGraph() as graph:
        cell = _Cell(graph)
        for name in _NODES:
            rest_s = cell.rest_after_killing_s(name)
            yield Row(
                f"the simulated humanoid's arm at rest after the {name} node is killed",
                duration(rest_s),
                f"{duration(REST_S)} allowed",
                rest_s / REST_S,
                at_most=1,
            )
