"""Inference, the controller and the simulated arm as processes, in real time."""

import itertools
from math import dist

import yaml
from action_msgs.msg import GoalStatusArray
from control_msgs.msg import JointTrajectoryControllerState, SpeedScalingFactor
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from hri_active_inference.control import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, ObjectEvent, Pose, ReachState
from support.robot import CONFIG, PLACES

NEAR, FAR = PLACES["left"], PLACES["right"]
NOWHERE = Pose("base_link", (0.35, 0.0, 0.0))
# The far place takes 20 s, so a slow test still finds the arm on its way.
_POSES = {
    "version": 1,
    "joints": ["a", "b"],
    "home": [0, 0],
    "places": {
        "near": {"position": list(NEAR.position), "path": [[0, 0.3]]},
        "far": {"position": list(FAR.position), "path": [[12, 0], [12, 12], [0, 12]]},
    },
}
# A busy machine must not trip the timeouts, nor a hang that is just long enough for the watchdog.
PATIENT = {
    "heartbeat_timeout_s": 4.0,
    "arm_timeout_s": 4.0,
    "arm_lag_s": 5.0,
    "trajectory_horizon_s": 3.0,
    "intention_age_s": 20.0,
    "give_way_min_s": 0.0,
    "give_way_max_s": 0.0,
}
_ids = itertools.count()


class Cell:
    def __init__(self, graph, **parameters):
        self.graph, self.nodes = graph, {}
        poses_file = graph.home / "poses.yaml"
        poses_file.write_text(yaml.safe_dump(_POSES))
        self.parameters = CONFIG | PATIENT | {"poses_file": str(poses_file)} | parameters
        self.send_event, self.send_touch = graph.sender("object_events"), graph.sender("touches")
        self.reaches, self.touches, self.intentions, self.outcomes = map(
            graph.values, ("reaches", "touches", "intentions", "outcomes")
        )
        self.goals = set()  # the ids of those that the arm has had
        status = f"joint_trajectory_controller/{topics.FOLLOW_TRAJECTORY}/_action/status"
        graph.subscribe(status, self._on_goals, GoalStatusArray, wire.NEWEST)
        self.joint_states = graph.collect(topics.JOINT_STATES, JointState, 100)

    def set_slider(self, factor):
        """Return once the arm's controller reports it."""
        graph, name = self.graph, "joint_trajectory_controller/"
        states = graph.collect(name + topics.CONTROLLER_STATE, JointTrajectoryControllerState, 1)
        slider = graph.publisher(name + topics.SPEED_SCALING, SpeedScalingFactor, wire.NEWEST)
        slider.publish(SpeedScalingFactor(factor=factor))
        graph.wait(lambda: states and states[-1].speed_scaling_factor == factor, "the slider")

    def _on_goals(self, message):
        self.goals |= {bytes(status.goal_info.goal_id.uuid) for status in message.status_list}

    def bring_up(self, *, enable=True):
        """Start whatever is not running."""
        graph, nodes = self.graph, self.nodes
        missing = [
            name
            for name in ("inference", "controller", "simulated_arm")
            if nodes.get(name) not in graph.running
        ]
        for name in missing:
            nodes[name] = graph.start(name, self.parameters)
        graph.wait_active(*nodes.values())
        if missing:
            for name in ("inference", "controller"):
                graph.forget_status(nodes[name])
            graph.wait_heard(nodes["inference"], "intentions", "outcomes", by=2)
            graph.wait_heard(nodes["controller"], "reaches", by=2)
            graph.wait_heard(nodes["controller"], "touches", by=3)
        graph.wait_ready(nodes["controller"])
        if enable:
            self.enable(True)

    def enable(self, on):
        assert self.graph.call("/controller/enable", SetBool, data=on).success

    def show(self, pose, duration_s=10.0):
        """Present a new object that the robot takes for its own, and return the TOUCH."""
        name = f"e{next(_ids)}"
        self.send_event(ObjectEvent(self.graph.now_ns(), name, name, to_ns(duration_s), pose, 0.9))
        decision = self.first(self.intentions, name)
        assert decision.action is Action.TOUCH
        return decision

    def set_off(self):
        """Return a TOUCH once the arm is on its long way to that object."""
        decision = self.show(FAR)
        assert self.first(self.reaches, decision.event_id).state is ReachState.STARTED
        self.joint_states.clear()
        self.graph.wait(lambda: self.joint_states and self.velocity[0] > 0.1, "the arm to move")
        return decision

    def first(self, heard, event_id, wanted=lambda value: True):
        def found():
            return next((v for v in heard if v.event_id == event_id and wanted(v)), None)

        self.graph.wait(found, f"news of {event_id}")
        return found()

    def ending(self, decision):
        return self.first(self.reaches, decision.event_id, lambda r: r.state != ReachState.STARTED)

    @property
    def velocity(self):
        return self.joint_states[-1].velocity

    @property
    def from_home(self):
        return dist(self.joint_states[-1].position, _POSES["home"])

    def wait_still(self):
        self.joint_states.clear()
        self.graph.wait(lambda: self.joint_states and not any(self.velocity), "the arm to rest")

    def wait_home(self):
        self.wait_still()
        self.graph.wait(
            lambda: self.from_home < 0.02 and not any(self.velocity), "the arm's return"
        )
