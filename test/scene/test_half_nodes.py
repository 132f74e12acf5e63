"""Detections to events, and a hand or a button to touches, on real processes."""

import random
import time

import pytest
from support.graph import Graph
from support.robot import CONFIG, PLACES

from hri_active_inference.control import topics
from hri_active_inference.nodes.common import wire
from hri_active_inference.nodes.launching.launches import LAUNCHES
from hri_active_inference.nodes.robot.scene_node import for_the_whole
from hri_active_inference.parameters.config import Entry, values_for
from hri_active_inference.stamps import to_ns
from hri_active_inference.values import Action, Agent, ObjectEvent, Pose

PLACE = PLACES["left"]
IN_CAMERA = (0.5, -0.1, 0.03)  # the same point, from a camera that faces the robot 1 m away


def message(name, **fields):
    return wire.message_class(name)(**fields)


class Table:
    def __init__(self, graph):
        self.graph, self.feed, self._fed_s = graph, None, 0.0
        self.events, self.touches, self.intentions, self.outcomes = map(
            graph.values, ("object_events", "touches", "intentions", "outcomes")
        )
        self.hand = self.publisher(topics.HAND, "geometry_msgs/msg/PointStamped")
        self.detections = self.publisher(topics.DETECTIONS, "vision_msgs/msg/Detection3DArray")
        self.send_event = graph.sender("object_events")
        camera = message(
            "geometry_msgs/msg/TransformStamped",
            header=wire.header(0, "base_link"),
            child_frame_id="camera",
        )
        camera.transform.translation.x = 1.0
        camera.transform.rotation.z, camera.transform.rotation.w = 1.0, 0.0
        static = self.publisher("/tf_static", "tf2_msgs/msg/TFMessage", wire.LATCHED)
        static.publish(static.msg_type(transforms=[camera]))
        parameters = CONFIG | {"hand_timeout_s": 1.5, "presence": "assumed"}
        names = ("inference", "touches", "object_events")
        self.nodes = {name: graph.start(name, parameters) for name in names}
        self.button_node = graph.start("touches", {"touch_source": "button"}, namespace="desk")
        graph.wait_heard(self.nodes["touches"], "touches", by=2)
        graph.wait_heard(self.nodes["object_events"], "object_events", by=3)
        graph.wait_heard(self.nodes["inference"], "intentions", "outcomes")

    def publisher(self, topic, kind, qos=wire.SENSOR):
        return self.graph.publisher(topic, wire.message_class(kind), qos)

    def feed_until(self, feed, done):
        def fed():
            if time.monotonic() - self._fed_s > 0.03:
                self._fed_s = time.monotonic()
                feed()
            return done()

        self.graph.wait(fed, "the table's nodes")

    def is_watching(self, name):
        return self.graph.diagnostic(self.nodes[name], "watching") == "True"

    def put_hand(self, x, y, z):
        header = wire.header(self.graph.now_ns(), "camera")
        point = message("geometry_msgs/msg/Point", x=x, y=y, z=z + random.random() / 1e4)
        self.hand.publish(self.hand.msg_type(header=header, point=point))

    def detect(self, *boxes):
        frame = self.detections.msg_type(header=wire.header(self.graph.now_ns(), "camera"))
        for position, scores in boxes:
            detection = message("vision_msgs/msg/Detection3D", id=str(random.random()))
            detection.bbox.center = wire.pose(Pose("", position))
            for name, score in scores.items():
                detection.results.append(message("vision_msgs/msg/ObjectHypothesisWithPose"))
                detection.results[-1].hypothesis.class_id = name
                detection.results[-1].hypothesis.score = score
            frame.detections.append(detection)
        self.detections.publish(frame)


@pytest.fixture(scope="module")
def table():
    with Graph() as graph:
        yield Table(graph)


def of(heard, event_id):
    return [value for value in heard if value.event_id == event_id]


def test_a_dead_hand_tracker_withdraws_the_reach_and_teaches_nothing(table):
    graph = table.graph
    graph.wait(lambda: not table.is_watching("touches"), "the hand to be missed")
    table.send_event(ObjectEvent(graph.now_ns(), "ours", "cup", to_ns(1.5), PLACE, 0.9))
    table.send_event(ObjectEvent(graph.now_ns(), "left", "bowl", to_ns(1.5), PLACE, 0.1))
    graph.wait(lambda: of(table.outcomes, "ours") and of(table.outcomes, "left"), "outcomes")
    assert of(table.intentions, "ours")[-1].action is not Action.TOUCH
    assert [outcome.learned for outcome in table.outcomes[-2:]] == [False, False]


def test_a_detected_object_becomes_one_event_that_a_hand_can_touch(table):
    def empty_table():
        table.detect()
        table.put_hand(0.1, 0.0, 0.3)

    def objects():
        table.detect(
            (IN_CAMERA, {"bowl": 0.6, "mug": 0.8}),
            ((0.5, 0.1, 0.03), {"ghost": 0.2}),
            ((2.0, 0.0, 0.0), {"chair": 0.9}),
        )
        table.put_hand(*(IN_CAMERA if table.events else (0.1, 0.0, 0.3)))

    table.feed_until(empty_table, lambda: all(map(table.is_watching, ("touches", "object_events"))))
    table.events.clear()
    table.feed_until(objects, lambda: table.events and of(table.touches, table.events[0].event_id))
    (event,) = table.events
    assert (event.object_id, event.pose.frame_id) == ("mug", "base_link")
    assert event.pose.position == pytest.approx(PLACE.position)
    assert [touch.who for touch in of(table.touches, event.event_id)] == [Agent.PARTNER]


def test_an_old_hand_point_is_refused(table):
    stale = table.hand.msg_type(header=wire.header(1, "camera"))
    table.feed_until(
        lambda: table.hand.publish(stale),
        lambda: "check the clocks" in table.graph.diagnostic(table.nodes["touches"], "message"),
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({}, {"scene": {}}),
        ({"touches": "false"}, {"scene": {"touch_source": "none"}}),
        ({"object_events": "false"}, {"scene": {"offers": "none"}}),
        ({"object_events": "false", "touches": "false"}, {}),
        ({"scene": "false"}, {"object_events": {}, "touches": {}}),
    ],
)
def test_the_robot_launch_starts_the_halves_that_are_asked_for(arguments, expected):
    started = {node.name: node.parameters for node in LAUNCHES["robot"].nodes(arguments)}
    assert {
        n: started[n] for n in started.keys() & {"scene", "object_events", "touches"}
    } == expected


def test_the_scene_node_reads_a_config_that_names_its_halves():
    entries = [
        Entry("/**/touches", "touch_source", "button"),
        Entry("/lab/object_events", "min_score", 0.7),
        Entry("/other/touches", "let_go_s", 2.0),
        Entry("/**/my_touches", "still_m", 0.1),
    ]
    given = values_for("/lab/scene", for_the_whole(entries))
    assert given == {"touch_source": "button", "min_score": 0.7}


def test_a_button_is_the_partners_touch(table):
    graph, node = table.graph, table.button_node
    touches = graph.values("/desk/touches")
    button = table.publisher(f"/desk/{topics.BUTTON}", "std_msgs/msg/Bool")
    graph.wait_heard(node, "/desk/touches")
    graph.wait(lambda: graph.diagnostic(node, "watching") == "True", "the button to be found")
    graph.sender("/desk/object_events")(ObjectEvent(graph.now_ns(), "e", "cup", to_ns(60)))
    table.feed_until(lambda: button.publish(button.msg_type(data=True)), lambda: touches)
    assert [(touch.event_id, touch.who) for touch in touches] == [("e", Agent.PARTNER)]
