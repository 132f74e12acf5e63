"""One controller process for two arms, whose trajectory controllers this process serves."""

import numpy as np
import pytest
import yaml
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool
from support.graph import Graph
from support.robot import CONFIG, PLACES, intention
from support.robot_cell import PATIENT

from hri_active_inference.control import topics
from hri_active_inference.control.simulated_arm import SimulatedTrajectoryController
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.robot.stand_in_servers import TrajectoryServer
from hri_active_inference.values import ReachState

SIDES, PERIOD_S = ("left", "right"), 0.02


class Pair:
    """Each arm is one joint, named after its side, and is taught the place of that name."""

    def __init__(self, graph):
        self.graph, self.reaches = graph, graph.values("reaches")
        self.arms = {side: SimulatedTrajectoryController([side], [0.0]) for side in SIDES}
        self.arms["right"].set_active(False)
        self._servers = [
            TrajectoryServer(graph.node, f"{side}_controller", arm, pytest.fail)
            for side, arm in self.arms.items()
        ]
        self._states = graph.publisher(topics.JOINT_STATES, JointState, wire.RELIABLE)
        self._gamma, self._send = graph.publisher("gamma"), graph.sender("intentions")
        graph.node.create_timer(PERIOD_S, self._tick)
        arms = {
            "arm_controllers": [f"/{side}_controller" for side in SIDES],
            "poses_files": [self._teach(side) for side in SIDES],
        }
        self.node = graph.start("controller", CONFIG | PATIENT | arms)
        graph.wait_heard(self.node, "reaches")
        graph.call("/controller/enable", SetBool, data=True)

    def _teach(self, side):
        place = {"position": list(PLACES[side].position), "path": [[0.5]]}
        file = self.graph.home / f"{side}.yaml"
        poses = {"version": 1, "joints": [side], "home": [0], "places": {side: place}}
        file.write_text(yaml.safe_dump(poses))
        return str(file)

    def _tick(self):
        for arm, server in zip(self.arms.values(), self._servers, strict=True):
            arm.measure(arm.update(PERIOD_S), np.zeros(1))
            server.publish(self.graph.now_ns())
        positions = [float(arm.position[0]) for arm in self.arms.values()]
        self._states.publish(JointState(name=SIDES, position=positions))
        self._gamma.publish(self._gamma.msg_type(data=0.5))

    def reach(self, event_id, side):
        """Return how the reach ends."""
        self._send(intention(self.graph.now_ns(), event_id, PLACES[side], duration_s=60))

        def endings():
            mine = (reach for reach in self.reaches if reach.event_id == event_id)
            return [reach for reach in mine if reach.state is not ReachState.STARTED]

        self.graph.wait(endings, f"the end of {event_id}")
        return endings()[0]


def test_an_inactive_arm_is_named_and_the_other_works_until_both_do():
    with Graph() as graph:
        pair = Pair(graph)
        why = "/right_controller is not active: it publishes no controller_state"
        graph.wait(lambda: graph.diagnostic(pair.node, "waits_for") == why, "the cause")
        assert graph.diagnostic(pair.node, "ready") == "False"
        assert pair.reach("first", "left").state is ReachState.COMPLETED
        refused = pair.reach("second", "right")
        assert (refused.state, refused.detail) == (ReachState.FAILED, why)

        pair.arms["right"].set_active(True)
        graph.wait_ready(pair.node)
        assert pair.reach("third", "right").state is ReachState.COMPLETED
