"""The scene node beside the real inference node and recorder, on a clock that the test moves."""

import signal

import numpy as np
import pytest
from support.graph import Graph
from support.recorded_run import RecordedRun
from support.robot import CONFIG
from support.table import CUP, EYES, REST, at
from support.urdfs import config_of, load_urdf

from hri_active_inference.control import topics
from hri_active_inference.control.kinematics.urdf import OWN_ROBOT
from hri_active_inference.gaze import GazeAxes, GazeStream
from hri_active_inference.geometry import axes
from hri_active_inference.nodes.common import wire
from hri_active_inference.values import Action, Agent, ObjectState, Pose

SETTINGS = {
    "partner_id": "p01",
    "hand_timeout_s": 1.5,
    "offer_s": 3.0,
    "arm_count": 3,
    "class_priors": ["cup=0.9", "saw=0.1", "pen=0.9"],
    **{name: CONFIG[name] for name in ("workspace_min", "workspace_max")},
}
CAMERA = "camera_optical_frame"
HEIGHT_M = 0.8  # the camera looks straight down from above the middle of the table


def message(name, **fields):
    return wire.message_class(name)(**fields)


class Table(RecordedRun):
    def __init__(self, graph):
        self.things, self.hand, self.looks_at, self.has_scene = {}, np.array(REST), at(0.0), False
        self.random, self.camera_turn = np.random.default_rng(0), axes.about_axis(0, np.pi)
        super().__init__(graph, "table", **SETTINGS)
        for publisher in list(graph.node.publishers):
            if publisher.topic_name == "/table/touches":  # it would stand in for a dead scene node
                graph.node.destroy_publisher(publisher)
        self.beats, self.claims, self.looks, self.trust, self.objects, self.events = (
            graph.values(f"/table/{name}")
            for name in (
                "touch_sensing",
                "claims",
                "looks",
                "gaze_trust",
                "objects",
                "object_events",
            )
        )
        self._hand, self._detections, self._tf = (
            graph.publisher(topic, wire.message_class(kind))
            for topic, kind in (
                (f"/table/{topics.HAND}", "geometry_msgs/msg/PointStamped"),
                (f"/table/{topics.DETECTIONS}", "vision_msgs/msg/Detection3DArray"),
                ("/tf", "tf2_msgs/msg/TFMessage"),
            )
        )
        self.start_scene()

    def start_scene(self):
        self.start("scene")
        outputs = ("claims", "looks", "gaze_trust", "object_events", "touch_sensing")
        self.graph.wait_heard(self.nodes["scene"], *(f"/table/{name}" for name in outputs), by=2)
        self.has_scene = True
        for _ in range(100):
            self.live(0.1)
            if self.graph.diagnostic(self.nodes["scene"], "watching") == "True":
                return
            self.graph.spin_for(0.05)
        pytest.fail(self.nodes["scene"].log)

    def live(self, seconds, hand_to=None, carrying=None):
        start, steps = self.hand, round(seconds / 0.1)
        for step in range(1, steps + 1):
            if hand_to:
                self.hand = start + (1 - np.cos(np.pi * step / steps)) / 2 * (hand_to - start)
            if carrying:
                self.things[carrying] = tuple(self.hand)
            self._sense()
            self.run(0.1, partner=self._rays)

    def _window_is_current(self):
        beats = [beat for beat in getattr(self, "beats", [])[-5:] if beat.valid_for_ns]
        is_current = not self.has_scene or (beats and self.now_ns - beats[-1].stamp_ns <= 2e8)
        return is_current and super()._window_is_current()

    def _rays(self, stamps):
        direction = self.random.normal(np.subtract(self.looks_at, EYES), 0.003, (len(stamps), 3))
        origin = np.tile(EYES, (len(stamps), 1))
        return GazeStream(
            stamps, axes.unit(direction), origin, frame_id="base_link", axes=GazeAxes.FRAME
        )

    def _sense(self):
        link = message(
            "geometry_msgs/msg/TransformStamped",
            header=wire.header(self.now_ns, "base_link"),
            child_frame_id=CAMERA,
        )
        link.transform.translation.x, link.transform.translation.z = 0.5, HEIGHT_M
        link.transform.rotation = wire.pose(Pose(orientation=self.camera_turn)).orientation
        self._tf.publish(self._tf.msg_type(transforms=[link]))
        point = wire.pose(Pose("", self.random.normal(self.hand, 0.001))).position
        self._hand.publish(
            self._hand.msg_type(header=wire.header(self.now_ns, "base_link"), point=point)
        )
        frame = self._detections.msg_type(header=wire.header(self.now_ns, CAMERA))
        for name, place in self.things.items():
            seen = axes.rotate(
                axes.invert(self.camera_turn), np.subtract(place, (0.5, 0, HEIGHT_M))
            )
            if np.hypot(*seen[:2]) < seen[2]:
                detection = message("vision_msgs/msg/Detection3D")
                box, result = detection.bbox, message("vision_msgs/msg/ObjectHypothesisWithPose")
                box.center, (box.size.x, box.size.y, box.size.z) = wire.pose(Pose("", seen)), CUP
                result.hypothesis.class_id, result.hypothesis.score = name, 0.9
                detection.results.append(result)
                frame.detections.append(detection)
        self._detections.publish(frame)

    def take(self, name):
        self.looks_at = place = self.things[name]
        self.live(0.4)
        self.live(0.8, hand_to=place)
        self.live(0.2)
        self.live(0.6, hand_to=REST, carrying=name)
        del self.things[name]

    def said(self, object_id):
        return [(i.action, i.reason) for i in self.intentions if i.object_id == object_id]

    def listed(self):
        self.objects.clear()
        self.graph.wait(lambda: len(self.objects) > 1, "the objects")
        return {each.instance_id: each.state for each in self.objects[-1].objects}


@pytest.fixture(scope="module")
def table():
    with Graph() as graph:
        yield Table(graph)


def test_a_run_with_claims_and_looks_is_evaluated_as_it_went_live(table, tmp_path):
    table.record(tmp_path / "bag")
    table.things = {"cup": at(0.2), "saw": at(-0.2), "pen": at(0.0, x=0.35)}
    table.looks_at = at(-0.2)
    table.live(1.0)
    del table.things["pen"]
    table.take("cup")
    table.live(5.2)
    table.things.clear()
    table.live(1.5)
    table.has_scene = False  # `finish` feeds it nothing
    table.finish()
    offline, _ = table.assert_evaluate_agrees()
    assert table.said("cup") == [(Action.TOUCH, "prior"), (Action.WITHDRAW, "claimed")]
    assert table.said("pen") == [(Action.TOUCH, "prior"), (Action.WITHDRAW, "object_gone")]
    assert {"object_gone", "touched", "partner_busy"} <= set(offline.outcome_reason)
    assert {"cup", "saw"} <= {look.object_id for look in table.looks if look.who is Agent.PARTNER}
    assert [update.partner_id for update in table.trust] == ["p01"]


def test_objects_last_while_tf_says_that_the_camera_looks_away(table):
    table.things, table.has_scene, down = {"saw": at(0.1)}, True, table.camera_turn
    table.live(1.0)
    before = {name for name, state in table.listed().items() if state is ObjectState.IN_VIEW}
    table.camera_turn = axes.about_axis(0, np.pi / 2)
    table.live(3.2)
    assert table.listed() == dict.fromkeys(before, ObjectState.HIDDEN) != {}
    table.camera_turn, table.things = down, {}
    table.live(0.5)


@pytest.mark.parametrize(
    "how", [signal.SIGSTOP, signal.SIGINT, signal.SIGKILL], ids=lambda s: s.name
)
def test_without_the_scene_node_nothing_is_reached_for_or_learned(table, how):
    graph, node, place = table.graph, table.nodes["scene"], Pose("base_link", at(0.2))
    table.live(0.5, hand_to=REST)
    under_way = table.show(f"before {how}", duration_s=2, pose=place, prior=0.9)
    assert under_way.action is Action.TOUCH
    errors = int(graph.diagnostic(table.nodes["inference"], "count touches_unsensed") or 0)
    if how is signal.SIGSTOP:
        node.process.send_signal(how)
    else:
        graph.stop(node, how)
    table.has_scene = False
    table.live(1.2, hand_to=place.position)
    assert table.withdrawal(under_way).reason in ("touches_unsensed", "unclear_touch")
    later = table.show(f"after {how}", pose=place, prior=0.9)
    assert (later.action, later.reason) == (Action.LEAVE, "touches_unsensed")
    assert not table.outcome(later).learned
    assert not table.outcome(under_way).learned
    graph.wait_problem(table.nodes["inference"], "touches_unsensed", errors + 1)
    table.hand = np.array(REST)
    if how is signal.SIGSTOP:
        node.process.send_signal(signal.SIGCONT)
        table.has_scene = True
    else:
        table.start_scene()


def test_trust_in_gaze_goes_on_after_a_restart(table):
    table.things = {"fork": at(0.2), "saw": at(-0.2)}
    earlier = table.trust[-1].foretold if table.trust else 0
    table.live(1.0)
    table.take("fork")
    table.graph.wait(lambda: table.trust and table.trust[-1].foretold > earlier + 0.2, "more trust")


def test_the_robot_is_known_from_the_controllers_settings_and_its_urdf():
    pytest.importorskip("pinocchio", reason="needs the humanoid extra")
    config = config_of(OWN_ROBOT, urdf="")
    text = message("std_msgs/msg/String", data=load_urdf(OWN_ROBOT).text)
    with Graph() as graph:
        graph.publisher("/robot_description", type(text), wire.NEWEST).publish(text)
        derived = graph.start("scene", config)
        told = graph.start("scene", config | {"arm_count": 1, "robot_carries": False}, name="told")

        def robot(node):
            names = "arm_count", "robot_carries", "robot_hand_frames"
            return [graph.diagnostic(node, name) for name in names]

        graph.wait(lambda: all("," in (robot(n)[2] or "") for n in (derived, told)), "the hands")
        assert robot(derived)[:2] == ["2", "True"]
        assert robot(told)[:2] == ["1", "False"]
