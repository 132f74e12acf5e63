"""The controller with a stand-in for MoveIt Servo, on a simulated clock that then jumps."""

import time
from math import dist

import numpy as np
import pytest
from support.graph import Graph
from support.robot import CONFIG, PLACES, intention

from hri_active_inference.control import topics
from hri_active_inference.messages import decode_pose, nanoseconds
from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import ReachState

HOME, DOWNWARD = [0.45, 0.0, 0.2], (1.0, 0.0, 0.0, 0.0)
STEP_S, STALE_NS, TOP_SPEED = 0.02, to_ns(0.1), 1.0
TO_FLANGE = np.array([0, 0, 0.09])  # from the hand to the link that Servo moves


class Servo:
    """Heads for the newest pose while its stamp is current, and reports the hand on TF."""

    def __init__(self, graph):
        self.graph, self.now_ns, self._stepped_s = graph, to_ns(1000), 0.0
        self.hand, self.path = np.array(HOME), []
        kind = wire.message_class
        self.poses = graph.collect(topics.SERVO_POSE, kind("geometry_msgs/msg/PoseStamped"))
        self._tf = graph.publisher("/tf", kind("tf2_msgs/msg/TFMessage"), wire.RELIABLE)
        self._clock = graph.publisher("/clock", kind("rosgraph_msgs/msg/Clock"), wire.RELIABLE)
        self._gamma, self._send = graph.publisher("gamma"), graph.sender("intentions")
        self.status = kind("moveit_msgs/msg/ServoStatus")()
        self._status = graph.publisher("servo_node/status", type(self.status), wire.RELIABLE)
        self.reaches = graph.values("reaches")
        patient = {"heartbeat_timeout_s": 10, "arm_timeout_s": 10, "arm_lag_s": 10}
        servo = {"arm_interface": "servo", "hand_home": HOME, "hand_speed": 0.5}
        servo["servo_frame"] = "flange"
        self.node = graph.start(
            "controller", CONFIG | patient | servo | {"use_sim_time": True, "intention_age_s": 20}
        )
        graph.wait_heard(self.node, "reaches")
        self.run_until(lambda: graph.diagnostic(self.node, "ready") == "True")
        graph.call("/controller/enable", kind("std_srvs/srv/SetBool"), data=True)

    def reach(self, event_id):
        self._send(intention(self.now_ns, event_id, PLACES["left"], duration_s=60))

    def run_until(self, done):
        def stepped():
            if time.monotonic() - self._stepped_s > STEP_S / 2:
                self._stepped_s = time.monotonic()
                self._step()
            return done()

        self.graph.wait(stepped, "the hand")

    def _step(self):
        self.now_ns += to_ns(STEP_S)
        if self.poses and self.now_ns - nanoseconds(self.poses[-1].header.stamp) < STALE_NS:
            gap = decode_pose("", self.poses[-1].pose).position - (self.hand + TO_FLANGE)
            self.hand = self.hand + gap / max(1, np.linalg.norm(gap) / (TOP_SPEED * STEP_S))
        self.path.append(self.hand)
        links = [self._link("tool0", self.hand), self._link("flange", self.hand + TO_FLANGE)]
        self._clock.publish(self._clock.msg_type(clock=wire.time(self.now_ns)))
        self._tf.publish(self._tf.msg_type(transforms=links))
        self._gamma.publish(self._gamma.msg_type(data=0.5))
        self._status.publish(self.status)

    def _link(self, frame, position):
        link = wire.message_class("geometry_msgs/msg/TransformStamped")(
            header=wire.header(self.now_ns, "base_link"), child_frame_id=frame
        )
        at, turn = link.transform.translation, link.transform.rotation
        (at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w) = position.tolist(), DOWNWARD
        return link


@pytest.fixture(scope="module")
def servo():
    with Graph() as graph:
        yield Servo(graph)


def test_the_hand_goes_over_down_and_back_without_turning(servo):
    servo.reach("whole")
    servo.run_until(lambda: len(servo.reaches) == 2 and dist(servo.hand, HOME) < 0.01)
    assert [reach.state for reach in servo.reaches] == [ReachState.STARTED, ReachState.COMPLETED]
    low = [point for point in servo.path if point[2] < HOME[2] - 0.02]
    assert min(point[2] for point in low) == pytest.approx(0.06, abs=0.01)
    assert max(dist(point[:2], PLACES["left"].position[:2]) for point in low) < 0.02
    sent = {decode_pose(pose.header.frame_id, pose.pose) for pose in servo.poses}
    assert {(pose.frame_id, pose.orientation) for pose in sent} == {("base_link", DOWNWARD)}


@pytest.mark.parametrize("jump_s", [-500, 500])
def test_a_clock_jump_sends_the_hand_home(servo, jump_s):
    servo.reaches.clear()
    servo.reach(str(jump_s))
    servo.run_until(lambda: servo.reaches and dist(servo.hand, HOME) > 0.03)
    servo.now_ns += to_ns(jump_s)
    servo.run_until(lambda: len(servo.reaches) == 2 and dist(servo.hand, HOME) < 0.011)
    ending = servo.reaches[-1]
    assert (ending.state, ending.detail) == (ReachState.ABORTED, "the clock jumped")


def test_servos_halt_fails_the_reach_in_its_own_words(servo):
    servo.reaches.clear()
    servo.status.code, servo.status.message = servo.status.HALT_FOR_COLLISION, "Collision detected"
    servo.reach("halted")
    servo.run_until(lambda: len(servo.reaches) == 2)
    servo.status = type(servo.status)()
    assert servo.reaches[-1].detail.endswith("Servo says: Collision detected")
